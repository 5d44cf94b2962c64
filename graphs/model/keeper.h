/* Turns a rank's evidence into what a profile keeps of it. Whatever equals a part of an earlier
 * rank is shared with that one, be it a text, a section, or all of its struct profile_common. */
#ifndef ODDRANK_MODEL_KEEPER_H
#define ODDRANK_MODEL_KEEPER_H

#include "graphs/model/evidence.h"

typedef struct rank_keeper rank_keeper;

rank_keeper *rank_keeper_new(void);

/* Frees all that the kept ranks point to. */
void rank_keeper_free(rank_keeper *keeper);

/* The work that needs no other rank, which any thread may do. After it, `rank` is good only for
 * rank_keeper_keep(). */
void rank_keeper_ready(rank_keeper *keeper, struct rank_evidence *rank);

/* For one thread at a time. The result needs nothing of `rank`, which is spent. */
struct profile_rank rank_keeper_keep(rank_keeper *keeper, struct rank_evidence *rank);

/* After the last rank, and before any section is read. */
void rank_keeper_settle(rank_keeper *keeper);

#endif
