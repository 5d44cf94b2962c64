#include "config.h"

#include "graphs/html/data.h"

#include "graphs/analysis/diagnosis/wait_map.h"
#include "graphs/html/columns.h"
#include "graphs/html/functions.h"
#include "graphs/html/limits.h"
#include "graphs/html/metrics.h"
#include "graphs/html/traffic.h"
#include "graphs/render/words.h"
#include "graphs/report/json.h"

enum { WAITS_DRAWN = 24 };

static json_t *wait_node_json(const report *found, html_paths *paths, const GArray *map, guint from)
{
    const struct wait_node *nodes = (const void *)map->data, *node = &nodes[from];
    json_t *targets = json_array();
    for (guint to = 0; to < map->len; to++)
        if (wait_map_leads(node, &nodes[to]))
            json_array_append_new(targets, json_integer(to));
    g_autofree char *doing = node->wait    ? g_strdup(node->wait->call)
                             : node->place ? place_describe(node->place)
                                           : g_strdup(node->is_in_cycle ? "in MPI" : "no record");
    profile_path_id path = node->wait    ? node->wait->path
                           : node->place ? node->place->path
                                         : PROFILE_ROOT;
    return json_pack("{so so si so sb sb}", "ranks", render_json_ranks(node->ranks), "doing",
                     render_json_text(doing), "stack", html_paths_add(paths, found->job, path),
                     "targets", targets, "any", node->wait && node->wait->is_for_any, "in_cycle",
                     node->is_in_cycle);
}

static json_t *wait_map_json(const report *found, html_paths *paths)
{
    g_autoptr(GArray) map = wait_map_new(found->job, found->verdict, WAITS_DRAWN);
    json_t *nodes = json_array();
    for (guint i = 0; i < map->len; i++)
        json_array_append_new(nodes, wait_node_json(found, paths, map, i));
    return json_pack("{so si}", "nodes", nodes, "waits_drawn",
                     (int)MIN(WAITS_DRAWN, found->verdict->waits->len));
}

static json_t *run_json(const report *found, html_paths *paths, bool with_source)
{
    const struct profile_rank *first = profile_rank_at(found->job, 0);
    json_t *told = html_limited_report(found);
    html_paths_replace_stacks(paths, told);
    return json_pack(
        "{so so so so so sI so so so so*}", "report", told, "headline",
        render_json_text(found->verdict->headline), "command", render_json_text(first->command),
        "mpi_library", render_json_text(first->mpi_library), "job",
        render_json_text(first->header.job), "start_ms",
        (json_int_t)(first->header.start_unix_ns / 1000000), "shown",
        render_json_ranks(found->shown), "wait_map", wait_map_json(found, paths), "columns",
        html_columns(found), "functions", html_functions(found->functions, with_source));
}

static json_t *diff_json(const comparison *compared, html_paths *paths)
{
    json_t *told = html_limited_comparison(compared);
    html_paths_replace_stacks(paths, told);
    return told;
}

json_t *html_data(const report *const *runs, size_t count, const comparison *compared,
                  bool with_source)
{
    g_autoptr(html_paths) paths = html_paths_new();
    for (size_t i = 0; i < count; i++)
        html_paths_learn(paths, runs[i]->job);
    /* The findings' frames come first, and so have the first claim to source. */
    json_t *diff = compared ? diff_json(compared, paths) : NULL, *list = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(list, run_json(runs[i], paths, with_source));
    for (size_t i = 0; i < count; i++)
        json_object_update_new(json_array_get(list, i),
                               json_pack("{so so*}", "metrics", html_metrics(runs[i], paths, count),
                                         "traffic", html_traffic(runs[i], count)));
    json_t *data = html_paths_json(paths, with_source);
    json_object_update_new(data, json_pack("{ss sb so so*}", "version", PACKAGE_VERSION,
                                           "with_source", with_source, "runs", list, "diff", diff));
    return data;
}
