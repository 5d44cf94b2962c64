/* The program's step: a mark, or else the recurring call that most likely comes once in each. */
#ifndef ODDRANK_MODEL_STEPS_H
#define ODDRANK_MODEL_STEPS_H

#include "graphs/model/timeline.h"

struct steps {
    profile_path_id path; /* PROFILE_ROOT if nothing recurs */
    size_t rank;          /* the index of the rank whose calls are counted */
    uint32_t calls;       /* in each step */
};

struct steps steps_find(const timeline *course);
struct steps steps_of_rank(const timeline *course, size_t rank);

/* How many were done by then. */
static inline double steps_by(const timeline *course, struct steps steps, int64_t when)
{
    return MAX(0, timeline_taken(course, steps.rank, steps.path, when)) / steps.calls;
}

static inline double steps_in(const timeline *course, struct steps steps, struct span span)
{
    return MAX(0, steps_by(course, steps, span.to) - steps_by(course, steps, span.from));
}

#endif
