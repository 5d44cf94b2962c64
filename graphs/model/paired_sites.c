/* Paths are paired in rounds, each of which takes those that are left:
 * 1. by their functions, and by lines too wherever the build is the same;
 * 2. by their MPI function alone, if frames have lost their names or were inlined;
 * 3. a path that makes up for a pair's difference joins it: the compiler has split the call.
 * Where a round leaves a choice, paths keep their order and prefer partners with like values. */
#include "graphs/model/paired_sites.h"

#include <math.h>
#include <string.h>

#include "graphs/base/alignment.h"
#include "graphs/model/builds.h"
#include "graphs/model/pair.h"
#include "graphs/model/sites.h"
#include "graphs/model/steps.h"

enum { MOST_PAIRS = 1 << 20 }; /* that are tried for the calls that a compiler has split */

/* What a frame is known by in both runs. */
struct caller {
    GQuark function;
    GQuark key; /* with its line, unless its module was rebuilt */
    bool is_rebuilt;
    bool is_nameless; /* in a rebuilt module */
};

/* The same for the callers on a path, without the start-up. */
struct chain {
    uint32_t key;
    bool is_rebuilt;
    bool is_nameless;
};

struct run {
    const profile *job;
    struct caller *callers; /* by frame */
    struct chain *chains;   /* by path */
};

struct leaf {
    const struct run *run;
    enum side side;
    profile_path_id path;
    const struct profile_frame *call;
    uint32_t key;
    GArray *functions; /* of GQuark, from the inside: those that have names; NULL until needed */
    GArray *lines;     /* of uint32_t, from the outside */
    bool is_rebuilt;
    bool is_nameless; /* in a rebuilt module */
    double calls;     /* of the mean rank */
    double bytes;
    double share; /* of the ranks */
    int32_t first_rank;
    int64_t first_seen; /* on that rank */
    struct leaf *partner;
    GPtrArray *joined;
    bool has_joined;
    double surplus; /* of GOOD's calls in the pair that this leaf of GOOD leads */
};

static void leaf_free(void *data)
{
    struct leaf *leaf = data;
    g_clear_pointer(&leaf->functions, g_array_unref);
    g_clear_pointer(&leaf->lines, g_array_unref);
    g_ptr_array_unref(leaf->joined);
    g_free(leaf);
}

static const struct profile_series *find_series(const profile *job, const char *name,
                                                profile_path_id path)
{
    const struct profile_metric *metric = profile_find_metric(job, name);
    return metric ? profile_find_series(metric, path, PROFILE_ROOT) : NULL;
}

static double mean_value(const profile *job, const char *name, profile_path_id path)
{
    const struct profile_series *series = find_series(job, name, path);
    int64_t total = series ? profile_series_total(profile_find_metric(job, name), series) : 0;
    return (double)total / (double)profile_rank_count(job);
}

static struct caller describe_caller(const struct profile_frame *frame, GHashTable *changed)
{
    bool is_rebuilt = frame->module && g_hash_table_contains(changed, frame->module);
    /* The compiler's clones have names such as solve.constprop.0. */
    g_autofree char *name = g_strndup(
        frame->function, strcspn(frame->function, frame->traits & FRAME_PYTHON ? "" : "."));
    g_autofree char *site = g_strdup_printf("%s:%u", frame->function, frame->line);
    return (struct caller){g_quark_from_string(name), g_quark_from_string(is_rebuilt ? name : site),
                           is_rebuilt, is_rebuilt && frame->kind == PROFILE_FRAME_UNNAMED};
}

/* `keys` numbers the sequences of quarks, from 1. */
static uint32_t extend_key(GHashTable *keys, uint32_t key, GQuark next)
{
    uint32_t longer = GPOINTER_TO_UINT(g_hash_table_lookup(keys, pair_key(key, next)));
    if (!longer) {
        longer = g_hash_table_size(keys) + 1;
        g_hash_table_insert(keys, pair_key(key, next), GUINT_TO_POINTER(longer));
    }
    return longer;
}

static struct run describe_run(const profile *job, GHashTable *changed, GHashTable *keys)
{
    struct run run = {job, g_new0(struct caller, profile_frame_count(job)),
                      g_new0(struct chain, profile_path_count(job))};
    for (profile_path_id id = PROFILE_ROOT + 1; id < profile_path_count(job); id++) {
        const struct profile_path *path = profile_path_at(job, id);
        if (path->frame->startup || !path->first_child)
            continue;
        struct caller *caller = &run.callers[path->frame->index];
        if (!caller->key)
            *caller = describe_caller(path->frame, changed);
        struct chain outer = run.chains[path->parent];
        run.chains[id] = (struct chain){extend_key(keys, outer.key, caller->key),
                                        outer.is_rebuilt || caller->is_rebuilt,
                                        outer.is_nameless || caller->is_nameless};
    }
    return run;
}

