/* The members of each communicator, rebuilt from what every rank says of its own place in it. */
#ifndef ODDRANK_DIAGNOSIS_MEMBERS_H
#define ODDRANK_DIAGNOSIS_MEMBERS_H

#include "graphs/analysis/diagnosis/rank_state.h"

struct member {
    const struct rank_state *state;
    const struct profile_communicator *view;
};

struct members {
    uint64_t id;
    int64_t size; /* of both groups; more than list->len if some are not known */
    GArray *list; /* of struct member, by group and then by rank in the communicator */
};

/* A table of struct members, by pointers to their ids. */
GHashTable *members_collect(const struct rank_state *states, size_t count);

/* NULL if no record knows the communicator. */
static inline const struct members *members_find(GHashTable *table, uint64_t id)
{
    return g_hash_table_lookup(table, &id);
}

static inline const struct member *members_at(const struct members *members, size_t index)
{
    return &g_array_index(members->list, struct member, index);
}

/* Whether several communicators have this id, so that their histories cannot be compared. */
static inline bool members_collide(const struct members *members)
{
    return members->list->len > members->size;
}

/* NULL if the rank has no entry for the communicator. */
const struct profile_communicator *members_view(const struct rank_state *state, uint64_t id);

/* NULL if the member has not entered that collective, or it is no longer on record. */
const struct record_collective *members_collective(const struct profile_communicator *view,
                                                   uint64_t position);

/* A member that has entered the most collectives. */
const struct member *members_furthest(const struct members *members);

/* The world rank of what `from` calls `peer` in a communicator; RECORD_NOBODY if not known. */
int32_t members_world_rank(GHashTable *table, const struct rank_state *from, uint64_t id,
                           int32_t peer);

#endif
