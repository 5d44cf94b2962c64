/* Which call usually follows which, learnt from the recent calls of all ranks. It decides between
 * ranks when a count of heads cannot. */
#ifndef ODDRANK_DIAGNOSIS_HABITS_H
#define ODDRANK_DIAGNOSIS_HABITS_H

#include "graphs/analysis/diagnosis/inquiry.h"

/* A step from one call to the next that was taken only once, and where the program otherwise makes
 * a call that is now missing. */
struct shortcut {
    profile_path_id skipped; /* PROFILE_ROOT if there is no such step */
    profile_path_id after;
    uint32_t precedents; /* how often the one followed the other */
};

typedef struct habits habits;

habits *habits_learn(const struct inquiry *inquiry);
void habits_free(habits *learnt);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(habits, habits_free)

/* How many of the rank's recent steps were taken only once in the job. */
unsigned habits_new_steps(const habits *learnt, const struct standing *standing);

/* Past the collective that another member made as number `position`, on the path `expected`. */
struct shortcut habits_past_collective(const habits *learnt, const struct member *member,
                                       uint64_t position, profile_path_id expected);

/* Past a send, since the last one to `receiver`. */
struct shortcut habits_past_send(const habits *learnt, const struct standing *sender,
                                 const struct standing *receiver);

#endif
