#include "graphs/analysis/duration/time_tree.h"

#include <math.h>
#include <string.h>

#include "graphs/analysis/duration/path_times.h"
#include "graphs/model/builds.h"

enum { MOST_DEPTH = 200 }; /* deeper frames count for their callers */

struct builder {
    time_tree *tree;
    GHashTable *by_name; /* a set of nodes, by their parents and names */
    GHashTable *rebuilt;
    size_t good_runs;
    double core_wait;
    const char *(*names)[2]; /* of the current run's frames, by index and is_library, once needed */
};

static guint hash_node(const void *key)
{
    const struct time_node *node = key;
    return g_direct_hash(node->parent) * 31 + g_direct_hash(node->name);
}

static gboolean are_same_node(const void *first, const void *second)
{
    const struct time_node *a = first, *b = second;
    return a->parent == b->parent && a->name == b->name;
}

static void free_node(void *data)
{
    struct time_node *node = data;
    g_ptr_array_unref(node->children);
    distribution_clear(&node->call_ratios);
    g_free(node);
}

static struct time_node *find_node(struct builder *builder, struct time_node wanted)
{
    struct time_node *node = g_hash_table_lookup(builder->by_name, &wanted);
    if (node)
        return node;
    node = g_memdup2(&wanted, sizeof wanted);
    node->children = g_ptr_array_new();
    if (node->parent)
        g_ptr_array_add(node->parent->children, node);
    g_ptr_array_add(builder->tree->nodes, node);
    g_hash_table_add(builder->by_name, node);
    return node;
}

/* Offsets and the compiler's clones, such as solve.part.0, mean nothing in another build. */
static const char *name_of(const struct builder *builder, const struct profile_frame *frame,
                           bool is_library)
{
    bool is_rebuilt = frame->module && g_hash_table_contains(builder->rebuilt, frame->module);
    if (frame->kind == PROFILE_FRAME_UNNAMED)
        return g_intern_string(frame->module && (is_library || is_rebuilt) ? frame->module
                                                                           : frame->routine);
    if (!is_rebuilt || frame->traits & FRAME_PYTHON)
        return g_intern_string(frame->routine);
    g_autofree char *name = g_strndup(frame->routine, strcspn(frame->routine, "."));
    return g_intern_string(name);
}

/* `outer` is the node of the frame's caller. A program that has no names at all keeps its offsets,
 * or there would be nothing to tell its parts by. */
static struct time_node *enter(struct builder *builder, struct time_node *outer,
                               const struct profile_frame *frame)
{
    struct time_node *caller = outer->is_library ? outer->parent : outer;
    bool is_programs = frame->traits & (FRAME_USER | FRAME_PACKAGE);
    bool has_name = is_programs && frame->kind == PROFILE_FRAME_FUNCTION;
    bool is_same_program = !caller->frame || !g_strcmp0(caller->frame->module, frame->module);
    bool is_own_unnamed = is_programs && !has_name && is_same_program;
    bool is_library = !has_name && !is_own_unnamed && !site_keeps_caller(frame);
    if (is_own_unnamed && caller->is_named)
        return caller;
    if (frame->startup || frame->kind == PROFILE_FRAME_CUT || caller->depth >= MOST_DEPTH ||
        (is_library && outer->is_library))
        return outer;
    const char **known = &builder->names[frame->index][is_library];
    const char *name = *known ? *known : (*known = name_of(builder, frame, is_library));
    if (name == caller->name)
        return caller;
    return find_node(builder, (struct time_node){.name = name,
                                                 .frame = frame,
                                                 .is_library = is_library,
                                                 .is_named = has_name || caller->is_named,
                                                 .depth = caller->depth + 1,
                                                 .parent = caller});
}

static struct time_node **map_paths(struct builder *builder, const profile *job)
{
    struct time_node **nodes = g_new(struct time_node *, profile_path_count(job));
    nodes[PROFILE_ROOT] = builder->tree->nodes->pdata[0];
    builder->names = g_malloc0_n(profile_frame_count(job), sizeof *builder->names);
    for (profile_path_id id = 1; id < profile_path_count(job); id++) {
        const struct profile_path *path = profile_path_at(job, id);
        nodes[id] = enter(builder, nodes[path->parent], path->frame);
    }
    g_clear_pointer(&builder->names, g_free);
    return nodes;
}

/* ---- Time ---- */

static void add_time(const struct builder *builder, struct run_times *times, enum side side,
                     bool is_first, double ns)
{
    times->ns[side] += side == GOOD ? ns / (double)builder->good_runs : ns;
    if (side == GOOD) {
        times->least_good = is_first ? ns : MIN(times->least_good, ns);
        times->most_good = is_first ? ns : MAX(times->most_good, ns);
    }
}

