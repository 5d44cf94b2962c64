/* What the kind of a fault, and a rank's use of its limits, add to the way it ended. */
#ifndef ODDRANK_DIAGNOSIS_RESOURCES_H
#define ODDRANK_DIAGNOSIS_RESOURCES_H

#include "graphs/analysis/diagnosis/facts.h"

/* Appends ": its stack overflowed...", or nothing. Takes `ending`; the caller frees the result. */
char *resources_explain_ending(const profile *job, const struct profile_rank *record, char *ending);

/* "it held 60 GB, against at most 2 GB on the other ranks, and 63 GB of the host's 64 GB were in
 * use". The caller frees it. */
char *resources_describe_memory(const profile *job, const struct profile_rank *record);

/* Whether it ended close to ulimit -v or -d. */
bool resources_ended_at_ulimit(const struct profile_rank *record);

/* Whether it ended for want of memory, as far as its own record tells. */
bool resources_ran_out(const profile *job, const struct profile_rank *record);

/* What was left under a limit at the last heartbeat. */
struct room {
    const char *name; /* "the memory limit" */
    uint64_t limit;   /* 0 if there is none */
    uint64_t left;
    uint64_t untouched; /* what counts against it and is not resident */
};

/* Under that of its host or control group, and under the tighter of ulimit -v and -d. */
struct room resources_memory_room(const struct profile_rank *record);
struct room resources_ulimit_room(const struct profile_rank *record);

#endif
