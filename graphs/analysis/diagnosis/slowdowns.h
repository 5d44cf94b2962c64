/* Who makes a job's steps take longer, and how. */
#ifndef ODDRANK_DIAGNOSIS_SLOWDOWNS_H
#define ODDRANK_DIAGNOSIS_SLOWDOWNS_H

#include "graphs/analysis/diagnosis/spending.h"

enum slowdown_scope { SLOW_RANKS, SLOW_HOST, SLOW_IN_TURN, SLOW_TOGETHER };
enum slowdown_cause { SLOW_COMPUTING, SLOW_BLOCKING, SLOW_IO, SLOW_CORE, SLOW_MPI };

/* A step with this many times its earlier calls has more turns of some inner loop. */
#define MORE_CALLS_RATIO 1.5

struct slowdown {
    struct steps steps;
    int64_t since_ns;
    int64_t until_ns; /* 0 unless it has passed */
    double step_ns_before, step_ns_after;
    enum slowdown_scope scope;
    enum slowdown_cause cause;
    struct excess excess;
    double calls_ratio;    /* of the first culprit, for each step */
    double coreless_share; /* of the first culprit's time */
    bool is_awaited;       /* the other ranks wait longer */
};

/* Returns a struct change for each rank that it lies with, the worst first; NULL if the job has not
 * slowed down, or only as healthy jobs do. */
GArray *slowdown_find(struct slowdown *found, const timeline *course);

#endif
