#include "graphs/analysis/diagnosis/raises.h"

#include "graphs/analysis/diagnosis/exceptions.h"
#include "graphs/analysis/diagnosis/printed.h"
#include "graphs/analysis/diagnosis/scripts.h"

bool raises_stands(const profile *job, const struct profile_rank *record,
                   const struct record_exception *exception)
{
    size_t calls = 0;
    for (size_t t = 0; exception && t < record->thread_count; t++) {
        const struct profile_thread *thread = &record->threads[t];
        if (thread->tid != exception->tid && exception->state != RECORD_EXCEPTION_ENDED_THREAD)
            continue;
        /* However many calls the unwinding made, it has ended the script. */
        if (exception->state == RECORD_EXCEPTION_UNCAUGHT && thread->recent_count &&
            script_is_over(job, thread->recent[thread->recent_count - 1].path))
            return true;
        for (size_t i = 0; i < thread->recent_count; i++)
            calls += thread->recent[i].start > exception->thrown &&
                     !script_is_over(job, thread->recent[i].path);
    }
    return exception && calls <= MOST_CALLS_IN_HANDLER;
}

/* Of any thread if `tid` is 0. */
static const struct record_exception *find(const struct profile_rank *record,
                                           enum record_exception_state state, int32_t tid)
{
    struct profile_entries entries = profile_rank_entries(record, RECORD_EXCEPTIONS);
    const struct record_exception *all = entries.start;
    for (size_t i = 0; i < entries.count; i++)
        if (exception_is_python(&all[i]) && all[i].state == state && (!tid || all[i].tid == tid))
            return &all[i];
    return NULL;
}

const struct record_exception *raises_uncaught(const struct profile_rank *record)
{
    const struct profile_ending *ending = &record->header.ending;
    const struct record_exception *exception = find(record, RECORD_EXCEPTION_UNCAUGHT, 0);
    /* The program that embeds Python, or a sys.excepthook, has let it pass. */
    bool is_forgiven = ending->kind == RECORD_ENDING_EXIT && !ending->code &&
                       record->header.flags & RECORD_FINALIZED;
    return is_forgiven ? NULL : exception;
}

const struct record_exception *raises_handled(const struct profile_rank *record, int32_t tid)
{
    const struct record_exception *flying = find(record, RECORD_EXCEPTION_IN_FLIGHT, tid);
    return flying ? flying : find(record, RECORD_EXCEPTION_IN_HANDLER, tid);
}

const struct record_exception *raises_of_ended_thread(const struct profile_rank *record)
{
    return find(record, RECORD_EXCEPTION_ENDED_THREAD, 0);
}

const struct record_exception *raises_quit(const struct profile_rank *record)
{
    return find(record, RECORD_EXCEPTION_QUIT, 0);
}

const struct record_exception *raises_caught(const struct profile_rank *record)
{
    return find(record, RECORD_EXCEPTION_CAUGHT, 0);
}

static const struct profile_rank *find_owner(const profile *job,
                                             const struct record_exception *exception)
{
    for (size_t r = 0;; r++) {
        struct profile_entries own =
            profile_rank_entries(profile_rank_at(job, r), RECORD_EXCEPTIONS);
        if ((uintptr_t)exception - (uintptr_t)own.start < own.count * sizeof *exception)
            return profile_rank_at(job, r);
    }
}

char **raises_as_printed(const profile *job, const struct record_exception *exception)
{
    static GRegex *last_line;
    struct rank_state state;
    rank_state_read(&state, job, find_owner(job, exception), 0);
    g_autoptr(GArray) lines = printed_lines(&state);
    char **found = NULL;
    for (guint i = 0; i < lines->len; i++) {
        const char *text = printed_at(lines, i)->text;
        /* The clean-up has its own. */
        if (found && g_str_has_prefix(text, "Exception ignored"))
            break;
        g_auto(GStrv) parts = printed_match(
            &last_line,
            "^(?:\\[rank\\d+\\]: )?(?: *\\| )?(?:__main__\\.)?((?:[\\w<>]+\\.)*(\\w+)): (.+)",
            text);
        if (!parts || (!g_str_equal(parts[1], exception->latest.type) &&
                       !g_str_equal(parts[2], exception->latest.type)))
            continue;
        g_strfreev(found);
        found = g_strdupv((char *[]){parts[1], parts[3], NULL});
    }
    return found;
}
