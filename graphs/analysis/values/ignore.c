#include "graphs/analysis/values/ignore.h"

#include <inttypes.h>
#include <string.h>

#include "graphs/analysis/values/fingerprints.h"
#include "graphs/render/short_name.h"

/* In the order in which they are advised. Unnamed code has an offset for a name. */
enum { NAME_SHORT, NAME_LINE, NAME_ROUTINE, NAME_WHOLE, NAMES };

/* Advice may hide a tenth of the data besides its own call's. */
enum { HIDDEN_SHARE = 10 };

struct ignore_advice {
    const profile *job;
    char *(*names)[NAMES]; /* by frame; NULL where it has no such name */
    uint64_t *given;       /* fingerprints, by path */
    uint64_t all_given;
};

static ignore_advice *name_frames(const profile *job)
{
    ignore_advice *advice = g_new0(ignore_advice, 1);
    advice->job = job;
    advice->names = g_malloc0_n(profile_frame_count(job), sizeof *advice->names);
    for (profile_path_id id = 1; id < profile_path_count(job); id++) {
        const struct profile_frame *frame = profile_path_at(job, id)->frame;
        char **names = advice->names[frame->index];
        if (names[NAME_SHORT])
            continue;
        names[NAME_SHORT] = short_name(frame->function);
        if (frame->file && frame->line)
            names[NAME_LINE] = g_strdup_printf("%s:%" PRIu32, frame->file, frame->line);
        names[NAME_ROUTINE] = g_strdup(frame->routine);
        names[NAME_WHOLE] = g_strdup(frame->function);
    }
    return advice;
}

void ignore_advice_free(ignore_advice *advice)
{
    for (size_t i = 0; advice && i < profile_frame_count(advice->job); i++)
        for (int kind = 0; kind < NAMES; kind++)
            g_free(advice->names[i][kind]);
    if (advice) {
        g_free(advice->names);
        g_free(advice->given);
    }
    g_free(advice);
}

static bool *match_paths(const ignore_advice *advice, char *const *patterns)
{
    const profile *job = advice->job;
    g_autofree bool *frames = g_new0(bool, profile_frame_count(job));
    for (; *patterns; patterns++) {
        g_autoptr(GPatternSpec) pattern = g_pattern_spec_new(*patterns);
        for (size_t i = 0; i < profile_frame_count(job); i++)
            for (int kind = 0; kind < NAMES && !frames[i]; kind++)
                frames[i] = advice->names[i][kind] &&
                            g_pattern_spec_match_string(pattern, advice->names[i][kind]);
    }
    bool *paths = g_new0(bool, profile_path_count(job));
    for (profile_path_id id = 1; id < profile_path_count(job); id++) {
        const struct profile_path *path = profile_path_at(job, id);
        paths[id] = paths[path->parent] || frames[path->frame->index];
    }
    return paths;
}

bool *ignore_find_paths(const profile *job, char *const *patterns)
{
    g_autoptr(ignore_advice) named = patterns ? name_frames(job) : NULL;
    return named ? match_paths(named, patterns) : g_new0(bool, profile_path_count(job));
}

ignore_advice *ignore_advice_new(const profile *job)
{
    ignore_advice *advice = name_frames(job);
    advice->given = g_new0(uint64_t, profile_path_count(job));
    for (size_t i = 0; i < profile_rank_count(job); i++) {
        const struct profile_fingerprints *prints = &profile_rank_at(job, i)->common->fingerprints;
        for (size_t j = 0; j < prints->log_count; j++) {
            advice->given[prints->log[j].path] += !fingerprint_is_received(&prints->log[j]);
            advice->all_given += !fingerprint_is_received(&prints->log[j]);
        }
    }
    return advice;
}

/* One word of plain ASCII, which survives any terminal. */
static char *pattern_of(const char *name)
{
    char *pattern = g_strdup(name);
    for (char *at = pattern; *at; at++)
        if (!g_ascii_isgraph(*at))
            *at = '*';
    return pattern;
}

static uint64_t count_hidden(const ignore_advice *advice, char *pattern, profile_path_id own)
{
    g_autofree bool *paths = match_paths(advice, (char *[]){pattern, NULL});
    uint64_t hidden = 0;
    for (profile_path_id id = 1; id < profile_path_count(advice->job); id++)
        hidden += paths[id] && id != own ? advice->given[id] : 0;
    return paths[own] ? hidden : UINT64_MAX;
}

char *ignore_advice_option(const ignore_advice *advice, profile_path_id path)
{
    enum { MOST_FRAMES = 32 };
    g_autofree char *best = NULL;
    uint64_t least = advice->all_given / HIDDEN_SHARE + 1;
    bool best_is_call = false;
    profile_path_id id = path;
    for (int depth = 0; id != PROFILE_ROOT && depth < MOST_FRAMES; depth++) {
        const struct profile_path *step = profile_path_at(advice->job, id);
        for (int kind = NAME_SHORT; kind <= NAME_LINE; kind++) {
            const char *name = advice->names[step->frame->index][kind];
            g_autofree char *pattern = name ? pattern_of(name) : NULL;
            uint64_t hidden = name ? count_hidden(advice, pattern, path) : UINT64_MAX;
            if (hidden < least || (hidden == least && best_is_call)) {
                least = hidden;
                best_is_call = step->frame->kind == PROFILE_FRAME_CALL;
                g_free(best);
                best = g_steal_pointer(&pattern);
            }
        }
        id = step->parent;
    }
    if (!best)
        return NULL;
    static const char plain[] = G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_.:+-";
    g_autofree char *word =
        *best && !best[strspn(best, plain)] ? g_strdup(best) : g_shell_quote(best);
    return g_strconcat("--ignore ", word, NULL);
}
