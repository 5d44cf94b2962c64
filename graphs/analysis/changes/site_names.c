#include "graphs/analysis/changes/site_names.h"

#include "graphs/render/words.h"

static profile_path_id named_caller(const profile *job, const struct paired_site *site)
{
    struct own_place own = words_own_place(job, site->shown_path);
    profile_path_id named = words_named_path(job, own.path);
    return named == own.path ? site->shown_path : named;
}

char *site_name(const struct paired_sites *paired, const struct paired_site *site)
{
    const profile *job = paired->jobs[site->shown_side];
    g_autofree char *place = words_in_own_code(job, named_caller(job, site));
    return g_strconcat(site->call->kind == PROFILE_FRAME_MARK ? "the mark " : "",
                       site->call->function, place, NULL);
}

/* The callers of the place that the site's name has, from the inside. */
static GPtrArray *name_callers(const struct paired_sites *paired, const struct paired_site *site)
{
    const profile *job = paired->jobs[site->shown_side];
    GPtrArray *callers = g_ptr_array_new_with_free_func(g_free);
    profile_path_id path = words_own_place(job, named_caller(job, site)).path;
    while (path && (path = words_own_path(job, profile_path_at(job, path)->parent))) {
        const struct profile_frame *frame = profile_path_at(job, path)->frame;
        g_ptr_array_add(callers, frame->line ? words_code(job, path) : words_function(frame));
    }
    return callers;
}

static const char *caller_at(const GPtrArray *callers, guint depth)
{
    return depth < callers->len ? callers->pdata[depth] : NULL;
}

/* Sites of one name: the callers of the first, and how many of those all have. */
struct namesakes {
    const GPtrArray *callers;
    guint shared;
};

char **site_names_apart(const struct paired_sites *paired, const GPtrArray *sites)
{
    char **names = g_new0(char *, sites->len + 1);
    g_autoptr(GPtrArray) callers =
        g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GHashTable) by_name = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    for (guint i = 0; i < sites->len; i++) {
        names[i] = site_name(paired, sites->pdata[i]);
        GPtrArray *own = name_callers(paired, sites->pdata[i]);
        g_ptr_array_add(callers, own);
        struct namesakes *alike = g_hash_table_lookup(by_name, names[i]);
        if (!alike)
            g_hash_table_insert(by_name, g_strdup(names[i]),
                                g_memdup2(&(struct namesakes){own, G_MAXUINT}, sizeof *alike));
        for (guint depth = 0; alike && depth < MIN(alike->shared, own->len); depth++)
            if (g_strcmp0(caller_at(own, depth), caller_at(alike->callers, depth)) != 0)
                alike->shared = depth;
    }
    for (guint i = 0; i < sites->len; i++) {
        const struct namesakes *alike = g_hash_table_lookup(by_name, names[i]);
        const char *caller = caller_at(callers->pdata[i], alike->shared);
        g_autofree char *name = names[i];
        names[i] = g_strconcat(name, caller ? ", from " : NULL, caller, NULL);
    }
    return names;
}
