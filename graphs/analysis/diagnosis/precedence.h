/* Which calls of a finished job would have had to wait for which, had MPI buffered no message. */
#ifndef ODDRANK_DIAGNOSIS_PRECEDENCE_H
#define ODDRANK_DIAGNOSIS_PRECEDENCE_H

#include "graphs/analysis/diagnosis/facts.h"

/* The return of a call. Steps are named by their index, and 0 is none. A rank's lie side by side.
 * There are dozens for each rank, so they are small. */
struct step {
    uint32_t rank : 31; /* its state's index plus 1; 0 if it only gathers a collective's members */
    uint32_t may_buffer : 1; /* it is such a send, and the step after `need` takes its message */
    union {
        profile_path_id path;
        uint32_t gathered; /* the step that gathers the members before */
    };
    uint32_t need; /* another that it cannot come before */
};

/* Arrays of struct step. Calls that cannot be matched for certain need nothing, so each cycle among
 * the steps is a real one. */
GArray *precedence_of_recent_calls(const struct facts *facts);
GArray *precedence_of_first_messages(const struct facts *facts);

/* If none does, no cycle is of interest, and the steps may lack their needs. */
bool steps_may_buffer(const GArray *steps);

static inline struct step *step_at(const GArray *steps, uint32_t index)
{
    return &g_array_index(steps, struct step, index);
}

static inline const struct rank_state *step_state(const struct facts *facts,
                                                  const struct step *step)
{
    return &facts->states[step->rank - 1];
}

/* The one before it in its rank, or in its gathering. */
static inline uint32_t step_previous(const GArray *steps, uint32_t index)
{
    const struct step *step = step_at(steps, index);
    return !step->rank ? step->gathered : step[-1].rank == step->rank ? index - 1 : 0;
}

#endif
