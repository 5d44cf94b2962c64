#include "graphs/compare/usage.h"

#include "graphs/analysis/footprint/footprint.h"
#include "graphs/compare/builds.h"
#include "graphs/model/sites.h"
#include "graphs/render/words.h"
#include "graphs/report/json.h"

/* Addresses and the environment alone shift the counts a little. */
#define LEAST_SHARE 0.01
#define LEAST_SHARE_OF_RANK 0.001
enum { LEAST_INSTRUCTIONS = 1000, LEAST_BYTES = 4096, LEAST_PIECES = 32, UNTOLD = -1 };
enum { FIGURES = 5, ROWS_SHOWN = 6, RANGES_SHOWN = 3 };
enum { INSTRUCTIONS, CALLS, DATA_BYTES, HEAP_BYTES, STACK_BYTES };
enum subject { FOOTPRINT, FUNCTIONS, SUBJECTS };

static const struct figure {
    const char *key;
    const char *title;
    enum record_unit unit;
    int64_t least_gap; /* UNTOLD if it is only shown beside others */
} figures[SUBJECTS][FIGURES] = {
    [FOOTPRINT] = {{"data_blocks", "data blocks", RECORD_UNIT_COUNT, LEAST_PIECES},
                   {"data_pages", "data pages", RECORD_UNIT_COUNT, LEAST_PIECES},
                   {"instruction_blocks", "code blocks", RECORD_UNIT_COUNT, LEAST_PIECES},
                   {"instruction_pages", "code pages", RECORD_UNIT_COUNT, LEAST_PIECES},
                   {"instructions", "instructions", RECORD_UNIT_COUNT, UNTOLD}},
    [FUNCTIONS] = {{"instructions", "instructions", RECORD_UNIT_COUNT, LEAST_INSTRUCTIONS},
                   {"calls", "calls", RECORD_UNIT_COUNT, UNTOLD},
                   {"data_bytes", "data", RECORD_UNIT_BYTES, LEAST_BYTES},
                   {"heap_bytes", "heap", RECORD_UNIT_BYTES, LEAST_BYTES},
                   {"stack_bytes", "stack", RECORD_UNIT_BYTES, LEAST_BYTES}},
};

/* A footprint or a function that grew on some ranks, or shrank. */
struct usage_change {
    const struct profile_frame *frame; /* NULL for a footprint */
    rankset *ranks;
    int32_t rank; /* the one that changed most; the values are its own */
    int64_t values[SIDES][FIGURES];
};

struct usage_changes {
    GPtrArray
        *lists[SUBJECTS]; /* of struct usage_change, the largest first; NULL if not compared */
};

/* One subject's changes so far, by name, for what shrank and for what grew. */
struct search {
    const comparison *compared;
    enum subject subject;
    GPtrArray *list;
    GHashTable *known[SIDES];
    GHashTable *rebuilt; /* names of modules, in which offsets mean nothing */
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
    for (size_t i = 0; i < FIGURES; i++)
        if (gap_of(a, i) != gap_of(b, i))
            return gap_of(a, i) < gap_of(b, i) ? 1 : -1;
    if (a->rank != b->rank)
        return a->rank < b->rank ? -1 : 1;
    return a->frame ? strcmp(a->frame->routine, b->frame->routine) : 0;
}

static void keep(struct search *search, enum side larger, struct usage_change *found)
{
    const char *name = found->frame ? found->frame->routine : "";
    struct usage_change *change = g_hash_table_lookup(search->known[larger], name);
    if (!change) {
        change = g_new(struct usage_change, 1);
        *change = *found;
        change->ranks = rankset_new();
        g_hash_table_insert(search->known[larger], (char *)name, change);
        g_ptr_array_add(search->list, change);
    }
    found->ranks = change->ranks;
    if (by_size(found, change) < 0)
        *change = *found;
    rankset_add(change->ranks, found->rank);
}

/* `least_first` is a further bar for the first figure. */
static void consider(struct search *search, struct usage_change *found, double least_first)
{
    for (size_t i = 0; i < FIGURES; i++) {
        int64_t least = figures[search->subject][i].least_gap;
        if (least == UNTOLD || gap_of(found, i) < least || !differs_in(found, i) ||
            (i == 0 && (double)gap_of(found, i) < least_first))
            continue;
        bool has_grown = found->values[BAD][i] > found->values[GOOD][i];
        /* Anything is larger than in a run that was cut short. */
        if (comparison_is_whole(search->compared, has_grown ? GOOD : BAD))
            keep(search, has_grown ? BAD : GOOD, found);
        return;
    }
}

static int64_t bounded(uint64_t value)
{
    return (int64_t)MIN(value, INT64_MAX);
}

static void compare_footprints(struct search *search, const struct profile_rank *ranks[SIDES])
{
    struct usage_change found = {.rank = ranks[BAD]->header.rank};
    for (enum side side = GOOD; side < SIDES; side++) {
        const struct record_footprint *footprint = footprint_of(ranks[side]);
        for (size_t count = 0; count < FOOTPRINT_COUNTS; count++)
            found.values[side][count] = footprint_value(footprint, count);
        found.values[side][FOOTPRINT_COUNTS] = bounded(footprint->instructions);
    }
    consider(search, &found, 0);
}

