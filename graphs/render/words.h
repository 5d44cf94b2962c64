/* How a report names frames, ranks and amounts. The caller frees each text. */
#ifndef ODDRANK_RENDER_WORDS_H
#define ODDRANK_RENDER_WORDS_H

#include "graphs/analysis/accounts/crowding.h"
#include "graphs/analysis/diagnosis/verdict.h"
#include "graphs/analysis/waste/waste.h"

/* "Grid::fill", "MPI_Send", "mark remesh" or "libfoo.so+0x1a40". */
char *words_function(const struct profile_frame *frame);

/* "heat.c:81", or else the module if the name does not hold it, or else nothing. */
char *words_location(const struct profile_frame *frame);

/* Where the call that ends `path` was made: "heat.c:81", or else the caller's name. */
char *words_caller(const profile *job, profile_path_id path);

/* "at heat.c:81", "in relax", or nothing. */
char *words_caller_phrase(const profile *job, profile_path_id path);

/* "MPI_Send at halo.c:12", or "relax" for a path that ends in a function. */
char *words_site(const profile *job, profile_path_id path);

/* "memset" for __memset_avx2_erms, and likewise "memcpy" and "memmove"; else NULL. Not to be freed.
 */
const char *words_block_function(const struct profile_frame *frame);

/* "clear (grid.c:5), from step (heat.c:20), main (heat.c:90)". The system's code gets the program's
 * innermost frame whatever `most_callers` is: "memset, from clear (grid.c:5)". */
char *words_code_and_callers(const profile *job, profile_path_id path, size_t most_callers);

static inline char *words_code(const profile *job, profile_path_id path)
{
    return words_code_and_callers(job, path, 0);
}

/* "25% (+/- 4)", or "too few samples". */
char *words_estimate(const struct waste_estimate *estimate);

/* Sentences that say what happened to `ranks`, and what to change. */
char *words_crowding(const struct crowding *crowd, enum crowding_cause cause, const char *ranks);

/* "blocked", or "outside MPI, after this call". */
char *words_state(const struct place *place);

/* "1,200", "80 B", "1.5 MB", "12 ms". */
char *words_amount(enum record_unit unit, int64_t value);

static inline const char *words_plural(size_t count)
{
    return count == 1 ? "" : "s";
}

#endif
