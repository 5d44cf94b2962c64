/* fabricate_speed RANKS FOLDER [TRAIT...]: a finished job of 10 s with samples and threads' times.
 * Without traits it is healthy, and its samples scatter by chance. */
#include <stdlib.h>
#include <string.h>

#include "tests/io/synthetic.h"

#define MS INT64_C(1000000)
#define MAIN "libc.so.6!__libc_start_main;main@heat.c:130;"
#define STEP MAIN "step@heat.c:70;"

enum { ODD_RANK = 1, RANKS_ON_A_HOST = 4, LONG_WEIGHT = 16 };

static const char *const *traits;

static bool has(const char *trait)
{
    return g_strv_contains(traits, trait);
}

static uint32_t declare(synthetic_rank *rank, const char *name, enum record_unit unit)
{
    struct record_metric metric = {.unit = unit, .depends_on_timing = true};
    g_strlcpy(metric.name, name, sizeof metric.name);
    return synthetic_metric(rank, metric);
}

static void put(synthetic_rank *rank, uint32_t metric, const char *first, const char *second,
                int64_t value)
{
    synthetic_other_value(rank, metric, synthetic_path(rank, first),
                          second ? synthetic_path(rank, second) : 0, value);
}

static int64_t by_chance(int mean)
{
    int64_t count = 0;
    for (int i = 0; i < 4 * mean; i++)
        count += g_random_int_range(0, 4) == 0;
    return count;
}

/* A short function of a long run, whose samples are few and heavy. */
static void add_weighted_samples(synthetic_rank *rank, uint32_t samples, int number)
{
    bool is_slow = has("slow") && number == ODD_RANK;
    put(rank, samples, STEP "relax@heat.c:60", NULL, LONG_WEIGHT * by_chance(is_slow ? 150 : 20));
    synthetic_header(rank)->sampling.weight = has("unweighted") ? 0 : LONG_WEIGHT;
}

static void add_samples(synthetic_rank *rank, int number)
{
    uint32_t samples = declare(rank, "samples", RECORD_UNIT_COUNT);
    int64_t rate = has("dense") ? 10 : 1;
    synthetic_header(rank)->sampling =
        (struct record_sampling){RECORD_SAMPLES_CLOCK, 0, 10 * MS / rate};
    if (has("long")) {
        add_weighted_samples(rank, samples, number);
        return;
    }
    bool is_slow = has("slow") && number == ODD_RANK;
    put(rank, samples, STEP "relax@heat.c:60", NULL, rate * (has("slow") ? 300 : by_chance(300)));
    put(rank, samples, STEP "relax@heat.c:61", NULL, rate * (is_slow ? 400 : 100));
    put(rank, samples, STEP "sort@sort.c:9;sort@sort.c:9;sort@sort.c:5", NULL, rate * 100);
    if (!is_slow)
        put(rank, samples, STEP "MPI_Allreduce", NULL, rate * 200);
    /* Caught in the wrapper, and in the library below it. */
    put(rank, samples, STEP "liboddrank.so!;libmpi.so!progress", NULL, is_slow ? 0 : rate * 100);
    *synthetic_value(rank, synthetic_path(rank, STEP "MPI_Allreduce"), SYNTHETIC_CALLS) = 1000;
}

static struct record_task *add_task(synthetic_rank *rank, int tid, uint64_t cores)
{
    struct record_task *task = synthetic_add(rank, RECORD_TASKS, sizeof *task);
    *task = (struct record_task){.state = RECORD_THREAD_LIVE,
                                 .tid = tid,
                                 .threads = 1,
                                 .wall_ns = 10000 * MS,
                                 .affinity = {cores},
                                 .name = "heat\033[2J"};
    return task;
}

static void add_tasks(synthetic_rank *rank, int number)
{
    struct record_header *header = synthetic_header(rank);
    g_snprintf(header->host, sizeof header->host, "n%d", number / RANKS_ON_A_HOST);
    int first_core = has("stacked") && number == ODD_RANK ? 0 : 2 * (number % RANKS_ON_A_HOST);
    uint64_t cores = (has("bound") ? UINT64_C(1) : 3) << first_core;
    bool waits = has("bound") || (has("stacked") && number <= ODD_RANK) ||
                 (has("noisy") && number == ODD_RANK);
    bool is_slow = has("slow") && number == ODD_RANK;

    struct record_task *first = add_task(rank, header->pid, cores);
    first->user_ns = (waits ? 4000 : 8000) * MS;
    first->runnable_ns = waits ? 4000 * MS : 1;
    first->kernel_ns = 500 * MS;
    first->samples[RECORD_IN_PROGRAM] = is_slow ? 800 : 500;
    first->samples[RECORD_IN_MPI] = is_slow ? 0 : 300;
    first->mpi_ns = is_slow ? 0 : 3000 * MS;
    first->blocked_looks[RECORD_IN_PROGRAM] = 2;

    struct record_task *worker = add_task(rank, header->pid + 50000, cores);
    worker->user_ns = first->user_ns;
    worker->runnable_ns = first->runnable_ns;
    worker->samples[RECORD_IN_PROGRAM] = 600;
    worker->samples[RECORD_IN_OPENMP] = 200;
    worker->blocked_looks[RECORD_IN_OPENMP] = 2;
    add_task(rank, header->pid + 100000, cores)->blocked_looks[RECORD_IN_PROGRAM] = 10;
}

