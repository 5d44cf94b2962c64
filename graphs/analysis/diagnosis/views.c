#include "graphs/analysis/diagnosis/views.h"

#include "graphs/analysis/diagnosis/places.h"
#include "graphs/analysis/diagnosis/quotes.h"
#include "graphs/analysis/diagnosis/wait_map.h"

enum { WAITS_DRAWN = 24, MOST_SUSPECTS = 100, PAIR_NUMBERS = 60000 }; /* on a page */

static void write_text(page *out, const report *found, const void *result G_GNUC_UNUSED)
{
    section_verdict(out, found->job, found->verdict);
}

json_t *suspect_json(const profile *job, const struct suspect *suspect)
{
    const struct profile_rank *record = profile_find_rank(job, suspect->rank);
    return json_pack("{si ss* so* so so so* sO*}", "rank", suspect->rank, "host",
                     record ? record->header.host : NULL, "pid",
                     record ? json_integer(record->header.pid) : NULL, "reason",
                     render_json_text(suspect->reason), "stack",
                     render_json_stack(job, suspect->path), "output",
                     render_json_lines(suspect->output), "exception", suspect->exception);
}

static json_t *suspects_json(const report *found)
{
    const GArray *suspects = found->verdict->suspects;
    json_t *list = json_array();
    for (guint i = 0; i < suspects->len; i++)
        json_array_append_new(
            list, suspect_json(found->job, &g_array_index(suspects, struct suspect, i)));
    return list;
}

static json_t *waits_json(const report *found)
{
    const GArray *waits = found->verdict->waits;
    json_t *list = waits->len ? json_array() : NULL;
    for (guint i = 0; i < waits->len; i++) {
        const struct wait_group *wait = &g_array_index(waits, struct wait_group, i);
        json_array_append_new(list,
                              json_pack("{so so sb so so}", "ranks", render_json_ranks(wait->ranks),
                                        "for", render_json_ranks(wait->targets), "any",
                                        wait->is_for_any, "call", render_json_text(wait->call),
                                        "stack", render_json_stack(found->job, wait->path)));
    }
    return list;
}

static json_t *cycle_json(const report *found)
{
    const GArray *cycle = found->verdict->cycle;
    json_t *list = cycle->len ? json_array() : NULL;
    for (guint i = 0; i < cycle->len; i++)
        json_array_append_new(list, json_integer(g_array_index(cycle, int32_t, i)));
    return list;
}

static void add_json(json_t *whole, const report *found, const void *result G_GNUC_UNUSED)
{
    render_json_put(whole, "outcome", json_string(outcome_name(found->verdict->outcome)));
    render_json_put(whole, "summary", render_json_text(found->verdict->summary));
    json_object_set_new(whole, "suspects", suspects_json(found));
    render_json_put(whole, "waits", waits_json(found));
    render_json_put(whole, "cycle", cycle_json(found));
    json_object_set_new(whole, "findings", findings_json(found->job, found->verdict->findings));
}

static json_t *wait_node_json(const report *found, const GArray *map, guint from)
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
    return json_pack("{so so so so sb sb}", "ranks", render_json_ranks(node->ranks), "doing",
                     render_json_text(doing), "stack", render_json_stack(found->job, path),
                     "targets", targets, "any", node->wait && node->wait->is_for_any, "in_cycle",
                     node->is_in_cycle);
}

static json_t *wait_map_json(const report *found)
{
    g_autoptr(GArray) map = wait_map_new(found->job, found->verdict, WAITS_DRAWN);
    json_t *nodes = json_array();
    for (guint i = 0; i < map->len; i++)
        json_array_append_new(nodes, wait_node_json(found, map, i));
    return json_pack("{so si}", "nodes", nodes, "waits_drawn",
                     (int)MIN(WAITS_DRAWN, found->verdict->waits->len));
}

static json_t *misuses_json(const report *found)
{
    json_t *list = json_array();
    for (guint i = 0; i < found->verdict->misuses->len; i++)
        json_array_append_new(list, render_json_text(found->verdict->misuses->pdata[i]));
    return list;
}

/* A group's targets are those of all its ranks. Its "pairs" tell them apart. */
static void add_pairs(json_t *waits, const GArray *groups)
{
    size_t room = PAIR_NUMBERS;
    for (size_t i = 0; i < json_array_size(waits); i++) {
        const struct wait_group *wait = &g_array_index(groups, struct wait_group, i);
        if (!wait->pairs || wait->pairs->len > room || rankset_count(wait->ranks) == 1 ||
            rankset_count(wait->targets) == 1)
            continue;
        json_t *pairs = json_array();
        for (guint p = 0; p < wait->pairs->len; p++)
            json_array_append_new(pairs, json_integer(g_array_index(wait->pairs, int32_t, p)));
        render_json_put(json_array_get(waits, i), "pairs", pairs);
        room -= wait->pairs->len;
    }
}

static char *headline_with_suspect(const struct verdict *verdict)
{
    if (!verdict->suspects->len)
        return g_strconcat(verdict->headline, ".", NULL);
    return g_strdup_printf("%s. Rank %d %s.", verdict->headline,
                           g_array_index(verdict->suspects, struct suspect, 0).rank,
                           verdict_suspect_role(verdict));
}

static void add_page_data(const struct page_data *data, const report *found, const void *result)
{
    add_json(data->report, found, result);
    findings_cut_for_page(data->report);
    render_json_limit(data->report, "suspects", MOST_SUSPECTS);
    render_json_limit(data->report, "waits", PAGE_MOST_ROWS);
    add_pairs(json_object_get(data->report, "waits"), found->verdict->waits);
    render_json_put(data->report, "wait_map", wait_map_json(found));
    render_json_put(data->report, "misuses", misuses_json(found));
    render_json_limit(data->report, "misuses", PAGE_MOST_ROWS);
    const struct finding *quoted = quotes_find_common(found->verdict->findings);
    if (quoted)
        render_json_put(data->report, "quote",
                        json_pack("{si so}", "rank", quoted->printed_by, "output",
                                  render_json_lines(quoted->output)));
    g_autofree char *headline = headline_with_suspect(found->verdict);
    render_json_put(data->run, "headline", render_json_text(headline));
}

const struct analysis diagnosis_analysis = {
    .text = write_text,
    .shrinks_last = true,
    .json = add_json,
    .page_data = add_page_data,
    .picture = "waits",
    .draw = diagnosis_draw,
};
