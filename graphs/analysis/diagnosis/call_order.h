/* Which call usually follows which, learnt from the recent calls of all ranks. It decides between
 * ranks when a count of heads cannot. */
#ifndef ODDRANK_DIAGNOSIS_CALL_ORDER_H
#define ODDRANK_DIAGNOSIS_CALL_ORDER_H

#include "graphs/analysis/diagnosis/facts.h"

/* A step from one call to the next that was taken only once, and where the program otherwise makes
 * a call that is now missing. */
struct shortcut {
    profile_path_id skipped; /* PROFILE_ROOT if there is no such step */
    profile_path_id after;
    uint32_t precedents; /* how often the one followed the other */
    bool is_past;        /* the rank has since made a call that comes after the missing one */
};

typedef struct call_order call_order;

call_order *call_order_learn(const struct facts *facts);
void call_order_free(call_order *learnt);

/* How many of the rank's recent steps were taken only once in the job. */
unsigned call_order_new_steps(const call_order *learnt, const struct rank_state *state);

/* Whether one of the rank's last few steps was taken at most `times` times in the job. */
bool call_order_has_rare_step(const call_order *learnt, const struct rank_state *state,
                              size_t times);

/* Past the collective that another member made as number `position`, on the path `expected`. */
struct shortcut call_order_past_collective(const call_order *learnt, const struct member *member,
                                           uint64_t position, profile_path_id expected);

/* Past a send, since the last one to `receiver`. */
struct shortcut call_order_past_send(const call_order *learnt, const struct rank_state *sender,
                                     const struct rank_state *receiver);

#endif