/* Most leaves have one partner to choose, and never need this. */
static void list_callers(struct leaf *leaf)
{
    if (leaf->functions)
        return;
    leaf->functions = g_array_new(FALSE, FALSE, sizeof(GQuark));
    leaf->lines = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    const struct profile_path *path = profile_path_at(leaf->run->job, leaf->path);
    while ((path = profile_path_at(leaf->run->job, path->parent))->frame && !path->frame->startup) {
        const struct caller *caller = &leaf->run->callers[path->frame->index];
        if (caller->is_nameless)
            continue;
        g_array_append_val(leaf->functions, caller->function);
        g_array_prepend_val(leaf->lines, path->frame->line);
    }
}

static struct leaf *leaf_new(const struct run *run, enum side side,
                             const struct profile_series *calls, GHashTable *keys)
{
    const profile *job = run->job;
    const struct profile_path *path = profile_path_at(job, calls->path);
    struct chain callers = run->chains[path->parent];
    struct leaf *leaf = g_new(struct leaf, 1);
    *leaf = (struct leaf){
        .run = run,
        .side = side,
        .path = calls->path,
        .call = path->frame,
        .key = extend_key(keys, callers.key, g_quark_from_string(path->frame->function)),
        .is_rebuilt = callers.is_rebuilt,
        .is_nameless = callers.is_nameless,
        .calls =
            mean_value(job, "calls", calls->path) - mean_value(job, "failed_polls", calls->path),
        .bytes = mean_value(job, "bytes", calls->path),
        .first_rank = profile_series_run(calls, 0).first,
        .first_seen = profile_series_value(find_series(job, "first_seen", calls->path),
                                           profile_series_run(calls, 0).first),
        .joined = g_ptr_array_new()};
    for (size_t i = 0; i < calls->run_count; i++)
        leaf->share +=
            (profile_series_run(calls, i).last - profile_series_run(calls, i).first + 1.0) /
            (double)profile_rank_count(job);
    return leaf;
}

/* ---- Weighing a pair ---- */

static double likeness(double a, double b)
{
    return a == b ? 1 : a <= 0 || b <= 0 ? 0 : MIN(a, b) / MAX(a, b);
}

/* Whether one's functions are the other's with some left out. */
static bool are_related(const struct leaf *a, const struct leaf *b)
{
    if (a->functions->len > b->functions->len)
        return are_related(b, a);
    guint found = 0;
    for (guint i = 0; i < b->functions->len && found < a->functions->len; i++)
        found +=
            g_array_index(a->functions, GQuark, found) == g_array_index(b->functions, GQuark, i);
    return found == a->functions->len;
}

static double pair_score(const void *first, const void *second)
{
    const struct leaf *a = first, *b = second;
    double calls = likeness(a->calls, b->calls);
    double size = likeness(a->bytes * b->calls, b->bytes * a->calls);
    double share = likeness(a->share, b->share);
    bool is_renamed = calls == 1 && size == 1 && share == 1;
    if (!is_renamed && !are_related(a, b))
        return 0;
    return 1 + calls + size + share;
}

static int compare_lines(const void *a, const void *b)
{
    const struct leaf *left = *(void *const *)a, *right = *(void *const *)b;
    for (guint i = 0; i < MIN(left->lines->len, right->lines->len); i++) {
        uint32_t one = g_array_index(left->lines, uint32_t, i);
        uint32_t other = g_array_index(right->lines, uint32_t, i);
        if (one != other)
            return one < other ? -1 : 1;
    }
    return 0;
}

/* Only the times of one rank are sure to be in the same order in every run. */
static int compare_first_use(const void *a, const void *b)
{
    const struct leaf *left = *(void *const *)a, *right = *(void *const *)b;
    if (left->first_rank != right->first_rank)
        return left->first_rank < right->first_rank ? -1 : 1;
    return (left->first_seen > right->first_seen) - (left->first_seen < right->first_seen);
}

static void pair_up(void *first, void *second)
{
    struct leaf *good = first, *bad = second;
    good->partner = bad;
    bad->partner = good;
    good->surplus = good->calls - bad->calls;
}

/* ---- The rounds ---- */

static uint32_t key_of_functions(const struct leaf *leaf)
{
    return leaf->is_nameless ? 0 : leaf->key;
}

static uint32_t key_of_call(const struct leaf *leaf)
{
    return leaf->is_rebuilt ? g_quark_from_string(leaf->call->function) : 0;
}

static uint32_t key_of_call_if_unpaired(const struct leaf *leaf)
{
    return leaf->partner ? 0 : key_of_call(leaf);
}