static void add_function(int64_t *values, const struct record_function *entry)
{
    values_add(&values[INSTRUCTIONS], bounded(entry->work.instructions));
    values_add(&values[CALLS], bounded(entry->work.calls));
    values_add(&values[DATA_BYTES], bounded(entry->data_bytes));
    values_add(&values[HEAP_BYTES], bounded(entry->work.heap_bytes));
    values[STACK_BYTES] = MAX(values[STACK_BYTES], bounded(entry->stack_bytes));
}

/* By name alone, as addresses and the program's own name may have changed. */
static void compare_functions(struct search *search, const struct profile_rank *ranks[SIDES])
{
    const struct sites *sites = search->compared->sites;
    g_autoptr(GHashTable) functions = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    double totals[SIDES] = {0};
    for (enum side side = GOOD; side < SIDES; side++) {
        for (size_t i = 0; i < ranks[side]->functions->count; i++) {
            const struct record_function *entry = &ranks[side]->functions->entries[i];
            const struct profile_frame *frame =
                profile_path_at(sites->jobs[side], entry->name)->frame;
            if (entry->scope != RECORD_SCOPE_ALONE || entry->name == PROFILE_ROOT ||
                (frame->kind == PROFILE_FRAME_UNNAMED && frame->module &&
                 g_hash_table_contains(search->rebuilt, frame->module)))
                continue;
            struct usage_change *found = g_hash_table_lookup(functions, frame->routine);
            if (!found) {
                found = g_new0(struct usage_change, 1);
                g_hash_table_insert(functions, (char *)frame->routine, found);
            }
            found->frame = frame;
            found->rank = ranks[side]->header.rank;
            add_function(found->values[side], entry);
            totals[side] += (double)entry->work.instructions;
        }
    }
    GHashTableIter each;
    g_hash_table_iter_init(&each, functions);
    for (void *found; g_hash_table_iter_next(&each, NULL, &found);)
        consider(search, found, LEAST_SHARE_OF_RANK * MIN(totals[GOOD], totals[BAD]));
}

struct method {
    bool is_measured, own_code;
    unsigned block_bits, page_bits;
};

static struct method method_of(const struct profile_rank *rank, enum subject subject)
{
    const struct record_footprint *footprint = footprint_of(rank);
    if (subject == FOOTPRINT && footprint)
        return (struct method){true, footprint->own_code, footprint->block_bits,
                               footprint->page_bits};
    if (subject == FUNCTIONS && rank->functions && rank->functions->count)
        return (struct method){true, rank->functions->entries->own_code,
                               rank->functions->entries->block_bits, 0};
    return (struct method){0};
}

static bool has_measured(const profile *job, enum subject subject)
{
    for (size_t i = 0; i < profile_rank_count(job); i++)
        if (method_of(profile_rank_at(job, i), subject).is_measured)
            return true;
    return false;
}

static void add_note(comparison *compared, const char *note)
{
    if (!g_ptr_array_find_with_equal_func(compared->notes, note, g_str_equal, NULL))
        g_ptr_array_add(compared->notes, g_strdup(note));
}

/* Tells why not, if the rank cannot be compared. */
static const char *compare_rank(struct search *search, comparison *compared,
                                const struct profile_rank *bad)
{
    const struct profile_rank *ranks[SIDES] = {
        [GOOD] = profile_find_rank(compared->sites->jobs[GOOD], bad->header.rank), [BAD] = bad};
    if (compared->by_role)
        return "the runs have other ranks";
    struct method was = method_of(ranks[GOOD], search->subject),
                  is = method_of(ranks[BAD], search->subject);
    if (!was.is_measured || !is.is_measured)
        return "only one run has them";
    if (was.own_code != is.own_code)
        return "only one run had --own-code";
    if (was.block_bits != is.block_bits || was.page_bits != is.page_bits)
        return "the sizes of blocks or pages differ";
    if (!is.own_code && bad->header.flags & RECORD_USES_MPI)
        add_note(compared, "MPI's polling varies from run to run; --own-code leaves it out.");
    (search->subject == FOOTPRINT ? compare_footprints : compare_functions)(search, ranks);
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

static GPtrArray *compare_subject(comparison *compared, enum subject subject)
{
    const profile *const *jobs = compared->sites->jobs;
    if (!has_measured(jobs[GOOD], subject) && !has_measured(jobs[BAD], subject))
        return NULL;
    g_autoptr(GPtrArray) list = g_ptr_array_new_with_free_func(free_change);
    g_autoptr(GHashTable) shrunk = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) grown = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) rebuilt = builds_changed_modules(jobs[GOOD], jobs[BAD]);
    struct search search = {compared, subject, list, {[GOOD] = shrunk, [BAD] = grown}, rebuilt};
    g_autoptr(rankset) left_out = rankset_new();
    const char *obstacle = NULL;
    for (size_t i = 0; i < profile_rank_count(jobs[BAD]); i++) {
        const struct profile_rank *rank = profile_rank_at(jobs[BAD], i);
        const char *cause = rankset_contains(compared->ranks, rank->header.rank)
                                ? compare_rank(&search, compared, rank)
                                : NULL;
        if (cause) {
            obstacle = cause;
            rankset_add(left_out, rank->header.rank);
        }
    }
    if (obstacle) {
        g_autofree char *ranks = words_ranks(left_out);
        g_autofree char *note =
            g_strdup_printf("%s were not compared on %s, as %s.",
                            subject == FOOTPRINT ? "Footprints" : "Functions", ranks, obstacle);
        add_note(compared, note);
    }
    g_ptr_array_sort(list, sort_by_size);
    return rankset_equal(left_out, compared->ranks) ? NULL : g_steal_pointer(&list);
}

