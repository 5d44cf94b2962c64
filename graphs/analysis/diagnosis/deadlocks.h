/* Who is to blame among ranks that wait for each other. A knot is an array of node indices. */
#ifndef ODDRANK_DIAGNOSIS_DEADLOCKS_H
#define ODDRANK_DIAGNOSIS_DEADLOCKS_H

#include "graphs/analysis/diagnosis/habits.h"
#include "graphs/analysis/diagnosis/waits.h"

/* Whether the records prove that the ranks of the knot can never go on. */
bool deadlock_is_proven(const struct inquiry *inquiry, const GArray *graph, const GArray *knot);

/* Sets the verdict's cycle, if it has none: through the first suspect, if that is in the knot. */
void deadlock_trace(struct inquiry *inquiry, const GArray *graph, const GArray *knot);

/* Also sets the verdict's cycle, if it has none. */
/* Says nothing if its ranks merely poll. */
void deadlock_accuse(struct inquiry *inquiry, const habits *learnt, const GArray *graph,
                     const GArray *knot);

/* A sentence about the ranks of the knot that poll; NULL if none does. */
char *deadlock_describe_polling(const struct inquiry *inquiry, const GArray *knot);

#endif
