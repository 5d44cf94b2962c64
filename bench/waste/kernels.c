/* Programs whose waste is known by construction.
 *
 *     kernels                  lists them: NAME KIND RANKS
 *     kernels NAME SECONDS     runs one for so much CPU time, and prints its truth:
 *
 *     site FUNCTION WASTED APPROXIMATE BYTES     the fractions in percent, the bytes of a round
 *     pair FIRST SECOND                          the one that wastes most
 */
#include <fcntl.h>
#include <mpi.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define LOOP static __attribute__((noinline))
#define ACCESS static inline __attribute__((always_inline))
#define KEEP(value) __asm__ volatile("" : : "g"(value) : "memory")
#define HIDE(value) __asm__ volatile("" : "+r"(value))
#define EACH(i, count) for (size_t i = 0; (i) < (count); (i)++)

enum { N = 40000, WORDS = 8 * N, LARGE = 200 * N, THREADS = 4 };

typedef volatile uint64_t word;
typedef float floats __attribute__((vector_size(32)));

static _Alignas(64) uint64_t a[LARGE], b[WORDS], c[WORDS];
static _Alignas(64) double x[WORDS];
static uint64_t turn;

/* About a hundred cycles in eight instructions. */
ACCESS uint64_t slow(uint64_t value)
{
    double real = (double)(int64_t)(value & 0xffff);
    __asm__ volatile("sqrtsd %0, %0; sqrtsd %0, %0; sqrtsd %0, %0; sqrtsd %0, %0; sqrtsd %0, %0"
                     : "+x"(real));
    return value + 1 + (uint64_t)(int64_t)real;
}

/* Reads the first `part` words of each `whole`. */
LOOP void consume(word *words, size_t count, size_t part, size_t whole)
{
    for (size_t start = 0; start < count; start += whole)
        EACH(i, part)
    (void)words[start + i];
}

/* Each has a constant of its own, or the compiler would fold them into one. */
#define FILLER(name)                                                                               \
    LOOP void name(word *words, size_t count)                                                      \
    {                                                                                              \
        uint64_t value = turn + __LINE__;                                                          \
        EACH(i, count)                                                                             \
        words[i] = value + i;                                                                      \
    }
#define STORER(name)                                                                               \
    ACCESS void name(word *place, uint64_t value)                                                  \
    {                                                                                              \
        *place = value;                                                                            \
    }

FILLER(fill)
FILLER(fill_far)
STORER(store_first)
STORER(store_rest)

/* ---- Dead stores ---- */

/* Clock samples land on the one dead store of four. */
LOOP void behind_slow(void)
{
    uint64_t value = turn;
    EACH(i, N)
    {
        store_first(&a[4 * i + 3], value = slow(value));
        store_rest(&a[4 * i], i), store_rest(&a[4 * i + 1], i), store_rest(&a[4 * i + 2], i);
    }
    consume(a, 4UL * N, 3, 4);
}

/* The same for a single instruction. */
LOOP void sometimes_slow(void)
{
    uint64_t value = turn;
    EACH(i, WORDS)
    {
        if (i % 4 == 3)
            value = slow(value);
        HIDE(i);
        store_first(&a[i], value);
    }
    consume(a, WORDS, 3, 4);
}

LOOP void fill_slowly(word *words, size_t count)
{
    uint64_t value = turn;
    EACH(i, count)
    words[i] = value = slow(value);
}

LOOP void two_speeds(void)
{
    EACH(i, 8)
    {
        fill(a, WORDS);
        consume(a, WORDS, 1, 5);
    }
    fill_slowly(b, N);
    consume(b, N, 9, 10);
}

__attribute__((target_clones("avx2", "default"))) static void fill_vectors(floats *to, size_t count)
{
    floats value = {1, 2, 3, 4, 5, 6, 7, 8};
    EACH(i, count)
    to[i] = value *= -1;
}

/* Three of a vector's four words are dead. */
LOOP void vectors(void)
{
    fill_vectors((floats *)a, WORDS / 4);
    consume(a, WORDS, 1, 4);
}

LOOP void clear(void *bytes, size_t size)
{
    HIDE(size);
    KEEP(memset(bytes, 0, size));
}

LOOP void large_memset(void)
{
    clear(a, sizeof b);
    consume(a, WORDS * 3 / 10, 1, 1);
}

LOOP void copy(void *to, const void *from, size_t size)
{
    HIDE(size);
    KEEP(memcpy(to, from, size));
}

LOOP void small_memcpy(void)
{
    for (size_t i = 0; i < N; i += 64)
        copy(&a[i], &b[i], 64 * sizeof *a);
    consume(a, N, 2, 5);
}

