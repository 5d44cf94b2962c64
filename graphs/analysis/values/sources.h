/* The pairs of all ranks, and where each rank's received data came from. */
#ifndef ODDRANK_VALUES_SOURCES_H
#define ODDRANK_VALUES_SOURCES_H

#include "graphs/analysis/values/pairs.h"

struct job_pairs {
    const profile *jobs[SIDES];
    size_t count;
    struct pairs *ranks; /* those with fingerprints in both runs */
    GHashTable *by_rank;
    GHashTable *collectives; /* a set of struct source */
};

/* What went into a collective, or into one receive. */
struct source {
    const struct record_fingerprint *key;
    uint32_t count;
    enum likeness likeness;                 /* the most telling */
    int32_t rank;                           /* one whose input is like that */
    const struct record_fingerprint *given; /* that input; may be NULL */
    bool has_same_result;
};

void job_pairs_init(struct job_pairs *all, const struct paired_sites *sites,
                    const struct value_options *options);
void job_pairs_clear(struct job_pairs *all);

/* NULL if that rank is not compared. */
struct pairs *job_pairs_find(const struct job_pairs *all, int32_t rank);

/* Call it after a change to any likeness, before source_find(). */
void sources_update(struct job_pairs *all);

struct source source_find(const struct job_pairs *all, int32_t rank,
                          const struct record_fingerprint *received);

#endif
