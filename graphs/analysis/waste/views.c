#include "graphs/analysis/comparison.h"
#include "graphs/analysis/waste/groups.h"
#include "graphs/render/sections.h"

/* Groups and pairs are shown from LEAST_WEIGHT of the waste, if the waste is at least
 * LEAST_FRACTION_TO_FIX of the accesses. */
#define LEAST_WEIGHT 0.02
#define LEAST_FRACTION_TO_FIX 0.01
#define LEAST_DOUBT_TO_TELL 0.1
/* With such a margin one figure would mislead, so the range is given. */
#define LEAST_MARGIN_OF_A_RANGE 0.3

enum { LINES_SHOWN = 3, FEWEST_LINES = 2, PAIRS_SHOWN = 2, GROUPS_SHOWN = 3 };
enum { MOST_PAIRS_OF_A_GROUP = 5, MOST_PAIRS_ON_A_PAGE = 200, MOST_GROUPS_ON_A_PAGE = 30 };

static const struct {
    const char *key;
    const char *thing;
} groupings[WASTE_GROUPINGS] = {
    {"lines", "line"}, {"loops", "loop"}, {"functions", "function"}, {"arrays", "array"}};

static const struct wording {
    const char *key;
    const char *title;
    const char *meaning;
    const char *verdict;
    const char *verdict_of_first; /* where the wasted access is the second */
    const char *first;
    const char *second;
    const char *advice;
    const char *advice_for_one_line;
} wordings[WASTE_KINDS] = {
    {"dead-stores", "Dead stores", "of stores are overwritten before anything reads them",
     "stores are dead", NULL, "stored in", "overwritten in",
     "Remove the first store, or limit it to what is read.",
     "Store only what will be read: skip unused elements, or keep a running value in a local "
     "variable."},
    {"silent-stores", "Silent stores", "of stores write the value that is already there",
     "stores are silent", "stores are repeated", "stored in", "stored again in",
     "Skip the second store, and the work behind it, when nothing has changed.",
     "Compute this once, outside the loop that repeats it, or only when its inputs change."},
    {"silent-loads", "Silent loads", "of loads read the same value as the load before",
     "loads are silent", "loads are repeated", "loaded in", "loaded again in",
     "Pass the value on, or do both in one pass over the data.",
     "Keep the value or its result instead of reading it again, or replace a search by a formula."},
};

/* "25% (+/- 4)", or "45% to 100%". */
static const char *describe_estimate(page *out, const struct waste_estimate *estimate)
{
    if (!estimate->is_known)
        return "too few samples";
    if (estimate->margin == 0)
        return page_format(out, "%.1f%%", 100 * estimate->fraction);
    if (estimate->margin >= LEAST_MARGIN_OF_A_RANGE)
        return page_format(out, "%.0f%% to %.0f%%",
                           100 * MAX(estimate->fraction - estimate->margin, 0),
                           100 * MIN(estimate->fraction + estimate->margin, 1));
    int digits = estimate->margin < 0.01;
    return page_format(out, "%.*f%% (+/- %.*f)", digits, 100 * estimate->fraction, digits,
                       MAX(100 * estimate->margin, 0.1));
}

static const char *advise(const report *found, enum waste_kind kind, const struct line_pair *pair)
{
    const struct profile_frame *second = profile_path_at(found->job, pair->second)->frame;
    if (!second)
        return kind == WASTE_SILENT_STORES
                   ? "Skip this store, and the work behind it, when nothing has changed."
                   : NULL;
    if (kind == WASTE_DEAD_STORES && second->kind == PROFILE_FRAME_CALL)
        return "MPI fills this buffer, so it needs no values beforehand.";
    const struct profile_frame *first = profile_path_at(found->job, pair->first)->frame;
    /* A stripped C library gives memset no name. */
    if (kind == WASTE_DEAD_STORES && first && frame_is_system(first) &&
        (words_block_function(first) || first->kind == PROFILE_FRAME_UNNAMED))
        return "Clear or copy only the part that will be read.";
    return pair->is_one_place ? wordings[kind].advice_for_one_line : wordings[kind].advice;
}

