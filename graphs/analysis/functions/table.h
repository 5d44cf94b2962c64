/* The function profiles of a job's ranks, put together. Counts are summed over the ranks, and
 * sizes are the largest of any rank. It borrows from the profile. */
#ifndef ODDRANK_FUNCTIONS_TABLE_H
#define ODDRANK_FUNCTIONS_TABLE_H

#include "graphs/model/profile.h"

/* How often each of some things happened. NULL is empty. */
typedef GHashTable function_counts;

struct function_count {
    const void *thing;
    uint64_t count;
};

uint64_t function_count_of(function_counts *counts, const void *thing);
void function_count_add(function_counts **counts, const void *thing, uint64_t count);

/* An array of struct function_count, the most frequent first; `order` settles ties. */
GArray *function_counts_list(function_counts *counts, GCompareFunc order);

struct function_range {
    enum record_memory memory;
    const char *module; /* NULL if none */
    uint64_t start, end, touched_bytes;
};

struct function_usage {
    uint64_t code_bytes, code_ran_bytes, stack_bytes, heap_peak_bytes, data_bytes;
    struct record_work work;
    function_counts *system_calls, *libraries; /* by name */
    GArray *ranges;                            /* of struct function_range; NULL for none */
};

struct function_row {
    const struct profile_frame *frame;
    const struct record_module *module; /* NULL for generated code, as is its path */
    const char *module_path;
    uint64_t entry;
    char *distinction;  /* its line or its address, if another has its short name; else NULL */
    int32_t first_rank; /* that called it; the ranges are that rank's */
    struct function_usage alone, with_callees;
    function_counts *callers, *callees; /* by struct function_row */
    GPtrArray *code;                    /* its struct record_fact of code and of arcs */
};

struct function_subtree {
    const struct function_row *function;
    struct function_subtree *parent; /* NULL where a thread starts */
    size_t index;
    GHashTable *children; /* by function */
    struct function_usage usage;
};

typedef struct function_table {
    const profile *job;
    GPtrArray *rows;     /* by falling instructions alone */
    GPtrArray *subtrees; /* parents first */
    GHashTable *codes;   /* by module, as function_code() opens them */
    uint64_t instructions;
    uint64_t block_bytes;
    size_t rank_count;
    bool is_own_code;
} function_table;

/* NULL if none of the ranks has a function profile. `only` may be NULL. */
function_table *function_table_new(const profile *job, const rankset *only);

/* The same, for a view that cannot do without. */
function_table *function_table_require(const profile *job, const rankset *only, GError **error);

void function_table_free(function_table *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(function_table, function_table_free)

/* A new list of the rows, by falling instructions with callees. */
GPtrArray *function_table_with_callees(const function_table *table);

/* By its name, whole, short or as a table prints it, or by its address. Fails unless exactly one
 * function has it. */
const struct function_row *function_table_find(const function_table *table, const char *name,
                                               GError **error);

/* "libfoo.so+0x1a40", for g_free(). */
char *function_address(const struct function_row *row);

int function_row_order(const void *a, const void *b);

#endif
