#include "graphs/io/record/loop_waste.h"

#include <string.h>

#include "graphs/model/pair.h"

struct search {
    const record *stored;
    namer *names;
    struct namer_module **modules; /* by number, as far as they were needed */
    GArray *branches;              /* frames, which are to follow the record's */
    GHashTable *numbers;           /* of those, by module and address */
};

/* 0 unless the metric is waste. */
static enum record_waste_kind kind_of(const struct record_metric *metric)
{
    static const char *const names[] = {[RECORD_DEAD_STORES] = "dead_stores",
                                        [RECORD_SILENT_STORES] = "silent_stores",
                                        [RECORD_SILENT_LOADS] = "silent_loads",
                                        [RECORD_SAME_STORES] = "same_stores"};
    for (enum record_waste_kind kind = RECORD_DEAD_STORES; kind < G_N_ELEMENTS(names); kind++) {
        if (!g_str_has_prefix(metric->name, names[kind]))
            continue;
        const char *suffix = metric->name + strlen(names[kind]);
        return !*suffix || g_str_equal(suffix, "_approximate") ? kind : 0;
    }
    return 0;
}

/* NULL unless it is code that the user could change. */
static struct namer_module *own_module(const struct search *search,
                                       const struct record_frame *frame)
{
    if ((frame->kind != RECORD_FRAME_RETURN && frame->kind != RECORD_FRAME_INSTRUCTION) ||
        !frame->object)
        return NULL;
    const struct record_module *module = &search->stored->modules[frame->object - 1];
    struct namer_module **known = &search->modules[frame->object];
    if (!*known)
        *known = namer_add_module(search->names, module, search->stored->texts[module->path]);
    return (*known)->kind == LIBRARY_OTHER ? *known : NULL;
}

static uint32_t number_branch(const struct search *search, uint32_t module, uint32_t address)
{
    void *key = pair_key(module, address);
    if (!g_hash_table_contains(search->numbers, key)) {
        struct record_frame frame = {
            .kind = RECORD_FRAME_INSTRUCTION, .object = module, .address = address};
        g_array_append_val(search->branches, frame);
        g_hash_table_insert(search->numbers, key,
                            GSIZE_TO_POINTER(search->stored->frame_count + search->branches->len));
    }
    return GPOINTER_TO_UINT(g_hash_table_lookup(search->numbers, key));
}

/* The innermost around the first access, which may be a caller's. */
static void find_loop(const struct search *search, struct record_waste_part *part)
{
    for (uint32_t at = part->first; at; at = search->stored->frames[at - 1].parent) {
        const struct record_frame *frame = &search->stored->frames[at - 1];
        struct namer_module *module = own_module(search, frame);
        if (!module)
            continue;
        loop_finder *loops = namer_loops(search->names, module);
        if (!loops)
            return;
        uint64_t branch =
            loop_finder_branch(loops, frame->address - (frame->kind == RECORD_FRAME_RETURN));
        if (branch && branch <= UINT32_MAX) {
            part->loop_branch = (uint32_t)branch;
            part->place = number_branch(search, frame->object, part->loop_branch);
            return;
        }
    }
}

/* A copy of `count` elements, followed by those of `more`. */
static void *joined(record *stored, const void *first, size_t count, GArray *more)
{
    size_t size = g_array_get_element_size(more);
    char *all = arena_extend(&stored->rank.memory, first, count * size, more->len * size);
    memcpy(all + count * size, more->data, more->len * size);
    return all;
}

static void append(record *stored, GArray *branches, GArray *parts)
{
    stored->frames = joined(stored, stored->frames, stored->frame_count, branches);
    stored->frame_count += branches->len;
    struct profile_entries *entries =
        &stored->rank.sections[RECORD_WASTE_PARTS - EVIDENCE_FIRST_UNNAMED_SECTION];
    entries->start = joined(stored, entries->start, entries->count, parts);
    entries->count += parts->len;
}

void loop_waste_add(record *stored, namer *names)
{
    g_autofree enum record_waste_kind *kinds =
        g_new0(enum record_waste_kind, stored->metric_count + 1);
    bool has_waste = false;
    for (size_t i = 0; i < stored->metric_count; i++) {
        kinds[i + 1] = kind_of(&stored->metrics[i]);
        has_waste |= kinds[i + 1] != 0;
    }
    if (!has_waste)
        return;
    g_autofree struct namer_module **modules =
        g_new0(struct namer_module *, stored->module_count + 1);
    g_autoptr(GArray) branches = g_array_new(FALSE, FALSE, sizeof(struct record_frame));
    g_autoptr(GArray) parts = g_array_new(FALSE, FALSE, sizeof(struct record_waste_part));
    g_autoptr(GHashTable) numbers = g_hash_table_new(pair_hash, NULL);
    const struct search search = {stored, names, modules, branches, numbers};
    for (size_t i = 0; i < stored->value_count; i++) {
        const struct record_value *value = &stored->values[i];
        if (!kinds[value->metric] || value->value <= 0)
            continue;
        struct record_waste_part part = {kinds[value->metric], RECORD_IN_LOOP, value->path,
                                         value->second_path, .amount = (uint64_t)value->value};
        find_loop(&search, &part);
        g_array_append_val(parts, part);
    }
    if (branches->len)
        append(stored, branches, parts);
}
