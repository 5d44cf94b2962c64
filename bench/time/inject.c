/* A preload that makes one rank slow down or leak. It goes in front of the recorder.
 *
 *     INJECT="FUNCTION RANK ONSET AMOUNT"    from ONSET seconds after that rank's start
 *     INJECT_LOG=FILE                        gets "struck UNIX_NS", and at the end "reached AMOUNT"
 *
 * FUNCTION is one of `faults`. AMOUNT is how many times as long the work takes, or MB a second.
 * Work is counted in sends and reductions, and each is charged by their pace before the onset.
 */
#include <dlfcn.h>
#include <fcntl.h>
#include <mpi.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#if __has_attribute(noipa)
#define FRAME __attribute__((noipa))
#else
#define FRAME __attribute__((noinline))
#endif
#define NO_TAIL_CALL() __asm__ volatile("" ::: "memory")

enum { TABLE_SIZE = 4096, BLOCK_BYTES = 65536, FILE_BLOCKS = 256, MESSAGE_BYTES = 1000 };

/* The pace is measured from this part of the time to the onset, which leaves out the start-up. */
static const double PACE_FROM = 0.6;
/* Shorter sleeps would be mostly the timer's slack. */
static const double LEAST_DELAY = 0.0005;

static double owed_seconds, leaked_bytes;
static volatile uint32_t table[TABLE_SIZE];

static void require(bool condition, const char *what)
{
    if (!condition) {
        fprintf(stderr, "inject: cannot %s\n", what);
        abort();
    }
}

/* ---- Each fault does a small piece, and is called until enough is done. ---- */

FRAME static void rebuild_table(void)
{
    for (uint32_t i = 0; i < 8 * TABLE_SIZE; i++)
        table[i % TABLE_SIZE] = table[i * 7 % TABLE_SIZE] * 2654435761U + i;
}

FRAME static void search_neighbours(void)
{
    uint32_t at = 0;
    for (uint32_t i = 0; i < 4 * TABLE_SIZE; i++)
        at = (table[at] + at * 5 + 1) % TABLE_SIZE;
    table[0] = at;
}

FRAME static void refine_cells(void)
{
    double root = 1;
    for (uint32_t i = 0; i < TABLE_SIZE; i++)
        root = (root + (i + table[i]) / root) / 2 + 1;
    table[0] = root > 2;
}

FRAME static void await_licence(void)
{
    time_t seconds = (time_t)owed_seconds;
    nanosleep(&(struct timespec){seconds, (long)((owed_seconds - (double)seconds) * 1e9)}, NULL);
    NO_TAIL_CALL();
}

static int write_block(void)
{
    static char block[BLOCK_BYTES];
    static int file = -1;
    static off_t blocks;
    if (file < 0)
        file = open("injected.dat", O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    require(pwrite(file, block, sizeof block, blocks++ % FILE_BLOCKS * BLOCK_BYTES) > 0,
            "write injected.dat");
    return file;
}

FRAME static void write_trace(void)
{
    write_block();
    NO_TAIL_CALL();
}

FRAME static void flush_journal(void)
{
    require(fdatasync(write_block()) == 0, "flush injected.dat");
    NO_TAIL_CALL();
}

__attribute__((always_inline)) static inline void leak(size_t size)
{
    static void *volatile latest;
    latest = malloc(size);
    require(latest, "allocate");
    memset(latest, 1, size);
    leaked_bytes += (double)size;
}

FRAME static void keep_history(void)
{
    leak(BLOCK_BYTES);
}

FRAME static void cache_message(void)
{
    leak(MESSAGE_BYTES);
}

static const struct fault {
    const char *name;
    void (*function)(void);
    bool leaks;
} faults[] = {
    {"rebuild_table", rebuild_table, false}, {"search_neighbours", search_neighbours, false},
    {"refine_cells", refine_cells, false},   {"await_licence", await_licence, false},
    {"write_trace", write_trace, false},     {"flush_journal", flush_journal, false},
    {"keep_history", keep_history, true},    {"cache_message", cache_message, true},
};

/* ---- When, and how much ---- */

static const struct fault *fault;
static long fault_rank;
static double start, onset, amount;

static struct stretch {
    double from, to, calls;
} before, after;

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static void extend(struct stretch *stretch, double time)
{
    if (stretch->from)
        stretch->calls++;
    else
        stretch->from = time;
    stretch->to = time;
}

static double pace(const struct stretch *stretch)
{
    return (stretch->to - stretch->from) / stretch->calls;
}

__attribute__((constructor)) static void read_plan(void)
{
    char *plan = getenv("INJECT");
    if (!plan)
        return;
    size_t length = strcspn(plan, " ");
    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++)
        if (strlen(faults[i].name) == length && !strncmp(plan, faults[i].name, length))
            fault = &faults[i];
    fault_rank = strtol(plan + length, &plan, 10);
    onset = strtod(plan, &plan);
    amount = strtod(plan, NULL);
    require(fault && amount > 0, "understand INJECT");
    start = now();
}

