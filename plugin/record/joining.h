/* Whether a rank belongs in a host's file, and its way there. */
#ifndef ODDRANK_RECORD_JOINING_H
#define ODDRANK_RECORD_JOINING_H

#include "plugin/record/storage.h"

/* Whether a job of that size is to have host files. */
bool joining_is_wanted(enum storage_mode mode, int job_size);

/* For a record that has no name. After a failure, which gets no warning, the region needs new
 * memory. The arguments are those of storage_join_host(). */
bool joining_try(enum storage_mode mode, const char *job, struct job_place place,
                 uint64_t interval_ns, uint64_t settings);

#endif
