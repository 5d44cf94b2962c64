/* How reports and verdicts name ranks, amounts, frames and places. The caller frees each text. */
#ifndef ODDRANK_RENDER_WORDS_H
#define ODDRANK_RENDER_WORDS_H

#include "graphs/model/profile.h"

#define SECOND_NS UINT64_C(1000000000)

/* ---- Ranks and amounts ---- */

/* "rank 5" or "ranks 0-3,8", cut short if they are scattered. */
char *words_ranks(const rankset *ranks);

/* `one` or `many`, as agrees with the ranks. Not to be freed. */
static inline const char *words_verb(const rankset *ranks, const char *one, const char *many)
{
    return rankset_count(ranks) == 1 ? one : many;
}

/* Gives `text` a capital, in place, and returns it. */
static inline char *words_capital(char *text)
{
    text[0] = g_ascii_toupper(text[0]);
    return text;
}

/* Three digits, in one of `units`, which rise by thousands and end in NULL. */
char *words_scaled(double value, const char *const *units);

/* "1,200", "80 B", "1.5 MB", "12 ms". */
char *words_amount(enum record_unit unit, int64_t value);

static inline const char *words_plural(size_t count)
{
    return count == 1 ? "" : "s";
}

/* "1 buffer", "1,200 buffers". */
char *words_count(uint64_t count, const char *thing);

/* "256 KiB", as memories are measured. */
char *words_memory(uint64_t bytes);

/* "heap", "static" or "other". Not to be freed. */
const char *words_memory_kind(enum record_memory memory);

/* "12.5%", or "-" for a part of nothing. */
char *words_share(uint64_t part, uint64_t whole);

/* How long a wait took, roughly: "0.4 s", "60 s", "12 min", "5.5 h", "4.0 days". */
char *words_duration(uint64_t ns);

/* "2 times as long", "0.1% shorter". */
char *words_length(double ratio);

/* ---- MPI ---- */

/* "MPI_SUM". Not to be freed. */
const char *words_operation(enum record_operation operation);

/* "tag 7" or "any tag". */
char *words_tag(int32_t tag);

/* Whether mpi4py made it for its lower-case reductions. `view` may be NULL. */
bool words_is_mpi4py_copy(const profile *job, const struct profile_communicator *view);

/* "MPI_COMM_WORLD", or "the communicator made in split (grid.c:12)". `view` may be NULL. */
char *words_communicator(const profile *job, const struct profile_communicator *view);

/* ---- Frames and places ---- */

/* The frames that a stack shows: the outermost first, without the C library's start-up. */
GPtrArray *words_frames(const profile *job, profile_path_id path);

/* The function that a path ends in, or "an unknown call". Not to be freed. */
const char *words_callee(const profile *job, profile_path_id path);

/* The innermost place in the program or a library of its choice; PROFILE_ROOT if there is none. */
profile_path_id words_own_path(const profile *job, profile_path_id path);

/* For a path that ends in code without a name, the nearest named caller, if it has one. */
profile_path_id words_named_path(const profile *job, profile_path_id path);

/* The frame of Python's garbage collector, or of its exit, on a path; PROFILE_ROOT if it has none.
 */
profile_path_id words_collector(const profile *job, profile_path_id path);
profile_path_id words_interpreter_exit(const profile *job, profile_path_id path);
bool words_is_python(const profile *job, profile_path_id path);

/* As words_own_path(), but from a library without source lines, or from a Python package, it goes
 * out to a caller that has them. Python's clean-up has a library call and no place. */
struct own_place {
    profile_path_id path;
    profile_path_id library_call; /* what that called; PROFILE_ROOT if it did not go out */
};
struct own_place words_own_place(const profile *job, profile_path_id path);

/* "find_cell (mesh.c:212)" or "VecNorm from main (heat.c:11)"; NULL if there is no such place. */
char *words_own_code(const profile *job, profile_path_id path);

/* " in find_cell (mesh.c:212)", or nothing. */
char *words_in_own_code(const profile *job, profile_path_id path);

/* "at heat.c:81" or "at heat.py:9 during garbage collection", for a path that ends in an MPI call.
 */
char *words_line_phrase(const profile *job, profile_path_id path);

/* "MPI_Allreduce in relax (heat.c:81)", for a path that ends in an MPI call. */
char *words_call(const profile *job, profile_path_id path);

/* "Grid::fill", "MPI_Send", "mark remesh" or "libfoo.so+0x1a40". */
char *words_function(const struct profile_frame *frame);
char *words_routine(const struct profile_frame *frame); /* unnamed code by its function's start */

/* "heat.c:81", or else the module if the name does not hold it, or else nothing. */
char *words_location(const struct profile_frame *frame);

/* Where the call that ends `path` was made: "heat.c:81", or else the caller's name. */
char *words_caller(const profile *job, profile_path_id path);

/* "at heat.c:81" or "in relax"; nothing if there is no caller. */
char *words_frame_phrase(const struct profile_frame *frame);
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

#endif
