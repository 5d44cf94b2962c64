/* Pairs the call paths of two runs, which may be of different builds. */
#ifndef ODDRANK_MODEL_PAIRED_SITES_H
#define ODDRANK_MODEL_PAIRED_SITES_H

#include "graphs/model/profile.h"

enum side { GOOD, BAD, SIDES };

/* One call of the program. A compiler may have made several paths of it. */
struct paired_site {
    GArray *paths[SIDES]; /* of profile_path_id; empty if that run never came here */
    enum side shown_side; /* BAD if it has a path */
    profile_path_id shown_path;
    const struct profile_frame *call;
};

struct paired_sites {
    const profile *jobs[SIDES];
    GArray *all; /* of struct paired_site */
    bool builds_differ;
};

/* Covers every path that has calls. The profiles must outlive the result. */
struct paired_sites *paired_sites_new(const profile *good, const profile *bad);
void paired_sites_free(struct paired_sites *paired);

static inline const struct paired_site *paired_sites_at(const struct paired_sites *paired,
                                                        size_t index)
{
    return &g_array_index(paired->all, struct paired_site, index);
}

/* Whether both runs took as many steps; false if no timeline tells the step. */
bool paired_sites_have_same_steps(const struct paired_sites *paired);

/* Fills `values`, which has a place for each profile_rank_at(), with a metric's sums. */
void site_read(const struct paired_sites *paired, const struct paired_site *site, enum side side,
               const char *metric, int64_t *values);

/* A metric's mean over some ranks of a run, or over all if `ranks` is NULL. */
double site_mean(const struct paired_sites *paired, const struct paired_site *site, enum side side,
                 const char *metric, const rankset *ranks);

/* When a rank first came here, or with RECORD_ANY when any did; INT64_MAX for never. */
int64_t site_first_seen(const struct paired_sites *paired, const struct paired_site *site,
                        enum side side, int32_t rank);

static inline enum record_call_class site_class(const struct paired_site *site)
{
    return site->call->call_class & RECORD_CALL_CLASS_MASK;
}

/* Whether its calls say nothing: a poll, or a wait for some of many requests. */
static inline bool site_count_is_chance(const struct paired_site *site)
{
    return site->call->call_class & RECORD_CALL_POLLS || site_class(site) == RECORD_CALL_WAIT_ANY;
}

/* Equal for sites of one run that lie in the same function and came there by the same path. */
profile_path_id site_function(const struct paired_sites *paired, const struct paired_site *site);

/* Whether the call only takes what other ranks did: a receive, a probe or a wait. */
bool site_is_passive(const struct paired_site *site);

#endif
