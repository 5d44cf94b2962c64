/* Sites: call paths taken together by how they end. An MPI call or a mark is one site for each line
 * that makes it, and any other path belongs to its innermost function. */
#ifndef ODDRANK_MODEL_SITES_H
#define ODDRANK_MODEL_SITES_H

#include "graphs/model/profile.h"

struct report_site {
    profile_path_id path; /* the first of `paths` */
    const struct profile_frame *frame;
    GArray *paths; /* of profile_path_id */
};

static inline bool site_keeps_caller(const struct profile_frame *innermost)
{
    return innermost->kind == PROFILE_FRAME_CALL || innermost->kind == PROFILE_FRAME_MARK;
}

/* The frame that makes the call or mark at the end of a path, or NULL. For a call that a Python
 * package makes, it is the frame that called the package. */
const struct profile_frame *site_caller(const profile *job, profile_path_id path);

/* An array of struct report_site. */
GArray *report_sites_find(const profile *job);

/* Whether it is MPI_Init or MPI_Finalize, whose time is the launcher's more than the program's. */
bool site_starts_or_ends(const struct report_site *site);

/* A value for each profile_rank_at(), which the caller frees; NULL if no rank has any, or if
 * `metric` is NULL. */
int64_t *site_values(const profile *job, const struct report_site *site,
                     const struct profile_metric *metric);

/* Where a run's first rank stands among profile_rank_at(); the others follow it. */
size_t run_first_index(const profile *job, struct profile_run run);

/* `sums` has a place for each profile_rank_at(). */
void run_add(const profile *job, struct profile_run run, int64_t *sums);

/* Over `ranks`, or over all if that is NULL. 0 if `series` is NULL. */
int64_t series_sum(const struct profile_series *series, const rankset *ranks);

static inline void values_add(int64_t *sum, int64_t value)
{
    *sum = profile_combine(RECORD_COMBINE_SUM, *sum, value);
}

static inline int64_t value_bounded(uint64_t value)
{
    return (int64_t)MIN(value, INT64_MAX);
}

#endif
