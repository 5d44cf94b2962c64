/* The folder that ODDRANK_DIR names. What fails here sets errno, and gives no warning. */
#ifndef ODDRANK_RECORD_OUTPUT_FOLDER_H
#define ODDRANK_RECORD_OUTPUT_FOLDER_H

#include <stdbool.h>

/* Creates `folder` if need be. */
bool output_folder_can_open(const char *folder);

/* Creates it if need be, and takes it. */
bool output_folder_open(const char *folder);

/* Takes it without a look at the file system, which is left to a host's first rank. */
bool output_folder_note(const char *folder);
bool output_folder_is_unopened(void);

/* Takes it as that rank has opened it. */
void output_folder_adopt(const char *resolved);

/* Absolute. */
const char *output_folder_path(void);

/* Whether a record may be mapped there. Known after output_folder_open(). */
bool output_folder_is_local(void);

/* Removes the folders that we made, if they are empty. */
void output_folder_tidy(void);

#endif
