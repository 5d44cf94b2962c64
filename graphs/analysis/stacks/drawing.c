#include "graphs/analysis/stacks/stacks.h"
#include "graphs/render/boxes.h"
#include "graphs/render/words.h"

enum { GROUPS_DRAWN = 16, FRAMES_DRAWN = 16 };

struct canvas {
    dot_writer *dot;
    size_t most_frames;
    guint box_count;
};

static enum box_look look_of(const stack_node *last)
{
    if (!last->group)
        return BOX_PLAIN;
    if (last->has_suspect && rankset_count(last->ranks) == 1)
        return BOX_SUSPECT;
    return g_str_equal(last->group->place.state, "in MPI") ? BOX_IN_MPI : BOX_PLAIN;
}

/* One box holds the frames down to the next branch. */
static guint draw_chain(struct canvas *canvas, const stack_node *first)
{
    g_autoptr(GPtrArray) chain = stack_tree_chain(first);
    const stack_node *last = chain->pdata[chain->len - 1];
    size_t frames = chain->len - (last->group != NULL);
    size_t hidden = frames > canvas->most_frames + 1 ? frames - canvas->most_frames : 0;
    guint number = canvas->box_count++;
    box_begin(canvas->dot, number, first->ranks, look_of(last));
    for (size_t i = 0; i < frames; i++) {
        if (i == 0 || i > hidden)
            box_add_frame(canvas->dot, ((const stack_node *)chain->pdata[i])->frame);
        else if (i == hidden)
            box_add_remark(canvas->dot, g_strdup_printf("%zu more frames", hidden));
    }
    if (last->group)
        box_add_remark(canvas->dot, place_describe(&last->group->place));
    box_end(canvas->dot);
    for (guint i = 0; i < last->children->len; i++) {
        const stack_node *child = last->children->pdata[i];
        boxes_add_arrow(canvas->dot, number, draw_chain(canvas, child),
                        child->has_suspect ? BOXES_ALARM : "");
    }
    return number;
}

char *stacks_draw(const report *found, const void *result, bool full)
{
    const GPtrArray *groups = result;
    size_t most = full ? G_MAXINT : GROUPS_DRAWN;
    g_autoptr(stack_node) root = stack_tree_new(found->job, groups, most);
    struct canvas canvas = {boxes_begin("Ranks by stack", outcome_name(found->verdict->outcome),
                                        found->verdict->headline),
                            full ? G_MAXINT : FRAMES_DRAWN, 0};
    for (guint i = 0; i < root->children->len; i++)
        draw_chain(&canvas, root->children->pdata[i]);
    if (groups->len > most)
        boxes_add_aside(canvas.dot,
                        g_strdup_printf("%zu more stacks (--full)", groups->len - most));
    return dot_finish(canvas.dot);
}
