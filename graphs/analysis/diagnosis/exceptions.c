#include "graphs/analysis/diagnosis/exceptions.h"

#include <inttypes.h>
#include <signal.h>

#include "graphs/analysis/diagnosis/raises.h"
#include "graphs/base/text.h"
#include "graphs/render/json.h"
#include "graphs/symbols/demangle.h"
#include "plugin/record/secrets.h"

enum { ROUTINE_THROWS = 3, LONGEST_TYPE = 80 };

/* Cleaning up after a handler takes no longer. */
#define LONGEST_DELAY_NS SECOND_NS

const struct record_exception *exception_of_thread(const struct profile_rank *record, int32_t tid)
{
    struct profile_entries entries = profile_rank_entries(record, RECORD_EXCEPTIONS);
    const struct record_exception *exceptions = entries.start, *latest = NULL;
    for (size_t i = 0; i < entries.count; i++)
        if (exceptions[i].tid == tid && *exceptions[i].latest.type &&
            !exception_is_python(&exceptions[i]) &&
            (!latest || exceptions[i].thrown > latest->thrown))
            latest = &exceptions[i];
    return latest;
}

bool exception_is_routine(const struct record_exception *exception)
{
    return exception->latest.times >= ROUTINE_THROWS;
}

static const struct profile_thread *thread_of(const struct profile_rank *record, int32_t tid)
{
    for (size_t i = 0; i < record->thread_count; i++)
        if (record->threads[i].tid == tid)
            return &record->threads[i];
    return NULL;
}

uint64_t exception_calls_since(const profile *job, const struct profile_rank *record,
                               const struct record_exception *exception)
{
    const struct profile_thread *thread = thread_of(record, exception->tid);
    if (!thread || !thread->recent_count || thread->call_count <= exception->call_count)
        return 0;
    enum record_call_class last =
        path_call_class(job, thread->recent[thread->recent_count - 1].path);
    return thread->call_count - exception->call_count -
           (last == RECORD_CALL_FINALIZE || last == RECORD_CALL_ABORT);
}

bool path_passes_through(const profile *job, profile_path_id path, const char *function)
{
    for (; path != PROFILE_ROOT; path = profile_path_at(job, path)->parent)
        if (g_str_equal(words_callee(job, path), function))
            return true;
    return false;
}

/* Most ranks threw there. */
static bool is_common(const profile *job, const struct record_exception *exception,
                      bool *has_any_gone_on)
{
    size_t alike = 0;
    for (size_t r = 0; r < profile_rank_count(job); r++) {
        const struct profile_rank *peer = profile_rank_at(job, r);
        const struct record_exception *theirs = exception_of_thread(peer, peer->header.pid);
        if (!theirs || theirs->latest.path != exception->latest.path)
            continue;
        alike++;
        *has_any_gone_on |= exception_calls_since(job, peer, theirs) > 0;
    }
    return 2 * alike > profile_rank_count(job);
}

/* Its handler has been left. That counts only if the rank gave up at once, in the function that
 * caught it or in a caller. What all ranks do may be how they read their options, and must be the
 * way of a main() that catches whatever its callees throw. */
static bool has_led_to_ending(const profile *job, const struct profile_rank *record,
                              const struct record_exception *exception)
{
    const struct profile_ending *ending = &record->header.ending;
    bool is_finalized = record->header.flags & RECORD_FINALIZED;
    bool gives_up = ending->kind == RECORD_ENDING_ABORT ||
                    (ending->kind == RECORD_ENDING_EXIT && (ending->code || !is_finalized));
    const struct profile_thread *thread = thread_of(record, exception->tid);
    record_ticks given_up = is_finalized && thread && thread->recent_count
                                ? thread->recent[thread->recent_count - 1].start
                                : ending->when;
    if (!gives_up || exception_is_routine(exception) ||
        exception_calls_since(job, record, exception) ||
        given_up > exception->caught + LONGEST_DELAY_NS)
        return false;
    profile_path_id place = words_own_path(job, ending->path);
    bool has_returned = place == PROFILE_ROOT || profile_path_at(job, place)->frame->startup;
    bool has_any_gone_on = false;
    if (!is_common(job, exception, &has_any_gone_on))
        return !has_any_gone_on && (has_returned || path_passes_through(job, exception->catch_path,
                                                                        words_callee(job, place)));
    return !has_any_gone_on && has_returned &&
           g_str_equal(words_callee(job, exception->catch_path), "main") &&
           !g_str_equal(words_callee(job, words_own_path(job, exception->latest.path)), "main");
}

