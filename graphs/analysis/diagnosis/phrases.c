#include "graphs/analysis/diagnosis/phrases.h"

#include <inttypes.h>
#include <signal.h>

#include "graphs/render/short_name.h"

enum { RANGES_SHOWN = 6 };

char *phrase_ranks(const rankset *ranks)
{
    return rankset_describe(ranks, RANGES_SHOWN);
}

char *phrase_duration(uint64_t ns)
{
    double seconds = (double)ns / SECOND_NS;
    if (seconds >= 600)
        return g_strdup_printf("%.0f min", seconds / 60);
    return g_strdup_printf("%.*f s", seconds < 9.95 ? 1 : 0, seconds);
}

char *phrase_communicator(const profile *job, const struct profile_communicator *view)
{
    if (!view)
        return g_strdup("an unknown communicator");
    const char *kind = view->kind == RECORD_WINDOW ? "window"
                       : view->kind == RECORD_FILE ? "file"
                                                   : "communicator";
    if (g_str_has_prefix(view->name, "MPI_COMM_"))
        return g_strdup(view->name);
    if (*view->name)
        return g_strdup_printf("the %s \"%s\"", kind, view->name);
    g_autofree char *site = phrase_site(job, view->made_at);
    return site ? g_strdup_printf("the %s made in %s", kind, site)
                : g_strdup_printf("an unnamed %s", kind);
}

const char *phrase_function(const profile *job, profile_path_id path)
{
    return path == PROFILE_ROOT ? "an unknown call" : profile_path_at(job, path)->frame->function;
}

static bool is_of_system(const struct profile_frame *frame)
{
    static const char *const prefixes[] = {
        "libc.so",  "libc-",  "libm.so", "libpthread", "libstdc++", "libgcc_s", "libgfortran",
        "ld-linux", "[vdso]", "libmpi.", "libmpich.",  "libopen-",  "mca_",     "liboddrank"};
    for (size_t i = 0; frame->module && i < G_N_ELEMENTS(prefixes); i++)
        if (g_str_has_prefix(frame->module, prefixes[i]))
            return true;
    return frame->kind != PROFILE_FRAME_FUNCTION && frame->kind != PROFILE_FRAME_UNNAMED;
}

char *phrase_site(const profile *job, profile_path_id path)
{
    while (path != PROFILE_ROOT && is_of_system(profile_path_at(job, path)->frame))
        path = profile_path_at(job, path)->parent;
    if (path == PROFILE_ROOT)
        return NULL;
    const struct profile_frame *frame = profile_path_at(job, path)->frame;
    g_autofree char *name = short_name(frame->function);
    if (frame->file && frame->line)
        return g_strdup_printf("%s (%s:%" PRIu32 ")", name, frame->file, frame->line);
    return g_steal_pointer(&name);
}

/* " in SITE", or nothing. */
static char *in_site(const profile *job, profile_path_id path)
{
    g_autofree char *site = phrase_site(job, path);
    return site ? g_strconcat(" in ", site, NULL) : g_strdup("");
}

char *phrase_call_site(const profile *job, profile_path_id path)
{
    g_autofree char *site = in_site(job, path);
    return g_strconcat(phrase_function(job, path), site, NULL);
}

char *phrase_tag(int32_t tag)
{
    return tag == RECORD_ANY ? g_strdup("any tag") : g_strdup_printf("tag %" PRId32, tag);
}

static char *phrase_signal(const struct standing *standing, const char *site)
{
    const struct record_header *header = &standing->record->header;
    const struct record_ending *ending = &header->ending;
    if (ending->sender_pid && ending->sender_pid != header->pid)
        return g_strdup_printf("was sent %s by process %" PRId32 "%s", ending->text,
                               ending->sender_pid, site);
    if (standing->fate != FATE_CRASHED)
        return g_strdup_printf("was sent %s%s", ending->text, site);
    if (ending->signal_code > 0 && (ending->code == SIGSEGV || ending->code == SIGBUS))
        return g_strdup_printf("crashed with %s at address 0x%" PRIx64 "%s", ending->text,
                               ending->fault_address, site);
    return g_strdup_printf("crashed with %s%s", ending->text, site);
}

char *phrase_ending(const profile *job, const struct standing *standing)
{
    const struct record_ending *ending = &standing->record->header.ending;
    g_autofree char *site = in_site(job, ending->path);
    const char *call = standing->call ? phrase_function(job, standing->call->path) : "an MPI call";
    switch (ending->kind) {
    case RECORD_ENDING_SIGNAL:
        return phrase_signal(standing, site);
    case RECORD_ENDING_ABORT:
        return g_strdup_printf("called MPI_Abort with code %" PRId32 "%s", ending->code, site);
    case RECORD_ENDING_MPI_ERROR:
        return g_strdup_printf("had a fatal error (%s) from %s%s", ending->text, call, site);
    case RECORD_ENDING_EXIT:
        if (standing->fate == FATE_GAVE_UP)
            return g_strdup_printf("was ended by the MPI library with status %" PRId32 "%s",
                                   ending->code, site);
        return g_strdup_printf("exited with status %" PRId32 "%s%s", ending->code, site,
                               standing->fate == FATE_FINISHED ? "" : ", without MPI_Finalize");
    case RECORD_ENDING_TIMEOUT:
        return g_strdup("was ended by the timeout");
    default:
        return g_strdup("vanished without a signal that it could catch");
    }
}

char *phrase_activity(const profile *job, const struct standing *standing)
{
    if (standing_has_failed(standing) || standing->fate == FATE_FINISHED)
        return standing->record->header.ending.kind ? phrase_ending(job, standing)
                                                    : g_strdup("has finished");
    if (standing->fate == FATE_STOPPED)
        return g_strdup("has no heartbeat, as if stopped by SIGSTOP or a debugger");
    struct place place = standing_place(standing);
    const char *tense = standing->fate == FATE_ALIVE ? "has been" : "had been";
    g_autofree char *duration = phrase_duration(standing->told_idle_ns);
    g_autofree char *call = phrase_call_site(job, place.path);
    g_autofree char *site = in_site(job, place.path);
    if (standing->call)
        return g_strdup_printf("%s in %s for %s", tense, call, duration);
    if (place.is_last_call)
        return g_strdup_printf("%s outside MPI for %s, after %s", tense, duration, call);
    if (standing->sighting)
        return g_strdup_printf("%s outside MPI for %s, %s%s", tense, duration, place.state, site);
    return g_strdup_printf("%s outside MPI for %s%s", tense, duration, site);
}
