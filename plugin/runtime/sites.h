/* A site is a call path that ends in a recorded function or a mark, with one thread's metrics. */
#ifndef ODDRANK_RUNTIME_SITES_H
#define ODDRANK_RUNTIME_SITES_H

#include "plugin/runtime/threads.h"

enum site_metric {
    SITE_CALLS,
    SITE_BYTES,
    SITE_TIME,
    SITE_FAILED_POLLS,
    SITE_FIRST_SEEN,
    SITE_METRIC_COUNT
};

struct callee {
    const char *name;
    uint32_t call_class;
    record_ref text; /* 0 until the first call */
};

struct site {
    record_ref path; /* 0 if the record had no room at all */
    int64_t *values; /* by enum site_metric */
};

/* While set, nothing is counted. The evidence for a diagnosis is kept all the same. */
extern bool sites_paused;

void sites_start(void);

/* The first so many sites, in the order of their coming. One that is just being added is NULL. */
enum { SITES_LISTED = 1 << 16 };
size_t sites_count(void);
const struct record_values *sites_at(size_t index);

/* The calls that a site has made during pauses. They are in no metric, but the timeline must not
 * take a pause for a slow step. Only in a very large record do sites share a counter. */
extern int64_t sites_paused_calls[SITES_LISTED];

static inline int64_t *site_paused_calls(const int64_t *values)
{
    return &sites_paused_calls[(uintptr_t)values / (SITE_METRIC_COUNT * sizeof *values) %
                               SITES_LISTED];
}

/* The slow way to a site, which also teaches the memo. Keeps errno. */
struct memo_result *site_walk_to(struct thread *thread, struct callee *callee,
                                 const struct registers *caller);

/* The first count, one in a pause, and one that has lost its path. Returns the site's values. */
int64_t *site_count_with_care(struct thread *thread, struct memo_result *found);

/* Counts one call, unless that takes care. */
static inline bool site_count_routinely(const struct memo_result *found, struct site *site)
{
    if (UNLIKELY(found->is_routine <= GLANCE(sites_paused)))
        return false;
    *site = (struct site){found->path, found->values};
    site->values[SITE_CALLS]++;
    return true;
}

static inline struct site site_count(struct thread *thread, struct memo_result *found)
{
    struct site site;
    return site_count_routinely(found, &site)
               ? site
               : (struct site){found->path, site_count_with_care(thread, found)};
}

/* NULL if finding the path takes a call of a function. */
static inline struct memo_result *site_find_routinely(struct thread *thread, struct callee *callee,
                                                      const struct registers *caller)
{
    return memo_is_current(&thread->memo) ? memo_search(&thread->memo, (uintptr_t)callee, caller)
                                          : NULL;
}

/* Counts one call. */
static inline struct site site_enter(struct thread *thread, struct callee *callee,
                                     const struct registers *caller)
{
    struct memo_result *found = memo_find(&thread->memo, (uintptr_t)callee, caller);
    return site_count(thread, LIKELY(found) ? found : site_walk_to(thread, callee, caller));
}

/* Counts one mark, and returns its path. Keeps errno. */
record_ref site_mark(struct thread *thread, const char *tag, size_t length,
                     const struct registers *caller);

#endif
