#include "graphs/analysis/diagnosis/activity.h"

#include <inttypes.h>
#include <signal.h>

#include "graphs/analysis/diagnosis/exceptions.h"
#include "graphs/analysis/diagnosis/last_words.h"
#include "graphs/analysis/diagnosis/printed.h"
#include "graphs/analysis/diagnosis/resources.h"
#include "graphs/analysis/diagnosis/scripts.h"

#include "graphs/analysis/diagnosis/arguments.h"
#include "graphs/analysis/diagnosis/blockers.h"

static char *describe_signal(const struct rank_state *state, const char *site)
{
    const struct profile_header *header = &state->record->header;
    const struct profile_ending *ending = &header->ending;
    if (ending->sender_pid && ending->sender_pid != header->pid)
        return g_strdup_printf("was sent %s by process %" PRId32 "%s", ending->text,
                               ending->sender_pid, site);
    if (state->fate != FATE_CRASHED)
        return g_strdup_printf("was sent %s%s", ending->text, site);
    if (ending->signal_code > 0 && (ending->code == SIGSEGV || ending->code == SIGBUS))
        return g_strdup_printf("crashed with %s at address 0x%" PRIx64 "%s", ending->text,
                               ending->fault_address, site);
    return g_strdup_printf("crashed with %s%s", ending->text, site);
}

/* Programs end through a function of their own, whose caller knows why. */
static char *describe_site(const profile *job, const struct profile_ending *ending)
{
    static GRegex *helper;
    profile_path_id own = words_own_place(job, ending->path).path, caller = own;
    for (; caller != PROFILE_ROOT;
         caller = words_own_path(job, profile_path_at(job, caller)->parent)) {
        g_autofree char *name = words_function(profile_path_at(job, caller)->frame);
        g_auto(GStrv) found = printed_match(
            &helper,
            "(?i)fatal|error|abort|fail|exit|stop|panic|terminate|assert|(\\b|_)(die|check)(\\b|_)",
            name);
        if (!found)
            break;
    }
    const struct profile_frame *frame = profile_path_at(job, caller)->frame;
    g_autofree char *site = words_in_own_code(job, ending->path);
    bool is_chosen = ending->kind != RECORD_ENDING_SIGNAL || ending->code == SIGABRT;
    if (!is_chosen || caller == own || !frame || frame->kind != PROFILE_FRAME_FUNCTION ||
        frame->startup || (!frame->line && profile_path_at(job, own)->frame->line))
        return g_steal_pointer(&site);
    g_autofree char *from = words_own_code(job, caller);
    return g_strdup_printf("%s, called from %s", site, from);
}

static char *describe_ending(const profile *job, const struct rank_state *state)
{
    char *explained = last_words_describe(job, state);
    if (explained)
        return explained;
    const struct profile_ending *ending = &state->record->header.ending;
    const struct profile_frame *own =
        profile_path_at(job, words_own_path(job, ending->path))->frame;
    bool has_left_main = own && own->startup;
    bool is_plain_exit =
        ending->kind == RECORD_ENDING_EXIT && script_is_clean_up(job, ending->path);
    g_autofree char *site =
        has_left_main || is_plain_exit ? g_strdup("") : describe_site(job, ending);
    switch (ending->kind) {
    case RECORD_ENDING_SIGNAL: {
        g_autofree char *signal = describe_signal(state, site);
        g_autofree char *call = arguments_describe_crash(job, state);
        return g_strconcat(signal, state->fate == FATE_CRASHED ? call : "", NULL);
    }
    case RECORD_ENDING_ABORT:
        return g_strdup_printf("called MPI_Abort with code %" PRId32 "%s", ending->code, site);
    case RECORD_ENDING_MPI_ERROR:
        return arguments_describe_error(job, state);
    case RECORD_ENDING_EXIT:
        if (state->fate == FATE_GAVE_UP)
            return g_strdup_printf("was ended by the MPI library with status %" PRId32 "%s",
                                   ending->code, site);
        return g_strdup_printf("exited with status %" PRId32 "%s%s", ending->code,
                               has_left_main ? " by returning from main" : site,
                               state->fate == FATE_FINISHED || !rank_state_uses_mpi(state)
                                   ? ""
                                   : ", without MPI_Finalize");
    case RECORD_ENDING_TIMEOUT:
        return g_strdup("was ended by the timeout");
    default:
        return g_strdup("vanished without a signal that it could catch");
    }
}

char *activity_describe_ending(const profile *job, const struct rank_state *state)
{
    char *ending = exception_explain_ending(job, state->record, describe_ending(job, state));
    return resources_explain_ending(job, state->record, ending);
}

char *activity_describe_duration(const struct facts *facts, uint64_t ns)
{
    uint64_t apart = MAX(ns, facts->idle_ns) - MIN(ns, facts->idle_ns);
    bool is_same = facts->idle_ns >= STALL_NS && apart <= MAX(SECOND_NS, facts->idle_ns / 20);
    return words_duration(is_same ? facts->idle_ns : ns);
}

char *activity_describe(const struct facts *facts, const struct rank_state *state)
{
    const profile *job = facts->job;
    if (rank_state_has_failed(state) || state->fate == FATE_FINISHED)
        return state->record->header.ending.kind ? activity_describe_ending(job, state)
                                                 : g_strdup("has finished");
    if (state->fate == FATE_STOPPED)
        return g_strdup("has no heartbeat, as if stopped by SIGSTOP or a debugger");
    if (script_has_ended(job, state)) {
        g_autofree char *end = script_describe_end(job, state);
        return g_strconcat(state->fate == FATE_ALIVE ? "has " : "had ", end, NULL);
    }
    struct place place = rank_state_place(state);
    const char *tense = state->fate == FATE_ALIVE ? "has been" : "had been";
    g_autofree char *duration = activity_describe_duration(facts, state->idle_ns);
    g_autofree char *call = words_call(job, place.path);
    g_autofree char *site = words_in_own_code(job, place.path);
    if (state->call)
        return g_strdup_printf("%s in %s for %s", tense, call, duration);
    if (state->unrecorded_call) {
        g_autofree char *entry = words_call(job, state->unrecorded_call);
        return g_strdup_printf("%s in %s, a call that is not recorded, for %s", tense, entry,
                               duration);
    }
    if (place.is_last_call)
        return g_strdup_printf("%s outside MPI for %s, after %s", tense, duration, call);
    if (state->sighting) {
        g_autofree char *doing = blocker_describe_rank(job, state);
        return g_strdup_printf("%s outside MPI for %s, %s", tense, duration, doing);
    }
    return g_strdup_printf("%s outside MPI for %s%s", tense, duration, site);
}

char *activity_name_all(const struct facts *facts)
{
    const char *which = facts_are_whole(facts) ? "" : "recorded ";
    if (facts->count == 1)
        return g_strdup_printf("The only %srank", which);
    if (facts->count == 2)
        return g_strdup_printf("Both %sranks", which);
    return g_strdup_printf("All %zu %sranks", facts->count, which);
}
