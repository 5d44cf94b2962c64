/* What the C++ and Python exceptions of a rank have to do with its fate. Most have nothing. */
#ifndef ODDRANK_DIAGNOSIS_EXCEPTIONS_H
#define ODDRANK_DIAGNOSIS_EXCEPTIONS_H

#include "graphs/analysis/diagnosis/facts.h"
#include "plugin/record/format_exceptions.h"

/* A handler that makes more calls has gone on with the program's work. */
enum { MOST_CALLS_IN_HANDLER = 16 };

bool path_passes_through(const profile *job, profile_path_id path, const char *function);

/* The latest C++ one of a thread; may be NULL. */
const struct record_exception *exception_of_thread(const struct profile_rank *record, int32_t tid);

/* Whether the thread has thrown it so often that it is part of the program's way. */
bool exception_is_routine(const struct record_exception *exception);

/* How many calls the thread has begun since the throw, other than to end the program. */
uint64_t exception_calls_since(const profile *job, const struct profile_rank *record,
                               const struct record_exception *exception);

/* The one by which the rank ended; NULL if none is to blame. One that ended a Python script counts
 * even if the process lives on, or was ended from outside. */
const struct record_exception *exception_of_ending(const profile *job,
                                                   const struct profile_rank *record);

/* False if the two ended in the midst of different exceptions, or only one in any. */
bool exceptions_are_alike(const struct profile_rank *a, const struct profile_rank *b);

/* 'threw std::runtime_error "bad cell" in step (solver.cc:14)'. The caller frees it. */
char *exception_describe(const profile *job, const struct record_exception *exception);

/* ", and nothing caught it", or what else follows that for one that ended a Python script. */
const char *exception_outcome(const struct record_exception *exception);

/* Puts the throw, if there is one, before the clause that says how the rank ended. Takes `ending`,
 * and the caller frees the result. */
char *exception_explain_ending(const profile *job, const struct profile_rank *record, char *ending);

/* {"type", "message", "stack", "cause"}; NULL for NULL. */
json_t *exception_json(const profile *job, const struct record_exception *exception);

/* Gives a finding and its suspects the exceptions by which they ended. */
void exceptions_attach(const struct facts *facts, struct finding *found);

/* Adds it to the summary of the ranks that finished with a status other than 0. */
void exceptions_explain_status(const struct facts *facts, struct finding *found);

#endif