/* How many of a list by falling weight to show. */
static size_t count_groups(page *out, const GPtrArray *groups, size_t limit)
{
    size_t count = MIN(groups->len, 1);
    while (count < MIN(groups->len, limit) &&
           (page_is_endless(out) ||
            ((const struct waste_group *)groups->pdata[count])->weight >= LEAST_WEIGHT))
        count++;
    return count;
}

static const char *describe_end(page *out, const profile *job, profile_path_id path,
                                bool has_other_callers)
{
    return page_format(out, "%s%s", section_access(out, job, path),
                       has_other_callers ? " and other callers" : "");
}

static void write_pair(page *out, const profile *job, const struct wording *wording,
                       const struct line_pair *pair, bool is_alone)
{
    page_paragraph(out, 4, STYLE_PLAIN, "%s %s", wording->first,
                   describe_end(out, job, pair->first, pair->has_other_firsts));
    if (pair->second == PROFILE_ROOT)
        return;
    page_paragraph(out, 4, STYLE_PLAIN, "%s %s%s", wording->second,
                   pair->is_one_place
                       ? "the same place"
                       : describe_end(out, job, pair->second, pair->has_other_seconds),
                   is_alone ? "" : page_format(out, ": %.0f%% of the waste", 100 * pair->weight));
}

/* `is_repeated`: the silent access lies elsewhere, and this is the one before it. */
static void write_weight(page *out, const struct wording *wording, const struct waste_group *group,
                         bool is_repeated)
{
    const char *detail = "";
    if (group->site.is_known && group->site.fraction == 0)
        detail = ", all of it within the tolerance";
    else if (group->site.is_known)
        detail = page_format(out, "; %s of these %s", describe_estimate(out, &group->site),
                             is_repeated ? wording->verdict_of_first : wording->verdict);
    page_paragraph(out, 2, STYLE_PLAIN, "%.0f%% of the waste %s %s%s:", 100 * group->weight,
                   is_repeated ? "repeats" : "is in", group->label, detail);
}

static void write_lines(page *out, const report *found, enum waste_kind kind,
                        const GPtrArray *lines)
{
    size_t count = count_groups(out, lines, MAX(page_limit(out, LINES_SHOWN), FEWEST_LINES));
    const char *last_advice = NULL;
    for (size_t i = 0; i < count; i++) {
        const struct waste_group *line = lines->pdata[i];
        const struct line_pair *heaviest = &g_array_index(line->pairs, struct line_pair, 0);
        write_weight(out, &wordings[kind], line,
                     wordings[kind].verdict_of_first && heaviest->second != PROFILE_ROOT &&
                         !heaviest->is_one_line);
        for (size_t p = 0; p < MIN(line->pairs->len, page_limit(out, PAIRS_SHOWN)); p++) {
            const struct line_pair *pair = &g_array_index(line->pairs, struct line_pair, p);
            if (p > 0 && pair->weight < LEAST_WEIGHT && !page_is_endless(out))
                break;
            write_pair(out, found->job, &wordings[kind], pair, line->pairs->len == 1);
            const char *advice = advise(found, kind, pair);
            if (advice && advice != last_advice)
                page_paragraph(out, 4, STYLE_GOOD, "%s", advice);
            last_advice = advice;
        }
    }
    section_rest(out, lines->len, count, "line");
}

/* The heaviest, in a sentence. */
static void write_briefly(page *out, enum waste_grouping by, const GPtrArray *groups)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = 0; i < count_groups(out, groups, page_limit(out, GROUPS_SHOWN)); i++) {
        const struct waste_group *group = groups->pdata[i];
        g_string_append_printf(text, "%s%.0f%% in %s", i ? "; " : "", 100 * group->weight,
                               group->label);
    }
    page_paragraph(out, 2, STYLE_PLAIN, "By %s: %s.", groupings[by].thing, text->str);
}