usage_changes *usage_compare(comparison *compared)
{
    usage_changes *changes = g_new0(usage_changes, 1);
    for (enum subject subject = FOOTPRINT; subject < SUBJECTS; subject++)
        changes->lists[subject] = compare_subject(compared, subject);
    return changes;
}

void usage_free(usage_changes *changes)
{
    for (enum subject subject = FOOTPRINT; changes && subject < SUBJECTS; subject++)
        g_clear_pointer(&changes->lists[subject], g_ptr_array_unref);
    g_free(changes);
}

/* ---- Telling ---- */

/* "instructions 1,200, was 600; calls 2, was 1" */
static char *describe_values(const struct usage_change *change, enum subject subject, bool is_brief)
{
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < FIGURES && !(is_brief && text->len); i++) {
        const struct figure *figure = &figures[subject][i];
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

static char *describe_function(const struct usage_change *change)
{
    struct profile_frame whole = *change->frame;
    whole.function = whole.routine;
    return words_function(&whole);
}

char *usage_summary(const usage_changes *changes)
{
    if (!changes->lists[FOOTPRINT] && !changes->lists[FUNCTIONS])
        return g_strdup("No calls, footprints or functions could be compared.");
    GString *text = g_string_new(NULL);
    for (enum subject subject = FOOTPRINT; subject < SUBJECTS; subject++) {
        const GPtrArray *list = changes->lists[subject];
        if (list && !list->len) {
            g_string_append_printf(text, "No %s changed by much. ",
                                   subject == FOOTPRINT ? "footprint" : "function");
        } else if (list) {
            const struct usage_change *change = list->pdata[0];
            g_autofree char *ranks = words_ranks(change->ranks);
            g_autofree char *values = describe_values(change, subject, true);
            g_autofree char *name = change->frame ? describe_function(change) : NULL;
            if (name)
                g_string_append_printf(text, "Of the functions, %s changed most, on %s: %s. ", name,
                                       ranks, values);
            else
                g_string_append_printf(text, "The footprint changed on %s: %s. ", ranks, values);
        }
    }
    return g_strchomp(g_string_free(text, FALSE));
}

void usage_write(page *out, const usage_changes *changes)
{
    size_t limit = page_limit(out, ROWS_SHOWN);
    for (enum subject subject = FOOTPRINT; subject < SUBJECTS; subject++) {
        const GPtrArray *list = changes->lists[subject];
        if (!list || !list->len)
            continue;
        page_heading(out, "Not a finding: %s",
                     subject == FOOTPRINT ? "the footprint" : "functions, without their callees");
        for (guint i = 0; i < MIN(list->len, limit); i++) {
            const struct usage_change *change = list->pdata[i];
            page_row(out, STYLE_PLAIN, "%s%s%s:\t%s",
                     page_keep(out, rankset_describe(change->ranks, page_limit(out, RANGES_SHOWN))),
                     change->frame ? ", " : "",
                     change->frame ? page_keep(out, describe_function(change)) : "",
                     page_keep(out, describe_values(change, subject, false)));
        }
        page_table_or_sentences(out, 2, "ll");
        if (list->len > limit)
            page_paragraph(out, 2, STYLE_FAINT, "and %zu more; --full shows all",
                           list->len - limit);
    }
}

static json_t *values_json(const int64_t *values, enum subject subject)
{
    json_t *object = json_object();
    for (size_t i = 0; i < FIGURES; i++)
        json_object_set_new(object, figures[subject][i].key, json_integer(values[i]));
    return object;
}

static json_t *list_json(const usage_changes *changes, enum subject subject)
{
    const GPtrArray *list = changes->lists[subject];
    json_t *array = list ? json_array() : NULL;
    for (guint i = 0; list && i < list->len; i++) {
        const struct usage_change *change = list->pdata[i];
        json_array_append_new(array,
                              json_pack("{ss* so si so so}", "function",
                                        change->frame ? change->frame->routine : NULL, "ranks",
                                        render_json_ranks(change->ranks), "rank", change->rank,
                                        "good", values_json(change->values[GOOD], subject), "bad",
                                        values_json(change->values[BAD], subject)));
    }
    return array;
}

json_t *usage_footprint_json(const usage_changes *changes)
{
    return list_json(changes, FOOTPRINT);
}

json_t *usage_functions_json(const usage_changes *changes)
{
    return list_json(changes, FUNCTIONS);
}
