#include "plugin/watch/x86/shadow.h"

#include <string.h>

#include "plugin/support/peek.h"

/* The place of the block that holds `address`, or SHADOW_BLOCKS. */
static size_t find_block(struct shadow *shadow, uintptr_t address)
{
    uint8_t *guess = &shadow->recent[address / SHADOW_BLOCK_SIZE % COUNT_OF(shadow->recent)];
    address -= address % SHADOW_BLOCK_SIZE;
    if (*guess < shadow->count && shadow->addresses[*guess] == address)
        return *guess;
    size_t block = 0;
    while (block < shadow->count && shadow->addresses[block] != address)
        block++;
    if (block == shadow->count) {
        if (block == SHADOW_BLOCKS || !peek(shadow->bytes[block], address, SHADOW_BLOCK_SIZE))
            return SHADOW_BLOCKS;
        shadow->addresses[block] = address;
        shadow->has_unknown[block] = false;
        shadow->count++;
    }
    *guess = (uint8_t)block;
    return block;
}

enum shadow_answer shadow_read(struct shadow *shadow, uintptr_t address, void *bytes, size_t size)
{
    enum shadow_answer answer = SHADOW_KNOWN;
    for (size_t done = 0, part; done < size; done += part) {
        size_t block = find_block(shadow, address + done);
        if (block == SHADOW_BLOCKS)
            return SHADOW_FAILED;
        size_t offset = (address + done) % SHADOW_BLOCK_SIZE;
        part = MINIMUM(size - done, SHADOW_BLOCK_SIZE - offset);
        copy_briefly((uint8_t *)bytes + done, &shadow->bytes[block][offset], part);
        if (shadow->has_unknown[block] && memchr(&shadow->is_unknown[block][offset], true, part))
            answer = SHADOW_UNKNOWN;
    }
    return answer;
}

bool shadow_write(struct shadow *shadow, uintptr_t address, const void *bytes, size_t size,
                  bool is_known)
{
    for (size_t done = 0, part; done < size; done += part) {
        size_t block = find_block(shadow, address + done);
        if (block == SHADOW_BLOCKS)
            return false;
        size_t offset = (address + done) % SHADOW_BLOCK_SIZE;
        part = MINIMUM(size - done, SHADOW_BLOCK_SIZE - offset);
        copy_briefly(&shadow->bytes[block][offset], (const uint8_t *)bytes + done, part);
        if (!is_known && !shadow->has_unknown[block]) {
            memset(shadow->is_unknown[block], false, SHADOW_BLOCK_SIZE);
            shadow->has_unknown[block] = true;
        }
        if (shadow->has_unknown[block])
            memset(&shadow->is_unknown[block][offset], !is_known, part);
    }
    return true;
}
