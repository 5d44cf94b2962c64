/* The values of ranks, as runs of ranks that agree. Times never agree, so each full block of runs
 * is kept in as few bits as its spread needs. */
#ifndef ODDRANK_MODEL_RUNS_H
#define ODDRANK_MODEL_RUNS_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* Ranks `first` to `last`, inclusive, each have this value. */
struct profile_run {
    int32_t first;
    int32_t last;
    int64_t value;
};

enum { RUN_BLOCK_LENGTH = 256 };

/* A run's first rank less its index, how many ranks follow that, and its value. */
enum run_column { RUN_FIRST, RUN_MORE, RUN_VALUE, RUN_COLUMNS };

struct run_block {
    uint64_t least[RUN_COLUMNS], mask[RUN_COLUMNS];
    uint8_t offset[RUN_COLUMNS]; /* these two are in bits */
    uint8_t row_size;
    uint8_t rows[];
};

/* Of RUN_BLOCK_LENGTH runs. For g_free(). */
struct run_block *run_block_new(const struct profile_run *runs);

static inline uint64_t run_block_cell(const struct run_block *block, size_t index,
                                      enum run_column column)
{
    size_t place = index * block->row_size + block->offset[column];
    uint64_t bits;
    memcpy(&bits, block->rows + place / 8, sizeof bits);
    return block->least[column] + (bits >> place % 8 & block->mask[column]);
}

static inline struct profile_run run_block_at(const struct run_block *block, size_t index)
{
    uint64_t first = run_block_cell(block, index, RUN_FIRST) + index;
    return (struct profile_run){(int32_t)first,
                                (int32_t)(first + run_block_cell(block, index, RUN_MORE)),
                                (int64_t)run_block_cell(block, index, RUN_VALUE)};
}

#endif
