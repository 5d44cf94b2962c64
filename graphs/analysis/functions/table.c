#include "graphs/analysis/functions/table.h"

#include <inttypes.h>
#include <string.h>

#include "graphs/base/error.h"
#include "graphs/render/short_name.h"
#include "graphs/render/words.h"
#include "graphs/symbols/demangle.h"
#include "graphs/symbols/machine_code.h"

enum { CANDIDATES_SHOWN = 8 };

/* ---- Counts ---- */

uint64_t function_count_of(function_counts *counts, const void *thing)
{
    return counts ? GPOINTER_TO_SIZE(g_hash_table_lookup(counts, thing)) : 0;
}

static uint64_t add(uint64_t a, uint64_t b)
{
    return MIN(MIN(a, INT64_MAX) + MIN(b, INT64_MAX), INT64_MAX);
}

void function_count_add(function_counts **counts, const void *thing, uint64_t count)
{
    if (!*counts)
        *counts = g_hash_table_new(NULL, NULL);
    count = add(count, function_count_of(*counts, thing));
    g_hash_table_insert(*counts, (void *)thing, GSIZE_TO_POINTER(count));
}

static int by_count(const void *a, const void *b, void *order)
{
    const struct function_count *left = a, *right = b;
    if (left->count != right->count)
        return left->count < right->count ? 1 : -1;
    return (*(GCompareFunc *)order)(left->thing, right->thing);
}

GArray *function_counts_list(function_counts *counts, GCompareFunc order)
{
    GArray *list = g_array_new(FALSE, FALSE, sizeof(struct function_count));
    if (!counts)
        return list;
    GHashTableIter each;
    g_hash_table_iter_init(&each, counts);
    for (void *thing, *count; g_hash_table_iter_next(&each, &thing, &count);)
        g_array_append_vals(list, &(struct function_count){thing, GPOINTER_TO_SIZE(count)}, 1);
    g_array_sort_with_data(list, by_count, &order);
    return list;
}

/* ---- Putting ranks together ---- */

struct merger {
    function_table *table;
    GHashTable *rows;  /* a set */
    GHashTable *roots; /* subtrees by function */
    const struct profile_rank *rank;
    struct target {
        struct function_row *row;
        struct function_usage *usage;
        struct function_subtree *subtree;
    } * targets; /* by the number of the rank's entry */
};

static guint hash_row(const void *row)
{
    return g_int64_hash(&((const struct function_row *)row)->entry);
}

static gboolean equal_rows(const void *a, const void *b)
{
    const struct function_row *left = a, *right = b;
    return left->entry == right->entry && g_strcmp0(left->module_path, right->module_path) == 0;
}

static struct function_row *row_of(struct merger *merger, const struct record_function *entry)
{
    const struct profile_functions *source = &merger->rank->common->functions;
    const struct record_module *module = entry->module ? &source->modules[entry->module - 1] : NULL;
    struct function_row wanted = {.frame = profile_path_at(merger->table->job, entry->name)->frame,
                                  .module = module,
                                  .module_path =
                                      module ? profile_rank_text(merger->rank, module->path) : NULL,
                                  .entry = entry->entry,
                                  .first_rank = merger->rank->header.rank};
    struct function_row *row = g_hash_table_lookup(merger->rows, &wanted);
    if (!row) {
        row = g_new(struct function_row, 1);
        *row = wanted;
        row->code = g_ptr_array_new();
        g_hash_table_add(merger->rows, row);
        g_ptr_array_add(merger->table->rows, row);
    }
    return row;
}

static struct function_subtree *subtree_of(struct merger *merger, struct function_subtree *parent,
                                           struct function_row *row)
{
    GHashTable *siblings = parent ? parent->children : merger->roots;
    struct function_subtree *subtree = g_hash_table_lookup(siblings, row);
    if (!subtree) {
        subtree = g_new(struct function_subtree, 1);
        *subtree = (struct function_subtree){row, parent, merger->table->subtrees->len,
                                             .children = g_hash_table_new(NULL, NULL)};
        g_hash_table_insert(siblings, row, subtree);
        g_ptr_array_add(merger->table->subtrees, subtree);
    }
    return subtree;
}

