/* Each level takes blocks up to a size, and files them by their start in cells of that size. So the
 * block around an address starts in its cell or the one before, at one of the levels. */
#include "plugin/watch/sharing/blocks.h"

#include "plugin/support/basics.h"

enum { LEVELS = 12, FIRST_CELL_BITS = 7, LEVEL_BITS = 3, SLOTS = 8, BUCKETS = 1024 };
enum { EMPTY = 0, BUSY = 1 };

static struct bucket {
    _Alignas(64) uintptr_t starts[SLOTS];
    size_t sizes[SLOTS];
    record_ref paths[SLOTS];
} buckets[LEVELS][BUCKETS];

static unsigned levels_used; /* a bit for each */

uint8_t blocks_marks[BLOCK_FILTER_SIZE];

static unsigned cell_bits(unsigned level)
{
    return FIRST_CELL_BITS + LEVEL_BITS * level;
}

/* Neighbours stay neighbours, so a small heap touches few pages and cache lines. */
static struct bucket *bucket_of(unsigned level, uintptr_t cell)
{
    return &buckets[level][(cell + (hash_add(0, cell / BUCKETS) >> 32)) % BUCKETS];
}

/* SLOTS if none is to be had. A block that starts there already was freed unseen. */
static size_t choose_slot(const struct bucket *bucket, const struct block *block)
{
    size_t empty = SLOTS;
    for (size_t i = 0; i < SLOTS; i++) {
        uintptr_t start = LOAD(bucket->starts[i]);
        if (start == block->start)
            return i;
        if (start == EMPTY && empty == SLOTS)
            empty = i;
    }
    if (empty < SLOTS)
        return empty;
    for (size_t i = 0; i < SLOTS; i++)
        if (bucket->paths[i] == block->path)
            return SLOTS;
    for (size_t i = 1; i < SLOTS; i++)
        for (size_t earlier = 0; earlier < i; earlier++)
            if (bucket->paths[earlier] == bucket->paths[i])
                return i;
    return SLOTS;
}

static unsigned level_for(size_t size)
{
    unsigned level = 0;
    while (level + 1 < LEVELS && size > (size_t)1 << cell_bits(level))
        level++;
    return level;
}

/* Marks add up, so that of a block that has its hash to itself tells its level. */
static int mark_of(unsigned level)
{
    return (int)level + 1;
}

void blocks_expect(uintptr_t start, size_t size)
{
    const unsigned level = level_for(size);
    __builtin_prefetch(bucket_of(level, start >> cell_bits(level)), 1);
    __builtin_prefetch(blocks_mark(start), 1);
}

void blocks_add(struct block block)
{
    const unsigned level = level_for(block.size);
    if (!(LOAD(levels_used) >> level & 1))
        SET_BITS(levels_used, 1U << level);
    struct bucket *bucket = bucket_of(level, block.start >> cell_bits(level));
    size_t slot = choose_slot(bucket, &block);
    uintptr_t former = slot < SLOTS ? LOAD(bucket->starts[slot]) : BUSY;
    if (former == BUSY || !COMPARE_SWAP(bucket->starts[slot], former, BUSY))
        return;
    if (former != EMPTY)
        FETCH_ADD(*blocks_mark(former), -mark_of(level));
    FETCH_ADD(*blocks_mark(block.start), mark_of(level));
    STORE(bucket->sizes[slot], block.size);
    STORE(bucket->paths[slot], block.path);
    STORE(bucket->starts[slot], block.start);
}

static struct block block_at(const struct bucket *bucket, size_t slot)
{
    struct block block = {.start = LOAD(bucket->starts[slot])};
    block.size = LOAD(bucket->sizes[slot]);
    block.path = LOAD(bucket->paths[slot]);
    return block;
}

static bool remove_at(unsigned level, uintptr_t start, struct block *removed)
{
    struct bucket *bucket = bucket_of(level, start >> cell_bits(level));
    for (size_t slot = 0; slot < SLOTS; slot++) {
        if (LOAD(bucket->starts[slot]) == start) {
            *removed = block_at(bucket, slot);
            if (!COMPARE_SWAP(bucket->starts[slot], start, EMPTY))
                return false;
            FETCH_ADD(*blocks_mark(start), -mark_of(level));
            return true;
        }
    }
    return false;
}

bool blocks_remove(uintptr_t start, struct block *removed)
{
    const unsigned marks = LOAD(*blocks_mark(start));
    if (!marks || start <= BUSY)
        return false;
    if (marks <= LEVELS && remove_at(marks - 1, start, removed))
        return true;
    for (unsigned rest = LOAD(levels_used); rest; rest &= rest - 1)
        if (remove_at((unsigned)__builtin_ctz(rest), start, removed))
            return true;
    return false;
}

static bool find_in(const struct bucket *bucket, uintptr_t address, struct block *found)
{
    for (size_t slot = 0; slot < SLOTS; slot++) {
        *found = block_at(bucket, slot);
        if (found->start > BUSY && address - found->start < found->size &&
            LOAD(bucket->starts[slot]) == found->start)
            return true;
    }
    return false;
}

bool blocks_find(uintptr_t address, struct block *found)
{
    for (unsigned rest = LOAD(levels_used); rest; rest &= rest - 1) {
        unsigned level = (unsigned)__builtin_ctz(rest);
        uintptr_t cell = address >> cell_bits(level);
        if (find_in(bucket_of(level, cell), address, found) ||
            find_in(bucket_of(level, cell - 1), address, found))
            return true;
    }
    return false;
}
