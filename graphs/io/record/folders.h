/* Finds jobs and records: OUTPUT/JOB/rank-N.rec, or the host files that stand for those. */
#ifndef ODDRANK_IO_RECORD_FOLDERS_H
#define ODDRANK_IO_RECORD_FOLDERS_H

#include <stdbool.h>

#include "graphs/base/rankset.h"
#include "plugin/record/format.h"

/* The ranks that have a record directly in `folder`; perhaps none. */
rankset *folder_list_ranks(const char *folder, GError **error);

/* By its name. */
bool folder_is_host_file(const char *path);
rankset *folder_list_host_ranks(const char *path, GError **error);

/* What record_file_open() takes for the rank's record in either form. The caller frees it. */
char *folder_record_path(const char *folder, int rank);

/* The file whose presence orders a job's ranks to end; see plugin/timeout.c. The caller frees the
 * path. */
char *folder_timeout_path(const char *folder);

/* Its text, if the ranks were all stopped. Their records do not show that once they are woken. */
#define FOLDER_ALL_STOPPED "stopped\n"

struct folder_job {
    char *folder;
    /* Of one of its records, as stored. If none is sound, all is 0 but for start_unix_ns, which
     * is when the folder last changed. */
    struct record_header header;
};

/* The jobs in an output folder, as an array of struct folder_job from the earliest start to the
 * latest; perhaps none. g_array_unref() frees it all. */
GArray *folder_list_jobs(const char *folder, GError **error);

/* The folder of the last of those, for g_free(). If there was a choice, `notes` is told. */
char *folder_latest_job(const char *folder, GPtrArray *notes, GError **error);

#endif