/* Arrays of leaves, with GOOD's first. Those with no key are left out. */
static GPtrArray *group_leaves(const GPtrArray *leaves, uint32_t (*key_of)(const struct leaf *))
{
    GPtrArray *groups = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GHashTable) by_key = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < leaves->len; i++) {
        void *key = GUINT_TO_POINTER(key_of(leaves->pdata[i]));
        if (!key)
            continue;
        GPtrArray *group = g_hash_table_lookup(by_key, key);
        if (!group) {
            g_ptr_array_add(groups, group = g_ptr_array_new());
            g_hash_table_insert(by_key, key, group);
        }
        g_ptr_array_add(group, leaves->pdata[i]);
    }
    return groups;
}

static void align_group(GPtrArray *group, GCompareFunc order)
{
    g_autoptr(GPtrArray) good = g_ptr_array_new();
    g_autoptr(GPtrArray) bad = g_ptr_array_new();
    for (guint i = 0; i < group->len; i++)
        list_callers(group->pdata[i]);
    g_ptr_array_sort(group, order);
    for (guint i = 0; i < group->len; i++)
        g_ptr_array_add(((struct leaf *)group->pdata[i])->side == GOOD ? good : bad,
                        group->pdata[i]);
    alignment_find(good, bad, pair_score, pair_up);
}

static void pair_leaves(const GPtrArray *leaves, uint32_t (*key_of)(const struct leaf *),
                        GCompareFunc order)
{
    g_autoptr(GPtrArray) groups = group_leaves(leaves, key_of);
    for (guint i = 0; i < groups->len; i++) {
        GPtrArray *group = groups->pdata[i];
        struct leaf *first = group->pdata[0], *last = group->pdata[group->len - 1];
        if (first->side == last->side)
            continue;
        if (group->len == 2 && first->key == last->key && !first->is_nameless && !last->is_nameless)
            pair_up(first, last);
        else
            align_group(group, order);
    }
}

static void join_best_pair(struct leaf *lone, const GPtrArray *group)
{
    double calls = lone->side == GOOD ? lone->calls : -lone->calls;
    struct leaf *best = NULL;
    for (guint i = 0; i < group->len; i++) {
        struct leaf *lead = group->pdata[i];
        if (lead->side != GOOD || !lead->partner)
            continue;
        double left = fabs(lead->surplus + calls);
        if (left < fabs(lead->surplus) && (!best || left < fabs(best->surplus + calls)) &&
            are_related(lone, lone->side == GOOD ? lead->partner : lead))
            best = lead;
    }
    if (best) {
        best->surplus += calls;
        g_ptr_array_add(best->joined, lone);
        lone->has_joined = true;
    }
}

static void join_split_calls(const GPtrArray *leaves)
{
    g_autoptr(GPtrArray) groups = group_leaves(leaves, key_of_call);
    for (guint g = 0; g < groups->len; g++) {
        const GPtrArray *group = groups->pdata[g];
        for (guint i = 0; i < group->len; i++)
            list_callers(group->pdata[i]);
        for (guint i = 0, tried = 0; i < group->len && tried < MOST_PAIRS / group->len; i++) {
            struct leaf *leaf = group->pdata[i];
            if (!leaf->partner)
                join_best_pair(leaf, group);
            tried += !leaf->partner;
        }
    }
}

/* ---- Sites ---- */

static void add_site(struct paired_sites *paired, const struct leaf *lead)
{
    const struct leaf *shown = lead->partner ? lead->partner : lead;
    struct paired_site site = {
        .shown_side = shown->side, .shown_path = shown->path, .call = shown->call};
    for (int side = GOOD; side < SIDES; side++)
        site.paths[side] = g_array_new(FALSE, FALSE, sizeof(profile_path_id));
    g_array_append_val(site.paths[lead->side], lead->path);
    if (lead->partner)
        g_array_append_val(site.paths[BAD], lead->partner->path);
    for (guint i = 0; i < lead->joined->len; i++) {
        const struct leaf *leaf = lead->joined->pdata[i];
        g_array_append_val(site.paths[leaf->side], leaf->path);
    }
    g_array_append_val(paired->all, site);
}