static void keep_larger(uint64_t *size, uint64_t other)
{
    /* Then three of them can be added. */
    *size = MAX(*size, MIN(other, INT64_MAX / 4));
}

static void add_usage(struct function_usage *usage, const struct record_function *entry)
{
    keep_larger(&usage->code_bytes, entry->code_bytes);
    keep_larger(&usage->code_ran_bytes, entry->code_ran_bytes);
    keep_larger(&usage->stack_bytes, entry->stack_bytes);
    keep_larger(&usage->heap_peak_bytes, entry->heap_peak_bytes);
    keep_larger(&usage->data_bytes, entry->data_bytes);
    uint64_t *sum = (uint64_t *)&usage->work;
    for (size_t i = 0; i < sizeof usage->work / sizeof *sum; i++)
        sum[i] = add(sum[i], ((const uint64_t *)&entry->work)[i]);
}

static struct target add_entry(struct merger *merger, const struct record_function *entry)
{
    if (entry->name == PROFILE_ROOT || entry->scope > RECORD_SCOPE_SUBTREE)
        return (struct target){0};
    function_table *table = merger->table;
    struct target target = {.row = row_of(merger, entry)};
    if (entry->scope == RECORD_SCOPE_SUBTREE) {
        target.subtree = subtree_of(merger, merger->targets[entry->parent].subtree, target.row);
        target.usage = &target.subtree->usage;
    } else if (entry->scope == RECORD_SCOPE_WITH_CALLEES) {
        target.usage = &target.row->with_callees;
    } else {
        target.usage = &target.row->alone;
        table->instructions = add(table->instructions, entry->work.instructions);
    }
    add_usage(target.usage, entry);
    table->block_bytes = UINT64_C(1) << entry->block_bits;
    table->is_own_code = entry->own_code;
    return target;
}

static const char *intern(const char *bytes)
{
    g_autofree char *valid = g_utf8_make_valid(bytes, -1);
    return g_intern_string(valid);
}

static const char *module_name(const struct profile_rank *rank, uint32_t number)
{
    if (!number)
        return NULL;
    g_autofree char *name = g_path_get_basename(
        profile_rank_text(rank, rank->common->functions.modules[number - 1].path));
    return intern(name);
}

static void add_range(struct function_usage *usage, struct function_range range)
{
    if (!usage->ranges)
        usage->ranges = g_array_new(FALSE, FALSE, sizeof range);
    g_array_append_val(usage->ranges, range);
}

static void add_fact(struct merger *merger, struct record_fact *fact)
{
    const struct target *target = &merger->targets[fact->function];
    if (!target->row)
        return;
    if (fact->kind == RECORD_FACT_CALL && merger->targets[fact->object].row) {
        struct function_row *callee = merger->targets[fact->object].row;
        function_count_add(&target->row->callees, callee, fact->count);
        function_count_add(&callee->callers, target->row, fact->count);
    } else if (fact->kind == RECORD_FACT_SYSTEM_CALL) {
        function_count_add(&target->usage->system_calls,
                           intern(profile_rank_text(merger->rank, fact->object)), fact->count);
    } else if (fact->kind == RECORD_FACT_LIBRARY && fact->object) {
        function_count_add(&target->usage->libraries, module_name(merger->rank, fact->object),
                           fact->count);
    } else if (fact->kind == RECORD_FACT_RANGE &&
               target->row->first_rank == merger->rank->header.rank) {
        add_range(target->usage,
                  (struct function_range){fact->memory, module_name(merger->rank, fact->object),
                                          fact->start, fact->end, fact->count});
    } else if (fact->kind == RECORD_FACT_CODE || fact->kind == RECORD_FACT_ARC) {
        g_ptr_array_add(target->row->code, fact);
    }
}

