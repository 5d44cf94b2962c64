/* Each case stores to the even and the odd elements of an array, and then one kind of vector
 * instruction loads or overwrites the even ones. The arguments are the case, and "near" if that is
 * to happen within reach of the look ahead. */
#include <immintrin.h>

#include "common.h"

enum { FAR = 2048, NEAR = 16 };

static double values[FAR] __attribute__((aligned(64)));
static size_t count;
static long turn;

#define AVX2 APART __attribute__((target("avx2")))
#define AVX512 APART __attribute__((target("avx512f")))
#define EACH(step) for (double *at = values, *end = at + count; at < end; at += (step))
#define USE(vector) __asm__ volatile("" : : "v"(vector) : "memory")
#define EVEN_SIGNS _mm256_set_epi64x(0, -1, 0, -1)
#define EVEN_BITS 0x55
#define EVEN_PLACES _mm256_set_epi32(0, 2, 4, 6, 8, 10, 12, 14)

/* No two turns store the same. */
#define SETTER(name, first)                                                                        \
    APART void name(void)                                                                          \
    {                                                                                              \
        const long bits = turn;                                                                    \
        EACH(2)((volatile long *)at)[first] = bits;                                                \
    }

// clang-format off
SETTER(set_even, 0) SETTER(set_odd, 1)

APART void load_all(void) { EACH(1) (void)*(volatile double *)at; }

AVX2 void store_by_signs(void) { EACH(4) _mm256_maskstore_pd(at, EVEN_SIGNS, _mm256_castsi256_pd(_mm256_set1_epi64x(turn))); }
AVX2 void load_by_signs(void) { EACH(4) USE(_mm256_maskload_pd(at, EVEN_SIGNS)); }
AVX2 void gather_by_signs(void) { EACH(8) USE(_mm256_mask_i32gather_pd(_mm256_setzero_pd(), at, _mm_set_epi32(0, 2, 4, 6), _mm256_castsi256_pd(_mm256_set1_epi64x(-1)), 8)); }
AVX2 void gather_half_by_signs(void) { EACH(4) USE(_mm256_mask_i32gather_pd(_mm256_setzero_pd(), at, _mm_set_epi32(3, 2, 1, 0), _mm256_castsi256_pd(EVEN_SIGNS), 8)); }
AVX2 void load_over_signs(void)
{
    EACH(4) {
        __m256i signs = EVEN_SIGNS;
        __asm__ volatile("vmaskmovpd (%1), %0, %0" : "+x"(signs) : "r"(at) : "memory");
    }
}

AVX512 void store_by_bits(void) { EACH(8) _mm512_mask_storeu_epi64(at, EVEN_BITS, _mm512_set1_epi64(turn)); }
AVX512 void scatter(void) { EACH(16) _mm512_i32scatter_epi64(at, EVEN_PLACES, _mm512_set1_epi64(turn), 8); }
AVX512 void scatter_half(void) { EACH(8) _mm512_mask_i64scatter_epi64(at, EVEN_BITS, _mm512_set_epi64(7, 6, 5, 4, 3, 2, 1, 0), _mm512_set1_epi64(turn), 8); }
AVX512 void compress(void) { EACH(2) _mm512_mask_compressstoreu_epi64(at, 0x20, _mm512_set1_epi64(turn)); }
AVX512 void gather_half_by_bits(void) { EACH(8) USE(_mm512_mask_i64gather_pd(_mm512_setzero_pd(), EVEN_BITS, _mm512_set_epi64(7, 6, 5, 4, 3, 2, 1, 0), at, 8)); }
AVX512 void add_by_bits(void)
{
    EACH(8) __asm__ volatile("vpaddq (%0), %%zmm0, %%zmm0%{%1%}" : : "r"(at), "Yk"((__mmask8)EVEN_BITS) : "xmm0", "memory");
}

APART void gather_then_load(void) { gather_half_by_signs(), load_all(); }

#define CASE(name, stores) {#name, name, stores}
static const struct { const char *name; void (*run)(void); int stores; } cases[] = {
    CASE(store_by_signs, 1), CASE(load_by_signs, 0), CASE(gather_by_signs, 0),
    CASE(gather_half_by_signs, 0), CASE(load_over_signs, 0), CASE(store_by_bits, 1), CASE(scatter, 1),
    CASE(scatter_half, 1), CASE(compress, 1), CASE(gather_half_by_bits, 0), CASE(add_by_bits, 0),
    CASE(gather_then_load, 0)};
// clang-format on

int main(int argc, char **argv)
{
    count = argc > 2 && strcmp(argv[2], "near") == 0 ? NEAR : FAR;
    for (size_t i = 0; argc > 1 && i < sizeof cases / sizeof *cases; i++) {
        FOR_SECONDS(strcmp(argv[1], cases[i].name) == 0 ? 0.08 : 0)
        {
            for (size_t done = 0; done < 50 * FAR; done += count) {
                turn += 0x1000000001;
                set_even();
                set_odd();
                cases[i].run();
                if (cases[i].stores)
                    load_all();
            }
        }
    }
    return 0;
}