/* A crash in a handler has reasons of its own. */
static const struct record_exception *raised_at_ending(const struct profile_rank *record)
{
    const struct profile_ending *ending = &record->header.ending;
    const struct record_exception *uncaught = raises_uncaught(record);
    bool gives_up = ending->kind == RECORD_ENDING_ABORT ||
                    ending->kind == RECORD_ENDING_MPI_ERROR ||
                    (ending->kind == RECORD_ENDING_EXIT && ending->code);
    return uncaught || !gives_up ? uncaught : raises_handled(record, ending->tid);
}

static const struct record_exception *open_at_ending(const struct profile_rank *record)
{
    const struct record_exception *raised = raised_at_ending(record);
    if (raised)
        return raised;
    const struct record_exception *exception =
        exception_of_thread(record, record->header.ending.tid);
    return exception && exception->state != RECORD_EXCEPTION_CAUGHT ? exception : NULL;
}

/* The runtime catches it by itself, on its way to std::terminate. */
static bool is_uncaught(const profile *job, const struct profile_ending *ending)
{
    return path_passes_through(job, ending->path, "std::terminate()") ||
           path_passes_through(job, ending->path, "__cxa_throw") ||
           path_passes_through(job, ending->path, "__gxx_personality_v0");
}

const struct record_exception *exception_of_ending(const profile *job,
                                                   const struct profile_rank *record)
{
    const struct profile_ending *ending = &record->header.ending;
    const struct record_exception *exception = raised_at_ending(record);
    if (raises_stands(job, record, exception))
        return exception;
    exception = exception_of_thread(record, ending->tid);
    if (!exception || !ending->kind || ending->kind == RECORD_ENDING_TIMEOUT ||
        (ending->sender_pid && ending->sender_pid != record->header.pid))
        return NULL;
    if (exception->state == RECORD_EXCEPTION_CAUGHT)
        return has_led_to_ending(job, record, exception) ? exception : NULL;
    return is_uncaught(job, ending) ||
                   exception_calls_since(job, record, exception) <= MOST_CALLS_IN_HANDLER
               ? exception
               : NULL;
}

bool exceptions_are_alike(const struct profile_rank *a, const struct profile_rank *b)
{
    const struct record_exception *one = open_at_ending(a), *other = open_at_ending(b);
    return one && other ? one->latest.path == other->latest.path : one == other;
}

/* ---- Words ---- */

static char *name_type(const char *mangled)
{
    static const char *const wrappers[] = {"std::_Nested_exception<", "std::__nested<",
                                           "std::__1::__nested<"};
    char *name = demangle_type(mangled);
    for (size_t i = 0; i < G_N_ELEMENTS(wrappers); i++)
        if (g_str_has_prefix(name, wrappers[i]) && g_str_has_suffix(name, ">")) {
            name[strlen(name) - 1] = '\0';
            memmove(name, name + strlen(wrappers[i]), strlen(name) - strlen(wrappers[i]) + 1);
        }
    if (g_regex_match_simple("^std::(\\w+::)?basic_string<char,", name, G_REGEX_RAW, 0))
        g_strlcpy(name, "std::string", strlen(name));
    return g_strchomp(name);
}

