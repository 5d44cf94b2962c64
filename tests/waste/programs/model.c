/* Holds the model of the processor against the processor. Some work is single-stepped; before each
 * step the model runs the instruction, and afterwards all that it claims to know must be so.
 * The model keeps its state for many steps, so that unknown values spread as in a look ahead. */
#include <immintrin.h>
#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "plugin/watch/x86/machine.h"

enum { TRAP_FLAG = 0x100, RUN_LENGTH = 40, COUNT = 61 };

static struct machine model, actual;
static struct shadow memory, unused_memory;
static struct instructions cache;
static struct access accesses[ACCESSES_PER_STEP];
static struct instruction last;
static unsigned long steps, checked, exact, errors, run_length;
static volatile bool is_done;

static void complain(const char *what, size_t which)
{
    if (errors++ >= 10)
        return;
    printf("wrong %s %zu after", what, which);
    for (size_t i = 0; i < last.length; i++)
        printf(" %02x", last.bytes[i]);
    putchar('\n');
}

static void compare(void)
{
    if (model.ip != actual.ip)
        complain("ip", 0);
    if ((model.flags ^ actual.flags) & ALL_FLAGS & ~model.unknown_flags)
        complain("flags", (model.flags ^ actual.flags) & ALL_FLAGS);
    for (size_t i = 0; i < REGISTER_COUNT; i++) {
        if (!(model.unknown_general >> i & 1) && model.general[i] != actual.general[i])
            complain("register", i);
    }
    for (size_t i = 0; i < MASK_COUNT; i++)
        if (!(model.unknown_masks >> i & 1) && model.masks[i] != actual.masks[i])
            complain("mask", i);
    for (size_t i = 0; i < VECTOR_COUNT; i++) {
        for (size_t byte = 0; byte < VECTOR_SIZE; byte++)
            if (!(model.unknown_vectors[i] >> byte & 1) &&
                model.vectors[i][byte] != actual.vectors[i][byte])
                complain("vector", i);
    }
    for (const struct access *access = accesses; access < model.next_access; access++)
        if (access->flags & ACCESS_HAS_VALUE &&
            (access->flags & ACCESS_STORES || access + 1 == model.next_access) &&
            memcmp((const void *)access->address, access->value, access->size) != 0)
            complain("memory", access->size);
    checked++;
    exact += !model.is_tainted;
}

static void on_step(int number, siginfo_t *info, void *argument)
{
    (void)number, (void)info;
    ucontext_t *context = argument;
    unsigned long errors_before = errors;
    machine_start(&actual, context, &unused_memory);
    if (run_length && last.traits & INSTRUCTION_REPEATS && actual.ip == last.address &&
        actual.general[RCX] > model.general[RCX])
        return;
    if (run_length)
        compare();
    if (is_done) {
        context->uc_mcontext.gregs[REG_EFL] &= ~TRAP_FLAG;
        return;
    }
    if (run_length % RUN_LENGTH == 0 || errors != errors_before) {
        shadow_clear(&memory);
        machine_start(&model, context, &memory);
    }
    const struct instruction *next = instruction_at(&cache, &memory, model.ip);
    model.next_access = accesses;
    steps++;
    run_length = next && (last = *next, machine_step(&model, next)) ? run_length + 1 : 0;
}

static uint64_t seed = 1;

static uint64_t draw(void)
{
    seed = seed * 6364136223846793005U + 1442695040888963407U;
    return (seed >> 7 | seed << 57) >> (seed >> 58);
}

