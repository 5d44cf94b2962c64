#include "graphs/analysis/usage.h"

#include "graphs/model/builds.h"
#include "graphs/render/words.h"

/* Addresses and the environment alone shift the counts a little. A change is listed if it is over
 * this share and also reaches its figure's least_gap. Functions are paired by name. */
#define LEAST_SHARE 0.01
enum { ROWS_SHOWN = 6 };

struct usage {
    const struct usage_subject *subject;
    GPtrArray *list; /* of struct usage_change, the largest first; NULL if nothing was compared */
    bool counts_polling;
    rankset *left_out;
    const char *obstacle; /* the reason for that */
};

struct usage_search {
    const comparison *compared;
    struct usage *found;
    GHashTable *known[SIDES]; /* the changes so far by name: what shrank, and what grew */
    GHashTable *rebuilt;
};

static int64_t gap_of(const struct usage_change *change, size_t figure)
{
    return ABS(change->values[BAD][figure] - change->values[GOOD][figure]);
}

static bool differs_in(const struct usage_change *change, size_t figure)
{
    int64_t larger = MAX(change->values[GOOD][figure], change->values[BAD][figure]);
    return (double)gap_of(change, figure) > LEAST_SHARE * (double)larger;
}

static int by_size(const struct usage_change *a, const struct usage_change *b)
{
    for (size_t i = 0; i < USAGE_FIGURES; i++)
        if (gap_of(a, i) != gap_of(b, i))
            return gap_of(a, i) < gap_of(b, i) ? 1 : -1;
    if (a->rank != b->rank)
        return a->rank < b->rank ? -1 : 1;
    return a->frame ? strcmp(a->frame->routine, b->frame->routine) : 0;
}

static void keep(struct usage_search *search, enum side larger, struct usage_change *found)
{
    const char *name = found->frame ? found->frame->routine : "";
    struct usage_change *change = g_hash_table_lookup(search->known[larger], name);
    if (!change) {
        change = g_memdup2(found, sizeof *found);
        change->ranks = rankset_new();
        g_hash_table_insert(search->known[larger], (char *)name, change);
        g_ptr_array_add(search->found->list, change);
    }
    found->ranks = change->ranks;
    if (by_size(found, change) < 0)
        *change = *found;
    rankset_add(change->ranks, found->rank);
}

void usage_consider(struct usage_search *search, struct usage_change *found, double least_first)
{
    for (size_t i = 0; i < USAGE_FIGURES; i++) {
        int64_t least = search->found->subject->figures[i].least_gap;
        if (least == USAGE_UNTOLD || gap_of(found, i) < least || !differs_in(found, i) ||
            (i == 0 && (double)gap_of(found, i) < least_first))
            continue;
        bool has_grown = found->values[BAD][i] > found->values[GOOD][i];
        /* Anything is larger than in a run that was cut short. */
        if (search->compared->is_finished[has_grown ? GOOD : BAD])
            keep(search, has_grown ? BAD : GOOD, found);
        return;
    }
}

static bool has_measured(const profile *job, const struct usage_subject *subject)
{
    for (size_t i = 0; i < profile_rank_count(job); i++)
        if (subject->method(profile_rank_at(job, i)).is_measured)
            return true;
    return false;
}

/* Tells why not, if the rank cannot be compared. */
static const char *compare_rank(struct usage_search *search, const struct profile_rank *bad)
{
    const comparison *compared = search->compared;
    const struct usage_subject *subject = search->found->subject;
    const struct profile_rank *ranks[SIDES] = {
        [GOOD] = profile_find_rank(compared->sites->jobs[GOOD], bad->header.rank), [BAD] = bad};
    if (compared->by_role)
        return "the runs have other ranks";
    struct usage_method was = subject->method(ranks[GOOD]), is = subject->method(ranks[BAD]);
    if (!was.is_measured || !is.is_measured)
        return "only one run has them";
    if (was.own_code != is.own_code)
        return "only one run had --own-code";
    if (was.block_bits != is.block_bits || was.page_bits != is.page_bits)
        return "the sizes of blocks or pages differ";
    search->found->counts_polling |= !is.own_code && bad->header.flags & RECORD_USES_MPI;
    subject->compare_rank(search, compared->sites->jobs, ranks, search->rebuilt);
    return NULL;
}

static int sort_by_size(const void *a, const void *b)
{
    return by_size(*(void *const *)a, *(void *const *)b);
}

static void free_change(void *change)
{
    rankset_free(((struct usage_change *)change)->ranks);
    g_free(change);
}

