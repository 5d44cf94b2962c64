/* What one rank's record says of the loop that it is in: which calls still recur, which have
 * ceased, and what its reductions give. Times are the rank's moments. */
#ifndef ODDRANK_DIAGNOSIS_CIRCLING_H
#define ODDRANK_DIAGNOSIS_CIRCLING_H

#include "graphs/io/record/record.h"
#include "graphs/render/words.h"
#include "plugin/record/format_reductions.h"

/* No loop is called endless sooner. It leaves time to look and to tell within 5 s. */
#define CIRCLING_LEAST_NS ((int64_t)(3 * SECOND_NS))

/* A call or a mark. */
struct recurrence {
    profile_path_id path;
    int64_t calls;
    uint32_t heartbeats; /* at which it had been taken anew */
    int64_t first_ns, last_ns, longest_pause_ns;
    const struct record_reduction *reduction; /* NULL unless its results are on record */
};

struct circling {
    const struct profile_rank *rank;
    GArray *paths;  /* of struct recurrence, the latest first */
    size_t inner;   /* so many of them are the loop's; 0 if the rank is in no loop */
    int64_t now_ns; /* when the latest was taken */
    /* It lies outside the loop, came between its earlier turns, and has ceased. May be NULL. */
    const struct recurrence *outer;
};

/* One that is read must be cleared. */
void circling_read(struct circling *circling, const profile *job, const struct profile_rank *rank);
void circling_clear(struct circling *circling);
typedef struct circling rank_circling;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(rank_circling, circling_clear)

/* Whether the rank has lately made calls. */
bool circling_is_active(const struct profile_rank *rank);

/* A record has only the latest residual, so it takes several looks to see one fall. */
struct residual_low {
    int64_t turn_start_ns, seen_ns;
    double residual;
};

/* A cheap test, which needs neither names nor other ranks. It passes on an active rank about when
 * a loop becomes likely to be endless, and seldom in a healthy job. `low` starts as zeros, and is
 * kept from one look to the next. */
bool circling_is_suspect(record *stored, struct residual_low *low);

static inline const struct recurrence *circling_at(const struct circling *circling, size_t index)
{
    return &g_array_index(circling->paths, struct recurrence, index);
}

/* The frame of `path` in the innermost function that it has in common with `other`; PROFILE_ROOT if
 * either is that. */
profile_path_id path_branch_from(const profile *job, profile_path_id path, profile_path_id other);

/* ---- With an outer path ---- */

static inline int64_t circling_turn_ns(const struct circling *circling)
{
    return circling->now_ns - circling->outer->last_ns;
}

/* No earlier turn took longer than this, which is as coarse as the heartbeats. */
int64_t circling_longest_turn_ns(const struct circling *circling);

bool circling_is_overdue(const struct circling *circling);

/* Longer than a hard solve is likely to take. */
bool circling_is_long_overdue(const struct circling *circling);

/* Whether the calls alone show that the loop is one turn of many. */
bool circling_has_clear_turns(const struct circling *circling, const profile *job);

/* Whether earlier turns had several rounds. The outer call is then not just one that a time loop
 * makes in each of its first steps. */
bool circling_had_rounds(const struct circling *circling, const struct recurrence *taken);

/* Whether the loop has a call that is much rarer. That belongs to an outer loop, which still turns.
 */
bool circling_has_rarer_call(const struct circling *circling, const struct recurrence *than);

/* The least of the loop's changing results that could be norms, in `number`. NULL if it has none
 * that is reduced in about every round. */
const struct recurrence *circling_residual(const struct circling *circling, double *number);

/* ---- Of a recurrence with a reduction ---- */

/* It gives a NaN, or an infinity that it has grown into. */
bool recurrence_is_bad(const struct recurrence *taken);

/* It has given the same too often for chance. */
bool recurrence_is_still(const struct recurrence *taken);

/* It once gave something else. */
bool recurrence_has_changed(const struct recurrence *taken);

/* Whether this rank once put in something else. `first_ns` is when it first made the call. */
static inline bool reduction_had_other_inputs(const struct record_reduction *reduction,
                                              int64_t first_ns)
{
    enum { ROUNDING_NS = 1000 };
    return reduction->inputs_since > (uint64_t)first_ns + ROUNDING_NS;
}

/* Whether any of the loop's reductions is neither bad nor still. */
bool circling_moves(const struct circling *circling);

/* Whether one rank's 0 decides the result, as against one rank's 1. */
static inline bool reduction_takes_least(const struct record_reduction *reduction)
{
    return reduction->operation == RECORD_OP_MIN || reduction->operation == RECORD_OP_MINLOC ||
           reduction->operation == RECORD_OP_LAND || reduction->operation == RECORD_OP_BAND ||
           reduction->operation == RECORD_OP_PROD;
}

#endif
