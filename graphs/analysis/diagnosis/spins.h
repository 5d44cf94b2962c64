/* A job in which some ranks spin, with calls that succeed and only look, and the rest stand still.
 */
#ifndef ODDRANK_DIAGNOSIS_SPINS_H
#define ODDRANK_DIAGNOSIS_SPINS_H

#include "graphs/analysis/diagnosis/facts.h"
#include "plugin/record/format_epochs.h"

/* No spin is called endless sooner. */
#define SPIN_ENDLESS_NS (5 * SECOND_NS)

struct spins {
    const struct rank_state *witness; /* the first rank in the loop that is told */
    const struct record_epoch *spin;  /* its own */
    rankset *ranks;                   /* all in that loop */
    GPtrArray *keepers;               /* of struct rank_state: those that keep it going */
    uint64_t lasted_ns;               /* for how long no rank has done anything else */
    int64_t since_ns;                 /* on the timeline's axis */
    bool has_outsider;                /* some rank outside MPI may yet write to the window */
    bool has_worker;                  /* some rank computes outside MPI, and may yet end it */
};

/* NULL if there is none. It needs the epochs and the stalls. */
struct spins *spins_find(const struct facts *facts);
void spins_free(struct spins *spins);

/* NULL if the rank does not spin. It needs no names. */
const struct record_epoch *spin_of(const struct profile_rank *rank);

/* Whether it is for other ranks to end the spin. */
static inline bool spin_is_on_window(const struct record_epoch *spin)
{
    return spin->flags > RECORD_SPIN_PROBES;
}

/* Whether the rank's latest access to the window was the one that the witness repeats, and changes
 * it. So it has left that loop, as one does that gets a lock. */
bool spins_was_passed_by(const struct facts *facts, const struct spins *spins,
                         const struct rank_state *state);

#endif
