/* Where the ranks of a Python program are in the user's terms, whose one call may be many of MPI.
 */
#ifndef ODDRANK_DIAGNOSIS_SCRIPTS_H
#define ODDRANK_DIAGNOSIS_SCRIPTS_H

#include "graphs/analysis/diagnosis/facts.h"
#include "graphs/analysis/finding.h"

/* The user's line that led to a call, or the collector's frame on it; PROFILE_ROOT for the
 * clean-up, and outside Python. */
profile_path_id script_line(const profile *job, profile_path_id path);

/* Whether the path lies in the exit of the interpreter, or of the process. */
bool script_is_over(const profile *job, profile_path_id path);

/* Whether it lies in the interpreter's exit, and in none of the user's handlers. */
bool script_is_clean_up(const profile *job, profile_path_id path);

/* Whether all that is left to the rank is the interpreter's clean-up. */
bool script_has_ended(const profile *job, const struct rank_state *state);

/* Where it called sys.exit(0), unless that line ran the program, as sys.exit(main()) does; else
 * PROFILE_ROOT. */
profile_path_id script_quit(const profile *job, const struct rank_state *state);

/* Whether it has ended, and by such a call, or after an exception that it alone caught. */
bool script_has_left_early(const struct facts *facts, const struct rank_state *state);

/* The last that is known of it before its end: an exception that it caught, that place, or a call.
 * May be PROFILE_ROOT. */
profile_path_id script_last_place(const struct facts *facts, const struct rank_state *state);

/* "reached the end of its program, after MPI_Bcast in step (heat.py:9)". */
char *script_describe_end(const profile *job, const struct rank_state *state);

/* Whether the call is part of one of mpi4py's lower-case reductions. */
bool script_is_reducing(const profile *job, const struct rank_state *state,
                        const struct record_call *call);

/* Whether it waits in a collective, in such a reduction, or within a package's own exchange. */
bool script_waits_for_all(const profile *job, const struct rank_state *state);

/* Whether every rank either does that or has ended. */
bool scripts_all_wait(const struct facts *facts);

/* The ranks at the same line as `model`, or at the end like it, but for `except`, which may be
 * NULL. */
rankset *scripts_find_alike(const struct facts *facts, const struct rank_state *model,
                            const struct rank_state *except);

/* Adds to the reason of each suspect the exception that it alone caught after its last call. */
void scripts_tell_caught(const struct facts *facts, struct finding *found);

#endif