static void write_in_full(page *out, const profile *job, enum waste_kind kind,
                          enum waste_grouping by, const GPtrArray *groups)
{
    page_gap(out);
    page_paragraph(out, 2, STYLE_HEADING, "By %s, with the heaviest pairs", groupings[by].thing);
    for (size_t i = 0; i < groups->len; i++) {
        const struct waste_group *group = groups->pdata[i];
        write_weight(out, &wordings[kind], group, false);
        for (size_t p = 0; p < MIN(group->pairs->len, MOST_PAIRS_OF_A_GROUP); p++)
            write_pair(out, job, &wordings[kind], &g_array_index(group->pairs, struct line_pair, p),
                       group->pairs->len == 1);
    }
}

static void write_groups(page *out, const report *found, enum waste_kind kind, const waste *wasted)
{
    const GPtrArray *lines = waste_groups_by(wasted->groups, WASTE_BY_LINE);
    write_lines(out, found, kind, lines);
    for (enum waste_grouping by = WASTE_BY_LOOP; by < WASTE_GROUPINGS; by++) {
        const GPtrArray *groups = waste_groups_by(wasted->groups, by);
        /* With a line in each, they would say the same again. */
        if (groups->len == 0 || (by == WASTE_BY_FUNCTION && groups->len == lines->len))
            continue;
        if (page_is_endless(out))
            write_in_full(out, found->job, kind, by, groups);
        else
            write_briefly(out, by, groups);
    }
}

static const char *explain_lack(page *out, const waste *wasted)
{
    if (!wasted->is_sampled)
        return "No memory was accessed twice, so there is no figure.";
    if (wasted->doubtful > 1 - LEAST_DOUBT_TO_TELL)
        return "Too few stores got a verdict for a figure.";
    if (wasted->better_rate)
        return page_format(
            out, "There are too few samples for a figure. Run longer, or with --sample %d.",
            wasted->better_rate);
    return "There are too few samples for a figure, and a higher rate would not help. Run longer, "
           "or use `oddrank exact`.";
}

static void write_doubt(page *out, const waste *wasted)
{
    if (wasted->doubtful >= LEAST_DOUBT_TO_TELL)
        page_paragraph(out, 2, STYLE_PLAIN,
                       "%.0f%% of the watched stores got no verdict, since a new or short-lived "
                       "thread may have touched them. `oddrank exact` judges those too.",
                       100 * wasted->doubtful);
}

static const char *describe_weight(const waste *wasted)
{
    return wasted->has_speeds ? "time and the speed of the code" : wasted->weight;
}

static void write_waste(page *out, const report *found, enum waste_kind kind, const waste *wasted)
{
    const struct waste_estimate *whole = &wasted->whole;
    page_heading(out, "%s", wordings[kind].title);
    if (!whole->is_known) {
        page_paragraph(out, 2, STYLE_PLAIN, "%s", explain_lack(out, wasted));
        write_doubt(out, wasted);
        return;
    }
    page_paragraph(out, 2, STYLE_PLAIN, "%s %s, weighted by %s.", describe_estimate(out, whole),
                   wordings[kind].meaning, describe_weight(wasted));
    if (wasted->better_rate)
        page_paragraph(out, 2, STYLE_FAINT, "A longer run, or --sample %d, narrows the margin.",
                       wasted->better_rate);
    write_doubt(out, wasted);
    if (wasted->is_compared)
        page_paragraph(out, 2, STYLE_FAINT,
                       "Too few pairs were seen, so stores were compared with memory. That leaves "
                       "out zeros, the stack and reused memory.");
    if (whole->approximate >= LEAST_FRACTION_TO_FIX / 2)
        page_paragraph(
            out, 2, STYLE_PLAIN,
            "Another %.0f%% are floating-point values that changed by less than the tolerance.",
            100 * whole->approximate);
    if (rankset_count(wasted->odd_ranks))
        page_paragraph(out, 2, STYLE_SUSPECT, "The waste is higher on %s: %s, usually %.0f%%.",
                       section_ranks(out, wasted->odd_ranks), describe_estimate(out, &wasted->odd),
                       100 * wasted->usual_fraction);
    if (whole->fraction + whole->approximate < LEAST_FRACTION_TO_FIX &&
        !rankset_count(wasted->odd_ranks) && !page_is_endless(out))
        return;
    write_groups(out, found, kind, wasted);
}

