/* A patch is a bit for each word, set if that differs, and then those words. */
#include "graphs/base/patch.h"

#include <glib.h>
#include <stdint.h>
#include <string.h>

typedef uint32_t __attribute__((may_alias)) word;
typedef uint32_t __attribute__((vector_size(16))) four_words;
typedef uint64_t __attribute__((may_alias)) word_map;

enum { GROUP = 64 };

static size_t count_groups(size_t size)
{
    return (size / sizeof(word) + GROUP - 1) / GROUP;
}

size_t patch_bound(size_t size)
{
    return count_groups(size) * sizeof(word_map) + size;
}

static inline four_words load_four(const word *at)
{
    four_words words;
    memcpy(&words, at, sizeof words);
    return words;
}

/* Of 32 words. */
static inline uint64_t compare_half(const word *own, const word *like)
{
    four_words map = {0}, bits = {1, 2, 4, 8};
#pragma GCC unroll 8
    for (size_t i = 0; i < GROUP / 2; i += 4, bits <<= 4)
        map |= (four_words)(load_four(own + i) != load_four(like + i)) & bits;
    return map[0] | map[1] | map[2] | map[3];
}

static inline uint64_t compare_group(const word *own, const word *like, size_t left)
{
    if (left >= GROUP)
        return compare_half(own, like) | compare_half(own + GROUP / 2, like + GROUP / 2)
                                             << GROUP / 2;
    uint64_t map = 0;
    for (size_t i = 0; i < left; i++)
        map |= (uint64_t)(own[i] != like[i]) << i;
    return map;
}

size_t patch_make(void *patch, const void *array, const void *like, size_t size)
{
    word_map *maps = patch;
    word *start = (word *)(maps + count_groups(size)), *out = start;
    for (size_t first = 0, count = size / sizeof(word); first < count; first += GROUP) {
        const word *own = (const word *)array + first;
        uint64_t map = *maps++ = compare_group(own, (const word *)like + first, count - first);
        for (; map; map &= map - 1)
            *out++ = own[__builtin_ctzll(map)];
    }
    if ((out - start) % 2)
        *out++ = 0;
    return (size_t)((char *)out - (char *)patch);
}

void patch_apply(const void *patch, void *array, const void *like, size_t size)
{
    const word_map *maps = patch, *end = maps + count_groups(size);
    const word *in = (const word *)end;
    memcpy(array, like, size);
    for (size_t first = 0; maps < end; first += GROUP)
        for (uint64_t map = *maps++; map; map &= map - 1)
            ((word *)array)[first + (size_t)__builtin_ctzll(map)] = *in++;
}