struct paired_sites *paired_sites_new(const profile *good, const profile *bad)
{
    struct paired_sites *paired = g_new(struct paired_sites, 1);
    *paired = (struct paired_sites){
        {good, bad}, g_array_new(FALSE, FALSE, sizeof(struct paired_site)), false};
    g_autoptr(GHashTable) changed = builds_changed_modules(good, bad);
    g_autoptr(GPtrArray) leaves = g_ptr_array_new_with_free_func(leaf_free);
    g_autoptr(GHashTable) keys = g_hash_table_new(pair_hash, NULL);
    struct run runs[SIDES];
    for (int side = GOOD; side < SIDES; side++) {
        runs[side] = describe_run(paired->jobs[side], changed, keys);
        const struct profile_metric *calls = profile_find_metric(paired->jobs[side], "calls");
        for (size_t i = 0; calls && i < profile_series_count(calls); i++)
            if (profile_series_at(calls, i)->path != PROFILE_ROOT)
                g_ptr_array_add(leaves,
                                leaf_new(&runs[side], side, profile_series_at(calls, i), keys));
    }
    pair_leaves(leaves, key_of_functions, compare_lines);
    pair_leaves(leaves, key_of_call_if_unpaired, compare_first_use);
    join_split_calls(leaves);
    for (guint i = 0; i < leaves->len; i++) {
        const struct leaf *leaf = leaves->pdata[i];
        paired->builds_differ |= leaf->is_rebuilt;
        if (leaf->partner ? leaf->side == GOOD : !leaf->has_joined)
            add_site(paired, leaf);
    }
    for (int side = GOOD; side < SIDES; side++) {
        g_free(runs[side].callers);
        g_free(runs[side].chains);
    }
    return paired;
}

void paired_sites_free(struct paired_sites *paired)
{
    if (!paired)
        return;
    for (guint i = 0; i < paired->all->len; i++)
        for (int side = GOOD; side < SIDES; side++)
            g_array_unref(paired_sites_at(paired, i)->paths[side]);
    g_array_unref(paired->all);
    g_free(paired);
}

static const struct profile_series *site_series(const struct paired_sites *paired,
                                                const struct paired_site *site, enum side side,
                                                const char *metric, guint index)
{
    return find_series(paired->jobs[side], metric,
                       g_array_index(site->paths[side], profile_path_id, index));
}

void site_read(const struct paired_sites *paired, const struct paired_site *site, enum side side,
               const char *metric, int64_t *values)
{
    const profile *job = paired->jobs[side];
    memset(values, 0, profile_rank_count(job) * sizeof *values);
    for (guint path = 0; path < site->paths[side]->len; path++) {
        const struct profile_series *series = site_series(paired, site, side, metric, path);
        for (size_t r = 0; series && r < series->run_count; r++) {
            struct profile_run run = profile_series_run(series, r);
            int64_t *value = values + run_first_index(job, run);
            for (int64_t rank = run.first; rank <= run.last; rank++)
                values_add(value++, MAX(run.value, 0));
        }
    }
}

double site_mean(const struct paired_sites *paired, const struct paired_site *site, enum side side,
                 const char *metric, const rankset *ranks)
{
    double sum = 0;
    for (guint path = 0; path < site->paths[side]->len; path++)
        sum += (double)series_sum(site_series(paired, site, side, metric, path), ranks);
    return MAX(0, sum) /
           (double)(ranks ? rankset_count(ranks) : profile_rank_count(paired->jobs[side]));
}

static bool has_as_many_of_its_steps(const struct paired_sites *paired, enum side side)
{
    g_autoptr(timeline) course = timeline_new(paired->jobs[side]);
    profile_path_id step = course ? steps_find(course).path : PROFILE_ROOT;
    for (guint i = 0; step && i < paired->all->len; i++) {
        const struct paired_site *site = paired_sites_at(paired, i);
        if (site->paths[side]->len && g_array_index(site->paths[side], profile_path_id, 0) == step)
            return site_mean(paired, site, GOOD, "calls", NULL) ==
                   site_mean(paired, site, BAD, "calls", NULL);
    }
    return false;
}

/* The step is a guess, which may fall on an inner loop in one run. */
bool paired_sites_have_same_steps(const struct paired_sites *paired)
{
    return has_as_many_of_its_steps(paired, BAD) || has_as_many_of_its_steps(paired, GOOD);
}

int64_t site_first_seen(const struct paired_sites *paired, const struct paired_site *site,
                        enum side side, int32_t rank)
{
    int64_t first = INT64_MAX;
    for (guint path = 0; path < site->paths[side]->len; path++) {
        const struct profile_series *series = site_series(paired, site, side, "first_seen", path);
        int64_t seen = rank == RECORD_ANY && series
                           ? profile_series_total(
                                 profile_find_metric(paired->jobs[side], "first_seen"), series)
                           : profile_series_value(series, rank);
        if (seen > 0)
            first = MIN(first, seen);
    }
    return first;
}

profile_path_id site_function(const struct paired_sites *paired, const struct paired_site *site)
{
    const profile *job = paired->jobs[site->shown_side];
    return profile_path_at(job, profile_path_at(job, site->shown_path)->parent)->parent;
}

bool site_is_passive(const struct paired_site *site)
{
    enum record_call_class class = site_class(site);
    return class == RECORD_CALL_RECEIVE || class == RECORD_CALL_PROBE ||
           class == RECORD_CALL_WAIT_ALL || class == RECORD_CALL_WAIT_ANY;
}
