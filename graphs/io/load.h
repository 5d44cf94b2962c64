/* Reads a job into a profile. */
#ifndef ODDRANK_IO_LOAD_H
#define ODDRANK_IO_LOAD_H

#include "graphs/model/profile.h"

/* Whether `path` is for profile_load(): a folder, a file named *.rec, or one that starts like a
 * record or a merged profile. */
bool profile_is_source(const char *path);

/* Fails if writing to `path` would destroy a record or a merged profile. */
gboolean profile_check_output(const char *path, GError **error);

/* Reads a record, a job's folder, the latest job of an output folder, or a merged profile.
 * `only` narrows it to some ranks, and may be NULL.
 * Fails if no record can be read; lesser trouble becomes notes. */
profile *profile_load(const char *source, const rankset *only, GError **error);

/* The same with the logs of message contents, which may take megabytes for each rank. */
profile *profile_load_whole(const char *source, const rankset *only, GError **error);

/* The same without the course of the run: no windows, paces or reductions. Not for a verdict. */
profile *profile_load_totals(const char *source, const rankset *only, GError **error);

#endif
