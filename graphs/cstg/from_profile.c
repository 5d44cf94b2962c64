#include "graphs/cstg/read.h"

#include "graphs/base/error.h"
#include "graphs/cstg/names.h"
#include "graphs/model/metrics.h"
#include "graphs/model/span_metrics.h"

#include <math.h>

/* What a path and all its callees come to. */
struct subtree {
    struct tally weight;
    struct tally polls;
    double since;
};

struct builder {
    const profile *job;
    const struct profile_metric *metric;
    cstg *graph;
    struct subtree *subtrees; /* by path */
    struct cstg_node **nodes; /* by frame */
};

static bool is_polling(const profile *job, profile_path_id path)
{
    /* It blocks, but how many calls a set of requests takes is a matter of timing all the same. */
    const struct profile_frame *frame = profile_path_at(job, path)->frame;
    return profile_path_polls(job, path) ||
           (frame->kind == PROFILE_FRAME_CALL && g_str_equal(frame->function, "MPI_Waitsome"));
}

static gboolean take_values(const struct builder *builder)
{
    const struct profile_metric *metric = builder->metric;
    for (size_t i = 0; i < profile_series_count(metric); i++) {
        const struct profile_series *series = profile_series_at(metric, i);
        if (series->path == PROFILE_ROOT)
            continue;
        struct subtree *subtree = &builder->subtrees[series->path];
        bool polls = !metric->depends_on_timing && is_polling(builder->job, series->path);
        for (size_t r = 0; r < series->run_count; r++)
            if (!tally_add_run(&subtree->weight, series->runs[r], metric->across_paths) ||
                (polls && !tally_add_run(&subtree->polls, series->runs[r], metric->across_paths)))
                return FALSE;
    }
    return TRUE;
}

static void take_times(const struct builder *builder)
{
    for (size_t path = 0; path < profile_path_count(builder->job); path++)
        builder->subtrees[path].since = NAN;
    const struct profile_metric *seen = profile_find_metric(builder->job, "first_seen");
    for (size_t i = 0; seen && i < profile_series_count(seen); i++) {
        const struct profile_series *series = profile_series_at(seen, i);
        builder->subtrees[series->path].since = (double)profile_series_total(seen, series) / 1e9;
    }
}

static struct cstg_node *node_of(const struct builder *builder, const struct profile_frame *frame)
{
    struct cstg_node **node = &builder->nodes[frame->index];
    if (!*node) {
        g_autofree char *name = node_name_from_frame(frame, builder->graph->node_kind);
        *node = cstg_node(builder->graph, name);
        (*node)->startup |= frame->startup;
    }
    return *node;
}

/* Passes a path's values to the edge from its caller, and on to the caller's subtree. */
static gboolean lift_path(const struct builder *builder, profile_path_id id)
{
    const struct profile_path *path = profile_path_at(builder->job, id);
    struct subtree *own = &builder->subtrees[id], *above = &builder->subtrees[path->parent];
    if (!own->weight.runs)
        return TRUE;
    struct cstg_node *node = node_of(builder, path->frame);
    node->since = fmin(node->since, own->since);
    if (path->parent == PROFILE_ROOT)
        return TRUE;

    const struct profile_frame *caller = profile_path_at(builder->job, path->parent)->frame;
    struct cstg_edge *edge = cstg_edge(builder->graph, node_of(builder, caller), node);
    edge->since = fmin(edge->since, own->since);
    above->since = fmin(above->since, own->since);
    enum record_combine how = builder->metric->across_paths;
    return tally_settle(&own->weight, how) && tally_settle(&own->polls, how) &&
           tally_add_runs(&edge->weight, &own->weight, how) &&
           tally_add_runs(&edge->polls, &own->polls, how) &&
           tally_add_runs(&above->weight, &own->weight, how) &&
           tally_add_runs(&above->polls, &own->polls, how);
}

static gboolean total_up(struct tally *tally, const struct profile_metric *metric)
{
    return tally_settle(tally, metric->across_paths) &&
           tally_total_runs(tally, metric->across_ranks);
}

static gboolean build(const struct builder *builder)
{
    take_times(builder);
    gboolean fits = take_values(builder);
    for (size_t id = profile_path_count(builder->job) - 1; id > PROFILE_ROOT; id--) {
        fits = fits && lift_path(builder, (profile_path_id)id);
        tally_clear(&builder->subtrees[id].weight);
        tally_clear(&builder->subtrees[id].polls);
    }
    for (guint i = 0; fits && i < builder->graph->edges->len; i++) {
        struct cstg_edge *edge = builder->graph->edges->pdata[i];
        fits = total_up(&edge->weight, builder->metric) && total_up(&edge->polls, builder->metric);
    }
    return fits;
}

static cstg *from_metric(const profile *job, const struct profile_metric *metric,
                         enum cstg_nodes kind, GError **error)
{
    g_autoptr(cstg) graph = cstg_new();
    graph->metric = (struct cstg_metric){
        g_intern_string(metric->name),
        metric->unit <= RECORD_UNIT_MOMENT ? metric->unit : RECORD_UNIT_COUNT,
        MIN(metric->across_ranks, RECORD_COMBINE_NEVER), metric->depends_on_timing};
    graph->node_kind = kind;
    graph->ranks = rankset_new();
    for (size_t i = 0; i < profile_rank_count(job); i++)
        rankset_add(graph->ranks, profile_rank_at(job, i)->header.rank);

    g_autofree struct subtree *subtrees = g_new0(struct subtree, profile_path_count(job));
    g_autofree struct cstg_node **nodes = g_new0(struct cstg_node *, profile_frame_count(job) + 1);
    if (!build(&(struct builder){job, metric, graph, subtrees, nodes})) {
        g_set_error(error, GRAPHS_ERROR, GRAPHS_ERROR_LIMIT, "%s: its %s overflow 64 bits",
                    profile_folder(job), metric->name);
        return NULL;
    }
    return cstg_finish(graph, profile_folder(job), error) ? g_steal_pointer(&graph) : NULL;
}

cstg *cstg_from_profile(const profile *job, const char *metric_name, enum cstg_nodes kind,
                        GError **error)
{
    const struct profile_metric *metric = profile_choose_metric(job, metric_name, error);
    return metric ? from_metric(job, metric, kind, error) : NULL;
}

cstg *cstg_from_span(const timeline *course, struct span span, const char *metric_name,
                     enum cstg_nodes kind, GError **error)
{
    struct profile_metric *metric = span_metric_new(course, span, metric_name, error);
    cstg *graph = metric ? from_metric(course->job, metric, kind, error) : NULL;
    metric_free(metric);
    if (graph)
        graph->span = span;
    return graph;
}
