#include "graphs/model/runs.h"

#include <glib.h>

G_STATIC_ASSERT(G_BYTE_ORDER == G_LITTLE_ENDIAN);

static inline int64_t cell_of(const struct profile_run *runs, size_t index, enum run_column column)
{
    return column == RUN_FIRST  ? runs[index].first - (int64_t)index
           : column == RUN_MORE ? runs[index].last - runs[index].first
                                : runs[index].value;
}

/* A cell is read as 8 bytes, so one with more bits must start at a whole byte. */
enum { WIDEST_UNALIGNED = 56 };

/* Returns the bits that its cells need. */
static inline unsigned measure_column(struct run_block *block, const struct profile_run *runs,
                                      enum run_column column)
{
    int64_t least = INT64_MAX, most = INT64_MIN;
    for (size_t i = 0; i < RUN_BLOCK_LENGTH; i++) {
        least = MIN(least, cell_of(runs, i, column));
        most = MAX(most, cell_of(runs, i, column));
    }
    uint64_t spread = (uint64_t)most - (uint64_t)least;
    block->least[column] = (uint64_t)least;
    block->mask[column] = spread ? UINT64_MAX >> __builtin_clzll(spread) : 0;
    return spread ? 64 - (unsigned)__builtin_clzll(spread) : 0;
}

struct bit_writer {
    uint8_t *at;
    uint64_t pending;
    unsigned count; /* of its bits, below 8 */
};

static inline void put_cell(struct bit_writer *out, uint64_t bits, unsigned width)
{
    out->pending |= bits << out->count;
    out->count += width;
    memcpy(out->at, &out->pending, sizeof out->pending);
    out->at += out->count / 8;
    out->pending = out->count < 64 ? out->pending >> (out->count & ~7U) : 0;
    out->count %= 8;
}

struct run_block *run_block_new(const struct profile_run *runs)
{
    struct run_block head = {.row_size = 0};
    unsigned widths[RUN_COLUMNS] = {measure_column(&head, runs, RUN_FIRST),
                                    measure_column(&head, runs, RUN_MORE),
                                    measure_column(&head, runs, RUN_VALUE)};
    for (size_t c = 0; c < RUN_COLUMNS; c++) {
        if (widths[RUN_VALUE] > WIDEST_UNALIGNED)
            widths[c] = (widths[c] + 7) / 8 * 8;
        head.offset[c] = head.row_size;
        head.row_size += widths[c];
    }
    struct run_block *block =
        g_malloc(sizeof head + (size_t)RUN_BLOCK_LENGTH / 8 * head.row_size + sizeof(uint64_t));
    *block = head;
    struct bit_writer out = {block->rows, 0, 0};
    for (size_t i = 0; i < RUN_BLOCK_LENGTH; i++) {
        if (widths[RUN_FIRST] || widths[RUN_MORE]) {
            put_cell(&out, (uint64_t)cell_of(runs, i, RUN_FIRST) - head.least[RUN_FIRST],
                     widths[RUN_FIRST]);
            put_cell(&out, (uint64_t)cell_of(runs, i, RUN_MORE) - head.least[RUN_MORE],
                     widths[RUN_MORE]);
        }
        put_cell(&out, (uint64_t)cell_of(runs, i, RUN_VALUE) - head.least[RUN_VALUE],
                 widths[RUN_VALUE]);
    }
    memcpy(out.at, &out.pending, sizeof out.pending);
    return block;
}
