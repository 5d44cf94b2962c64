/* Writes the region to a file, whole or not at all. docs/scale.md says what that relies on.
 * All are safe in signal handlers, and set errno if they fail. */
#ifndef ODDRANK_RECORD_COPIES_H
#define ODDRANK_RECORD_COPIES_H

#include "plugin/record/storage.h"

/* Fails with EEXIST if the name is taken. */
bool copy_create(const char *path);

/* With `is_synced`, the new copy is on disk before it takes the old one's place. */
bool copy_replace(const char *path, enum storage_urgency urgency, bool is_synced);

/* Overwrites only the header's signs of life and its ending, which needs no room on the disk. */
bool copy_refresh_header(const char *path);

#endif
