/* course FOLDER [RANKS [WINDOWS]]: a job with windows of 1 s, in which rank 2 turns slow at 4 s and
 * the others wait for it. From 6 s to 7 s it has half a core, and at the end it crashes. Rank 0
 * starts 1 s before the others. */
#include <signal.h>
#include <stdlib.h>

#include "plugin/record/format_timeline.h"
#include "tests/io/synthetic.h"

#define MS UINT64_C(1000000)

static void add_window(synthetic_rank *rank, bool is_slow, bool has_shared_core, uint64_t *steps)
{
    bool is_cause = is_slow && synthetic_header(rank)->rank == 2;
    uint64_t relaxing = (is_slow ? 200 : 800) * MS, rebuilding = is_cause ? 750 * MS : 0;
    uint64_t waiting = 1000 * MS - relaxing - rebuilding, calls = is_slow ? 25 : 100;
    record_ref reduce = synthetic_path(rank, "main@heat.c:12;MPI_Allreduce");
    record_ref rebuild = synthetic_path(rank, "main@heat.c:11;rebuild\"\033@mesh.c:88");
    *steps += calls;
    struct record_window window = {
        .heartbeats = 10,
        .start = synthetic_pass_time(rank, 0),
        .calls = calls,
        .collectives = calls,
        .mpi_ns = waiting,
        .computing_ns = relaxing + rebuilding,
        .resident_bytes = 5000000,
        .pacers = {{reduce, (float)*steps}},
        .sampled = {{synthetic_path(rank, "main@heat.c:10;relax@heat.c:30"), (float)relaxing},
                    {is_cause ? rebuild : 0, (float)rebuilding}},
        .waiting = {{reduce, (float)waiting}},
        .growing = {{is_cause ? rebuild : 0, is_cause ? 4096 : 0}},
        .waiting_calls = {(float)calls}};
    if (is_cause && has_shared_core) {
        window.coreless_ns = window.computing_ns /= 2;
        window.sampled[0].amount /= 2;
        window.sampled[1].amount /= 2;
    }
    window.end = synthetic_pass_time(rank, 1000 * MS);
    *(struct record_window *)synthetic_add(rank, RECORD_WINDOWS, sizeof window) = window;
}

static void add_last_calls(synthetic_rank *rank)
{
    struct record_arguments send = synthetic_no_arguments;
    send.destination = 1;
    send.send_tag = 7;
    send.bytes = 80;
    synthetic_call(rank, synthetic_path(rank, "main@heat.c:13;halo@heat.c:20;MPI_Send"), send);
    if (synthetic_header(rank)->rank == 2)
        g_strlcpy(synthetic_ending(rank, RECORD_ENDING_SIGNAL, SIGFPE,
                                   synthetic_path(rank, "main@heat.c:14"))
                      ->text,
                  "SIGFPE", 8);
    else
        synthetic_collective(rank, synthetic_world(rank),
                             synthetic_path(rank, "main@heat.c:15;MPI_Barrier"), synthetic_barrier)
            ->end = 0;
    synthetic_header(rank)->heartbeat = synthetic_pass_time(rank, 2000 * MS);
}

int main(int argc, char **argv)
{
    if (argc < 2)
        return 2;
    int size = argc > 2 ? (int)strtol(argv[2], NULL, 10) : 4;
    int seconds = argc > 3 ? (int)strtol(argv[3], NULL, 10) : 12;
    g_autoptr(synthetic_job) job = synthetic_job_new(argv[1], size);
    for (int number = 0; number < size; number++) {
        synthetic_rank *rank = synthetic_rank_new(job, number);
        int start = number > 0;
        synthetic_header(rank)->start_unix_ns += (uint64_t)start * 1000 * MS;
        uint64_t steps = 0;
        for (int second = start; second < seconds; second++)
            add_window(rank, second >= 4, second == 6, &steps);
        add_last_calls(rank);
        synthetic_rank_write(rank);
    }
    synthetic_job_finish(job);
    return 0;
}
