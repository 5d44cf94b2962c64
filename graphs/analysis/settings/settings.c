/* What the ranks of two runs were started with, where that differs. */
#include <string.h>

#include "graphs/analysis/accounts/crowding.h"
#include "graphs/analysis/comparison.h"
#include "graphs/base/text.h"

struct setting_change {
    char *name;          /* a variable's, or "cores per rank", or "MPI library" */
    char *values[SIDES]; /* NULL if it was not set */
    rankset *ranks;
};

struct search {
    GPtrArray *changes;
    GHashTable *known; /* a name and its two values -> struct setting_change */
    int32_t rank;
};

static void free_change(void *data)
{
    struct setting_change *change = data;
    g_free(change->name);
    g_free(change->values[GOOD]);
    g_free(change->values[BAD]);
    rankset_free(change->ranks);
    g_free(change);
}

static void compare_values(const struct search *search, const char *name, const char *good,
                           const char *bad)
{
    if (g_strcmp0(good, bad) == 0)
        return;
    /* No setting holds this byte, as all are UTF-8. */
    g_autofree char *key = g_strjoin("\xff", name, good ? good : "\xff", bad ? bad : "\xff", NULL);
    struct setting_change *change = g_hash_table_lookup(search->known, key);
    if (!change) {
        change = g_new(struct setting_change, 1);
        *change =
            (struct setting_change){g_strdup(name), {g_strdup(good), g_strdup(bad)}, rankset_new()};
        g_ptr_array_add(search->changes, change);
        g_hash_table_insert(search->known, g_steal_pointer(&key), change);
    }
    rankset_add(change->ranks, search->rank);
}

static void compare_variables(const struct search *search, const struct profile_rank *good,
                              const struct profile_rank *bad, char **settings)
{
    for (; *settings; settings++) {
        g_autofree char *name = g_strndup(*settings, strcspn(*settings, "="));
        compare_values(search, name, profile_rank_setting(good, name),
                       profile_rank_setting(bad, name));
    }
}

/* A record from before settings were kept has no tasks either. */
static bool has_settings(const struct profile_rank *rank)
{
    return rank->task_count || *rank->common->settings;
}

static void compare_ranks(const struct search *search, const struct profile_rank *good,
                          const struct profile_rank *bad)
{
    if (*good->common->mpi_library && *bad->common->mpi_library)
        compare_values(search, "MPI library", good->common->mpi_library, bad->common->mpi_library);
    if (crowding_rank_cores(good) && crowding_rank_cores(bad)) {
        g_autofree char *before = g_strdup_printf("%zu", crowding_rank_cores(good));
        g_autofree char *now = g_strdup_printf("%zu", crowding_rank_cores(bad));
        compare_values(search, "cores per rank", before, now);
    }
    if (has_settings(good) && has_settings(bad) &&
        !g_strv_equal((const char *const *)good->common->settings,
                      (const char *const *)bad->common->settings)) {
        compare_variables(search, good, bad, good->common->settings);
        compare_variables(search, good, bad, bad->common->settings);
    }
}

static int by_name(const void *first, const void *second)
{
    const struct setting_change *a = *(void *const *)first, *b = *(void *const *)second;
    return strcmp(a->name, b->name);
}

/* A GPtrArray of struct setting_change, by name. Each rank of BAD is compared with the same rank of
 * GOOD, or else with GOOD's first. */
static void *compare(const comparison *compared)
{
    const profile *const *jobs = compared->sites->jobs;
    GPtrArray *changes = g_ptr_array_new_with_free_func(free_change);
    g_autoptr(GHashTable) known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t i = 0; i < profile_rank_count(jobs[BAD]); i++) {
        const struct profile_rank *bad = profile_rank_at(jobs[BAD], i);
        const struct profile_rank *good = profile_find_rank(jobs[GOOD], bad->header.rank);
        if (rankset_contains(compared->ranks, bad->header.rank))
            compare_ranks(&(struct search){changes, known, bad->header.rank},
                          good ? good : profile_rank_at(jobs[GOOD], 0), bad);
    }
    g_ptr_array_sort(changes, by_name);
    return changes;
}

enum { SETTINGS_SHOWN = 6 };

static const char *describe_setting(page *out, const char *value)
{
    return !value ? "unset" : !*value ? "empty" : page_keep(out, text_printable(value));
}

static void write_text(page *out, const comparison *compared, const void *result)
{
    const GPtrArray *changes = result;
    size_t limit = page_limit(out, SETTINGS_SHOWN);
    if (changes->len == 0)
        return;
    page_heading(out, "Changed settings");
    for (guint i = 0; i < MIN(changes->len, limit); i++) {
        const struct setting_change *change = changes->pdata[i];
        page_row(out, STYLE_PLAIN, "%s\t%s, was %s\t%s", describe_setting(out, change->name),
                 describe_setting(out, change->values[BAD]),
                 describe_setting(out, change->values[GOOD]),
                 rankset_equal(change->ranks, compared->ranks)
                     ? ""
                     : page_format(out, "on %s", comparison_ranks(out, change->ranks)));
    }
    page_table_or_sentences(out, 2, "lll");
    comparison_rest(out, changes->len, limit);
    page_gap(out);
}

static void add_json(json_t *whole, const comparison *compared G_GNUC_UNUSED, const void *result)
{
    const GPtrArray *changes = result;
    json_t *list = json_array();
    for (guint i = 0; i < changes->len; i++) {
        const struct setting_change *change = changes->pdata[i];
        json_array_append_new(list, json_pack("{ss so ss* ss*}", "name", change->name, "ranks",
                                              render_json_ranks(change->ranks), "good",
                                              change->values[GOOD], "bad", change->values[BAD]));
    }
    json_object_set_new(whole, "settings", list);
}

const struct analysis settings_analysis = {
    .compare = compare,
    .compare_free = (GDestroyNotify)g_ptr_array_unref,
    .precedes_summary = true,
    .compare_text = write_text,
    .compare_json = add_json,
    .compare_lists = {"settings"},
};
