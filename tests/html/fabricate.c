/* fabricate KIND RANKS FOLDER: writes the records of a job for the tests of the HTML page. */
#include <stdlib.h>

#include "tests/io/synthetic.h"

#define MS INT64_C(1000000)
#define MAIN "libc.so.6!__libc_start_main;main@heat.c:3;"
#define MARKUP "</script><img src=x onerror=alert(1)><!--"

enum { ODD_RANK = 5, TIMED_PATHS = 400, PARTNERS = 80, LIGHT_PATHS = 31000 };

static void count(synthetic_rank *rank, const char *frames, int64_t calls, int64_t time)
{
    record_ref path = synthetic_path(rank, frames);
    *synthetic_value(rank, path, SYNTHETIC_CALLS) += calls;
    *synthetic_value(rank, path, SYNTHETIC_TIME) += time;
}

/* The odd rank runs in `loop`. Its neighbours wait for its message, and the rest in a barrier. */
static void hang_in(synthetic_rank *rank, int number, const char *loop)
{
    count(rank, MAIN "exchange@heat.c:6;MPI_Send", number == ODD_RANK ? 9 : 10, (number + 1) * MS);
    synthetic_peer(rank, number ^ 1)->sent =
        (struct record_traffic){.messages = 10, .bytes = 1000 * (uint64_t)(number + 1)};
    synthetic_peer(rank, number ^ 1)->received =
        (struct record_traffic){.messages = 10, .bytes = 1000 * (uint64_t)((number ^ 1) + 1)};
    struct record_arguments receive = synthetic_no_arguments;
    receive.communicator = RECORD_WORLD_ID;
    receive.source = ODD_RANK;
    receive.receive_tag = 7;
    if (abs(number - ODD_RANK) == 1)
        synthetic_call(rank, synthetic_path(rank, MAIN "exchange@heat.c:7;MPI_Recv"), receive)
            ->end = 0;
    else if (number != ODD_RANK)
        synthetic_collective(rank, synthetic_world(rank),
                             synthetic_path(rank, MAIN "relax@heat.c:10;MPI_Barrier"),
                             synthetic_barrier)
            ->end = 0;
    synthetic_header(rank)->idle_ns = 70000 * MS;
    synthetic_pass_time(rank, 70000 * MS);
    if (number == ODD_RANK)
        synthetic_sighting(rank, synthetic_path(rank, loop), RECORD_SIGHTING_RUNNING);
}

static void hang(synthetic_rank *rank, int number)
{
    hang_in(rank, number, MAIN "find_cell@heat.c:13");
}

static void markup(synthetic_rank *rank, int number)
{
    g_strlcpy(synthetic_header(rank)->host, MARKUP "\033", sizeof synthetic_header(rank)->host);
    count(rank, MAIN "__proto__@heat.c:1;#</script>", 1, 0);
    hang_in(rank, number, MAIN "</script><img src=x onerror=alert(1)>@<b>.c:1");
}

/* Has more values and more pairs of ranks than a page has room for. */
static void crowded(synthetic_rank *rank, int number)
{
    int size = synthetic_header(rank)->world_size;
    for (int i = 1; i <= TIMED_PATHS; i++) {
        g_autofree char *frames = g_strdup_printf(MAIN "part%d@heat.c:1;MPI_Bcast", i);
        count(rank, frames, i == 1 && number == ODD_RANK ? 999 : 1000,
              i * (1000000 * MS + number * MS));
    }
    for (int i = 1; i <= PARTNERS; i++)
        synthetic_peer(rank, (number + i) % size)->sent =
            (struct record_traffic){.messages = 1, .bytes = 8};
    synthetic_finalize(rank);
}

/* Has more call paths than a page has room for, with its two metrics. */
static void bushy(synthetic_rank *rank, int number G_GNUC_UNUSED)
{
    count(rank, MAIN "heavy@heat.c:1;MPI_Send", 1000, MS);
    for (int i = 0; i < LIGHT_PATHS; i++) {
        g_autofree char *frames = g_strdup_printf(MAIN "outer@heat.c:%d;inner@heat.c:%d;MPI_Send",
                                                  i / 200 + 1, i % 200 + 1);
        count(rank, frames, 1, 0);
    }
    synthetic_finalize(rank);
}

/* Sends to the next two ranks, from below code with no names. */
static void send_on(synthetic_rank *rank, int number, int64_t sends)
{
    int size = synthetic_header(rank)->world_size;
    count(rank, MAIN "liba.so!;libb.so!;libc1.so!;libd.so!;exchange@heat.c:6;MPI_Send", sends, MS);
    count(rank, MAIN "relax@heat.c:10;MPI_Barrier", 5, MS);
    synthetic_pass_time(rank, 4000 * MS);
    synthetic_peer(rank, (number + 1) % size)->sent =
        (struct record_traffic){.messages = 1, .bytes = 8};
    synthetic_peer(rank, (number + 2) % size)->sent =
        (struct record_traffic){.messages = 1, .bytes = 8};
    synthetic_finalize(rank);
}

