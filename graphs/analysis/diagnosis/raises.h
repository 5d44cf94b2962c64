/* Which of a rank's Python exceptions still stand. One that was dealt with is not on record. */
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

/* False for NULL, and if the rank has gone on with its work since, as a program may that embeds
 * Python or works in a handler. */
bool raises_stands(const profile *job, const struct profile_rank *record,
                   const struct record_exception *exception);

/* Whether the path lies in the clean-up after the script's end. */
bool path_is_after_script(const profile *job, profile_path_id path);

/* {type, message} as Python printed them, for g_strfreev(); NULL if it did not. */
char **raises_as_printed(const profile *job, const struct record_exception *exception);

#endif
