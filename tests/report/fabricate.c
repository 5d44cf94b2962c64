/* fabricate KIND RANKS FOLDER: writes the records of a job for the tests of oddrank report. */
#include <signal.h>
#include <stdlib.h>

#include "tests/io/synthetic.h"

#define MS INT64_C(1000000)
#define MAIN "libc.so.6!__libc_start_main;main@heat.c:130;"
#define HALO MAIN "advance@heat.c:75;exchange@halo.c:"
#define REDUCTION MAIN "relax@heat.c:81;MPI_Allreduce"
#define LOOP MAIN "advance@heat.c:77;find_cell@mesh.c:212"

enum { ODD_RANK = 5, TAG = 7 };

static struct record_arguments message(int destination, int source, uint64_t bytes)
{
    return (struct record_arguments){.communicator = RECORD_WORLD_ID,
                                     .bytes = bytes,
                                     .destination = destination,
                                     .send_tag = destination < 0 ? RECORD_NOBODY : TAG,
                                     .source = source,
                                     .receive_tag = source < 0 ? RECORD_NOBODY : TAG};
}

static struct record_call *reduce(synthetic_rank *rank)
{
    struct record_collective sum = {
        .root = RECORD_NOBODY, .operation = RECORD_OP_SUM, .agreed_bytes = 8};
    return synthetic_collective(rank, synthetic_world(rank), synthetic_path(rank, REDUCTION), sum);
}

static void stall(synthetic_rank *rank)
{
    synthetic_header(rank)->idle_ns = 70000 * MS;
    synthetic_pass_time(rank, 70000 * MS);
}

static void hang_in(synthetic_rank *rank, int number, const char *loop)
{
    reduce(rank);
    if (abs(number - ODD_RANK) == 1) {
        struct record_arguments receive = message(RECORD_NOBODY, ODD_RANK, 80);
        record_ref posted = synthetic_path(rank, HALO "40;MPI_Irecv");
        synthetic_call(rank, posted, receive);
        synthetic_request(rank, posted, receive, true);
        synthetic_call(rank, synthetic_path(rank, HALO "48;MPI_Waitall"), synthetic_no_arguments)
            ->end = 0;
    } else if (number != ODD_RANK) {
        reduce(rank)->end = 0;
    }
    stall(rank);
    if (number != ODD_RANK)
        return;
    synthetic_sighting(rank, synthetic_path(rank, loop), RECORD_SIGHTING_RUNNING);
    record_ref idle = synthetic_path(rank, "log_writer@log.c:9;libc.so.6!read");
    for (int i = 1; i <= 3; i++)
        synthetic_sighting(rank, idle, RECORD_SIGHTING_BLOCKED)->tid += i;
}

static void hang(synthetic_rank *rank, int number)
{
    hang_in(rank, number, LOOP);
}

static void hostile(synthetic_rank *rank, int number)
{
    g_strlcpy(synthetic_header(rank)->host, "n\033[2J\177\302\233", 16);
    hang_in(rank, number, "a\"<b>&\\N\033]0@x\r\ny.c:1;tab\there@\a.c:2");
}

static void stripped(synthetic_rank *rank, int number)
{
    synthetic_call(rank, synthetic_path(rank, "libfoo.so!;MPI_Send"), synthetic_no_arguments);
    hang_in(rank, number, "?;libfoo.so!;libbar.so!solve");
}

static void patchy(synthetic_rank *rank, int number)
{
    hang(rank, number);
    if (number < 2)
        synthetic_header(rank)->flags |= RECORD_SNAPSHOT;
    if (number == 3)
        synthetic_header(rank)->lost = (struct record_losses){.calls = 1200, .messages = 3};
}

static void crash(synthetic_rank *rank, int number)
{
    reduce(rank);
    if (number != ODD_RANK) {
        reduce(rank)->end = 0;
        return;
    }
    g_strlcpy(
        synthetic_ending(rank, RECORD_ENDING_SIGNAL, SIGSEGV, synthetic_path(rank, LOOP))->text,
        "SIGSEGV", 8);
}

static void cycle(synthetic_rank *rank, int number)
{
    int next = (number + 1) % synthetic_header(rank)->world_size;
    synthetic_call(rank, synthetic_path(rank, HALO "30;MPI_Recv"), message(RECORD_NOBODY, next, 80))
        ->end = 0;
    stall(rank);
}

