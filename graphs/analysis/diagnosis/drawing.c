#include "graphs/analysis/diagnosis/places.h"
#include "graphs/analysis/diagnosis/views.h"
#include "graphs/analysis/diagnosis/wait_map.h"
#include "graphs/render/boxes.h"
#include "graphs/render/words.h"

enum { WAITS_DRAWN = 16 };

static bool is_suspect(const struct verdict *verdict, const rankset *ranks)
{
    return verdict->suspects->len && rankset_count(ranks) == 1 &&
           rankset_contains(ranks, g_array_index(verdict->suspects, struct suspect, 0).rank);
}

static void draw_node(dot_writer *dot, const report *found, guint number,
                      const struct wait_node *node)
{
    box_begin(dot, number, node->ranks,
              is_suspect(found->verdict, node->ranks) ? BOX_SUSPECT
              : node->wait || node->is_in_cycle       ? BOX_IN_MPI
                                                      : BOX_PLAIN);
    profile_path_id path = node->wait    ? profile_path_at(found->job, node->wait->path)->parent
                           : node->place ? node->place->path
                                         : PROFILE_ROOT;
    if (path != PROFILE_ROOT)
        box_add_frame(dot, profile_path_at(found->job, path)->frame);
    box_add_remark(dot, node->wait    ? g_strdup(node->wait->call)
                        : node->place ? place_describe(node->place)
                                      : g_strdup(node->is_in_cycle ? "in MPI" : "no record"));
    box_end(dot);
}

char *diagnosis_draw(const report *found, const void *result G_GNUC_UNUSED, bool full)
{
    size_t most = full ? G_MAXINT : WAITS_DRAWN;
    g_autoptr(GArray) map = wait_map_new(found->job, found->verdict, most);
    const struct wait_node *nodes = (const void *)map->data;
    dot_writer *dot = boxes_begin("Who waits for whom", outcome_name(found->verdict->outcome),
                                  found->verdict->headline);
    for (guint from = 0; from < map->len; from++) {
        draw_node(dot, found, from, &nodes[from]);
        bool closes_cycle = from + 1 == map->len || !nodes[from + 1].is_in_cycle;
        if (nodes[from].is_in_cycle)
            boxes_add_arrow(dot, from, closes_cycle ? 0 : from + 1, BOXES_ALARM);
        for (guint to = 0; to < map->len; to++)
            if (wait_map_leads(&nodes[from], &nodes[to]))
                boxes_add_arrow(dot, from, to, nodes[from].wait->is_for_any ? "style=dashed" : "");
    }
    guint count = found->verdict->waits->len;
    if (count == 0)
        boxes_add_aside(dot, g_strdup("No rank waits."));
    else if (count > most)
        boxes_add_aside(dot, g_strdup_printf("%zu more waits (--full)", count - most));
    return dot_finish(dot);
}
