/* Who is to blame among ranks that wait for each other. A knot is an array of node indices. */
#ifndef ODDRANK_DIAGNOSIS_DEADLOCKS_H
#define ODDRANK_DIAGNOSIS_DEADLOCKS_H

#include "graphs/analysis/diagnosis/call_order.h"
#include "graphs/analysis/diagnosis/waits.h"

/* Whether the records prove that the ranks of the knot can never go on. */
bool deadlock_is_proven(const struct facts *facts, const GArray *graph, const GArray *knot);

/* Sets the verdict's cycle, if it has none: through the first suspect, if that is in the knot. */
void deadlock_trace(struct facts *facts, const GArray *graph, const GArray *knot);

/* Also sets the verdict's cycle, if it has none. */
/* Says nothing if its ranks merely poll. */
void deadlock_accuse(struct facts *facts, const call_order *learnt, const GArray *graph,
                     const GArray *knot);

/* A sentence about the ranks of the knot that poll; NULL if none does. */
char *deadlock_describe_polling(const struct facts *facts, const GArray *knot);

#endif
