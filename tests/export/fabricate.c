/* fabricate FOLDER: four ranks whose values are easy to add up, with names that resemble syntax. */
#include "tests/io/synthetic.h"

static void count(synthetic_rank *rank, record_ref path, int64_t calls)
{
    *synthetic_value(rank, path, SYNTHETIC_CALLS) = calls;
    *synthetic_value(rank, path, SYNTHETIC_BYTES) = 8 * calls;
    *synthetic_value(rank, path, SYNTHETIC_FIRST_SEEN) = 100 + synthetic_header(rank)->rank;
}

/* synthetic_path() would split the tag at its ";". */
static record_ref mark(synthetic_rank *rank, const char *callers, const char *tag)
{
    struct record_frame fresh = {.kind = RECORD_FRAME_MARK,
                                 .parent = synthetic_path(rank, callers),
                                 .object = synthetic_text(rank, tag)};
    struct record_frame *frame = synthetic_add(rank, RECORD_FRAMES, sizeof *frame);
    *frame = fresh;
    return synthetic_reference(rank, frame);
}

static void fill(synthetic_rank *rank, int number)
{
    count(rank, synthetic_path(rank, "main@heat.c:10;halo@heat.c:20;MPI_Send"), 10 + number);
    count(rank, synthetic_path(rank, "main@heat.c:10;halo@heat.c:21;MPI_Send"), 100);
    count(rank, synthetic_path(rank, "main@heat.c:11;MPI_Barrier"), 1);
    uint32_t dead = synthetic_metric(
        rank, (struct record_metric){.unit = RECORD_UNIT_BYTES, .name = "dead_stores"});
    record_ref first = synthetic_path(rank, "main@heat.c:12;clear@heat.c:30");
    synthetic_other_value(rank, dead, first, synthetic_path(rank, "main@heat.c:13"), 64);
    synthetic_other_value(rank, dead, first, synthetic_path(rank, "fill@heat.c:40"), 32);
    synthetic_peer(rank, (number + 1) % 4)->sent =
        (struct record_traffic){.messages = 2, .bytes = 100 * (uint64_t)(number + 1)};
    if (number != 3)
        return;
    count(rank, mark(rank, "main@heat.c:14", "=1+2;\"a,b\" <c>&\r\nfn=é\033"), 7);
    count(rank, synthetic_path(rank, "(1) odd@heat.c:50;step 12@heat.c:51"), 5);
}

static void recurse(synthetic_rank *rank, int number G_GNUC_UNUSED)
{
    count(rank, synthetic_path(rank, "main@heat.c:10;split@heat.c:60;MPI_Send"), 1);
    count(rank, synthetic_path(rank, "main@heat.c:10;split@heat.c:61;split@heat.c:60;MPI_Send"), 9);
}

int main(int argc, char **argv)
{
    if (argc < 2)
        return 2;
    g_autoptr(synthetic_job) job = synthetic_job_new(argv[1], 4);
    for (int number = 0; number < 4; number++) {
        synthetic_rank *rank = synthetic_rank_new(job, number);
        (argc > 2 ? recurse : fill)(rank, number);
        synthetic_rank_write(rank);
    }
    synthetic_job_finish(job);
    return 0;
}
