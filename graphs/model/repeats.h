/* Neighbouring ranks mostly have the same settings and the same history of collectives, which are a
 * third of their evidence. Such parts are kept once. */
#ifndef ODDRANK_MODEL_REPEATS_H
#define ODDRANK_MODEL_REPEATS_H

#include "graphs/model/rank.h"

/* Frees the parts of `rank` that equal those of `before`, and points to those. */
void repeats_share(struct profile_rank *rank, const struct profile_rank *before);

/* Sets those pointers to NULL, so that evidence_clear() may follow. */
void repeats_forget(struct profile_rank *rank, const struct profile_rank *before);

#endif
