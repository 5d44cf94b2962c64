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

/* A place among the callers of the one that a site's name has. */
struct caller {
    const profile *job;
    profile_path_id path; /* PROFILE_ROOT past the last */
};

static struct caller next_caller(struct caller at)
{
    if (at.path)
        at.path = words_own_path(at.job, profile_path_at(at.job, at.path)->parent);
    return at;
}

static struct caller first_caller(const struct paired_sites *paired, const struct paired_site *site)
{
    const profile *job = paired->jobs[site->shown_side];
    return next_caller((struct caller){job, words_own_place(job, named_caller(job, site)).path});
}

/* `by_frame` keeps the names. NULL past the last caller. */
static const char *name_caller(GHashTable *by_frame, struct caller at)
{
    const struct profile_frame *frame = profile_path_at(at.job, at.path)->frame;
    char *name = g_hash_table_lookup(by_frame, frame);
    if (frame && !name) {
        name = frame->line ? words_code(at.job, at.path) : words_function(frame);
        g_hash_table_insert(by_frame, (void *)frame, name);
    }
    return name;
}

/* Sites of one name: the first caller of the first, and how many of its callers all have. */
struct namesakes {
    struct caller first;
    guint shared;
};

static void add_namesake(struct namesakes *alike, struct caller own, GHashTable *by_frame)
{
    struct caller other = alike->first;
    for (guint depth = 0; depth < alike->shared && own.path; depth++) {
        if (g_strcmp0(name_caller(by_frame, own), name_caller(by_frame, other)) != 0)
            alike->shared = depth;
        own = next_caller(own);
        other = next_caller(other);
    }
}

char **site_names_apart(const struct paired_sites *paired, const GPtrArray *sites, guint count)
{
    char **names = g_new0(char *, count + 1);
    g_autoptr(GHashTable) by_frame = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_autoptr(GHashTable) by_name = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    for (guint i = 0; i < sites->len; i++) {
        g_autofree char *name = site_name(paired, sites->pdata[i]);
        struct caller own = first_caller(paired, sites->pdata[i]);
        struct namesakes *alike = g_hash_table_lookup(by_name, name);
        if (alike)
            add_namesake(alike, own, by_frame);
        else if (i < count)
            g_hash_table_insert(by_name, g_strdup(name),
                                g_memdup2(&(struct namesakes){own, G_MAXUINT}, sizeof *alike));
        if (i < count)
            names[i] = g_steal_pointer(&name);
    }
    for (guint i = 0; i < count; i++) {
        const struct namesakes *alike = g_hash_table_lookup(by_name, names[i]);
        struct caller own = first_caller(paired, sites->pdata[i]);
        for (guint depth = 0; depth < alike->shared && own.path; depth++)
            own = next_caller(own);
        g_autofree char *name = names[i];
        const char *caller = name_caller(by_frame, own);
        names[i] = g_strconcat(name, caller ? ", from " : NULL, caller, NULL);
    }
    return names;
}
