/* Where the ranks of a job that talks outside MPI are. No record says whom they wait for, so they
 * are grouped by their stacks. */
#ifndef ODDRANK_DIAGNOSIS_POSITIONS_H
#define ODDRANK_DIAGNOSIS_POSITIONS_H

#include "graphs/analysis/diagnosis/facts.h"
#include "graphs/analysis/diagnosis/transports.h"

enum position_kind {
    POSITION_ACTIVE,  /* it made progress when last seen */
    POSITION_BUSY,    /* it has stalled, but waits for no peer */
    POSITION_WAITING, /* for its peers, or it did until that failed */
    POSITION_FINISHED,
    POSITION_FAILED, /* by its own doing */
    POSITION_KILLED, /* before the first of the others missed it */
    POSITION_KINDS
};

struct position {
    const struct rank_state *state;
    enum position_kind kind;
    enum transport transport; /* that it waits in */
    enum transport_error error;
    profile_path_id path;   /* of the thread that matters; PROFILE_ROOT if that is not known */
    profile_path_id waiter; /* of a thread that waits for that one, or PROFILE_ROOT */
    bool is_running;        /* it was seen on a processor */
};

/* Ranks of one kind at one place in the user's code. */
struct position_group {
    const struct position *first;
    rankset *ranks;
    size_t count;
    enum transport_error error; /* that all of them had */
};

struct positions {
    struct position *of_ranks; /* for each of the facts' states */
    GPtrArray *groups;         /* the largest first */
    size_t counts[POSITION_KINDS];
    /* The first to have an error that is only the consequence of where the ranks were. */
    const struct position *first_error;
};

/* NULL unless the job talks outside MPI. It needs only the facts' states. */
struct positions *positions_find(const struct facts *facts);
void positions_free(struct positions *positions);

static inline const struct position *position_of(const struct facts *facts,
                                                 const struct rank_state *state)
{
    return &facts->positions->of_ranks[state - facts->states];
}

static inline const struct position_group *position_group_at(const struct facts *facts,
                                                             size_t index)
{
    return facts->positions->groups->pdata[index];
}

/* As rank_state_place(), and it tells waiting from being blocked. */
struct place position_place(const struct position *position);

/* The path as far as the call that the user's code made; all of it if there is no such call. */
profile_path_id position_call(const profile *job, profile_path_id path);

#endif