static void write_text(page *out, const report *found, const void *result)
{
    const waste *const *kinds = result;
    for (size_t kind = 0; kind < WASTE_KINDS; kind++)
        if (kinds[kind])
            write_waste(out, found, kind, kinds[kind]);
}

static json_t *waste_estimate_json(const struct waste_estimate *estimate)
{
    return estimate->is_known
               ? json_pack("{sf sf}", "fraction", estimate->fraction, "margin", estimate->margin)
               : json_pack("{sb}", "too_few_samples", true);
}

static json_t *group_json(const profile *job, enum waste_grouping by,
                          const struct waste_group *group)
{
    json_t *object =
        json_pack("{so sf}", "label", render_json_text(group->label), "share", group->weight);
    const struct profile_frame *frame = profile_path_at(job, group->place)->frame;
    if (by == WASTE_BY_ARRAY) {
        json_object_set_new(object, "memory", json_string(words_memory_kind(group->memory)));
        if (frame && group->memory == RECORD_MEMORY_HEAP)
            json_object_set_new(object, "allocated", render_json_stack(job, group->place));
        else if (frame)
            json_object_set_new(object, "variable", json_string(frame->routine));
    } else if (frame) {
        json_object_set_new(object, "function", json_string(frame->routine));
        if (frame->file)
            json_object_set_new(object, "file", json_string(frame->file));
        if (frame->line && by != WASTE_BY_FUNCTION)
            json_object_set_new(object, "line", json_integer(frame->line));
    }
    if (by == WASTE_BY_LINE || by == WASTE_BY_FUNCTION)
        json_object_set_new(object, "site", waste_estimate_json(&group->site));
    json_t *pairs = json_array();
    for (size_t i = 0; i < MIN(group->pairs->len, MOST_PAIRS_OF_A_GROUP); i++) {
        const struct line_pair *pair = &g_array_index(group->pairs, struct line_pair, i);
        json_array_append_new(pairs, json_pack("{sf so so}", "share", pair->weight, "first",
                                               render_json_stack(job, pair->first), "second",
                                               render_json_stack(job, pair->second)));
    }
    json_object_set_new(object, "pairs", pairs);
    json_object_set_new(object, "pair_count", json_integer(group->pairs->len));
    return object;
}

static json_t *waste_json(const profile *job, const waste *wasted)
{
    json_t *object = waste_estimate_json(&wasted->whole), *pairs = json_array();
    json_object_set_new(object, "weight", json_string(wasted->weight));
    if (wasted->is_sampled)
        json_object_set_new(object, "samples", render_json_rounded(wasted->whole.samples));
    if (wasted->has_speeds)
        json_object_set_new(object, "has_speeds", json_true());
    if (wasted->is_compared)
        json_object_set_new(object, "compared_with_memory", json_true());
    if (wasted->doubtful > 0)
        json_object_set_new(object, "doubtful_fraction", json_real(wasted->doubtful));
    if (wasted->better_rate)
        json_object_set_new(object, "better_rate", json_integer(wasted->better_rate));
    if (wasted->has_approximate && wasted->whole.is_known)
        json_object_set_new(object, "approximate_fraction", json_real(wasted->whole.approximate));
    if (rankset_count(wasted->odd_ranks)) {
        json_t *odd = waste_estimate_json(&wasted->odd);
        json_object_set_new(odd, "ranks", render_json_ranks(wasted->odd_ranks));
        json_object_set_new(odd, "usual_fraction", json_real(wasted->usual_fraction));
        json_object_set_new(object, "odd_ranks", odd);
    }
    for (guint i = 0; i < wasted->pairs->len; i++) {
        const struct waste_pair *pair = &g_array_index(wasted->pairs, struct waste_pair, i);
        json_array_append_new(
            pairs, json_pack("{sf so* so so so}", "share", pair->share, "approximate_share",
                             wasted->has_approximate ? json_real(pair->approximate_share) : NULL,
                             "site", waste_estimate_json(&pair->site), "first",
                             render_json_stack(job, pair->first), "second",
                             render_json_stack(job, pair->second)));
    }
    json_object_set_new(object, "pairs", pairs);
    for (enum waste_grouping by = 0; by < WASTE_GROUPINGS; by++) {
        const GPtrArray *groups = waste_groups_by(wasted->groups, by);
        json_t *list = json_array();
        for (guint i = 0; i < groups->len; i++)
            json_array_append_new(list, group_json(job, by, groups->pdata[i]));
        json_object_set_new(object, groupings[by].key, list);
    }
    return object;
}