static void choose_paths(const profile *job, enum side side, struct time_node **nodes, double *ns)
{
    for (profile_path_id id = profile_path_count(job) - 1; id > PROFILE_ROOT; id--) {
        profile_path_id parent = profile_path_at(job, id)->parent;
        ns[parent] += ns[id];
        if (nodes[id] != nodes[parent] && nodes[id]->depth >= nodes[parent]->depth &&
            ns[id] >= nodes[id]->path_ns[side]) {
            nodes[id]->path_ns[side] = ns[id];
            nodes[id]->paths[side] = id;
        }
    }
}

/* Returns the node of each path. A further good run has no paths to show. */
static struct time_node **add_run(struct builder *builder, const profile *job, const rankset *ranks,
                                  enum side side, bool is_shown)
{
    GPtrArray *all = builder->tree->nodes;
    struct time_node **nodes = map_paths(builder, job);
    struct path_times times = path_times_of(job, ranks, builder->core_wait);
    bool is_first = is_shown && side == GOOD;
    for (enum account_part part = 0; part < ACCOUNT_PARTS; part++)
        add_time(builder, &builder->tree->pathless[part], side, is_first, times.pathless[part]);
    for (profile_path_id id = 1; id < profile_path_count(job); id++)
        nodes[id]->run_ns += times.own[id];
    for (guint i = all->len; i-- > 0;) {
        struct time_node *node = all->pdata[i];
        add_time(builder, &node->times, side, is_first, node->run_ns);
        if (node->parent)
            node->parent->run_ns += node->run_ns;
        node->run_ns = 0;
    }
    if (is_shown) {
        builder->tree->sample_ns[side] = times.sample_ns;
        choose_paths(job, side, nodes, times.own);
    }
    g_free(times.own);
    return nodes;
}

/* ---- Calls ---- */

/* Sites that differ only in their lines count as one, since the start-up, or a copy of the code for
 * another setting, often goes through the same functions as the loop. */
static void add_calls(const time_tree *tree, const struct paired_sites *paired,
                      const rankset *const ranks[SIDES], struct time_node **nodes[SIDES])
{
    for (guint i = 0; i < paired->all->len; i++) {
        const struct paired_site *site = paired_sites_at(paired, i);
        struct time_node *node = nodes[site->shown_side][site->shown_path];
        for (enum side side = GOOD; side < SIDES && !site_count_is_chance(site); side++) {
            node->calls[side] += site_mean(paired, site, side, "calls", ranks[side]);
            node->bytes[side] += site_mean(paired, site, side, "bytes", ranks[side]);
        }
    }
    /* Callers come first, so each still has only its own when its turn comes. */
    for (guint i = 0; i < tree->nodes->len; i++) {
        struct time_node *call = tree->nodes->pdata[i];
        if (call->calls[GOOD] <= 0 || call->calls[BAD] <= 0)
            continue;
        for (struct time_node *node = call; node; node = node->parent) {
            distribution_add(&node->call_ratios, call->calls[BAD] / call->calls[GOOD], 1);
            for (enum side side = GOOD; side < SIDES && node != call; side++) {
                node->calls[side] += call->calls[side];
                node->bytes[side] += call->bytes[side];
            }
        }
    }
}

/* What all runs have in common. More would give a function more time than its run took. */
static double least_core_wait(const profile *const *jobs, const GPtrArray *peers,
                              const rankset *const ranks[SIDES])
{
    double least = path_times_core_wait(jobs[BAD], ranks[BAD]);
    for (guint i = 0; i <= peers->len; i++)
        least =
            fmin(least, path_times_core_wait(i ? peers->pdata[i - 1] : jobs[GOOD], ranks[GOOD]));
    return least;
}

time_tree *time_tree_new(const comparison *compared, const rankset *const ranks[SIDES])
{
    const profile *const *jobs = compared->sites->jobs;
    g_autoptr(GHashTable) by_name = g_hash_table_new(hash_node, are_same_node);
    g_autoptr(GHashTable) rebuilt = builds_changed_modules(jobs[GOOD], jobs[BAD]);
    g_autoptr(GPtrArray) peers = comparison_like_good_runs(compared);
    struct builder builder = {g_new0(time_tree, 1),
                              by_name,
                              rebuilt,
                              1 + peers->len,
                              least_core_wait(jobs, peers, ranks),
                              NULL};
    builder.tree->nodes = g_ptr_array_new_with_free_func(free_node);
    find_node(&builder, (struct time_node){0});

    g_autofree struct time_node **of_good = add_run(&builder, jobs[GOOD], ranks[GOOD], GOOD, true);
    for (guint i = 0; i < peers->len; i++)
        g_free(add_run(&builder, peers->pdata[i], ranks[GOOD], GOOD, false));
    g_autofree struct time_node **of_bad = add_run(&builder, jobs[BAD], ranks[BAD], BAD, true);
    add_calls(builder.tree, compared->sites, ranks, (struct time_node * *[]){of_good, of_bad});
    return builder.tree;
}

void time_tree_free(time_tree *tree)
{
    if (tree)
        g_ptr_array_unref(tree->nodes);
    g_free(tree);
}
