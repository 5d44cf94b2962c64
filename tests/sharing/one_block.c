/* Writes a job of two threads with one shared heap block:
 *     one_block FOLDER STORE ACCESS STORED_OFFSET ACCESSED_OFFSET IN_LINE STRIDE WIDTH
 * ALLOCATION... The first allocation is the block's. With a STORE of "-", nothing is shared. */
#include <stdlib.h>

#include "tests/io/synthetic.h"

#define MS UINT64_C(1000000)
#define ADD(type, entry) (*(__typeof__(entry) *)synthetic_add(rank, type, sizeof(entry)) = (entry))

enum {
    FOLDER = 1,
    STORE,
    ACCESS,
    STORED_OFFSET,
    ACCESSED_OFFSET,
    IN_LINE,
    STRIDE,
    WIDTH,
    ALLOCATION
};

static uint16_t number(const char *text)
{
    return (uint16_t)strtol(text, NULL, 10);
}

/* 1,600 samples of 1 ms, and watches that each stand for 16. */
static void add_effort(synthetic_rank *rank)
{
    const uint64_t watch = UINT64_C(16) * RECORD_SHARING_GRAINS;
    struct record_sharing_effort effort = {.is_known = true,
                                           .period_ns = MS,
                                           .watched = 50 * watch,
                                           .watched_squares = 50 * watch * watch};
    for (size_t i = 0; i < RECORD_SHARING_BATCHES; i++)
        effort.samples[i] = 100;
    ADD(RECORD_SHARING_EFFORT, effort);
    uint32_t judged = synthetic_metric(
        rank, (struct record_metric){.unit = RECORD_UNIT_DURATION, .name = "sharing_judged"});
    synthetic_other_value(rank, judged, synthetic_path(rank, "main@a.c:9"), 0, 1600 * MS);
    int32_t pid = synthetic_header(rank)->pid;
    ADD(RECORD_SHARERS, ((struct record_sharer){1, pid, "main"}));
    ADD(RECORD_SHARERS, ((struct record_sharer){2, pid + 1, "worker"}));
}

/* Half of the batches find twice the mean, and the others nothing. */
static void add_conflict(synthetic_rank *rank, char **argv)
{
    record_ref allocation = synthetic_path(rank, argv[ALLOCATION]);
    struct record_conflict conflict = {
        .store = synthetic_path(rank, argv[STORE]),
        .access = synthetic_path(rank, argv[ACCESS]),
        .kind = RECORD_SHARING_FALSE | RECORD_SHARING_WRITES,
        .stored = {RECORD_MEMORY_HEAP, allocation, number(argv[STORED_OFFSET]), 4096},
        .accessed = {RECORD_MEMORY_HEAP, allocation, number(argv[ACCESSED_OFFSET]), 4096},
        .volume_ns = 80 * MS,
        .sightings = 300,
        .sharers = {3},
        .layout = {true, (uint8_t)number(argv[IN_LINE]), 0, number(argv[WIDTH]),
                   number(argv[STRIDE])},
        .loop_ns = 1440 * MS};
    for (size_t i = 0; i < RECORD_SHARING_BATCHES; i += 2)
        conflict.grains[i] = 10 * RECORD_SHARING_GRAINS;
    ADD(RECORD_CONFLICTS, conflict);
    ADD(RECORD_EXCHANGES, ((struct record_exchange){1, 2, {0, 0, 0, 80 * MS}}));
}

int main(int argc, char **argv)
{
    if (argc <= STORE || (argc <= ALLOCATION && !g_str_equal(argv[STORE], "-")))
        return 2;
    g_autoptr(synthetic_job) job = synthetic_job_new(argv[FOLDER], 1);
    synthetic_rank *rank = synthetic_rank_new(job, 0);
    add_effort(rank);
    if (argc > ALLOCATION)
        add_conflict(rank, argv);
    uint32_t sites = synthetic_metric(rank, (struct record_metric){.name = "allocation_sites"});
    for (int i = ALLOCATION; i < argc; i++)
        synthetic_other_value(rank, sites, synthetic_path(rank, argv[i]), 0, 1);
    synthetic_finalize(rank);
    synthetic_rank_write(rank);
    synthetic_job_finish(job);
    return 0;
}