static void add_json(json_t *whole, const report *found, const void *result)
{
    const waste *const *kinds = result;
    json_t *object = json_object();
    for (size_t kind = 0; kind < WASTE_KINDS; kind++)
        if (kinds[kind])
            render_json_put(object, wordings[kind].key, waste_json(found->job, kinds[kind]));
    render_json_put(whole, "waste", object);
}

static void add_page_data(const struct page_data *data, const report *found, const void *result)
{
    add_json(data->report, found, result);
    for (size_t kind = 0; kind < WASTE_KINDS; kind++) {
        json_t *told = json_object_get(json_object_get(data->report, "waste"), wordings[kind].key);
        render_json_limit(told, "pairs", MOST_PAIRS_ON_A_PAGE);
        for (enum waste_grouping by = 0; by < WASTE_GROUPINGS; by++)
            render_json_limit(told, groupings[by].key, MOST_GROUPS_ON_A_PAGE);
    }
}

/* A waste for each kind, which is NULL if that was not watched. */
static waste **find_kinds(const profile *job, const rankset *shown)
{
    waste **kinds = g_new(waste *, WASTE_KINDS);
    for (size_t kind = 0; kind < WASTE_KINDS; kind++)
        kinds[kind] = waste_new(job, kind, shown);
    return kinds;
}

static void *compute(const report *found)
{
    return find_kinds(found->job, found->shown);
}

static void free_kinds(void *result)
{
    for (size_t kind = 0; kind < WASTE_KINDS; kind++)
        waste_free(((waste **)result)[kind]);
    g_free(result);
}

/* ---- Two runs ---- */

/* The kinds of each side. */
static void *compare(const comparison *compared)
{
    void **sides = g_new(void *, SIDES);
    for (enum side side = GOOD; side < SIDES; side++)
        sides[side] = find_kinds(compared->sites->jobs[side], compared->only);
    return sides;
}

static void free_sides(void *result)
{
    for (enum side side = GOOD; side < SIDES; side++)
        free_kinds(((void **)result)[side]);
    g_free(result);
}

static void write_change(page *out, const comparison *compared G_GNUC_UNUSED, const void *result)
{
    const waste *const *const *sides = result;
    for (size_t kind = 0; kind < WASTE_KINDS; kind++) {
        const waste *good = sides[GOOD][kind], *bad = sides[BAD][kind];
        if (!good || !bad)
            continue;
        page_gap(out);
        page_paragraph(out, 0, STYLE_PLAIN, "%s: %s, was %s%s.", wordings[kind].title,
                       describe_estimate(out, &bad->whole), describe_estimate(out, &good->whole),
                       g_str_equal(good->weight, bad->weight)
                           ? ""
                           : page_format(out, " (by %s, was by %s)", bad->weight, good->weight));
    }
}

static void add_change(json_t *whole, const comparison *compared G_GNUC_UNUSED, const void *result)
{
    const waste *const *const *sides = result;
    json_t *kinds = json_object();
    for (size_t kind = 0; kind < WASTE_KINDS; kind++) {
        const waste *good = sides[GOOD][kind], *bad = sides[BAD][kind];
        if (good && bad)
            json_object_set_new(kinds, wordings[kind].key,
                                json_pack("{so so}", "good", waste_estimate_json(&good->whole),
                                          "bad", waste_estimate_json(&bad->whole)));
    }
    json_object_set_new(whole, "waste", kinds);
}

const struct analysis waste_analysis = {
    .metrics = waste_metrics,
    .compute = compute,
    .free = free_kinds,
    .text = write_text,
    .json = add_json,
    .page_data = add_page_data,
    .compare = compare,
    .compare_free = free_sides,
    .compare_text = write_change,
    .compare_json = add_change,
};