/* Each store is overwritten or read some samples later, while others are settled at once. */
LOOP void far_apart(void)
{
    fill_far(a, LARGE);
    EACH(i, LARGE / 100)
    {
        fill(b, 100);
        consume(b, 100, 1, 1);
    }
    consume(a, LARGE, 1, 5);
}

/* One instruction's used stores are read at once, and its dead ones overwritten much later. */
LOOP void near_and_far(void)
{
    uint64_t value = turn;
    EACH(i, LARGE / 10)
    {
        store_first(&a[i], value = slow(value));
        if (i % 2)
            KEEP(*(word *)&a[i] + 1);
    }
}

/* Misses the cache, and branches on a float. */
LOOP void scattered(void)
{
    uint64_t place = 0;
    double wave = 0.5;
    EACH(i, 1U << 18)
    {
        place = (place * 5 + 1) % (1U << 18);
        wave = wave > 1 ? wave * 0.3 : wave + 0.4;
        store_first(&a[16 * place], (uint64_t)(int64_t)wave);
    }
    consume(a, 16U << 18, 48, 80);
}

LOOP void cache_and_memory(void)
{
    scattered();
    EACH(i, 1024)
    {
        fill(b, 1024);
        consume(b, 1024, 1, 1);
    }
}

/* Messages this long go from rank to rank through the kernel. */
LOOP void messages(void)
{
    int rank;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    fill_slowly(a, WORDS);
    MPI_Sendrecv(a, WORDS / 2, MPI_UINT64_T, !rank, 0, b, WORDS, MPI_UINT64_T, !rank, 0,
                 MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Allgather(a + WORDS / 2, WORDS / 4, MPI_UINT64_T, c, WORDS / 4, MPI_UINT64_T,
                  MPI_COMM_WORLD);
}

LOOP void written(void)
{
    static int file;
    if (!file)
        file = open("/dev/null", O_WRONLY);
    fill(a, WORDS);
    KEEP(write(file, a, sizeof b * 3 / 5));
}

/* Each thread keeps to its own part of a heap block. */
LOOP void own_parts(void)
{
    static uint64_t *block;
    if (!block)
        block = malloc(THREADS * sizeof b);
#pragma omp parallel for num_threads(THREADS)
    EACH(part, THREADS)
    {
        fill(block + part * WORDS, WORDS);
        consume(block + part * WORDS, WORDS, 3, 5);
    }
}

/* One thread stores, and all read. */
LOOP void read_by_team(void)
{
    fill(a, THREADS * WORDS);
#pragma omp parallel for num_threads(THREADS)
    EACH(part, THREADS)
    consume(a + part * WORDS, WORDS, 4, 5);
}

/* ---- Silent stores ---- */

LOOP void same_behind_slow(void)
{
    uint64_t value = 0, fresh = turn;
    EACH(i, WORDS)
    {
        if (i % 4 == 0)
            value = slow(value);
        HIDE(i);
        store_first(&a[i], i % 4 == 0 ? value : fresh);
    }
}

/* In each ten, three stay as they are, three move by 0.1%, and four double. */
LOOP void relax(volatile double *to, size_t count)
{
    const double nudge = turn % 2 ? 1.001 : 1, jump = turn % 2 ? 2 : 1;
    for (size_t i = 0; i < count; i += 10) {
        to[i] = 7, to[i + 1] = 7, to[i + 2] = 7;
        to[i + 3] = nudge, to[i + 4] = nudge, to[i + 5] = nudge;
        to[i + 6] = jump, to[i + 7] = jump, to[i + 8] = jump, to[i + 9] = jump;
    }
}

LOOP void converging(void)
{
    relax(x, WORDS);
}

LOOP void same_memcpy(void)
{
    fill(b, WORDS / 5);
    copy(a, b, sizeof b);
}

/* ---- Silent loads ---- */

LOOP void table(void)
{
    fill(a, WORDS * 3 / 10);
    consume(a, WORDS, 1, 1);
}

ACCESS uint64_t load_factor(word *place)
{
    return *place;
}

ACCESS uint64_t load_item(word *place)
{
    return *place;
}

LOOP void invariant(void)
{
    uint64_t value = 0;
    fill(a, N * 9 / 10);
    EACH(i, N)
    value = slow(value + load_factor(b)) + load_item(&a[i]);
}

LOOP void add_up(const double *from, size_t count)
{
    double sum = 0;
    EACH(i, count)
    sum += from[i];
    KEEP(sum);
}

LOOP void nearly_same(void)
{
    relax(x, WORDS);
    add_up(x, WORDS);
}

static const struct kernel {
    const char *name;
    void (*run)(void);
    const char *kind;
    const char *pair;
    struct site {
        const char *function;
        double wasted, approximate, words;
    } sites[2];
} kernels[] = {
#define KERNEL(name, kind, pair, ...) {#name, name, kind, pair, {__VA_ARGS__}},
    // clang-format off
    KERNEL(behind_slow, "dead-stores", "store_first store_first", {"store_first", 100, 0, N}, {"store_rest", 0, 0, 3 * N})
    KERNEL(sometimes_slow, "dead-stores", "store_first store_first", {"store_first", 25, 0, WORDS})
    KERNEL(two_speeds, "dead-stores", "fill fill", {"fill", 80, 0, 8 * WORDS}, {"fill_slowly", 10, 0, N})
    KERNEL(vectors, "dead-stores", "fill_vectors fill_vectors", {"fill_vectors", 75, 0, WORDS})
    KERNEL(large_memset, "dead-stores", "clear clear", {"clear", 70, 0, WORDS})
    KERNEL(small_memcpy, "dead-stores", "copy copy", {"copy", 60, 0, N})
    KERNEL(far_apart, "dead-stores", "fill_far fill_far", {"fill_far", 80, 0, LARGE}, {"fill", 0, 0, LARGE})
    KERNEL(near_and_far, "dead-stores", "store_first store_first", {"store_first", 50, 0, LARGE / 10.0})
    KERNEL(scattered, "dead-stores", "store_first store_first", {"store_first", 40, 0, 1 << 18})
    KERNEL(cache_and_memory, "dead-stores", "store_first store_first", {"store_first", 40, 0, 1 << 18}, {"fill", 0, 0, 1 << 20})
    KERNEL(messages, "dead-stores", "fill_slowly fill_slowly", {"fill_slowly", 25, 0, WORDS})
    KERNEL(written, "dead-stores", "fill fill", {"fill", 40, 0, WORDS})
    KERNEL(own_parts, "dead-stores", "fill fill", {"fill", 40, 0, THREADS * WORDS})
    KERNEL(read_by_team, "dead-stores", "fill fill", {"fill", 20, 0, THREADS * WORDS})
    KERNEL(same_behind_slow, "silent-stores", "store_first store_first", {"store_first", 25, 0, WORDS})
    KERNEL(converging, "silent-stores", "relax relax", {"relax", 30, 30, WORDS})
    KERNEL(same_memcpy, "silent-stores", "copy copy", {"copy", 80, 0, WORDS}, {"fill", 0, 0, WORDS / 5.0})
    KERNEL(table, "silent-loads", "consume consume", {"consume", 70, 0, WORDS})
    KERNEL(invariant, "silent-loads", "load_factor load_factor", {"load_factor", 100, 0, N}, {"load_item", 10, 0, N})
    KERNEL(nearly_same, "silent-loads", "add_up add_up", {"add_up", 30, 30, WORDS})
    // clang-format on
};

static int has_time(double seconds, int uses_mpi)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    int goes_on = (double)now.tv_sec + (double)now.tv_nsec / 1e9 < seconds;
    if (uses_mpi)
        MPI_Bcast(&goes_on, 1, MPI_INT, 0, MPI_COMM_WORLD);
    return goes_on;
}

static void run(const struct kernel *kernel, double seconds)
{
    const int uses_mpi = kernel->run == messages;
    int rank = 0;
    if (uses_mpi) {
        MPI_Init(NULL, NULL);
        MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    }
    for (; has_time(uses_mpi ? seconds / 2 : seconds, uses_mpi); turn++)
        kernel->run();
    if (uses_mpi)
        MPI_Finalize();
    for (const struct site *site = kernel->sites; !rank && site < kernel->sites + 2; site++)
        if (site->function)
            printf("site %s %g %g %.0f\n", site->function, site->wasted, site->approximate,
                   site->words * sizeof(word));
    if (!rank)
        printf("pair %s\nrounds %llu\n", kernel->pair, (unsigned long long)turn);
}

int main(int argc, char **argv)
{
    EACH(i, sizeof kernels / sizeof *kernels)
    {
        if (argc < 3)
            printf("%s %s %d\n", kernels[i].name, kernels[i].kind,
                   kernels[i].run == messages ? 2 : 1);
        else if (strcmp(argv[1], kernels[i].name) == 0)
            return run(&kernels[i], strtod(argv[2], NULL)), 0;
    }
    return argc >= 3;
}