static void add_rank(struct merger *merger, const struct profile_rank *rank)
{
    merger->rank = rank;
    merger->targets = g_new0(struct target, rank->common->functions.count + 1);
    for (size_t i = 0; i < rank->common->functions.count; i++)
        merger->targets[i + 1] = add_entry(merger, &rank->common->functions.entries[i]);
    for (size_t i = 0; i < rank->common->functions.fact_count; i++)
        add_fact(merger, &rank->common->functions.facts[i]);
    g_free(merger->targets);
    merger->table->rank_count++;
}

static void clear_usage(struct function_usage *usage)
{
    g_clear_pointer(&usage->system_calls, g_hash_table_unref);
    g_clear_pointer(&usage->libraries, g_hash_table_unref);
    g_clear_pointer(&usage->ranges, g_array_unref);
}

static void free_row(void *data)
{
    struct function_row *row = data;
    clear_usage(&row->alone);
    clear_usage(&row->with_callees);
    g_clear_pointer(&row->callers, g_hash_table_unref);
    g_clear_pointer(&row->callees, g_hash_table_unref);
    g_ptr_array_unref(row->code);
    g_free(row->distinction);
    g_free(row);
}

static void free_subtree(void *data)
{
    struct function_subtree *subtree = data;
    clear_usage(&subtree->usage);
    g_hash_table_unref(subtree->children);
    g_free(subtree);
}

int function_row_order(const void *a, const void *b)
{
    const struct function_row *left = a, *right = b;
    if (left->alone.work.instructions != right->alone.work.instructions)
        return left->alone.work.instructions < right->alone.work.instructions ? 1 : -1;
    int order = strcmp(left->frame->routine, right->frame->routine);
    return order ? order : (left->entry > right->entry) - (left->entry < right->entry);
}

static int by_instructions(const void *a, const void *b)
{
    return function_row_order(*(void *const *)a, *(void *const *)b);
}

static int by_instructions_with_callees(const void *a, const void *b)
{
    uint64_t left = (*(struct function_row *const *)a)->with_callees.work.instructions;
    uint64_t right = (*(struct function_row *const *)b)->with_callees.work.instructions;
    return (left < right) - (left > right);
}

GPtrArray *function_table_with_callees(const function_table *table)
{
    GPtrArray *rows = g_ptr_array_new();
    g_ptr_array_extend(rows, table->rows, NULL, NULL);
    g_ptr_array_sort(rows, by_instructions_with_callees);
    return rows;
}

static char *with_distinction(const char *name, const struct function_row *row)
{
    return row->distinction ? g_strdup_printf("%s (%s)", name, row->distinction) : g_strdup(name);
}

static char *line_or_address(const struct function_row *row)
{
    return row->frame->line ? words_location(row->frame) : function_address(row);
}

/* Gives those that still read alike a new distinction. */
static void tell_apart(const GPtrArray *rows, char *(*distinguish)(const struct function_row *))
{
    g_autoptr(GHashTable) by_name = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < rows->len; i++) {
        struct function_row *row = rows->pdata[i];
        g_autofree char *brief = words_routine(row->frame);
        char *name = with_distinction(brief, row);
        struct function_row *alike[] = {g_hash_table_lookup(by_name, name), row};
        for (size_t a = 0; alike[0] && a < G_N_ELEMENTS(alike); a++) {
            g_free(alike[a]->distinction);
            alike[a]->distinction = distinguish(alike[a]);
        }
        g_hash_table_insert(by_name, name, row);
    }
}

