#include "plugin/runtime/segments.h"

#include <fnmatch.h>

#include "plugin/record/region.h"
#include "plugin/stack/mappings.h"
#include "plugin/support/peek.h"

enum { SEGMENT_LIMIT = 16, PIECE_LIMIT = 8, PIECE_SIZE = 4096 };

static struct segment {
    uintptr_t start;
    size_t size; /* 0 if unused */
} segments[SEGMENT_LIMIT];

struct segment *segment_add(const void *start, size_t size)
{
    for (struct segment *segment = segments; size && segment < segments + SEGMENT_LIMIT; segment++)
        if (!segment->size) {
            STORE(segment->start, (uintptr_t)start);
            STORE(segment->size, size);
            return segment;
        }
    return NULL;
}

void segment_remove(struct segment *segment)
{
    if (segment)
        STORE(segment->size, 0);
}

/* Of a large one, a few pieces from the first to the last. It may be freed meanwhile. */
static uint64_t hash_segment(uint64_t hash, uintptr_t start, size_t size)
{
    static char piece[PIECE_SIZE];
    uintptr_t end = start + size, first = start / PIECE_SIZE;
    size_t span = (end - 1) / PIECE_SIZE - first, gaps = MINIMUM(span, PIECE_LIMIT - 1);
    for (size_t i = 0; i <= gaps; i++) {
        uintptr_t at = i ? (first + i * span / gaps) * PIECE_SIZE : start;
        size_t length = MINIMUM(end - at, PIECE_SIZE - at % PIECE_SIZE);
        /* To touch a page first would decide in which memory it lies. */
        if (peek_is_resident(at) && peek(piece, at, length))
            hash = hash_add_bytes(hash, piece, length);
    }
    return hash;
}

uint64_t segments_hash(void)
{
    uint64_t hash = 0;
    for (struct segment *segment = segments; segment < segments + SEGMENT_LIMIT; segment++) {
        size_t size = LOAD(segment->size);
        if (size)
            hash = hash_segment(hash, LOAD(segment->start), size);
    }
    return hash;
}

bool segments_have_changed(void)
{
    static uint64_t previous;
    uint64_t hash = segments_hash();
    return EXCHANGE(previous, hash) != hash;
}

static struct {
    uint64_t hash;
    size_t count;
} shared;

static void hash_if_shared(const struct mapping *mapping)
{
    if (mapping->start != (uintptr_t)record_header && shared.count < SEGMENT_LIMIT &&
        fnmatch("/@(dev/shm/!(sem.*)|SYSV*|memfd:*)", mapping->path, FNM_EXTMATCH) == 0) {
        shared.hash = hash_segment(shared.hash, mapping->start, mapping->end - mapping->start);
        shared.count++;
    }
}

bool segments_have_changed_outside_mpi(void)
{
    static struct mapping mapping;
    uint64_t previous = EXCHANGE(shared.hash, 0);
    shared.count = 0;
    mappings_visit(hash_if_shared, &mapping);
    return shared.hash != previous;
}