static FILE *open_log(void)
{
    const char *path = getenv("INJECT_LOG");
    FILE *log = path ? fopen(path, "a") : NULL;
    require(log, "open INJECT_LOG");
    return log;
}

static void log_onset(void)
{
    struct timespec time;
    clock_gettime(CLOCK_REALTIME, &time);
    FILE *log = open_log();
    fprintf(log, "struck %lld%09ld\n", (long long)time.tv_sec, time.tv_nsec);
    fclose(log);
}

__attribute__((destructor)) static void log_amount(void)
{
    if (!after.calls)
        return;
    FILE *log = open_log();
    fprintf(log, "reached %.2f\n",
            fault->leaks ? leaked_bytes / 1e6 / (after.to - after.from)
                         : pace(&after) / pace(&before));
    fclose(log);
}

static void delay(double time)
{
    owed_seconds += (amount - 1) * pace(&before);
    if (owed_seconds < LEAST_DELAY)
        return;
    double end = time + owed_seconds;
    while (owed_seconds > 0) {
        fault->function();
        owed_seconds = end - now();
    }
}

FRAME static void count_work(void)
{
    static int own_rank = -1;
    if (own_rank < 0)
        PMPI_Comm_rank(MPI_COMM_WORLD, &own_rank);
    if (!fault || own_rank != fault_rank)
        return;
    double time = now();
    if (time - start < onset || !before.calls) {
        if (time - start >= PACE_FROM * onset)
            extend(&before, time);
        return;
    }
    if (!after.from)
        log_onset();
    extend(&after, time);
    if (!fault->leaks)
        delay(time);
    while (fault->leaks && leaked_bytes < (time - after.from) * amount * 1e6)
        fault->function();
}

/* Both functions end in a jump. So a call's stack has no frame of ours, and a fault's has none
 * that is named like a function of MPI. */
#define WRAP(name, parameters, arguments)                                                          \
    FRAME static int before_##name parameters                                                      \
    {                                                                                              \
        static __typeof__(MPI_##name) *next;                                                       \
        if (!next)                                                                                 \
            *(void **)&next = dlsym(RTLD_NEXT, "MPI_" #name);                                      \
        count_work();                                                                              \
        return next arguments;                                                                     \
    }                                                                                              \
    int MPI_##name parameters                                                                      \
    {                                                                                              \
        return before_##name arguments;                                                            \
    }

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): MPIs name them differently. */
WRAP(Send, (const void *data, int n, MPI_Datatype type, int to, int tag, MPI_Comm comm),
     (data, n, type, to, tag, comm))
WRAP(Isend,
     (const void *data, int n, MPI_Datatype type, int to, int tag, MPI_Comm comm,
      MPI_Request *request),
     (data, n, type, to, tag, comm, request))
WRAP(Sendrecv,
     (const void *in, int n, MPI_Datatype type, int to, int tag, void *out, int m,
      MPI_Datatype out_type, int from, int out_tag, MPI_Comm comm, MPI_Status *status),
     (in, n, type, to, tag, out, m, out_type, from, out_tag, comm, status))
WRAP(Allreduce, (const void *in, void *out, int n, MPI_Datatype type, MPI_Op op, MPI_Comm comm),
     (in, out, n, type, op, comm))
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