static void even(synthetic_rank *rank, int number)
{
    send_on(rank, number, 100);
}

static void slow(synthetic_rank *rank, int number)
{
    synthetic_pass_time(rank, 6000 * MS);
    even(rank, number);
}

/* The sum over the ranks is the same. */
static void shifted(synthetic_rank *rank, int number)
{
    send_on(rank, number, number == 1 ? 130 : number == 2 ? 70 : 100);
}

/* Has sends behind one wrapper, a recursion, and the top levels of two Python files. */
static void wrap(synthetic_rank *rank, int64_t sends, int64_t bytes)
{
#define WRAPPER "libio.so!stream;libio.so!write;MPI_Send"
    count(rank, "<module>@app.py:1;<module>@mesh.py:2;libio.so!gather;" WRAPPER, sends, MS);
    count(rank, "<module>@app.py:1;<module>@mesh.py:2;libio.so!scatter;" WRAPPER, sends, MS);
    count(rank, "<module>@app.py:1;<module>@mesh.py:4;libio.so!scatter;" WRAPPER, sends, MS);
    count(rank, "<module>@app.py:2;visit;descend;visit;descend;MPI_Barrier", 7, MS);
    count(rank, "<module>@app.py:3;MPI_Bcast", 1, MS);
    *synthetic_value(rank, synthetic_path(rank, "<module>@app.py:3;MPI_Bcast"), SYNTHETIC_BYTES) =
        bytes;
    synthetic_finalize(rank);
}

static void wrapped(synthetic_rank *rank, int number G_GNUC_UNUSED)
{
    wrap(rank, 100, 500000);
}

static void rewrapped(synthetic_rank *rank, int number)
{
    wrap(rank, number == 1 ? 90 : 100, number == 1 ? 500008 : 500000);
}

#define ADD(type, entry) (*(__typeof__(entry) *)synthetic_add(rank, type, sizeof(entry)) = (entry))

/* Two threads store to one line, for 100 ms more on each rank. */
static void threaded(synthetic_rank *rank, int number)
{
    record_ref store = synthetic_path(rank, MAIN "exchange@heat.c:6");
    record_ref access = synthetic_path(rank, MAIN "relax@heat.c:10");
    struct record_datum block = {RECORD_MEMORY_HEAP, synthetic_path(rank, "main@heat.c:2"), 8, 64};
    uint32_t judged = synthetic_metric(
        rank, (struct record_metric){.unit = RECORD_UNIT_DURATION, .name = "sharing_judged"});
    synthetic_other_value(rank, judged, store, 0, 1000 * MS);
    int32_t pid = synthetic_header(rank)->pid;
    uint64_t volume = (uint64_t)(100 * MS * (number + 1));
    ADD(RECORD_SHARERS, ((struct record_sharer){1, pid, "main"}));
    ADD(RECORD_SHARERS, ((struct record_sharer){2, pid + 1, "worker"}));
    ADD(RECORD_EXCHANGES, ((struct record_exchange){1, 2, {0, 0, 0, volume}}));
    ADD(RECORD_CONFLICTS,
        ((struct record_conflict){store, access, 3, 0, block, block, volume, 30, .sharers = {3}}));
    synthetic_finalize(rank);
}

static const struct kind {
    const char *name;
    void (*fill)(synthetic_rank *rank, int number);
} kinds[] = {{"hang", hang},          {"markup", markup},     {"crowded", crowded},
             {"bushy", bushy},        {"threaded", threaded}, {"even", even},
             {"shifted", shifted},    {"slow", slow},         {"wrapped", wrapped},
             {"rewrapped", rewrapped}};

int main(int argc, char **argv)
{
    const struct kind *kind = NULL;
    for (size_t k = 0; argc == 4 && k < G_N_ELEMENTS(kinds); k++)
        kind = g_str_equal(argv[1], kinds[k].name) ? &kinds[k] : kind;
    if (!kind)
        return 2;
    g_autoptr(synthetic_job) job = synthetic_job_new(argv[3], atoi(argv[2]));
    for (int number = atoi(argv[2]); number-- > 0;) {
        synthetic_rank *rank = synthetic_rank_new(job, number);
        kind->fill(rank, number);
        synthetic_rank_write(rank);
    }
    synthetic_job_finish(job);
    return 0;
}
