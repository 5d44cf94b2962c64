/* Follows the wait-for graph to what holds a job up. `knots` are those of knots_find(). */
#ifndef ODDRANK_DIAGNOSIS_STALLS_H
#define ODDRANK_DIAGNOSIS_STALLS_H

#include "graphs/analysis/diagnosis/call_order.h"
#include "graphs/analysis/diagnosis/waits.h"

/* Whether the records prove that some ranks can never go on. */
bool stalls_are_proven(const struct facts *facts, const GArray *graph, const GPtrArray *knots);

/* Whether the ranks are held up by a cycle of waits, and not by one that is busy or gone. */
bool stalls_are_mutual(const struct facts *facts, const GArray *graph, const GPtrArray *knots);

/* Accuses whoever has kept others waiting for more than a moment. After an earlier finding, it
 * only looks for the cycle. */
void stalls_accuse(struct facts *facts, const call_order *learnt, const GArray *graph,
                   const GPtrArray *knots);

/* For a hang in which nobody is waited for: accuses the ranks outside MPI, if they are few. */
void stalls_accuse_absent(struct facts *facts);

/* Ranks stall, and are last seen, at slightly different times. Gives the job's time without
 * progress for a duration that is about the same, so that one stall has one length. */
uint64_t stalls_round(const struct verdict *verdict, uint64_t ns);

/* For a single record that was picked out of a larger job. */
void stalls_conclude_for_one(struct facts *facts);

#endif