/* Of 400 verdicts, 100 are dead: 75 in memset and 25 before a receive. */
static void add_waste(synthetic_rank *rank, int number)
{
    enum record_unit unit = has("exact") ? RECORD_UNIT_BYTES : RECORD_UNIT_DURATION;
    uint32_t dead = declare(rank, "dead_stores", unit),
             judged = declare(rank, "dead_stores_judged", unit);
    const char *fill = STEP "fill@grid.c:20", *buffer = STEP "swap@halo.c:7";
    if (!has("fixed")) {
        put(rank, dead, STEP "clear@grid.c:9;libc.so.6!memset@memset.S:200", fill, 50);
        put(rank, dead, STEP "clear@grid.c:9;libc.so.6!memset@memset.S:210", fill, 25);
        put(rank, dead, buffer, STEP "swap@halo.c:8;MPI_Recv", 25);
    }
    if (has("wasteful") && number == ODD_RANK)
        put(rank, dead, fill, fill, 200);
    uint32_t shares = has("exact") ? 0 : declare(rank, "dead_stores_shares", RECORD_UNIT_COUNT);
    uint32_t squares = has("exact") ? 0 : declare(rank, "dead_stores_squares", RECORD_UNIT_COUNT);
    const char *sites[] = {STEP "clear@grid.c:9;libc.so.6!memset@memset.S:200", buffer, fill, fill};
    for (size_t i = 0; i < G_N_ELEMENTS(sites); i++) {
        put(rank, judged, sites[i], NULL, 100);
        for (uint32_t metric = shares; metric && metric <= squares; metric++)
            put(rank, metric, sites[i], NULL, has("brief") ? 1000 : 100000);
    }
}

/* Both functions take the same time, but the one whose stores are all dead is nine times as fast.
 */
static void add_timed_waste(synthetic_rank *rank)
{
    static const struct {
        const char *name;
        enum record_unit unit;
        int64_t of_fast, of_slow;
    } metrics[] = {{"dead_stores", RECORD_UNIT_DURATION, 100, 0},
                   {"dead_stores_judged", RECORD_UNIT_DURATION, 100, 100},
                   {"dead_stores_shares", RECORD_UNIT_COUNT, 4000000, 4000000},
                   {"dead_stores_squares", RECORD_UNIT_COUNT, 40000000, 40000000},
                   {"loop_timings", RECORD_UNIT_COUNT, 5000, 5000},
                   {"loop_steps", RECORD_UNIT_COUNT, 90000, 90000},
                   {"loop_ns", RECORD_UNIT_COUNT, 10000, 90000}};
    for (size_t i = 0; i < G_N_ELEMENTS(metrics); i++) {
        uint32_t metric = declare(rank, metrics[i].name, metrics[i].unit);
        put(rank, metric, STEP "clear@grid.c:9", NULL, metrics[i].of_fast);
        put(rank, metric, STEP "fill@grid.c:20", NULL, metrics[i].of_slow);
    }
}

/* So many samples, all of them wasted. */
static void add_distant_waste(synthetic_rank *rank, const char *kind, const char *site,
                              int64_t count)
{
    static const char *const suffixes[] = {"", "_judged", "_shares", "_squares"};
    for (size_t i = 0; i < G_N_ELEMENTS(suffixes); i++) {
        g_autofree char *name = g_strconcat(kind, suffixes[i], NULL);
        put(rank, declare(rank, name, i < 2 ? RECORD_UNIT_DURATION : RECORD_UNIT_COUNT), site, NULL,
            1000 * count);
    }
}

static void add_other_waste(synthetic_rank *rank)
{
    if (has("timed"))
        add_timed_waste(rank);
    if (has("slow-code")) {
        declare(rank, "loop_timings", RECORD_UNIT_COUNT);
        add_distant_waste(rank, "silent_stores", STEP "fill@grid.c:20", 200);
    }
    if (has("distant")) {
        add_distant_waste(rank, "silent_stores", STEP "fill@grid.c:20", 4);
        put(rank, declare(rank, "silent_stores_tries", RECORD_UNIT_COUNT), STEP "fill@grid.c:20",
            NULL, 500);
    }
    if (has("compared"))
        add_distant_waste(rank, "same_stores", STEP "update@grid.c:30", 400);
}

int main(int argc, char **argv)
{
    if (argc < 3)
        return 2;
    traits = (const char *const *)argv + 3;
    g_random_set_seed(g_str_hash(argv[2]));
    int size = atoi(argv[1]);
    g_autoptr(synthetic_job) job = synthetic_job_new(argv[2], size);
    for (int number = 0; number < size; number++) {
        synthetic_rank *rank = synthetic_rank_new(job, number);
        add_samples(rank, number);
        add_other_waste(rank);
        if (!has("old"))
            add_tasks(rank, number);
        if (has("watched"))
            add_waste(rank, number);
        for (const char *const *trait = traits; *trait; trait++)
            if (strchr(*trait, '='))
                synthetic_setting(rank, *trait);
        synthetic_pass_time(rank, 10000 * MS);
        synthetic_finalize(rank);
        synthetic_rank_write(rank);
    }
    synthetic_job_finish(job);
    return 0;
}
