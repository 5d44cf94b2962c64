/* Where the ranks of a Python program are in the user's terms, whose one call may be many of MPI.
 */
#ifndef ODDRANK_DIAGNOSIS_SCRIPTS_H
#define ODDRANK_DIAGNOSIS_SCRIPTS_H

#include "graphs/analysis/diagnosis/facts.h"

/* The user's line that led to a call, or the collector's frame on it; PROFILE_ROOT for the
 * clean-up, and outside Python. */
profile_path_id script_line(const profile *job, profile_path_id path);

/* Whether all that is left to the rank is the interpreter's clean-up. */
bool script_has_ended(const profile *job, const struct rank_state *state);

/* Its last call before that; PROFILE_ROOT if it is no longer on record. */
profile_path_id script_last_call(const profile *job, const struct rank_state *state);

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

#endif
