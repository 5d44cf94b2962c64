/* What reads the same is the same: a loop's vector and scalar copies are one loop, and so are a
 * template's instances. */
#include "graphs/analysis/waste/groups.h"

#include <inttypes.h>
#include <string.h>

#include "graphs/analysis/wrappers.h"
#include "graphs/model/pair.h"
#include "graphs/render/words.h"

enum { ALLOCATION_CALLERS = 2 };

struct waste_groups {
    const profile *job;
    wrappers *allocators;
    GQuark *accesses; /* by path: what it is called without its callers, once that is known */
    struct grouping {
        GPtrArray *all;
        GHashTable *by_label;
        GHashTable *by_place; /* a pair of a path, and a loop's branch or a kind of memory */
    } of[WASTE_GROUPINGS];
};

/* ---- Labels ---- */

/* The innermost frame that the user can change, or else the innermost. */
static profile_path_id own_code(const profile *job, profile_path_id path)
{
    profile_path_id own = words_own_path(job, path);
    return own == PROFILE_ROOT ? path : own;
}

static char *label_array(const waste_groups *groups, profile_path_id place,
                         enum record_memory memory)
{
    const profile *job = groups->job;
    if (memory == RECORD_MEMORY_STACK)
        return g_strdup("variables on the stack");
    if (place == PROFILE_ROOT)
        return g_strdup("memory of unknown origin");
    const struct profile_frame *frame = profile_path_at(job, place)->frame;
    if (memory == RECORD_MEMORY_HEAP) {
        g_autofree char *code = words_code_and_callers(
            job, wrappers_pass(groups->allocators, place).place, ALLOCATION_CALLERS);
        return g_strconcat("blocks allocated in ", code, NULL);
    }
    if (frame->kind != PROFILE_FRAME_FUNCTION)
        return g_strconcat("unnamed static data of ", frame->module, NULL);
    g_autofree char *name = words_function(frame);
    return g_strdup_printf("`%s`", name);
}

static char *label_code(const profile *job, enum waste_grouping by, profile_path_id place,
                        uint32_t branch)
{
    const struct profile_frame *frame = profile_path_at(job, place)->frame;
    if (!frame)
        return g_strdup("a place that was not recorded");
    g_autofree char *function = words_routine(frame), *location = words_location(frame);
    if (by == WASTE_BY_LINE)
        return words_code(job, place);
    if (by == WASTE_BY_FUNCTION)
        return frame->file ? g_strdup_printf("%s (%s)", function, frame->file) : g_strdup(function);
    return frame->line ? g_strdup_printf("the loop at %s in %s", location, function)
                       : g_strdup_printf("the loop at 0x%" PRIx32 " in %s", branch, function);
}

/* ---- Summing ---- */

static struct waste_group *find_group(waste_groups *groups, enum waste_grouping by,
                                      profile_path_id place, uint32_t detail, bool adds)
{
    struct grouping *grouping = &groups->of[by];
    if (by != WASTE_BY_ARRAY)
        place = own_code(groups->job, place);
    struct waste_group *group = g_hash_table_lookup(grouping->by_place, pair_key(place, detail));
    if (group)
        return group;
    g_autofree char *label = by == WASTE_BY_ARRAY ? label_array(groups, place, detail)
                                                  : label_code(groups->job, by, place, detail);
    if (!(group = g_hash_table_lookup(grouping->by_label, label)) && adds) {
        group = g_new(struct waste_group, 1);
        *group = (struct waste_group){.label = label,
                                      .place = place,
                                      .memory = by == WASTE_BY_ARRAY ? detail : 0,
                                      .pairs = g_array_new(false, false, sizeof(struct line_pair)),
                                      .pair_places = g_hash_table_new(pair_hash, NULL)};
        g_ptr_array_add(grouping->all, group);
        g_hash_table_insert(grouping->by_label, g_steal_pointer(&label), group);
    }
    g_hash_table_insert(grouping->by_place, pair_key(place, detail), group);
    return group;
}

static GQuark name_access(const waste_groups *groups, profile_path_id path)
{
    if (!groups->accesses[path] && path != PROFILE_ROOT) {
        g_autofree char *name = words_code(groups->job, path);
        groups->accesses[path] = g_quark_from_string(name);
    }
    return groups->accesses[path];
}

static bool differ_in_callers(const profile *job, profile_path_id a, profile_path_id b)
{
    return profile_path_at(job, own_code(job, a))->parent !=
           profile_path_at(job, own_code(job, b))->parent;
}

