/* The record's name in its job's folder: claiming it, losing it to a rival, and giving it up. */
#ifndef ODDRANK_RECORD_NAMING_H
#define ODDRANK_RECORD_NAMING_H

#include "plugin/record/job_folder.h"

/* Makes the record visible as FOLDER/JOB/rank-N.rec, or moves it there. If that is taken, the
 * job becomes JOB.2, JOB.3 and so on. False sets errno, and leaves the name that was tried. */
bool naming_claim(const char *job, int rank);

/* For a record that has got into its host's file, which the `first` rank made. */
void naming_adopt(const struct job_folder *joined, bool is_first);

/* Takes the record's file away. The region stays usable. */
void naming_remove(void);

/* The same, for a record that may get a name again. */
void naming_reset(void);

/* In a forked child. */
void naming_forget(void);

/* While the record is contested, a rival may remove it. Then it is displaced, which gets no
 * warning, and its name is left alone. */
void naming_set_contested(bool is_so);
bool naming_is_contested(void);

/* Removes the folders that we made, if all ranks have moved out of them. */
void naming_tidy(void);

/* ---- Safe in signal handlers ---- */

bool naming_is_displaced(void);

/* Whether it has a name, and is not displaced. */
bool naming_is_held(void);

const struct job_folder *naming_folder(void);

#endif
