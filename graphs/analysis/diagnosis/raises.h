/* Which of a rank's Python exceptions still stand. */
#ifndef ODDRANK_DIAGNOSIS_RAISES_H
#define ODDRANK_DIAGNOSIS_RAISES_H

#include "graphs/analysis/diagnosis/rank_state.h"
#include "plugin/record/format_exceptions.h"

static inline bool exception_is_python(const struct record_exception *exception)
{
    return exception->flags & RECORD_EXCEPTION_PYTHON;
}

/* Each of these may be NULL. */

/* The one that ended the script, whatever then became of the process. */
const struct record_exception *raises_uncaught(const struct profile_rank *record);

/* The one for which the thread runs an `except`, a `finally` or a clean-up. */
const struct record_exception *raises_handled(const struct profile_rank *record, int32_t tid);

/* The latest that ended a thread. */
const struct record_exception *raises_of_ended_thread(const struct profile_rank *record);

/* The SystemExit with status 0 by which the script left. */
const struct record_exception *raises_quit(const struct profile_rank *record);

/* The latest that the main thread was seen to handle, whether or not it still does. */
const struct record_exception *raises_caught(const struct profile_rank *record);

/* False for NULL, and if the rank has gone on with its work since, as a program may that embeds
 * Python or works in a handler. */
bool raises_stands(const profile *job, const struct profile_rank *record,
                   const struct record_exception *exception);

/* {type, message} as Python printed them, for g_strfreev(); NULL if it did not. */
char **raises_as_printed(const profile *job, const struct record_exception *exception);

#endif
