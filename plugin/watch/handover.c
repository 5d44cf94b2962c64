#include "plugin/watch/handover.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>

#include "plugin/support/peek.h"

/* A claim is one word, with what became of the address above it, so that a thread that tells never
 * marks the claim that a signal handler has just put in its place. */
enum { HOW_SHIFT = 60, STREAM_LIMIT = 32 };

/* Reuse is remembered by the zone, and zones that lie far apart share their bit. */
enum { ZONE_SIZE = 1 << 16, ZONES = 1 << 19, ZONES_IN_WORD = 64 };

unsigned handover_interest;
bool handover_remembers;

static uint64_t reused_zones[ZONES / ZONES_IN_WORD];
static uint64_t claims[CLAIM_LIMIT];
static size_t claim_count;

extern FILE *open_streams __asm__("_IO_list_all") __attribute__((weak));

bool handover_is_reused(uintptr_t address)
{
    size_t zone = address / ZONE_SIZE % ZONES;
    return LOAD(reused_zones[zone / ZONES_IN_WORD]) >> zone % ZONES_IN_WORD & 1;
}

void handover_remember(uintptr_t start, size_t size)
{
    size_t count = (start % ZONE_SIZE + MINIMUM(size, (size_t)ZONES * ZONE_SIZE)) / ZONE_SIZE + 1;
    for (size_t zone = start / ZONE_SIZE; handover_remembers && size && count--; zone++)
        if (!handover_is_reused(zone * ZONE_SIZE))
            SET_BITS(reused_zones[zone % ZONES / ZONES_IN_WORD], UINT64_C(1)
                                                                     << zone % ZONES_IN_WORD);
}

void handover_search(uintptr_t start, size_t size, enum handover how)
{
    handover_mark_claims(start, size, how);
    if (handover_remembers)
        handover_remember(start, size);
}

void handover_mark_claims(uintptr_t start, size_t size, enum handover how)
{
    for (size_t i = 0, count = LOAD(claim_count); i < count; i++) {
        uint64_t claim = LOAD(claims[i]);
        if (claim - start < size && claim && !(claim >> HOW_SHIFT))
            COMPARE_SWAP(claims[i], claim, claim | (uint64_t)how << HOW_SHIFT);
    }
}

/* The list may be a bad pointer, for which the program expects EFAULT. */
void handover_tell_parts(const struct iovec *parts, size_t count, enum handover how)
{
    int saved_errno = errno;
    struct iovec batch[16];
    for (size_t done = 0, size; count <= IOV_MAX && done < count; done += size) {
        size = MINIMUM(count - done, COUNT_OF(batch));
        if (!peek(batch, (uintptr_t)(parts + done), size * sizeof *batch))
            break;
        for (size_t i = 0; i < size; i++)
            handover_tell(batch[i].iov_base, batch[i].iov_len, how);
    }
    errno = saved_errno;
}

void handover_claim(size_t claim, uintptr_t address)
{
    STORE(claims[claim], address);
    for (size_t count = LOAD(claim_count); count <= claim;)
        if (COMPARE_SWAP(claim_count, count, claim + 1))
            break;
}

enum handover handover_of(size_t claim)
{
    return (enum handover)(LOAD(claims[claim]) >> HOW_SHIFT);
}

bool handover_is_in_stream(uintptr_t address)
{
    const FILE *next = &open_streams ? open_streams : NULL;
    FILE stream;
    for (int i = 0; i < STREAM_LIMIT && next && peek(&stream, (uintptr_t)next, sizeof stream);
         i++) {
        if (address >= (uintptr_t)stream._IO_buf_base && address < (uintptr_t)stream._IO_buf_end)
            return true;
        next = stream._chain;
    }
    return false;
}
