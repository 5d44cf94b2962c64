/* What a rank does, or how it ended, as a clause. The caller frees each text. */
#ifndef ODDRANK_DIAGNOSIS_ACTIVITY_H
#define ODDRANK_DIAGNOSIS_ACTIVITY_H

#include "graphs/analysis/diagnosis/facts.h"

/* "crashed with SIGSEGV in find_cell (mesh.c:212)". */
char *activity_describe_ending(const profile *job, const struct rank_state *state);

/* "has been outside MPI for 60 s, running in find_cell (mesh.c:212)". */
char *activity_describe(const struct facts *facts, const struct rank_state *state);

/* Ranks stall, and are last seen, at slightly different times. A duration within a second, or 5%,
 * of the job's time without progress is given as that time, so that one stall has one length. */
char *activity_describe_duration(const struct facts *facts, uint64_t ns);

/* "All 8 ranks", "Both recorded ranks". */
char *activity_name_all(const struct facts *facts);

#endif
