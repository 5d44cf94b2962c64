/* The words in which findings name ranks, calls and places. The caller frees each text. */
#ifndef ODDRANK_DIAGNOSIS_PHRASES_H
#define ODDRANK_DIAGNOSIS_PHRASES_H

#include "graphs/analysis/diagnosis/standing.h"

/* "rank 5" or "ranks 0-3,8". */
char *phrase_ranks(const rankset *ranks);

/* `one` or `many`, as agrees with the ranks. Not to be freed. */
static inline const char *phrase_verb(const rankset *ranks, const char *one, const char *many)
{
    return rankset_count(ranks) == 1 ? one : many;
}

/* "0.4 s", "60 s", "12 min". */
char *phrase_duration(uint64_t ns);

/* "MPI_COMM_WORLD", or "the communicator made at grid.c:12". `view` may be NULL. */
char *phrase_communicator(const profile *job, const struct profile_communicator *view);

/* The function that a path ends in. Not to be freed. */
const char *phrase_function(const profile *job, profile_path_id path);

/* The innermost place in the program's own code: "find_cell (mesh.c:212)"; NULL if there is none.
 */
char *phrase_site(const profile *job, profile_path_id path);

/* "MPI_Allreduce in relax (heat.c:81)", for a path that ends in an MPI call. */
char *phrase_call_site(const profile *job, profile_path_id path);

/* "tag 7" or "any tag". */
char *phrase_tag(int32_t tag);

/* How it ended: "crashed with SIGSEGV in find_cell (mesh.c:212)". */
char *phrase_ending(const profile *job, const struct standing *standing);

/* What it does: "has been outside MPI for 60 s, running in find_cell (mesh.c:212)". */
char *phrase_activity(const profile *job, const struct standing *standing);

#endif