/* {type, message} of the latest throw or of the cause, for g_strfreev(). */
static char **read_throw(const profile *job, const struct record_exception *exception,
                         const struct record_throw *thrown)
{
    bool is_rough = exception->flags & RECORD_EXCEPTION_ROUGH && thrown == &exception->latest;
    char **parts = is_rough ? raises_as_printed(job, exception) : NULL;
    if (!parts) {
        parts = g_new0(char *, 3);
        parts[0] =
            exception_is_python(exception) ? g_strdup(thrown->type) : name_type(thrown->type);
        parts[1] = g_strdup(thrown->message);
    }
    /* A rank that was killed may have had no time to blot it. */
    secrets_blot(parts[1], strlen(parts[1]));
    return parts;
}

/* The type and the message, on one line. */
static char *name_throw(const profile *job, const struct record_exception *exception,
                        const struct record_throw *thrown)
{
    g_auto(GStrv) parts = read_throw(job, exception, thrown);
    const char *type = parts[0];
    g_autofree char *printable = text_printable(type);
    g_autofree char *name = text_abridged(printable, LONGEST_TYPE);
    /* Python's are cut between characters. */
    size_t spare = exception_is_python(exception) ? 4 : 1;
    bool is_cut = strlen(parts[1]) + spare >= sizeof thrown->message;
    const char *line = g_strdelimit(g_strstrip(parts[1]), "\t\n\r", ' ');
    g_autofree char *message = text_printable(line);
    if (!*line || g_str_equal(line, type))
        return g_steal_pointer(&name);
    const char *quote = g_str_equal(type, "int") ? "" : "\"";
    return g_strconcat(name, " ", quote, message, is_cut ? "..." : "", quote, NULL);
}

static char *describe_raise(const profile *job, const struct record_exception *exception)
{
    g_autofree char *name = name_throw(job, exception, &exception->latest);
    g_autofree char *site = words_in_own_code(job, exception->latest.path);
    GString *text = g_string_new(NULL);
    g_string_printf(text, "raised %s%s", name, site);
    if (*exception->cause.type) {
        g_autofree char *cause = name_throw(job, exception, &exception->cause);
        g_autofree char *cause_site = words_in_own_code(job, exception->cause.path);
        g_string_append_printf(text, ", which came of %s%s", cause, cause_site);
    }
    if (exception->catch_path) {
        g_autofree char *handler = words_in_own_code(job, exception->catch_path);
        g_string_append_printf(text, ", and its handler exited%s", handler);
    }
    return g_string_free(text, false);
}

const char *exception_outcome(const struct record_exception *exception)
{
    return exception->catch_path || exception->flags & RECORD_EXCEPTION_EXIT
               ? ""
               : ", and nothing caught it";
}

char *exception_describe(const profile *job, const struct record_exception *exception)
{
    if (exception_is_python(exception))
        return describe_raise(job, exception);
    g_autofree char *name = name_throw(job, exception, &exception->latest);
    g_autofree char *site = words_in_own_code(job, exception->latest.path);
    if (!*exception->cause.type)
        return g_strdup_printf("threw %s%s", name, site);
    g_autofree char *cause = name_throw(job, exception, &exception->cause);
    g_autofree char *cause_site = words_in_own_code(job, exception->cause.path);
    return g_strdup_printf("threw %s%s, then %s%s", cause, cause_site, name, site);
}

/* The sentence may speak for all ranks that ended alike. */
static bool do_messages_differ(const profile *job, const struct record_exception *exception)
{
    for (size_t r = 0; r < profile_rank_count(job); r++) {
        const struct record_exception *theirs = open_at_ending(profile_rank_at(job, r));
        if (theirs && theirs->latest.path == exception->latest.path &&
            !g_str_equal(theirs->latest.message, exception->latest.message))
            return true;
    }
    return false;
}