#define INTEGERS(type)                                                                             \
    {                                                                                              \
        static type a[COUNT], b[COUNT], c[COUNT];                                                  \
        for (int i = 0; i < COUNT; i++)                                                            \
            a[i] = (type)draw(), b[i] = (type)(draw() | 2);                                        \
        for (int i = 0; i < COUNT; i++)                                                            \
            c[i] = (type)(a[i] > b[i] ? a[i] - b[i] : a[i] == c[i] ? ~a[i] : a[i] & ~b[i]);        \
        for (int i = 0; i < COUNT; i++) {                                                          \
            volatile type v = (type)(c[i] / b[i] + a[i] % b[i] + a[i] / 7);                        \
            v = (type)(v >> (b[i] & 7)), v = (type)((uint64_t)v << (a[i] & 7)), v = (type)-v;      \
            sum +=                                                                                 \
                (uint64_t)v * (uint64_t)a[i] + (v < b[i]) + (1U << (a[i] & 31) & 0x5123 ? 3 : 0);  \
        }                                                                                          \
    }

#define REALS(type, root)                                                                          \
    {                                                                                              \
        static type a[COUNT], b[COUNT], c[COUNT];                                                  \
        for (int i = 0; i < COUNT; i++)                                                            \
            a[i] = (type)(int)(draw() % 1000) - 300, b[i] = (type)(double)(draw() % 77) / 7 + 1;   \
        for (int i = 0; i < COUNT; i++)                                                            \
            c[i] = a[i] * b[i] + c[i] / b[i] - root(b[i]) * (a[i] < b[i] ? a[i] : b[i]);           \
        for (int i = 0; i + 1 < COUNT; i += 2)                                                     \
            a[i] = c[i + 1] * b[i] - a[i], a[i + 1] = -c[i] * b[COUNT - 1 - i] - 1;                \
        for (int i = 0; i < COUNT; i++)                                                            \
            sum += (uint64_t)(long)(a[i] > c[i] ? a[i] : c[i] >= 0 ? (float)c[i] : -b[i]);         \
    }

/* Loops that compilers turn into masked moves, gathers and scatters. */
#define CONDITIONS(type, index)                                                                    \
    {                                                                                              \
        static type a[COUNT], b[COUNT], c[COUNT];                                                  \
        static index places[COUNT];                                                                \
        __typeof__(type) *volatile hidden[] = {a, b, c};                                           \
        __typeof__(type) *restrict x = hidden[0], *restrict y = hidden[1],                         \
                                   *restrict z = hidden[2];                                        \
        for (int i = 0; i < COUNT; i++)                                                            \
            x[i] = (type)(draw() % 9), y[i] = (type)(draw() % 9), places[i] = i * 7 % COUNT;       \
        for (int i = 0; i < COUNT; i++)                                                            \
            if (x[i] > 4)                                                                          \
                z[i] = y[i] + x[i];                                                                \
        for (int i = 0; i < COUNT; i++)                                                            \
            if (y[i] <= x[i])                                                                      \
                x[i] = z[places[i]];                                                               \
        for (int i = 0; i < COUNT; i++)                                                            \
            y[places[i]] = x[i] + z[places[i]];                                                    \
        sum += (uint64_t)y[seed % COUNT];                                                          \
    }

/* What hand-written kernels use to look up tables. Each works on registers 1 and 2. */
// clang-format off
#define ON_RANDOM(text) __asm__ volatile(LOAD_THREE text : "+m"(out) : "m"(in[0]), "m"(in[1]), "m"(in[2]) : "xmm0", "xmm1", "xmm2", "rax");
#ifdef __AVX2__
#define LOAD_THREE "vmovups %1, %%ymm0; vmovups %2, %%ymm1; vmovups %3, %%ymm2;"
#define UNARY(name) ON_RANDOM("v" name " %%ymm1, %%ymm2") ON_RANDOM("v" name " %1, %%xmm2")
#define BINARY(name) ON_RANDOM("v" name " %%ymm0, %%ymm1, %%ymm2") ON_RANDOM("v" name " %1, %%xmm1, %%xmm2")
#define WIDENING(name) ON_RANDOM("v" name " %%xmm1, %%ymm2") ON_RANDOM("v" name " %1, %%xmm2")
#define NARROWING(name) ON_RANDOM("v" name " %%ymm1, %%xmm2") ON_RANDOM("v" name " %%xmm1, %%xmm2")
#define SHIFT(name) ON_RANDOM("v" name " %%ymm1, %%ymm2")
#define BY_SIGNS(name) ON_RANDOM("v" name " %%ymm0, %%ymm1, %%ymm2, %%ymm2")
#else
#define LOAD_THREE "movups %1, %%xmm0; movups %2, %%xmm1; movups %3, %%xmm2;"
#define UNARY(name) ON_RANDOM(name " %%xmm1, %%xmm2") ON_RANDOM(name " %1, %%xmm2")
#define BINARY UNARY
#define WIDENING UNARY
#define NARROWING UNARY
#define SHIFT(name) ON_RANDOM(name " %%xmm2")
#define BY_SIGNS(name) ON_RANDOM(name " %%xmm0, %%xmm1, %%xmm2")
#endif