function_table *function_table_new(const profile *job, const rankset *only)
{
    g_autoptr(function_table) table = g_new(function_table, 1);
    *table = (function_table){
        .job = job,
        .rows = g_ptr_array_new_with_free_func(free_row),
        .subtrees = g_ptr_array_new_with_free_func(free_subtree),
        .codes = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)machine_code_free)};
    g_autoptr(GHashTable) rows = g_hash_table_new(hash_row, equal_rows);
    g_autoptr(GHashTable) roots = g_hash_table_new(NULL, NULL);
    struct merger merger = {.table = table, .rows = rows, .roots = roots};
    for (size_t i = 0; i < profile_rank_count(job); i++) {
        const struct profile_rank *rank = profile_rank_at(job, i);
        if (rank->common->functions.count && (!only || rankset_contains(only, rank->header.rank)))
            add_rank(&merger, rank);
    }
    tell_apart(table->rows, line_or_address);
    tell_apart(table->rows, function_address);
    g_ptr_array_sort(table->rows, by_instructions);
    return table->rank_count ? g_steal_pointer(&table) : NULL;
}

function_table *function_table_require(const profile *job, const rankset *only, GError **error)
{
    function_table *table = function_table_new(job, only);
    if (!table)
        g_set_error(error, GRAPHS_ERROR, GRAPHS_ERROR_USAGE,
                    "%s: has no function profile; record one with `oddrank exact -a functions`",
                    profile_folder(job));
    return table;
}

void function_table_free(function_table *table)
{
    if (!table)
        return;
    g_ptr_array_unref(table->rows);
    g_ptr_array_unref(table->subtrees);
    g_hash_table_unref(table->codes);
    g_free(table);
}

/* ---- Names ---- */

char *function_address(const struct function_row *row)
{
    return g_strdup_printf("%s+0x%" PRIx64, row->frame->module ? row->frame->module : "memory",
                           row->entry);
}

static bool is_called(const struct function_row *row, const char *name)
{
    const char *whole = row->frame->routine;
    g_autofree char *brief = words_routine(row->frame), *address = function_address(row);
    g_autofree char *in_table = with_distinction(brief, row);
    g_autofree char *in_full_table = with_distinction(whole, row);
    return g_str_equal(whole, name) || g_str_equal(brief, name) || g_str_equal(address, name) ||
           g_str_equal(in_table, name) || g_str_equal(in_full_table, name) ||
           (g_str_has_prefix(whole, name) && whole[strlen(name)] == '(' &&
            !g_str_has_suffix(whole, OPENMP_SUFFIX));
}

/* "fill" for "Grid::fill", or for a Fortran module's. */
static bool ends_in(const struct function_row *row, const char *name)
{
    g_autofree char *brief = short_name(row->frame->routine);
    g_autofree char *suffix = g_strconcat("::", name, NULL);
    return g_str_has_suffix(brief, suffix);
}

const struct function_row *function_table_find(const function_table *table, const char *name,
                                               GError **error)
{
    bool (*matches)(const struct function_row *, const char *) = ends_in;
    for (guint i = 0; i < table->rows->len; i++)
        if (is_called(table->rows->pdata[i], name))
            matches = is_called;
    const struct function_row *found = NULL;
    size_t count = 0;
    g_autoptr(GString) candidates = g_string_new(NULL);
    for (guint i = 0; i < table->rows->len; i++) {
        if (!matches(table->rows->pdata[i], name))
            continue;
        found = table->rows->pdata[i];
        g_autofree char *address = function_address(found);
        g_autofree char *place = words_location(found->frame);
        if (count++ < CANDIDATES_SHOWN)
            g_string_append_printf(candidates, "%s%s (%.80s, %s)", count > 1 ? ", " : "", address,
                                   found->frame->routine, place);
    }
    if (count == 0)
        g_set_error(error, GRAPHS_ERROR, GRAPHS_ERROR_USAGE,
                    "%s: no function \"%s\" was called, unless it was inlined; "
                    "`oddrank report --full` lists those that were",
                    profile_folder(table->job), name);
    else if (count > 1)
        g_set_error(error, GRAPHS_ERROR, GRAPHS_ERROR_USAGE,
                    "%s: %zu functions are called \"%s\"; give one's address: %s",
                    profile_folder(table->job), count, name, candidates->str);
    return count == 1 ? found : NULL;
}
