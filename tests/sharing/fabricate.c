/* Writes a job with known sharing and messages: fabricate RANKS FOLDER [VARIANT].
 * Each rank sends to the next, and the last rank has three threads that share.
 * The variant is "damaged", or one of add_pair()'s. */
#include <stdlib.h>

#include "tests/io/synthetic.h"

#define MS UINT64_C(1000000)
#define ADD(type, entry) (*(__typeof__(entry) *)synthetic_add(rank, type, sizeof(entry)) = (entry))

static void add_sharing(synthetic_rank *rank, bool is_damaged)
{
    record_ref fill = synthetic_path(rank, "main@a.c:9;fill@a.c:3");
    record_ref use = synthetic_path(rank, "main@a.c:9;use@a.c:5");
    struct record_datum block = {RECORD_MEMORY_HEAP, synthetic_path(rank, "main@a.c:7"), 8, 64};
    uint32_t judged = synthetic_metric(
        rank, (struct record_metric){.unit = RECORD_UNIT_DURATION, .name = "sharing_judged"});
    synthetic_other_value(rank, judged, fill, 0, 1000 * MS);
    int32_t pid = synthetic_header(rank)->pid;
    ADD(RECORD_SHARERS, ((struct record_sharer){1, pid, "main"}));
    ADD(RECORD_SHARERS, ((struct record_sharer){RECORD_SHARER_LIMIT, 0, ""}));
    ADD(RECORD_SHARERS, ((struct record_sharer){2, pid + 1, "a,\"b\033"}));
    ADD(RECORD_EXCHANGES, ((struct record_exchange){1, 2, {100 * MS, 0, 0, 200 * MS}}));
    ADD(RECORD_EXCHANGES, ((struct record_exchange){2, 1, {0, 0, 0, 100 * MS}}));
    ADD(RECORD_CONFLICTS,
        ((struct record_conflict){fill, fill, 3, 0, block, block, 300 * MS, 30, .sharers = {3}}));
    ADD(RECORD_CONFLICTS, ((struct record_conflict){fill,
                                                    use,
                                                    0,
                                                    0,
                                                    {RECORD_MEMORY_STACK, 0, 0, 0},
                                                    {RECORD_MEMORY_STACK, 0, 0, 0},
                                                    100 * MS,
                                                    3,
                                                    .sharers = {3}}));
    if (!is_damaged)
        return;
    const struct record_datum wild = {RECORD_MEMORY_STATIC, 12, UINT64_MAX, UINT64_MAX};
    ADD(RECORD_SHARERS, ((struct record_sharer){UINT32_MAX, -1, ""}));
    ADD(RECORD_SHARERS, ((struct record_sharer){2, -1, ""}));
    ADD(RECORD_EXCHANGES, ((struct record_exchange){UINT32_MAX, 7, {UINT64_MAX, UINT64_MAX}}));
    ADD(RECORD_CONFLICTS,
        ((struct record_conflict){fill, use, 99, 0, block, block, 1, 1, .sharers = {0}}));
    ADD(RECORD_CONFLICTS, ((struct record_conflict){12, 0, 2, 1, wild, block, UINT64_MAX,
                                                    UINT64_MAX, .sharers = {UINT64_MAX}}));
    synthetic_peer(rank, INT32_MAX)->sent.messages = 1;
}

/* Two threads. One loads what the other stored: in an "update", a "lock" or a "handover". Or they
 * share nothing, and ran for "long" or were "brief". */
static void add_pair(synthetic_rank *rank, const char *variant)
{
    bool is_lock = g_str_equal(variant, "lock"), is_brief = g_str_equal(variant, "brief");
    record_ref store =
        synthetic_path(rank, is_lock ? "main@a.c:9;add@a.c:3;libc.so.6!pthread_mutex_lock"
                                     : "main@a.c:9;add@a.c:3");
    record_ref load =
        g_str_equal(variant, "handover") ? synthetic_path(rank, "main@a.c:9;add@a.c:4") : store;
    struct record_datum block = {RECORD_MEMORY_HEAP, synthetic_path(rank, "main@a.c:7"), 8, 64};
    uint32_t judged = synthetic_metric(
        rank, (struct record_metric){.unit = RECORD_UNIT_DURATION, .name = "sharing_judged"});
    synthetic_other_value(rank, judged, store, 0, (is_brief ? 60 : 1000) * (int64_t)MS);
    int32_t pid = synthetic_header(rank)->pid;
    ADD(RECORD_SHARERS, ((struct record_sharer){1, pid, "main"}));
    ADD(RECORD_SHARERS, ((struct record_sharer){2, pid + 1, "worker"}));
    if (is_brief || g_str_equal(variant, "long"))
        return;
    ADD(RECORD_EXCHANGES, ((struct record_exchange){1, 2, {300 * MS, 0, 0, 0}}));
    ADD(RECORD_CONFLICTS,
        ((struct record_conflict){store, load, 0, 0, block, block, 300 * MS, 30, .sharers = {3}}));
}

int main(int argc, char **argv)
{
    int size = argc > 2 ? (int)strtol(argv[1], NULL, 10) : 0;
    if (size < 2)
        return 2;
    g_autoptr(synthetic_job) job = synthetic_job_new(argv[2], size);
    for (int number = 0; number < size; number++) {
        synthetic_rank *rank = synthetic_rank_new(job, number);
        int before = (number + size - 1) % size;
        synthetic_peer(rank, (number + 1) % size)->sent =
            (struct record_traffic){.messages = 2, .bytes = 1000 * (uint64_t)(number + 1)};
        synthetic_peer(rank, before)->received =
            (struct record_traffic){.messages = 2, .bytes = 1000 * (uint64_t)(before + 1)};
        if (number == size - 1 && argc > 3 && !g_str_equal(argv[3], "damaged"))
            add_pair(rank, argv[3]);
        else if (number == size - 1)
            add_sharing(rank, argc > 3);
        synthetic_finalize(rank);
        synthetic_rank_write(rank);
    }
    synthetic_job_finish(job);
    return 0;
}