static void convert_and_shuffle(void)
{
    static _Alignas(32) float in[3][8], out[8];
    for (int i = 0; i < 24; i++)
        in[i / 8][i % 8] = (float)(draw() % 9999) / 37 - (i < 8 && i % 3 ? 99.F : 0.F);
    UNARY("cvttps2dq") UNARY("cvtps2dq") UNARY("cvtdq2ps") UNARY("rcpps") UNARY("rsqrtps")
    UNARY("roundps $0,") UNARY("roundps $9,") UNARY("roundpd $2,") UNARY("roundps $3,")
    UNARY("movsldup") UNARY("movshdup")
    WIDENING("cvtdq2pd") WIDENING("cvtps2pd") WIDENING("pmovzxbw") WIDENING("pmovsxbd")
    WIDENING("pmovsxbq") WIDENING("pmovzxwd") WIDENING("pmovsxwq") WIDENING("pmovzxdq")
    NARROWING("cvttpd2dq") NARROWING("cvtpd2dq") NARROWING("cvtpd2ps")
    BINARY("pminsb") BINARY("pmaxuw") BINARY("pminud") BINARY("pmaxsd") BINARY("pmullw")
    BINARY("haddps") BINARY("haddpd") BINARY("pshufb") BINARY("palignr $5,") BINARY("palignr $20,")
    BINARY("blendps $0x96,") BINARY("blendpd $6,") BINARY("pblendw $0x35,")
    BY_SIGNS("blendvps") BY_SIGNS("blendvpd") BY_SIGNS("pblendvb")
    SHIFT("psrlw $3,") SHIFT("psrlq $33,") SHIFT("psrad $7,") SHIFT("psraw $40,") SHIFT("psrldq $6,")
    ON_RANDOM("pextrb $9, %%xmm1, %%eax; pinsrw $3, %%eax, %%xmm2; pextrq $1, %%xmm2, %0")
    ON_RANDOM("extractps $2, %%xmm1, %%eax; pinsrd $1, %1, %%xmm2; pextrw $5, %%xmm2, %0")
    ON_RANDOM("roundsd $1, %%xmm0, %%xmm2; rsqrtss %%xmm1, %%xmm0; rcpss %2, %%xmm1")
#ifdef __AVX2__
    UNARY("permilps $0x1e,") UNARY("permilpd $6,") SHIFT("permq $0x87,") BINARY("pblendd $0x69,")
#endif
#ifdef __AVX512VL__
    UNARY("rcp14ps") UNARY("rsqrt14ps") UNARY("rcp14pd") UNARY("rsqrt14pd") UNARY("rndscaleps $1,")
#endif
}
// clang-format on

