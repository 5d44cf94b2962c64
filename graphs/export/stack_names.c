#include "graphs/export/stack_names.h"

#include <string.h>

#include "graphs/cstg/names.h"

/* A frame's name, alone and as the stacks below it have it. */
struct name {
    char *last, *leading;
};

struct stack_names {
    const profile *job;
    enum cstg_nodes nodes;
    struct name *names; /* by frame; NULL until needed */
    uint32_t *order;    /* by path */
    uint32_t count;
    GString *text;
};

/* A path, or all below it. These need not be neighbours: "f", "f g", "f;g". */
struct entry {
    const char *name;
    profile_path_id path;
    bool is_below;
};

static const struct name *name_of(stack_names *stacks, const struct profile_frame *frame)
{
    struct name *name = &stacks->names[frame->index];
    if (!name->last) {
        g_autofree char *node = node_name_from_frame(frame, stacks->nodes);
        g_autofree char *text = node_name_to_text(node);
        g_auto(GStrv) parts = g_strsplit(text, ";", -1);
        name->last = g_strjoinv("\\x3b", parts);
        name->leading = g_strconcat(name->last, ";", NULL);
    }
    return name;
}

static int by_name(const void *a, const void *b)
{
    return strcmp(((const struct entry *)a)->name, ((const struct entry *)b)->name);
}

static void add_callees(stack_names *stacks, GArray *entries, profile_path_id caller)
{
    for (profile_path_id id = profile_path_at(stacks->job, caller)->first_child; id;) {
        const struct profile_path *path = profile_path_at(stacks->job, id);
        const struct name *name = name_of(stacks, path->frame);
        struct entry both[] = {{name->last, id, false}, {name->leading, id, true}};
        g_array_append_vals(entries, both, path->first_child ? 2 : 1);
        id = path->next_sibling;
    }
}

/* `callers` are spelt alike. */
static void order_callees(stack_names *stacks, const struct entry *callers, guint count)
{
    g_autoptr(GArray) entries = g_array_new(FALSE, FALSE, sizeof(struct entry));
    for (guint i = 0; i < count; i++)
        add_callees(stacks, entries, callers[i].path);
    g_array_sort(entries, by_name);
    for (guint first = 0, alike; first < entries->len; first += alike) {
        const struct entry *group = &g_array_index(entries, struct entry, first);
        for (alike = 1; first + alike < entries->len && by_name(group, group + alike) == 0;)
            alike++;
        if (group->is_below) {
            order_callees(stacks, group, alike);
            continue;
        }
        stacks->count++;
        for (guint i = 0; i < alike; i++)
            stacks->order[group[i].path] = stacks->count;
    }
}

stack_names *stack_names_new(const profile *job, enum cstg_nodes nodes)
{
    stack_names *stacks = g_new(stack_names, 1);
    *stacks = (stack_names){.job = job,
                            .nodes = nodes,
                            .names = g_new0(struct name, profile_frame_count(job)),
                            .order = g_new0(uint32_t, profile_path_count(job)),
                            .text = g_string_new(NULL)};
    order_callees(stacks, &(struct entry){.path = PROFILE_ROOT}, 1);
    return stacks;
}

void stack_names_free(stack_names *stacks)
{
    if (!stacks)
        return;
    for (size_t i = 0; i < profile_frame_count(stacks->job); i++) {
        g_free(stacks->names[i].last);
        g_free(stacks->names[i].leading);
    }
    g_free(stacks->names);
    g_free(stacks->order);
    g_string_free(stacks->text, TRUE);
    g_free(stacks);
}

uint32_t stack_names_order(const stack_names *stacks, profile_path_id path)
{
    return stacks->order[path];
}

static void append_stack(stack_names *stacks, profile_path_id id, bool is_last)
{
    const struct profile_path *path = profile_path_at(stacks->job, id);
    if (!path->frame)
        return;
    append_stack(stacks, path->parent, false);
    const struct name *name = name_of(stacks, path->frame);
    g_string_append(stacks->text, is_last ? name->last : name->leading);
}

const char *stack_names_spell(stack_names *stacks, profile_path_id path)
{
    g_string_truncate(stacks->text, 0);
    append_stack(stacks, path, true);
    return stacks->text->str;
}
