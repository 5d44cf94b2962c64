/* What a step costs a rank before and after an onset, and in which function the difference lies. */
#ifndef ODDRANK_DIAGNOSIS_SPENDING_H
#define ODDRANK_DIAGNOSIS_SPENDING_H

#include "graphs/analysis/diagnosis/excess.h"
#include "graphs/analysis/diagnosis/onsets.h"

/* For each step, in nanoseconds unless named otherwise. */
struct spending {
    double computing, blocked;
    double in_files;       /* MPI's calls for files */
    double waiting;        /* in other calls, and not for a core */
    double coreless;       /* outside MPI */
    double coreless_share; /* of all its time */
    double bytes, failed_polls, calls;
};

static inline double spending_work(const struct spending *spent)
{
    return spent->computing + spent->blocked + spent->in_files;
}

struct change {
    size_t rank;
    double steps_before, steps_after;
    struct spending before, after;
    double work; /* how much more it computes, blocks and spends on files; 0 if that is polling */
};

/* False unless the rank took steps, or at least made calls, in both periods. */
bool change_find(struct change *change, const timeline *course, struct steps steps, size_t rank,
                 const struct onset *onset);

#define CHANGE_OF(change, field) ((change)->after.field - (change)->before.field)

/* `changes` holds pointers to struct change. The amounts are for each step of the mean one. */
struct excess change_place(const timeline *course, const GPtrArray *changes,
                           const struct onset *onset, enum timeline_list list);

#endif