static uint64_t pick_lanes(void)
{
    uint64_t sum = 0;
    convert_and_shuffle();
    // clang-format off
    CONDITIONS(double, int) CONDITIONS(double, long) CONDITIONS(float, int) CONDITIONS(int, long)
    CONDITIONS(uint64_t, int) CONDITIONS(int8_t, int) CONDITIONS(uint16_t, int)
#ifdef __AVX512VL__
    static double in[16] = {1, 2, 3, 4, 5, 6, 7, 8, 9}, out[16];
    for (int round = 0; round < 20; round++) {
        __mmask8 k = (__mmask8)(draw(), seed >> 40), other = (__mmask8)(seed >> 50);
        __m512d v = _mm512_maskz_expandloadu_pd(k, in), w = _mm512_set1_pd(round);
        _mm512_mask_compressstoreu_pd(out, other, w);
        __asm__ volatile("vaddpd %2%{1to8%}, %0, %0%{%1%}; vbroadcastsd %2, %0%{%1%}; vmulsd %2, %x0, %x0%{%1%}%{z%}"
                         : "+v"(w) : "Yk"(k), "m"(in[round % 9]));
        __asm__ volatile("vunpcklpd %2, %1, %1%{%3%}; vextractf64x4 $1, %1, %0%{%3%}; vmovsd %x1, %0%{%3%}"
                         : "+m"(out), "+v"(w) : "m"(in), "Yk"(_kxor_mask8(k, _kshiftli_mask8(other, 2))));
        _mm512_mask_storeu_pd(out + 3, _mm512_mask_cmp_pd_mask(k, v, w, _CMP_LT_OQ), w);
    }
#endif
    // clang-format on
    return sum;
}

static int by_text(const void *a, const void *b)
{
    return strcmp(a, b);
}

static uint64_t work(void)
{
    uint64_t sum = 0;
    // clang-format off
    INTEGERS(int8_t) INTEGERS(uint16_t) INTEGERS(int32_t) INTEGERS(uint32_t) INTEGERS(int64_t)
    INTEGERS(uint64_t) REALS(float, sqrtf) REALS(double, sqrt)
        // clang-format on
        static char texts[COUNT][40],
        large[2][5000];
    for (int i = 0; i < COUNT; i++) {
        uint64_t bits = draw() | 16;
        __uint128_t wide = (__uint128_t)bits * seed - sum;
        sum += (uint64_t)(wide >> 64) + (uint64_t)__builtin_popcountll(bits) +
               (uint64_t)(__builtin_clzll(bits) * __builtin_ctzll(bits)) + __builtin_bswap64(bits);
        snprintf(texts[i], sizeof *texts, "%g %x", exp(sin((double)(bits % 999))), (unsigned)bits);
        sum += (uint64_t)strtod(texts[i], NULL) + strlen(texts[i]) + !strchr(texts[i], 'a');
    }
    for (int i = 0; i < 3 && __builtin_cpu_supports("sse4.1"); i++)
        convert_and_shuffle();
    qsort(texts, COUNT, sizeof *texts, by_text);
    for (volatile size_t size = 1; size < sizeof *large; size = 3 * size + 1) {
        memset(large[0], (int)size, size);
        memcpy(large[1], large[0], size);
        sum += (uint64_t)memcmp(large[0], large[1], size + 1);
    }
    return sum;
}

/* With an argument, only the work on lanes is done. */
int main(int argc, char **argv)
{
    (void)argv;
    uint64_t (*const task)(void) = argc > 1 ? pick_lanes : work;
    static char stack[1 << 17];
    const char *problem = instructions_start();
    if (problem)
        return puts(problem), 1;
    setvbuf(stdout, NULL, _IONBF, 0);
    sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
    sigaction(SIGTRAP,
              &(struct sigaction){.sa_sigaction = on_step, .sa_flags = SA_SIGINFO | SA_ONSTACK},
              NULL);
    volatile uint64_t sum = task(); /* binds the symbols */
    __asm__ volatile("pushf; orl %0, (%%rsp); popf" : : "i"(TRAP_FLAG) : "memory", "cc");
    sum += task();
    is_done = true;
    __asm__ volatile("nop" : : : "memory");
    printf("steps %lu checked %lu exact %lu errors %lu\n", steps, checked, exact, errors);
    return errors != 0 || !sum;
}
