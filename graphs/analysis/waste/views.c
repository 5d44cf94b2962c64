#include "graphs/analysis/comparison.h"
#include "graphs/analysis/waste/waste.h"
#include "graphs/render/sections.h"

/* Pairs are shown from LEAST_PAIR_WEIGHT of the waste, if the waste is at least
 * LEAST_FRACTION_TO_FIX of the accesses. */
#define LEAST_PAIR_WEIGHT 0.02
#define LEAST_FRACTION_TO_FIX 0.01

enum { PAIRS_SHOWN = 4, FEWEST_PAIRS = 2, MOST_PAIRS_ON_A_PAGE = 200 };

static const struct wording {
    const char *key;
    const char *title;
    const char *meaning;
    const char *verdict;
    const char *first;
    const char *second;
    const char *advice;
    const char *advice_for_one_line;
} wordings[WASTE_KINDS] = {
    {"dead-stores", "Dead stores", "of stores are overwritten before anything reads them",
     "stores are dead", "stored in", "overwritten in",
     "Remove the first store, or limit it to what is read.",
     "Keep the value in a local variable, and store only the last one."},
    {"silent-stores", "Silent stores", "of stores write the value that is already there",
     "stores are silent", "stored in", "stored again in",
     "Skip the second store, and the work behind it, when nothing has changed.",
     "Compute this once, outside the loop that repeats it, or only when its inputs change."},
    {"silent-loads", "Silent loads", "of loads read the same value as the load before",
     "loads are silent", "loaded in", "loaded again in",
     "Pass the value on, or do both in one pass over the data.",
     "Keep the value, or what is computed from it, instead of reading it again."},
};

/* "25% (+/- 4)". */
static const char *describe_estimate(page *out, const struct waste_estimate *estimate)
{
    if (!estimate->is_known)
        return "too few samples";
    if (estimate->margin == 0)
        return page_format(out, "%.1f%%", 100 * estimate->fraction);
    int digits = estimate->margin < 0.01;
    return page_format(out, "%.*f%% (+/- %.*f)", digits, 100 * estimate->fraction, digits,
                       MAX(100 * estimate->margin, 0.1));
}

static const char *advise(const report *found, enum waste_kind kind, const struct waste_pair *pair)
{
    const struct profile_frame *second = profile_path_at(found->job, pair->second)->frame;
    if (!second)
        return NULL;
    if (kind == WASTE_DEAD_STORES && second->kind == PROFILE_FRAME_CALL)
        return "MPI fills this buffer, so it needs no values beforehand.";
    const struct profile_frame *first = profile_path_at(found->job, pair->first)->frame;
    /* A stripped C library gives memset no name. */
    if (kind == WASTE_DEAD_STORES && first && frame_is_system(first) &&
        (words_block_function(first) || first->kind == PROFILE_FRAME_UNNAMED))
        return "Clear or copy only the part that will be read.";
    return pair->first == pair->second ? wordings[kind].advice_for_one_line : wordings[kind].advice;
}

static void write_weight(page *out, const struct wording *wording, const struct waste_pair *pair)
{
    const char *detail = "";
    if (pair->share == 0)
        detail = ", all of it within the tolerance";
    else if (pair->site.is_known)
        detail = page_format(out, "; %s of these %s", describe_estimate(out, &pair->site),
                             wording->verdict);
    page_paragraph(out, 2, STYLE_PLAIN, "%.0f%% of the waste%s:", 100 * pair->weight, detail);
}

static void write_pairs(page *out, const report *found, enum waste_kind kind, const waste *wasted)
{
    const struct wording *wording = &wordings[kind];
    size_t shown = 0, limit = MAX(page_limit(out, PAIRS_SHOWN), FEWEST_PAIRS);
    const char *last_advice = NULL;
    for (; shown < MIN(wasted->pairs->len, limit); shown++) {
        const struct waste_pair *pair = &g_array_index(wasted->pairs, struct waste_pair, shown);
        if (shown > 0 && pair->weight < LEAST_PAIR_WEIGHT && !page_is_endless(out))
            break;
        write_weight(out, wording, pair);
        page_paragraph(out, 4, STYLE_PLAIN, "%s %s", wording->first,
                       section_access(out, found->job, pair->first));
        page_paragraph(out, 4, STYLE_PLAIN, "%s %s", wording->second,
                       pair->first == pair->second ? "the same place"
                                                   : section_access(out, found->job, pair->second));
        const char *advice = advise(found, kind, pair);
        if (advice && advice != last_advice)
            page_paragraph(out, 4, STYLE_GOOD, "%s", advice);
        last_advice = advice;
    }
    section_rest(out, wasted->pairs->len, shown, "pair");
}

static void write_waste(page *out, const report *found, enum waste_kind kind, const waste *wasted)
{
    const struct waste_estimate *whole = &wasted->whole;
    page_heading(out, "%s", wordings[kind].title);
    if (!whole->is_known) {
        page_paragraph(
            out, 2, STYLE_PLAIN, "%s",
            wasted->is_sampled
                ? "There are too few samples for a figure. Run longer, or with --sample 1000."
                : "No memory was accessed twice, so there is no figure.");
        return;
    }
    page_paragraph(out, 2, STYLE_PLAIN, "%s %s, weighted by %s.", describe_estimate(out, whole),
                   wordings[kind].meaning, wasted->weight);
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
    write_pairs(out, found, kind, wasted);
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

static json_t *waste_json(const profile *job, const waste *wasted)
{
    json_t *object = waste_estimate_json(&wasted->whole), *pairs = json_array();
    json_object_set_new(object, "weight", json_string(wasted->weight));
    if (wasted->is_sampled)
        json_object_set_new(object, "samples", render_json_rounded(wasted->whole.samples));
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
    for (size_t kind = 0; kind < WASTE_KINDS; kind++)
        render_json_limit(
            json_object_get(json_object_get(data->report, "waste"), wordings[kind].key), "pairs",
            MOST_PAIRS_ON_A_PAGE);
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
