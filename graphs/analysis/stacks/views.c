#include "graphs/analysis/stacks/stacks.h"
#include "graphs/render/sections.h"

enum { GROUPS_SHOWN = 8, FEWEST_GROUPS = 3, CHAIN_SHOWN = 6, SHORTEST_CHAIN = 3 };

static void add_children(page *out, const stack_node *parent, const char *margin);

/* The ranks stand on a chain's first row, and their state on its last. */
static void add_chain(page *out, const stack_node *node, const char *branch, const char *margin)
{
    enum style style = node->group && node->has_suspect ? STYLE_SUSPECT : STYLE_PLAIN;
    const char *ranks = section_ranks(out, node->ranks);
    const char *state = node->group ? page_keep(out, place_describe(&node->group->place)) : "";
    size_t frames = node->frames->len;
    if (frames == 0)
        page_row(out, style, "%s%s\t\t%s: %s", branch,
                 node->group && node->group->place.path ? "(here)" : "(no stack)", ranks, state);

    size_t limit = MAX(page_limit(out, CHAIN_SHOWN), SHORTEST_CHAIN);
    for (size_t i = 0, gap; i < frames; i += MAX(gap, 1)) {
        gap = stack_node_gap(node, i, limit);
        const struct profile_frame *frame = node->frames->pdata[i];
        if (!gap)
            page_row(out, style, "%s%s\t%s\t%s%s%s", i == 0 ? branch : margin,
                     section_function(out, frame), page_keep(out, words_location(frame)),
                     i == 0 ? ranks : "", frames == 1 && *state ? ": " : "",
                     i + 1 == frames ? state : "");
        else
            page_row(out, style, "%s... %zu more frame%s", margin, gap, words_plural(gap));
    }
    add_children(out, node, margin);
}

static void add_children(page *out, const stack_node *parent, const char *margin)
{
    for (guint i = 0; i < parent->children->len; i++) {
        bool is_last = i + 1 == parent->children->len;
        add_chain(out, parent->children->pdata[i],
                  page_format(out, "%s%s", margin, is_last ? "`- " : "|- "),
                  page_format(out, "%s%s", margin, is_last ? "   " : "|  "));
    }
}

static void write_text(page *out, const report *found, const void *result)
{
    const GPtrArray *groups = result;
    if (found->is_finished)
        return;
    size_t limit = MAX(page_limit(out, GROUPS_SHOWN), FEWEST_GROUPS);
    g_autoptr(stack_node) root = stack_tree_new(found->job, groups, limit);
    page_heading(out, "Ranks by stack");
    if (root->children->len == 1)
        add_chain(out, root->children->pdata[0], "", "");
    else
        add_children(out, root, "");
    page_table(out, 2, "lll");
    g_autoptr(rankset) rest = rankset_new();
    for (size_t i = limit; i < groups->len; i++)
        rankset_add_all(rest, ((const struct stack_group *)groups->pdata[i])->ranks);
    if (rankset_count(rest))
        page_paragraph(out, 2, STYLE_FAINT, "... %zu more stack%s, of %s (--full)",
                       groups->len - limit, words_plural(groups->len - limit),
                       section_ranks(out, rest));
}

static void add_json(json_t *whole, const report *found, const void *result)
{
    const GPtrArray *groups = result;
    json_t *list = json_array();
    for (guint i = 0; i < groups->len; i++) {
        const struct stack_group *group = groups->pdata[i];
        json_t *object = json_pack("{so}", "ranks", render_json_ranks(group->ranks));
        json_array_append_new(list, place_json(object, found->job, &group->place));
    }
    json_object_set_new(whole, "groups", list);
}

static void *compute(const report *found)
{
    return stack_groups_find(found->job, found->verdict, found->shown);
}

const struct analysis stacks_analysis = {
    .compute = compute,
    .free = (GDestroyNotify)g_ptr_array_unref,
    .computes_ahead = true,
    .text = write_text,
    .json = add_json,
    .picture = "stacks",
    .draw = stacks_draw,
};