char *exception_explain_ending(const profile *job, const struct profile_rank *record, char *ending)
{
    const struct record_exception *exception = exception_of_ending(job, record);
    if (!exception)
        return ending;
    g_autofree char *rest = ending, *thrown = exception_describe(job, exception);
    g_autofree char *whose =
        do_messages_differ(job, exception)
            ? g_strdup_printf(" (the message is rank %" PRId32 "'s)", record->header.rank)
            : g_strdup("");
    const struct profile_ending *how = &record->header.ending;
    if (exception->state == RECORD_EXCEPTION_UNCAUGHT)
        return g_strdup_printf("%s%s%s, and then %s", thrown, whose,
                               *exception_outcome(exception) ? ", which nothing caught" : "", rest);
    if (!is_uncaught(job, how))
        return g_strdup_printf(
            "%s%s, and %s%s", thrown, whose, rest,
            exception->state == RECORD_EXCEPTION_IN_FLIGHT ? ", while the stack unwound" : "");
    if (how->kind == RECORD_ENDING_SIGNAL && how->code == SIGABRT)
        return g_strdup_printf("%s%s, and nothing caught it", thrown, whose);
    return g_strdup_printf("%s%s, which nothing caught, and %s", thrown, whose, rest);
}

static json_t *throw_json(const profile *job, const struct record_exception *exception,
                          const struct record_throw *thrown)
{
    g_auto(GStrv) parts = read_throw(job, exception, thrown);
    const char *type = parts[0], *message = parts[1];
    return json_pack("{so so* so}", "type", render_json_text(type), "message",
                     *message ? render_json_text(message) : NULL, "stack",
                     render_json_stack(job, thrown->path));
}

json_t *exception_json(const profile *job, const struct record_exception *exception)
{
    json_t *object = exception ? throw_json(job, exception, &exception->latest) : NULL;
    if (object && *exception->cause.type)
        json_object_set_new(object, "cause", throw_json(job, exception, &exception->cause));
    return object;
}

void exceptions_attach(const struct facts *facts, struct finding *found)
{
    if (finding_is_aside(found))
        return;
    for (guint i = 0; i < found->suspects->len; i++) {
        struct suspect *suspect = finding_suspect(found, i);
        const struct rank_state *state = facts_find(facts, suspect->rank);
        const struct record_exception *exception =
            state && !suspect->exception ? exception_of_ending(facts->job, state->record) : NULL;
        if (!exception)
            continue;
        suspect->exception = exception_json(facts->job, exception);
        /* The way from there to abort() tells nothing. */
        const struct profile_ending *ending = &state->record->header.ending;
        if (suspect->path == ending->path && exception->latest.path &&
            (exception_is_python(exception) || is_uncaught(facts->job, ending)))
            suspect->path = exception->latest.path;
    }
    const struct rank_state *failed = facts->failures->len ? facts->failures->pdata[0] : NULL;
    if (found->suspects->len)
        found->exception = json_incref(finding_suspect(found, 0)->exception);
    else if (failed && found->subject == failed)
        found->exception =
            exception_json(facts->job, exception_of_ending(facts->job, failed->record));
}

void exceptions_explain_status(const struct facts *facts, struct finding *found)
{
    const struct profile_rank *first = facts_find(facts, rankset_first(found->ranks))->record;
    const struct record_exception *exception = exception_of_ending(facts->job, first);
    if (!exception)
        return;
    g_autoptr(rankset) alike = rankset_new();
    for (size_t i = 0; i < facts->count; i++) {
        const struct profile_rank *peer = facts->states[i].record;
        const struct record_exception *theirs =
            exception_is_python(exception) ? exception_of_ending(facts->job, peer)
                                           : exception_of_thread(peer, peer->header.ending.tid);
        if (theirs && theirs->latest.path == exception->latest.path &&
            g_str_equal(theirs->latest.message, exception->latest.message))
            rankset_add(alike, peer->header.rank);
    }
    g_autofree char *status = found->summary, *who = words_capital(words_ranks(alike));
    g_autofree char *thrown = exception_describe(facts->job, exception);
    found->summary = g_strdup_printf("%s %s %s.", status, who, thrown);
    found->exception = exception_json(facts->job, exception);
}
