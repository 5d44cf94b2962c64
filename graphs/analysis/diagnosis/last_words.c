#include "graphs/analysis/diagnosis/last_words.h"

#include <signal.h>

#include "graphs/analysis/diagnosis/printed.h"

/* The stack's place. The message's serves for a program that was built without source lines. */
static char *name_site(const profile *job, const struct rank_state *state, const char *file,
                       const char *line)
{
    profile_path_id path = state->record->header.ending.path;
    const struct profile_frame *own = profile_path_at(job, words_own_place(job, path).path)->frame;
    g_autofree char *site = words_in_own_code(job, path);
    if (!file || (own && own->file && own->line))
        return g_steal_pointer(&site);
    g_autofree char *name = g_path_get_basename(file);
    return *site ? g_strdup_printf("%s (%s:%s)", site, name, line)
                 : g_strdup_printf(" at %s:%s", name, line);
}

static char *describe_abort(const profile *job, const struct rank_state *state, const char *message)
{
    static GRegex *assertion, *starred, *heap;
    g_auto(GStrv) damage = printed_match(
        &heap,
        "^(\\*\\*\\* Error in `.*': |Fatal glibc error: |\\S+: (?=malloc\\.c))?((m|re|c)alloc|free"
        "|munmap_chunk|mremap_chunk|_int_|double free|corrupted|invalid fastbin|tcache)",
        message);
    g_auto(GStrv) failed =
        printed_match(&assertion, "([^ ]+):(\\d+): .*?Assertion `(.*)' failed\\.$", message);
    if (failed && !(damage && *damage[1])) {
        g_autofree char *site = name_site(job, state, failed[1], failed[2]);
        return g_strdup_printf("failed the assertion `%s`%s", failed[3], site);
    }
    g_auto(GStrv) inner = printed_match(&starred, "^\\*\\*\\* (.*) \\*\\*\\*", message);
    g_autofree char *site = name_site(job, state, NULL, NULL);
    return g_strdup_printf("was stopped with SIGABRT by the C library, which said \"%s\"%s%s%s",
                           inner ? inner[1] : message, *site ? "," : "", site,
                           damage ? "; the heap may have been damaged earlier" : "");
}

/* `before` may say where it was. */
static char *describe_fortran(const profile *job, const struct rank_state *state, const char *text,
                              const char *before)
{
    static GRegex *stop, *error, *place;
    g_auto(GStrv) stopped = printed_match(&stop, "^((?:ERROR )?STOP)(?: (\\d+)| (.+))?$", text);
    if (stopped) {
        g_autofree char *site = name_site(job, state, NULL, NULL);
        const char *rest = state->fate == FATE_FINISHED || !rank_state_uses_mpi(state)
                               ? ""
                               : ", without MPI_Finalize";
        if (*stopped[3])
            return g_strdup_printf("ended with %s \"%s\"%s%s", stopped[1], stopped[3], site, rest);
        return g_strdup_printf("ended with %s%s%s", text, site, rest);
    }
    g_auto(GStrv) failed = printed_match(
        &error,
        "^(?|(?:Fortran runtime|Operating system) error: (.+)|forrtl: severe \\(\\d+\\): (.+)"
        "|(?:In file '.*', around line \\d+: )?(Error (?:re)?allocating \\d+ bytes.*))$",
        text);
    if (!failed)
        return NULL;
    g_auto(GStrv) at =
        printed_match(&place, "^At line (\\d+) of file (\\S+)(?: \\(.*file = ('.*')\\))?", before);
    g_autofree char *site = name_site(job, state, at ? at[2] : NULL, at ? at[1] : NULL);
    bool has_file = at && *at[3];
    return g_strdup_printf("had the Fortran runtime error \"%s\"%s%s%s", failed[1],
                           has_file ? " with the file " : "", has_file ? at[3] : "", site);
}

/* A program's own "STOP ..." is no statement. A runtime that is linked in is known by its names. */
static bool passes_through_fortran(const profile *job, profile_path_id path)
{
    for (; path != PROFILE_ROOT; path = profile_path_at(job, path)->parent) {
        const struct profile_frame *frame = profile_path_at(job, path)->frame;
        if ((frame->module && strstr(frame->module, "libgfortran")) ||
            g_str_has_prefix(frame->function, "_gfortran") ||
            g_str_has_prefix(frame->function, "for_"))
            return true;
    }
    return false;
}

char *last_words_describe(const profile *job, const struct rank_state *state)
{
    const struct profile_ending *ending = &state->record->header.ending;
    bool has_aborted = ending->kind == RECORD_ENDING_SIGNAL && ending->code == SIGABRT;
    g_autofree char *message = has_aborted ? printed_abort_message(state) : NULL;
    if (message)
        return describe_abort(job, state, message);
    if ((!has_aborted && ending->kind != RECORD_ENDING_EXIT) ||
        !passes_through_fortran(job, ending->path))
        return NULL;
    g_autoptr(GArray) lines = printed_lines(state);
    char *clause = NULL;
    for (guint i = lines->len; !clause && i-- > 0;) {
        const struct printed_line *line = printed_at(lines, i);
        if (line->is_stderr && !line->calls_since)
            clause =
                describe_fortran(job, state, line->text, i ? printed_at(lines, i - 1)->text : "");
    }
    return clause;
}
