/* A rank's place in an output folder: OUTPUT/JOB/rank-N.rec, or its host's file there. */
#ifndef ODDRANK_RECORD_JOB_FOLDER_H
#define ODDRANK_RECORD_JOB_FOLDER_H

#include <limits.h>

#include "plugin/record/format_hosts.h"
#include "plugin/record/job.h"

enum { JOB_RECORD_PATH_SIZE = PATH_MAX + 512 };

struct job_folder {
    char name[64];
    char path[PATH_MAX + 256];
    char record[JOB_RECORD_PATH_SIZE];
};

/* Puts the job's name into a header. */
void job_folder_label(const struct job_folder *folder, struct record_header *header);

/* Makes the record's file, and fails with EEXIST if there is one. */
typedef bool job_record_maker(const struct job_folder *folder);

/* Takes the first of JOB, JOB.2, JOB.3 and so on that is no link, is not another user's or another
 * launch's, and has no record of this rank. False sets errno. */
bool job_folder_claim(struct job_folder *folder, const char *output, const char *job,
                      struct job_place place, job_record_maker *make_record);

/* The same for a file of any kind. */
bool job_folder_claim_file(struct job_folder *folder, const char *output, const char *job,
                           int job_size, struct file_name file, job_record_maker *make_record);

/* Fills in the names for JOB.`number`. False if that is no folder. */
bool job_folder_find(struct job_folder *folder, const char *output, const char *job, int number,
                     int rank);

/* Safe in signal handlers. */
bool job_folder_read_header(const char *record, struct record_header *header);

/* Each visitor returns whether to go on. Both are false if the folder or file cannot be read. */
typedef bool job_file_visitor(struct file_name name, void *argument);
typedef bool job_header_visitor(const struct record_header *header, void *argument);
bool job_folder_list(const char *path, job_file_visitor *visit, void *argument);
bool job_folder_read_headers(const char *path, struct file_name name, job_header_visitor *visit,
                             void *argument);

/* Whether a symbolic link has its name. Safe in signal handlers. */
bool job_folder_is_link(const struct job_folder *folder);

#endif
