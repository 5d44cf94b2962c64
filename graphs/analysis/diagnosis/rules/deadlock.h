/* What the rule for cycles of waits hands to its words. */
#ifndef ODDRANK_DIAGNOSIS_RULES_DEADLOCK_H
#define ODDRANK_DIAGNOSIS_RULES_DEADLOCK_H

#include "graphs/analysis/diagnosis/rules.h"
#include "graphs/analysis/diagnosis/waits.h"

struct candidate {
    const struct rank_state *state;
    const struct edge *edge;       /* the most telling of its waits */
    const struct rank_state *peer; /* at the end of that edge; NULL if that is no rank */
    profile_path_id skipped;       /* a send that it seems to have left out */
    size_t company;                /* how many ranks of the job wait in the same way */
    bool has_rare_step;            /* it came there as no rank did but that company, and only now */
    int64_t turns;                 /* how often it has made the call that it waits in */
    int score;
};

/* Why a rank is a suspect: for this wait, or for being at its other end. */
struct charge {
    struct candidate waiter;
    bool is_other_end;
};

/* A message of the peer's that went to a third rank, which neither took it nor waits for it. */
const struct rank_state *deadlock_find_stray(const struct facts *facts,
                                             const struct candidate *waiter);

void deadlock_describe(const struct facts *facts, struct finding *found);

#endif