void *usage_compare(const comparison *compared, const struct usage_subject *subject)
{
    const profile *const *jobs = compared->sites->jobs;
    struct usage *found = g_new(struct usage, 1);
    *found = (struct usage){subject, .left_out = rankset_new()};
    if (!has_measured(jobs[GOOD], subject) && !has_measured(jobs[BAD], subject))
        return found;
    found->list = g_ptr_array_new_with_free_func(free_change);
    g_autoptr(GHashTable) shrunk = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) grown = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) rebuilt = builds_changed_modules(jobs[GOOD], jobs[BAD]);
    struct usage_search search = {compared, found, {[GOOD] = shrunk, [BAD] = grown}, rebuilt};
    for (size_t i = 0; i < profile_rank_count(jobs[BAD]); i++) {
        const struct profile_rank *rank = profile_rank_at(jobs[BAD], i);
        const char *obstacle = rankset_contains(compared->ranks, rank->header.rank)
                                   ? compare_rank(&search, rank)
                                   : NULL;
        if (obstacle) {
            found->obstacle = obstacle;
            rankset_add(found->left_out, rank->header.rank);
        }
    }
    g_ptr_array_sort(found->list, sort_by_size);
    if (rankset_equal(found->left_out, compared->ranks))
        g_clear_pointer(&found->list, g_ptr_array_unref);
    return found;
}

bool usage_was_compared(const void *result)
{
    return ((const struct usage *)result)->list != NULL;
}

void usage_free(void *result)
{
    struct usage *found = result;
    g_clear_pointer(&found->list, g_ptr_array_unref);
    rankset_free(found->left_out);
    g_free(found);
}

/* ---- Telling ---- */

/* "instructions 1,200, was 600; calls 2, was 1" */
static char *describe_values(const struct usage_change *change, const struct usage_subject *subject,
                             bool is_brief)
{
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < USAGE_FIGURES && !(is_brief && text->len); i++) {
        const struct usage_figure *figure = &subject->figures[i];
        g_autofree char *now = words_amount(figure->unit, change->values[BAD][i]);
        g_autofree char *before = words_amount(figure->unit, change->values[GOOD][i]);
        if (differs_in(change, i))
            g_string_append_printf(text, "%s%s %s, was %s", text->len ? "; " : "", figure->title,
                                   now, before);
    }
    if (rankset_count(change->ranks) > 1)
        g_string_append_printf(text, " (rank %d)", change->rank);
    return g_string_free(text, FALSE);
}

static void summarise(GString *summary, const struct usage *found)
{
    const char *noun = found->subject->noun;
    if (!found->list->len) {
        summary_add(summary, "No %s changed by much.", noun);
        return;
    }
    const struct usage_change *change = found->list->pdata[0];
    g_autofree char *ranks = words_ranks(change->ranks);
    g_autofree char *values = describe_values(change, found->subject, true);
    g_autofree char *name = change->frame ? words_routine(change->frame) : NULL;
    if (name)
        summary_add(summary, "Of the %ss, %s changed most, on %s: %s.", noun, name, ranks, values);
    else
        summary_add(summary, "The %s changed on %s: %s.", noun, ranks, values);
}

void usage_conclude(struct conclusion *own, const comparison *compared, const void *result)
{
    const struct usage *found = result;
    own->is_fallback = true;
    if (found->list && !comparison_has_calls(compared))
        summarise(own->summary, found);
    if (found->counts_polling)
        conclusion_note(own, "MPI's polling varies from run to run; --own-code leaves it out.");
    if (found->obstacle) {
        g_autofree char *noun = words_capital(g_strdup(found->subject->noun));
        g_autofree char *ranks = words_ranks(found->left_out);
        conclusion_note(own, "%ss were not compared on %s, as %s.", noun, ranks, found->obstacle);
    }
}

void usage_write(page *out, const comparison *compared G_GNUC_UNUSED, const void *result)
{
    const struct usage *found = result;
    if (!found->list || !found->list->len)
        return;
    size_t limit = page_limit(out, ROWS_SHOWN);
    page_heading(out, "Not a finding: %s", found->subject->heading);
    for (guint i = 0; i < MIN(found->list->len, limit); i++) {
        const struct usage_change *change = found->list->pdata[i];
        page_row(out, STYLE_PLAIN, "%s%s%s:\t%s", comparison_ranks(out, change->ranks),
                 change->frame ? ", " : "",
                 change->frame ? page_keep(out, words_routine(change->frame)) : "",
                 page_keep(out, describe_values(change, found->subject, false)));
    }
    page_table_or_sentences(out, 2, "ll");
    comparison_rest(out, found->list->len, limit);
}

static json_t *values_json(const int64_t *values, const struct usage_subject *subject)
{
    json_t *object = json_object();
    for (size_t i = 0; i < USAGE_FIGURES; i++)
        json_object_set_new(object, subject->figures[i].key, json_integer(values[i]));
    return object;
}

void usage_add_json(json_t *whole, const comparison *compared G_GNUC_UNUSED, const void *result)
{
    const struct usage *found = result;
    const struct usage_subject *subject = found->subject;
    const GPtrArray *list = found->list;
    if (!list)
        return;
    json_t *array = json_array();
    for (guint i = 0; i < list->len; i++) {
        const struct usage_change *change = list->pdata[i];
        json_array_append_new(array,
                              json_pack("{ss* so si so so}", "function",
                                        change->frame ? change->frame->routine : NULL, "ranks",
                                        render_json_ranks(change->ranks), "rank", change->rank,
                                        "good", values_json(change->values[GOOD], subject), "bad",
                                        values_json(change->values[BAD], subject)));
    }
    json_object_set_new(whole, subject->key, array);
}
