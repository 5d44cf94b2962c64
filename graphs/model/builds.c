#include "graphs/model/builds.h"

#include "plugin/record/libraries.h"

static bool is_python(const char *module)
{
    return g_str_equal(module, FRAME_PYTHON_MODULE);
}

/* A module's name -> its build. The first and the last rank stand for all. */
static GHashTable *read_builds(const profile *job)
{
    GHashTable *builds = g_hash_table_new(g_str_hash, g_str_equal);
    const size_t ends[] = {0, profile_rank_count(job) - 1};
    for (size_t end = 0; end < G_N_ELEMENTS(ends); end++)
        for (char **pair = profile_rank_at(job, ends[end])->common->builds; *pair; pair += 2)
            if (library_kind_of(pair[0]) != LIBRARY_ODDRANK && !is_python(pair[0]))
                g_hash_table_insert(builds, pair[0], pair[1]);
    return builds;
}

/* Adds to `lone` what `others` lacks. */
static void sort_modules(GHashTable *builds, GHashTable *others, GHashTable *changed,
                         GPtrArray *lone)
{
    GHashTableIter modules;
    void *name, *build;
    g_hash_table_iter_init(&modules, builds);
    while (g_hash_table_iter_next(&modules, &name, &build)) {
        const char *other = g_hash_table_lookup(others, name);
        if (!other)
            g_ptr_array_add(lone, name);
        else if (!g_str_equal(build, other))
            g_hash_table_add(changed, g_strdup(name));
    }
}

static GHashTable *read_revisions(const profile *job)
{
    GHashTable *revisions = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < profile_rank_count(job); i++) {
        char **pair = profile_rank_at(job, i)->common->builds;
        if (i > 0 && pair == profile_rank_at(job, i - 1)->common->builds)
            continue;
        for (; *pair; pair += 2)
            if (is_python(pair[0]) && strchr(pair[1], ' '))
                g_hash_table_add(revisions, pair[1]);
    }
    return revisions;
}

/* The names of the functions that have a revision which `others` lacks. */
static GHashTable *find_lone_functions(GHashTable *revisions, GHashTable *others)
{
    GHashTable *names = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GList) all = g_hash_table_get_keys(revisions);
    for (const GList *each = all; each; each = each->next)
        if (!g_hash_table_contains(others, each->data))
            g_hash_table_add(names, strchr(each->data, ' '));
    return names;
}

/* Many functions may have one name, and a run need not have called them all. */
static bool was_python_edited(const profile *good, const profile *bad)
{
    g_autoptr(GHashTable) before = read_revisions(good);
    g_autoptr(GHashTable) after = read_revisions(bad);
    g_autoptr(GHashTable) gone = find_lone_functions(before, after);
    g_autoptr(GHashTable) come = find_lone_functions(after, before);
    g_autoptr(GList) names = g_hash_table_get_keys(gone);
    for (const GList *name = names; name; name = name->next)
        if (g_hash_table_contains(come, name->data))
            return true;
    return false;
}

GHashTable *builds_changed_modules(const profile *good, const profile *bad)
{
    g_autoptr(GHashTable) before = read_builds(good);
    g_autoptr(GHashTable) after = read_builds(bad);
    GHashTable *changed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GPtrArray) lone = g_ptr_array_new();
    sort_modules(before, after, changed, lone);
    guint gone = lone->len;
    sort_modules(after, before, changed, lone);
    bool were_replaced = gone > 0 && lone->len > gone;
    for (guint i = 0; were_replaced && i < lone->len; i++)
        g_hash_table_add(changed, g_strdup(lone->pdata[i]));
    if (was_python_edited(good, bad))
        g_hash_table_add(changed, g_strdup(FRAME_PYTHON_MODULE));
    return changed;
}
