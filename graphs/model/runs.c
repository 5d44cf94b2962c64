#include "graphs/model/runs.h"

#include <glib.h>

G_STATIC_ASSERT(G_BYTE_ORDER == G_LITTLE_ENDIAN);

static inline int64_t cell_of(const struct profile_run *runs, size_t index, enum run_column column)
{
    return column == RUN_FIRST  ? runs[index].first - (int64_t)index
           : column == RUN_MORE ? runs[index].last - runs[index].first
                                : runs[index].value;
}

static inline void add_column(struct run_block *block, const struct profile_run *runs,
                              enum run_column column)
{
    int64_t least = INT64_MAX, most = INT64_MIN;
    for (size_t i = 0; i < RUN_BLOCK_LENGTH; i++) {
        least = MIN(least, cell_of(runs, i, column));
        most = MAX(most, cell_of(runs, i, column));
    }
    block->least[column] = (uint64_t)least;
    block->offset[column] = block->row_size;
    for (; block->mask[column] < (uint64_t)most - (uint64_t)least; block->row_size++)
        block->mask[column] = block->mask[column] << 8 | 0xff;
}

/* This spills zeros over the cells that follow. */
static inline void put_cell(struct run_block *block, const struct profile_run *runs, size_t index,
                            enum run_column column)
{
    uint64_t bits = (uint64_t)cell_of(runs, index, column) - block->least[column];
    memcpy(block->rows + index * block->row_size + block->offset[column], &bits, sizeof bits);
}

struct run_block *run_block_new(const struct profile_run *runs)
{
    struct run_block head = {.row_size = 0};
    add_column(&head, runs, RUN_FIRST);
    add_column(&head, runs, RUN_MORE);
    add_column(&head, runs, RUN_VALUE);
    struct run_block *block =
        g_malloc(sizeof head + (size_t)RUN_BLOCK_LENGTH * head.row_size + sizeof(uint64_t));
    *block = head;
    for (size_t i = 0; i < RUN_BLOCK_LENGTH; i++) {
        put_cell(block, runs, i, RUN_FIRST);
        put_cell(block, runs, i, RUN_MORE);
        put_cell(block, runs, i, RUN_VALUE);
    }
    return block;
}
