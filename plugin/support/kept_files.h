/* Files of /proc and /sys that the watchdog reads again and again stay open, since opening one
 * takes longer than reading it. */
#ifndef ODDRANK_SUPPORT_KEPT_FILES_H
#define ODDRANK_SUPPORT_KEPT_FILES_H

#include <stddef.h>

/* For the one thread that keeps them, once it has a new descriptor table of its own. */
void kept_files_start(void);

/* As file_read_start(), which it is in any other thread. */
void kept_file_read(const char *path, char *buffer, size_t size);

#endif