static void add_pair(const waste_groups *groups, struct waste_group *group, profile_path_id first,
                     profile_path_id second, double weight)
{
    GQuark of_first = name_access(groups, first), of_second = name_access(groups, second);
    void *key = pair_key(of_first, of_second);
    if (!g_hash_table_contains(group->pair_places, key)) {
        g_hash_table_insert(group->pair_places, key, GUINT_TO_POINTER(group->pairs->len));
        g_array_append_vals(group->pairs, &(struct line_pair){.first = first, .second = second}, 1);
    }
    struct line_pair *pair =
        &g_array_index(group->pairs, struct line_pair,
                       GPOINTER_TO_UINT(g_hash_table_lookup(group->pair_places, key)));
    pair->has_other_firsts |= differ_in_callers(groups->job, pair->first, first);
    pair->has_other_seconds |= differ_in_callers(groups->job, pair->second, second);
    if (weight > pair->heaviest) {
        pair->first = first;
        pair->second = second;
        pair->heaviest = weight;
        pair->is_one_line = of_first == of_second;
        pair->is_one_place = pair->is_one_line && !differ_in_callers(groups->job, first, second);
    }
    pair->weight += weight;
    group->weight += weight;
}

/* Adds the amounts to `totals`, by grouping. */
static void add_parts(waste_groups *groups, const struct profile_rank *rank,
                      enum record_waste_kind kind, const weighting *weights, double *totals)
{
    struct profile_entries entries = profile_rank_entries(rank, RECORD_WASTE_PARTS);
    for (size_t i = 0; i < entries.count; i++) {
        const struct record_waste_part *part = (const struct record_waste_part *)entries.start + i;
        if (part->kind != kind || !part->amount)
            continue;
        bool is_loop = part->memory == RECORD_IN_LOOP;
        enum waste_grouping by = is_loop ? WASTE_BY_LOOP : WASTE_BY_ARRAY;
        const double amount = (double)part->amount * weighting_factor(weights, part->first);
        totals[by] += amount;
        if (!is_loop || part->place != PROFILE_ROOT)
            add_pair(groups,
                     find_group(groups, by, part->place, is_loop ? part->loop_branch : part->memory,
                                true),
                     part->first, part->second, amount);
    }
}

static int compare_pairs(const void *first, const void *second)
{
    const struct line_pair *a = first, *b = second;
    return (a->weight < b->weight) - (a->weight > b->weight);
}

static int compare_groups(const void *first, const void *second)
{
    const struct waste_group *a = *(void *const *)first, *b = *(void *const *)second;
    return (a->weight < b->weight) - (a->weight > b->weight);
}

static void finish(GPtrArray *all, double total)
{
    for (guint i = 0; i < all->len; i++) {
        struct waste_group *group = all->pdata[i];
        group->weight /= total;
        for (guint p = 0; p < group->pairs->len; p++)
            g_array_index(group->pairs, struct line_pair, p).weight /= total;
        g_array_sort(group->pairs, compare_pairs);
        g_clear_pointer(&group->pair_places, g_hash_table_unref);
    }
    g_ptr_array_sort(all, compare_groups);
}

static void free_group(void *data)
{
    struct waste_group *group = data;
    g_array_unref(group->pairs);
    g_free(group);
}

waste_groups *waste_groups_new(const profile *job, enum record_waste_kind kind,
                               const rankset *shown, const GArray *pairs, const weighting *weights)
{
    waste_groups *groups = g_new(waste_groups, 1);
    *groups = (waste_groups){.job = job,
                             .allocators = wrappers_new(job),
                             .accesses = g_new0(GQuark, profile_path_count(job))};
    for (enum waste_grouping by = 0; by < WASTE_GROUPINGS; by++)
        groups->of[by] =
            (struct grouping){g_ptr_array_new_with_free_func(free_group),
                              g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                              g_hash_table_new(pair_hash, NULL)};
    double totals[WASTE_GROUPINGS] = {[WASTE_BY_LINE] = 1, [WASTE_BY_FUNCTION] = 1};
    for (guint i = 0; i < pairs->len; i++) {
        const struct waste_pair *pair = &g_array_index(pairs, struct waste_pair, i);
        add_pair(groups, find_group(groups, WASTE_BY_LINE, pair->first, 0, true), pair->first,
                 pair->second, pair->weight);
        add_pair(groups, find_group(groups, WASTE_BY_FUNCTION, pair->first, 0, true), pair->first,
                 pair->second, pair->weight);
    }
    for (size_t i = 0; pairs->len && i < profile_rank_count(job); i++)
        if (!shown || rankset_contains(shown, profile_rank_at(job, i)->header.rank))
            add_parts(groups, profile_rank_at(job, i), kind, weights, totals);
    for (enum waste_grouping by = 0; by < WASTE_GROUPINGS; by++)
        finish(groups->of[by].all, totals[by]);
    return groups;
}

void waste_groups_free(waste_groups *groups)
{
    if (!groups)
        return;
    for (enum waste_grouping by = 0; by < WASTE_GROUPINGS; by++) {
        g_ptr_array_unref(groups->of[by].all);
        g_hash_table_unref(groups->of[by].by_label);
        g_hash_table_unref(groups->of[by].by_place);
    }
    wrappers_free(groups->allocators);
    g_free(groups->accesses);
    g_free(groups);
}

const GPtrArray *waste_groups_by(const waste_groups *groups, enum waste_grouping by)
{
    return groups->of[by].all;
}

struct waste_group *waste_group_of(waste_groups *groups, enum waste_grouping by,
                                   profile_path_id access)
{
    return find_group(groups, by, access, 0, false);
}