/* Every rank has a deep stack of its own. */
static void scattered(synthetic_rank *rank, int number)
{
    g_autoptr(GString) frames = g_string_new(MAIN);
    for (int depth = 0; depth < 30; depth++)
        g_string_append_printf(frames, "descend@tree.c:%d;", 1 + (number >> depth / 3 & 1));
    g_string_append(frames, number == ODD_RANK ? "spin@tree.c:9" : "MPI_Recv");
    if (number == ODD_RANK) {
        hang_in(rank, number, frames->str);
        return;
    }
    synthetic_call(rank, synthetic_path(rank, frames->str), message(RECORD_NOBODY, ODD_RANK, 8))
        ->end = 0;
    stall(rank);
}

static void running(synthetic_rank *rank, int number G_GNUC_UNUSED)
{
    reduce(rank);
    synthetic_header(rank)->heartbeat = synthetic_pass_time(rank, MS);
    synthetic_header(rank)->heartbeat_unix_ns = (uint64_t)g_get_real_time() * 1000 + 600000 * MS;
}

static void count(synthetic_rank *rank, const char *frames, int64_t calls, int64_t time_ms)
{
    record_ref path = synthetic_path(rank, frames);
    *synthetic_value(rank, path, SYNTHETIC_CALLS) = calls;
    *synthetic_value(rank, path, SYNTHETIC_TIME) = time_ms * MS;
}

static void sample(synthetic_rank *rank, int64_t in_relax, int64_t in_output)
{
    uint32_t samples = synthetic_metric(
        rank, (struct record_metric){.depends_on_timing = true, .name = "samples"});
    synthetic_other_value(rank, samples, synthetic_path(rank, MAIN "relax@heat.c:60"), 0,
                          in_relax / 2);
    synthetic_other_value(rank, samples, synthetic_path(rank, MAIN "relax@heat.c:61"), 0,
                          in_relax / 2);
    synthetic_other_value(rank, samples, synthetic_path(rank, MAIN "output@io.c:5"), 0, in_output);
}

/* Times, polls and samples scatter as they do in any run. */
static void healthy(synthetic_rank *rank, int number)
{
    count(rank, MAIN "MPI_Init", 1, 2000);
    count(rank, REDUCTION, 1000, 900 + 30 * (number % 7));
    count(rank, HALO "48;MPI_Waitall", 1000, number == 2 ? 9 : 1);
    if (number % 3)
        count(rank, HALO "50;MPI_Test", number == 1 ? 90000 : 50, 1);
    sample(rank, 400 + 8 * number, number == 4 ? 24 : 2);
    synthetic_pass_time(rank, 12000 * MS);
    synthetic_finalize(rank);
}

/* The odd rank computes for longer. Its neighbours wait for it, and then keep the rest waiting. */
static void uneven(synthetic_rank *rank, int number)
{
    bool is_neighbour = abs(number - ODD_RANK) == 1;
    count(rank, MAIN "MPI_Init", 1, 2000);
    count(rank, REDUCTION, 1000, number == ODD_RANK || is_neighbour ? 100 : 4100);
    count(rank, HALO "48;MPI_Waitall", 1000, is_neighbour ? 4100 : 100);
    count(rank, HALO "44;MPI_Send", number == 3 ? 999 : 1000, 10);
    if (number == 0)
        count(rank, MAIN "output@io.c:12;MPI_File_write", 2, 50);
    sample(rank, number == ODD_RANK ? 900 : 500, 2);
    synthetic_pass_time(rank, 12000 * MS);
    synthetic_finalize(rank);
}

static const struct kind {
    const char *name;
    void (*fill)(synthetic_rank *rank, int number);
} kinds[] = {
    {"hang", hang},       {"hostile", hostile}, {"stripped", stripped},   {"patchy", patchy},
    {"crash", crash},     {"cycle", cycle},     {"scattered", scattered}, {"running", running},
    {"healthy", healthy}, {"uneven", uneven},
};

int main(int argc, char **argv)
{
    for (size_t k = 0; argc == 4 && k < G_N_ELEMENTS(kinds); k++) {
        if (!g_str_equal(argv[1], kinds[k].name))
            continue;
        int size = atoi(argv[2]);
        g_autoptr(synthetic_job) job = synthetic_job_new(argv[3], size);
        for (int number = 0; number < size; number++) {
            synthetic_rank *rank = synthetic_rank_new(job, number);
            kinds[k].fill(rank, number);
            synthetic_rank_write(rank);
        }
        synthetic_job_finish(job);
        return 0;
    }
    return 2;
}
