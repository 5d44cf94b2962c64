#include "graphs/cstg/read.h"

#include "graphs/base/error.h"
#include "graphs/cstg/names.h"
#include "graphs/cstg/noise.h"
#include "graphs/model/metrics.h"
#include "graphs/model/span_metrics.h"

#include <math.h>

/* What a path and all its callees come to. */
struct subtree {
    struct tally weight;
    struct tally waiting;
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

static bool is_in_mpi(const profile *job, profile_path_id path)
{
    while (path != PROFILE_ROOT && !(profile_path_at(job, path)->frame->traits & FRAME_MPI))
        path = profile_path_at(job, path)->parent;
    return path != PROFILE_ROOT;
}

static bool is_waiting(const struct builder *builder, profile_path_id path)
{
    if (!builder->metric->depends_on_timing)
        return is_polling(builder->job, path);
    return noise_is_sampled(&builder->graph->metric) && is_in_mpi(builder->job, path);
}

static gboolean take_values(const struct builder *builder)
{
    const struct profile_metric *metric = builder->metric;
    for (size_t i = 0; i < profile_series_count(metric); i++) {
        const struct profile_series *series = profile_series_at(metric, i);
        if (series->path == PROFILE_ROOT)
            continue;
        struct subtree *subtree = &builder->subtrees[series->path];
        bool waits = is_waiting(builder, series->path);
        for (size_t r = 0; r < series->run_count; r++)
            if (!tally_add_run(&subtree->weight, profile_series_run(series, r),
                               metric->across_paths) ||
                (waits && !tally_add_run(&subtree->waiting, profile_series_run(series, r),
                                         metric->across_paths)))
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

/* Whether a recursion has passed along the edge before it came to this path's end. */
static bool is_passed_again(const struct builder *builder, const struct profile_path *path,
                            const struct cstg_edge *edge)
{
    for (bool is_above_callee = false; path->parent != PROFILE_ROOT;) {
        path = profile_path_at(builder->job, path->parent);
        const struct cstg_node *node = node_of(builder, path->frame);
        if (is_above_callee && node == edge->caller)
            return true;
        is_above_callee = node == edge->callee;
    }
    return false;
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
    /* A stack counts each time that it passes, but its time passes once. */
    bool is_counted = builder->metric->depends_on_timing && is_passed_again(builder, path, edge);
    return tally_settle(&own->weight, how) && tally_settle(&own->waiting, how) &&
           (is_counted || (tally_add_runs(&edge->weight, &own->weight, how) &&
                           tally_add_runs(&edge->waiting, &own->waiting, how))) &&
           tally_add_runs(&above->weight, &own->weight, how) &&
           tally_add_runs(&above->waiting, &own->waiting, how);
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
        tally_clear(&builder->subtrees[id].waiting);
    }
    for (guint i = 0; fits && i < builder->graph->edges->len; i++) {
        struct cstg_edge *edge = builder->graph->edges->pdata[i];
        fits =
            total_up(&edge->weight, builder->metric) && total_up(&edge->waiting, builder->metric);
    }
    return fits;
}

static cstg *from_metric(const profile *job, const struct profile_metric *metric,
                         enum cstg_nodes kind, GError **error)
{
    g_autoptr(cstg) graph = cstg_new();
    graph->metric =
        (struct cstg_metric){g_intern_string(metric->name),
                             metric->unit <= RECORD_UNIT_MOMENT ? metric->unit : RECORD_UNIT_COUNT,
                             MIN(metric->across_ranks, RECORD_COMBINE_NEVER),
                             metric->depends_on_timing,
                             0,
                             0};
    graph->node_kind = kind;
    graph->ranks = rankset_new();
    for (size_t i = 0; i < profile_rank_count(job); i++) {
        const struct profile_header *header = &profile_rank_at(job, i)->header;
        rankset_add(graph->ranks, header->rank);
        if (noise_is_sampled(&graph->metric))
            graph->metric.sample_ns = MAX(graph->metric.sample_ns,
                                          (int64_t)MIN(span_sample_ns(&header->sampling), 0x1p62));
    }
    if (noise_is_sampled(&graph->metric))
        graph->metric.sample_weight = (int64_t)sample_weight_of(job);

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
    if (!graph)
        return NULL;
    graph->span = span;
    if (noise_is_sampled(&graph->metric))
        graph->metric.sample_weight = (int64_t)span_sample_weight(course, span);
    if (g_str_equal(graph->metric.name, SPAN_USUAL_METRIC))
        graph->metric.sample_ns = (int64_t)MIN(
            (double)graph->metric.sample_ns * span_sample_stretch(course, span), 0x1p62);
    return graph;
}
