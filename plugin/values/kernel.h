/* The loops that read all the data. Each file that includes this compiles them for one kind of
 * processor; all give the same results. */
#ifndef ODDRANK_VALUES_KERNEL_H
#define ODDRANK_VALUES_KERNEL_H

#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "plugin/support/basics.h"

struct sums {
    double plain;
    double magnitudes; /* not finite if one of the numbers is not */
};

struct checksums {
    uint32_t parity, sum;
};

struct kernel {
    void (*hash)(XXH3_state_t *state, const char *bytes, size_t size);
    void (*check)(struct checksums *all, const char *bytes, size_t size);
    /* The size is a multiple of KERNEL_STEP. */
    struct sums (*sum_floats)(const char *bytes, size_t size);
    struct sums (*sum_doubles)(const char *bytes, size_t size);
};

enum { KERNEL_STEP = 128 };

/* For AVX2, where the compiler can. */
extern const struct kernel kernel_wide;

static inline void kernel_hash(XXH3_state_t *state, const char *bytes, size_t size)
{
    XXH3_64bits_update(state, bytes, size);
}

static inline void kernel_check(struct checksums *all, const char *bytes, size_t size)
{
    typedef uint32_t words __attribute__((vector_size(KERNEL_STEP / 4)));
    words parity = {0}, sum = {0}, a, b;
    for (; size >= 2 * sizeof a; size -= 2 * sizeof a, bytes += 2 * sizeof a) {
        memcpy(&a, bytes, sizeof a);
        memcpy(&b, bytes + sizeof a, sizeof a);
        parity ^= a ^ b;
        sum += a + b;
    }
    words rest[2] = {{0}, {0}};
    memcpy(rest, bytes, size);
    parity ^= rest[0] ^ rest[1];
    sum += rest[0] + rest[1];
    for (size_t lane = 0; lane < sizeof a / sizeof(uint32_t); lane++) {
        all->parity ^= parity[lane];
        all->sum += sum[lane];
    }
}

/* Four vectors at a time, since each addition waits for the one before. */
#define DEFINE_SUM(name, real, integer, all_but_sign)                                              \
    static inline struct sums name(const char *bytes, size_t size)                                 \
    {                                                                                              \
        typedef __typeof__(real) reals __attribute__((vector_size(KERNEL_STEP / 4)));              \
        typedef __typeof__(integer) integers __attribute__((vector_size(KERNEL_STEP / 4)));        \
        reals plain = {0}, magnitudes = {0};                                                       \
        for (const char *end = bytes + size; bytes < end; bytes += KERNEL_STEP) {                  \
            reals a, b, c, d;                                                                      \
            memcpy(&a, bytes, sizeof a);                                                           \
            memcpy(&b, bytes + sizeof a, sizeof a);                                                \
            memcpy(&c, bytes + 2 * sizeof a, sizeof a);                                            \
            memcpy(&d, bytes + 3 * sizeof a, sizeof a);                                            \
            plain += (a + b) + (c + d);                                                            \
            magnitudes +=                                                                          \
                ((reals)((integers)a & (all_but_sign)) + (reals)((integers)b & (all_but_sign))) +  \
                ((reals)((integers)c & (all_but_sign)) + (reals)((integers)d & (all_but_sign)));   \
        }                                                                                          \
        struct sums sums = {0, 0};                                                                 \
        for (size_t lane = 0; lane < sizeof plain / sizeof(real); lane++) {                        \
            sums.plain += plain[lane];                                                             \
            sums.magnitudes += magnitudes[lane];                                                   \
        }                                                                                          \
        return sums;                                                                               \
    }

DEFINE_SUM(kernel_sum_floats, float, int32_t, INT32_MAX)
DEFINE_SUM(kernel_sum_doubles, double, int64_t, INT64_MAX)

#endif
