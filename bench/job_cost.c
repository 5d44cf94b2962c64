/* Measures what the recorder takes from a real program, from within its ranks. This file is built
 * twice, and preloaded before the recorder and, with INNER, behind it.
 *
 * A call costs what passes between the two libraries. The program's own work falls into stretches
 * between calls, which recur with each step. One that a sample or a heartbeat has hit is compared
 * with the same stretch of the steps before and after, so the interrupt, the signal and the
 * refilling of the caches all count. The CPU time of all other threads is the recorder's. Left out
 * are the recorder's wrappers of the C library, and what a call pushes out of the caches.
 *
 * Each rank writes a line for each block of a few seconds to the file `blocks`: see end_block. */
#include <dlfcn.h>
#include <stdbool.h>
#include <time.h>

#include "tests/sample/programs/own_record.h"

static int64_t now_ns(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec * 1000000000 + now.tv_nsec;
}

/* No MPI function has more, and all are integers or pointers. */
#define PARAMETERS                                                                                 \
    long a, long b, long c, long d, long e, long f, long g, long h, long i, long j, long k,        \
        long l, long m
#define ARGUMENTS a, b, c, d, e, f, g, h, i, j, k, l, m

#define WRAP(name)                                                                                 \
    long name(PARAMETERS);                                                                         \
    long name(PARAMETERS)                                                                          \
    {                                                                                              \
        static long (*next)(PARAMETERS);                                                           \
        if (!next)                                                                                 \
            next = (long (*)(PARAMETERS))dlsym(RTLD_NEXT, #name);                                  \
        int64_t start =                                                                            \
            enter((uintptr_t)__builtin_return_address(0) + (uintptr_t)__builtin_frame_address(0)); \
        long result = next(ARGUMENTS);                                                             \
        leave(start);                                                                              \
        return result;                                                                             \
    }

static int depth; /* the programs call MPI from one thread, but MPI may call itself */

#ifdef INNER

int64_t ns_in_library;

static int64_t enter(uintptr_t place)
{
    (void)place;
    depth++;
    return now_ns(CLOCK_MONOTONIC);
}

static void leave(int64_t start)
{
    int64_t ns = now_ns(CLOCK_MONOTONIC) - start;
    ns_in_library += --depth ? 0 : ns;
}

#else

extern int64_t ns_in_library;

enum { BLOCK_NS = 2000000000, FEWEST_TIMED = 4, LONG_CALL_NS = 20000, KINDS = 1 << 14 };
enum hit { BY_NOTHING, BY_SAMPLE, BY_HEARTBEAT, HITS };

struct stretch {
    double ns;
    enum hit hit;
};

static struct block {
    int64_t wall_ns, cpu_ns, process_ns; /* at its start */
    double calls, added_ns;
    struct effect {
        double count, weight, excess_ns;
    } effects[HITS];
} block;

static const volatile struct record_header *header; /* NULL in a bare run */
static live_task *task;
static uint64_t samples, heartbeat;
static uint64_t places; /* 16 bits for each of the latest calls */
static int64_t first_ns, entered_cpu_ns, left_cpu_ns;

static enum hit count_hits(void)
{
    if (!header)
        return BY_NOTHING;
    uint64_t samples_before = samples, heartbeat_before = heartbeat;
    samples = task->samples[RECORD_IN_PROGRAM] + task->samples[RECORD_IN_MPI] +
              task->samples[RECORD_IN_OPENMP] - task->spared_samples;
    heartbeat = header->heartbeat;
    block.effects[BY_SAMPLE].count += (double)(int64_t)(samples - samples_before);
    block.effects[BY_HEARTBEAT].count += heartbeat != heartbeat_before;
    return samples != samples_before       ? BY_SAMPLE
           : heartbeat != heartbeat_before ? BY_HEARTBEAT
                                           : BY_NOTHING;
}

/* A stretch that happens to be long is the likelier to be hit. So those that are not hit are
 * weighed by their length, and show how much of the excess is chance. */
static void add_stretch(struct stretch after)
{
    static struct history {
        uint64_t places;
        struct stretch before, middle;
    } kinds[KINDS];
    struct history *kind = &kinds[(places * 0x9e3779b97f4a7c15U >> 32) % KINDS];
    if (kind->places != places)
        *kind = (struct history){.places = places};
    if (kind->before.ns > 0 && !kind->before.hit && !after.hit) {
        struct effect *effect = &block.effects[kind->middle.hit];
        double weight = kind->middle.hit ? 1 : kind->middle.ns;
        effect->weight += weight;
        effect->excess_ns += weight * (kind->middle.ns - (kind->before.ns + after.ns) / 2);
    }
    kind->before = kind->middle;
    kind->middle = after;
}

static double cost_ns(enum hit hit)
{
    const struct effect *effect = &block.effects[hit], *chance = &block.effects[BY_NOTHING];
    return effect->count ? effect->excess_ns / effect->weight - chance->excess_ns / chance->weight
                         : 0;
}

static void start_block(int64_t wall_ns)
{
    block = (struct block){.wall_ns = wall_ns,
                           .process_ns = now_ns(CLOCK_PROCESS_CPUTIME_ID),
                           .cpu_ns = now_ns(CLOCK_THREAD_CPUTIME_ID)};
}

/* The seconds at its start and end, and pairs of a number in each second and the nanoseconds of
 * each: for calls, samples and heartbeats. Last, the other threads' nanoseconds in each second. */
static void end_block(int64_t wall_ns)
{
    for (enum hit hit = BY_SAMPLE; hit < HITS; hit++)
        if (block.effects[hit].count && block.effects[hit].weight < FEWEST_TIMED)
            return;
    double process = (double)(now_ns(CLOCK_PROCESS_CPUTIME_ID) - block.process_ns) / 1e9;
    double cpu = (double)(now_ns(CLOCK_THREAD_CPUTIME_ID) - block.cpu_ns) / 1e9;
    double wall = (double)(wall_ns - block.wall_ns) / 1e9;
    static int file;
    if (!file)
        file = open("blocks", O_WRONLY | O_CREAT | O_APPEND, 0666);
    dprintf(file, "%.1f %.1f %.0f %.1f %.2f %.0f %.2f %.0f %.0f\n",
            (double)(block.wall_ns - first_ns) / 1e9, (double)(wall_ns - first_ns) / 1e9,
            block.calls / cpu, block.added_ns / block.calls, block.effects[BY_SAMPLE].count / cpu,
            cost_ns(BY_SAMPLE), block.effects[BY_HEARTBEAT].count / wall, cost_ns(BY_HEARTBEAT),
            (process - cpu) / wall * 1e9);
    start_block(wall_ns);
}

/* False until MPI has started. */
static bool begin(void)
{
    int is_started, rank;
    ((int (*)(int *))dlsym(RTLD_NEXT, "PMPI_Initialized"))(&is_started);
    if (!is_started)
        return false;
    const char *number = getenv("OMPI_COMM_WORLD_RANK");
    rank = atoi(number ? number : getenv("PMI_RANK"));
    if (getenv("ODDRANK_DIR")) {
        header = (const void *)map_record(rank);
        task = await_task(rank, getpid());
    }
    count_hits();
    start_block(first_ns = now_ns(CLOCK_MONOTONIC));
    return true;
}

static int64_t enter(uintptr_t place)
{
    if (depth++ || (!first_ns && !begin()))
        return 0;
    entered_cpu_ns = now_ns(CLOCK_THREAD_CPUTIME_ID);
    places = places << 16 | (place * 0x9e3779b97f4a7c15U) >> 48;
    enum hit hit = count_hits();
    if (left_cpu_ns)
        add_stretch((struct stretch){(double)(entered_cpu_ns - left_cpu_ns), hit});
    ns_in_library = 0;
    return now_ns(CLOCK_MONOTONIC);
}

static void leave(int64_t start)
{
    int64_t end = now_ns(CLOCK_MONOTONIC);
    if (--depth || !start)
        return;
    int64_t added = end - start - ns_in_library;
    /* Another process may have had the core. */
    int64_t coreless =
        added > LONG_CALL_NS ? end - start - (now_ns(CLOCK_THREAD_CPUTIME_ID) - entered_cpu_ns) : 0;
    block.calls++;
    block.added_ns += (double)(coreless > added ? 0 : coreless > 0 ? added - coreless : added);
    if (end - block.wall_ns >= BLOCK_NS)
        end_block(end);
    count_hits();
    left_cpu_ns = now_ns(CLOCK_THREAD_CPUTIME_ID);
}

#endif

/* The script gives a WRAP for each function. */
#ifndef FUNCTIONS
#define FUNCTIONS WRAP(MPI_Send)
#endif
FUNCTIONS
