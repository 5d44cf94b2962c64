#include "graphs/analysis/diagnosis/excess.h"

#include "graphs/base/statistics.h"
#include "graphs/render/words.h"

/* Other functions' time drifts too, so the one that matters may hold less than half of the excess.
 */
#define EXCESS_SHARE 0.4

/* Of its usual time. */
#define VANISHED_SHARE 0.1

struct amounts {
    double usual, slow;
};

struct gathering {
    struct amounts *by_path;
    const struct excess_source *source;
};

static void gather(void *context, struct timeline_share share)
{
    const struct gathering *gathering = context;
    struct amounts *amounts = &gathering->by_path[share.path];
    *(gathering->source->is_slow ? &amounts->slow : &amounts->usual) +=
        share.amount * gathering->source->weight;
}

struct function {
    struct amounts all;      /* with its callees */
    profile_path_id counted; /* the last path that was added, since a function may recur */
    double claimed;          /* the excess of the paths on which it is the innermost that matters */
    profile_path_id place, path;
    double most; /* of one of those paths */
};

static struct function *function_at(GHashTable *functions, const profile *job, profile_path_id path)
{
    const char *name = profile_path_at(job, path)->frame->routine;
    struct function *function = g_hash_table_lookup(functions, name);
    if (!function)
        g_hash_table_insert(functions, (void *)name, function = g_new0(struct function, 1));
    return function;
}

static void add_to_callers(GHashTable *functions, const profile *job, profile_path_id path,
                           struct amounts own)
{
    for (profile_path_id at = path; at; at = profile_path_at(job, at)->parent) {
        struct function *function = function_at(functions, job, at);
        if (function->counted != path) {
            function->all.usual += own.usual;
            function->all.slow += own.slow;
            function->counted = path;
        }
    }
}

static void claim(GHashTable *functions, const profile *job, profile_path_id path, double excess,
                  double least)
{
    for (profile_path_id at = path; at; at = profile_path_at(job, at)->parent) {
        struct function *function = function_at(functions, job, at);
        if (function->all.slow - function->all.usual < least)
            continue;
        function->claimed += excess;
        if (excess > function->most) {
            function->most = excess;
            function->place = at;
            function->path = path;
        }
        return;
    }
}

static bool claims_more(const struct function *function, const struct function *best)
{
    return function->place && (!best || function->claimed > best->claimed ||
                               (function->claimed == best->claimed && function->path < best->path));
}

struct excess excess_find(const timeline *course, const GArray *sources, enum timeline_list list)
{
    const profile *job = course->job;
    size_t count = profile_path_count(job);
    g_autofree struct amounts *by_path = g_new0(struct amounts, count);
    for (guint i = 0; i < sources->len; i++) {
        struct gathering gathering = {by_path, &g_array_index(sources, struct excess_source, i)};
        timeline_visit(course, gathering.source->rank, gathering.source->span, list, gather,
                       &gathering);
    }
    g_autoptr(GHashTable) functions = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    for (profile_path_id path = 1; path < count; path++)
        if (by_path[path].usual + by_path[path].slow > 0)
            add_to_callers(functions, job, path, by_path[path]);
    g_autoptr(GList) all = g_hash_table_get_values(functions);
    double most = 0, total = 0, vanished = 0;
    for (const GList *each = all; each; each = each->next) {
        const struct function *function = each->data;
        most = MAX(most, function->all.slow - function->all.usual);
    }
    for (profile_path_id path = 1; path < count; path++) {
        struct amounts own = by_path[path];
        if (own.usual + own.slow <= 0)
            continue;
        claim(functions, job, path, own.slow - own.usual, EXCESS_SHARE * most);
        struct amounts whole = function_at(functions, job, path)->all;
        total += own.usual;
        vanished += whole.slow < VANISHED_SHARE * whole.usual ? own.usual : 0;
    }
    const struct function *best = NULL;
    for (const GList *each = all; each; each = each->next)
        best = claims_more(each->data, best) ? each->data : best;
    if (!best)
        return (struct excess){0};
    return (struct excess){best->place, best->path, best->all.usual, best->all.slow,
                           fraction_of(vanished, total)};
}

char *excess_tell_place(const profile *job, const struct excess *excess)
{
    const struct profile_frame *last = profile_path_at(job, excess->path)->frame;
    g_autofree char *place = last && last->kind == PROFILE_FRAME_CALL
                                 ? words_call(job, excess->path)
                                 : words_own_code(job, excess->place);
    return g_strconcat(place ? ", in " : "", place, NULL);
}
