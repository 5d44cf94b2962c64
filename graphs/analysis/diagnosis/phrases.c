#include "graphs/analysis/diagnosis/phrases.h"

#include <inttypes.h>
#include <signal.h>

static char *phrase_signal(const struct rank_state *state, const char *site)
{
    const struct record_header *header = &state->record->header;
    const struct record_ending *ending = &header->ending;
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

char *phrase_ending(const profile *job, const struct rank_state *state)
{
    const struct record_ending *ending = &state->record->header.ending;
    g_autofree char *site = words_in_own_code(job, ending->path);
    const char *call = state->call ? words_callee(job, state->call->path) : "an MPI call";
    switch (ending->kind) {
    case RECORD_ENDING_SIGNAL:
        return phrase_signal(state, site);
    case RECORD_ENDING_ABORT:
        return g_strdup_printf("called MPI_Abort with code %" PRId32 "%s", ending->code, site);
    case RECORD_ENDING_MPI_ERROR:
        return g_strdup_printf("had a fatal error (%s) from %s%s", ending->text, call, site);
    case RECORD_ENDING_EXIT:
        if (state->fate == FATE_GAVE_UP)
            return g_strdup_printf("was ended by the MPI library with status %" PRId32 "%s",
                                   ending->code, site);
        return g_strdup_printf("exited with status %" PRId32 "%s%s", ending->code, site,
                               state->fate == FATE_FINISHED ? "" : ", without MPI_Finalize");
    case RECORD_ENDING_TIMEOUT:
        return g_strdup("was ended by the timeout");
    default:
        return g_strdup("vanished without a signal that it could catch");
    }
}

char *phrase_activity(const profile *job, const struct rank_state *state)
{
    if (rank_state_has_failed(state) || state->fate == FATE_FINISHED)
        return state->record->header.ending.kind ? phrase_ending(job, state)
                                                 : g_strdup("has finished");
    if (state->fate == FATE_STOPPED)
        return g_strdup("has no heartbeat, as if stopped by SIGSTOP or a debugger");
    struct place place = rank_state_place(state);
    const char *tense = state->fate == FATE_ALIVE ? "has been" : "had been";
    g_autofree char *duration = words_duration(state->told_idle_ns);
    g_autofree char *call = words_call(job, place.path);
    g_autofree char *site = words_in_own_code(job, place.path);
    if (state->call)
        return g_strdup_printf("%s in %s for %s", tense, call, duration);
    if (place.is_last_call)
        return g_strdup_printf("%s outside MPI for %s, after %s", tense, duration, call);
    if (state->sighting)
        return g_strdup_printf("%s outside MPI for %s, %s%s", tense, duration, place.state, site);
    return g_strdup_printf("%s outside MPI for %s%s", tense, duration, site);
}
