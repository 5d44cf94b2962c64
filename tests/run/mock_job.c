/* mock_job RANKS SECONDS: stands in for a launcher whose ranks are on another host and wait in a
 * barrier, but for the last, which has been outside MPI. All have made no progress for 61 s, or,
 * if `busy` follows, all but the last. Prints how many reads its parent made meanwhile. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "tests/io/synthetic.h"

#define IDLE_NS UINT64_C(61000000000)

static void write_rank(synthetic_job *job, int number, bool is_late, bool is_busy)
{
    synthetic_rank *rank = synthetic_rank_new(job, number);
    if (is_late)
        synthetic_sighting(rank, synthetic_path(rank, "main;solve"), RECORD_SIGHTING_RUNNING);
    else
        synthetic_collective(rank, synthetic_world(rank), synthetic_path(rank, "main;MPI_Barrier"),
                             synthetic_barrier)
            ->end = 0;
    struct record_header *header = synthetic_header(rank);
    header->heartbeat = synthetic_pass_time(rank, IDLE_NS);
    header->heartbeat_unix_ns = (uint64_t)g_get_real_time() * 1000;
    header->heartbeat_interval_ms = 60000;
    header->start_unix_ns = header->heartbeat_unix_ns - IDLE_NS;
    header->idle_ns = is_late && is_busy ? 0 : IDLE_NS;
    g_strlcpy(header->run, g_getenv("ODDRANK_RUN"), sizeof header->run);
    synthetic_rank_write(rank);
}

static long reads_of_parent(void)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/io", getppid());
    g_autofree char *text = NULL;
    if (!g_file_get_contents(path, &text, NULL, NULL))
        return -1;
    return strtol(strstr(text, "syscr:") + strlen("syscr:"), NULL, 10);
}

int main(int argc, char **argv)
{
    int ranks = (int)strtol(argv[1], NULL, 10);
    g_autofree char *folder = g_build_filename(g_getenv("ODDRANK_DIR"), "job-mock", NULL);
    g_autoptr(synthetic_job) job = synthetic_job_new(folder, ranks);
    for (int number = 0; number < ranks; number++)
        write_rank(job, number, number == ranks - 1, argc > 3);
    synthetic_job_finish(job);
    /* The first look passes every rank on its way to the last. */
    sleep(2);
    long before = reads_of_parent();
    sleep((unsigned)strtol(argv[2], NULL, 10));
    printf("%ld\n", before < 0 ? -1 : reads_of_parent() - before);
    return 0;
}
