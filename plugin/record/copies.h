/* Writes the region to a file, whole or not at all. docs/scale.md says what that relies on.
 * All are safe in signal handlers, and set errno if they fail. */
#ifndef ODDRANK_RECORD_COPIES_H
#define ODDRANK_RECORD_COPIES_H

#include "plugin/record/job_folder.h"
#include "plugin/record/storage.h"

/* Fails with EEXIST if the name is taken. */
bool copy_create(const char *path);

/* With `is_synced`, the new copy is on disk before it takes the old one's place. */
bool copy_replace(const char *path, enum storage_urgency urgency, bool is_synced);

/* Overwrites only the header's signs of life and its ending, which needs no room on the disk. */
bool copy_refresh_header(const char *path);

/* ---- For host files too ---- */

enum { COPY_DRAFT_SIZE = JOB_RECORD_PATH_SIZE + 32 };

/* A hidden name beside `path`, for a number that is not 0. */
void copy_name_draft(char *draft, const char *path, uint64_t number);

/* False unless the draft is whole. */
bool copy_close_draft(int descriptor, bool is_written, bool is_synced);

/* The present header, but for what describes the sections that follow `stored`. */
struct record_header copy_refreshed_header(const struct record_header *stored,
                                           const struct record_header *present);

#endif
