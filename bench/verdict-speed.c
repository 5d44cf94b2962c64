/* verdict-speed FOLDER RANKS: the records of a 3-D halo exchange in which the middle rank spins.
 * Each has full rings, four communicators, and more call paths than LAMMPS's melt example. */
#include <stdlib.h>

#include "plugin/record/format_timeline.h"
#include "tests/io/synthetic.h"

#define STALL_TICKS UINT64_C(70000000000)
#define WAIT_TICKS 100000000
#define STEP "main@main.c:40;run@input.c:310;integrate@verlet.c:120;"

enum { NEIGHBOURS = 6, STEPS = 70, SET_UP_PATHS = 100, WINDOWS = 54, TAG = 7, FACE_BYTES = 32768 };

struct rank {
    synthetic_rank *record;
    int number;
    int size;
    int neighbours[NEIGHBOURS];
    record_ref receive, send, wait, reduce;
};

static const struct record_collective sum = {
    .root = RECORD_NOBODY, .operation = RECORD_OP_SUM, .agreed_bytes = 8};

static void set_up(const struct rank *rank)
{
    for (int i = 0; i < SET_UP_PATHS; i++) {
        g_autofree char *frames = g_strdup_printf(
            "main@main.c:30;run@input.c:%d;command%d@input.c:50;read@parser.c:%d;share@parser.c:%d;"
            "MPI_Bcast",
            i / 10 + 1, i / 10, i % 10 + 1, i + 100);
        record_ref path = synthetic_path(rank->record, frames);
        synthetic_collective(rank->record, synthetic_world(rank->record), path,
                             (struct record_collective){.agreed_bytes = 4});
        *synthetic_value(rank->record, path, SYNTHETIC_TIME) += g_random_int_range(0, 1000000);
    }
    for (int id = 2; id <= 4; id++) {
        struct record_communicator *copy =
            synthetic_communicator(rank->record, (uint64_t)id, rank->number, rank->size, 0);
        for (int step = 0; step < STEPS; step++)
            synthetic_collective(rank->record, copy, rank->reduce, sum);
    }
}

/* Returns whether it ends. It does not if `absent` is a neighbour. */
static bool exchange(const struct rank *rank, int absent)
{
    struct record_arguments receive = synthetic_no_arguments, send = synthetic_no_arguments;
    receive.communicator = send.communicator = RECORD_WORLD_ID;
    receive.bytes = send.bytes = FACE_BYTES;
    receive.receive_tag = send.send_tag = TAG;
    int missed = -1;
    for (int i = 0; i < NEIGHBOURS; i++) {
        receive.source = send.destination = rank->neighbours[i];
        synthetic_call(rank->record, rank->receive, receive);
        synthetic_call(rank->record, rank->send, send);
        struct record_peer *peer = synthetic_peer(rank->record, rank->neighbours[i]);
        peer->sent.messages++;
        peer->received.messages += rank->neighbours[i] != absent;
        missed = rank->neighbours[i] == absent ? absent : missed;
    }
    receive.source = missed;
    if (missed >= 0)
        synthetic_request(rank->record, rank->receive, receive, true);
    struct record_call *wait = synthetic_call(rank->record, rank->wait, synthetic_no_arguments);
    wait->end = missed < 0 ? wait->end : 0;
    return missed < 0;
}

static uint64_t some(uint64_t least)
{
    return (uint64_t)((double)least * g_random_double_range(1, 2));
}

/* No two ranks agree on an amount. */
static void add_windows(const struct rank *rank)
{
    record_ref code[RECORD_SAMPLED_SHARES],
        calls[] = {rank->reduce, rank->wait, rank->send, rank->receive};
    for (int i = 0; i < RECORD_SAMPLED_SHARES; i++) {
        g_autofree char *frames = g_strdup_printf(STEP "force%d@pair.c:%d", i, i + 1);
        code[i] = synthetic_path(rank->record, frames);
    }
    for (uint64_t w = 0; w < WINDOWS; w++) {
        struct record_window *window = synthetic_add(rank->record, RECORD_WINDOWS, sizeof *window);
        uint64_t length = STALL_TICKS / WINDOWS, in_mpi = some(length / 8),
                 blocked = some(length / 100);
        *window = (struct record_window){
            .heartbeats = 1,
            .start = w * length,
            .end = (w + 1) * length,
            .calls = some(100000),
            .collectives = some(1000),
            .mpi_ns = in_mpi,
            .computing_ns = length - in_mpi - 2 * blocked,
            .blocked_ns = blocked,
            .coreless_ns = blocked,
            .coreless_mpi_ns = some(length / 100),
            .resident_bytes = some(1000000000),
            .read_bytes = some(1000000),
            .written_bytes = some(1000000),
            .pacers = {{rank->reduce, (float)(w + 1)}},
        };
        for (size_t i = 0; i < RECORD_SAMPLED_SHARES; i++)
            window->sampled[i] = (struct record_share){code[i], (float)some(length / 20)};
        for (size_t i = 0; i < G_N_ELEMENTS(calls); i++)
            window->waiting[i] = (struct record_share){calls[i], (float)some(in_mpi / 6)};
        for (size_t i = 0; i < RECORD_GROWING_SHARES; i++)
            window->growing[i] = (struct record_share){code[i], (float)some(1000000)};
    }
}

static void fill(synthetic_rank *record, int number, int size)
{
    struct rank rank = {
        .record = record,
        .number = number,
        .size = size,
        .receive = synthetic_path(record, STEP "exchange@halo.c:40;MPI_Irecv"),
        .send = synthetic_path(record, STEP "exchange@halo.c:44;MPI_Isend"),
        .wait = synthetic_path(record, STEP "exchange@halo.c:48;MPI_Waitall"),
        .reduce = synthetic_path(record, STEP "residual@solver.c:81;MPI_Allreduce"),
    };
    const int strides[NEIGHBOURS] = {1, -1, 20, -20, 400, -400};
    for (int i = 0; i < NEIGHBOURS; i++)
        rank.neighbours[i] = ((number + strides[i]) % size + size) % size;
    set_up(&rank);
    add_windows(&rank);
    for (int step = 0; step < STEPS; step++) {
        exchange(&rank, RECORD_NOBODY);
        synthetic_collective(record, synthetic_world(record), rank.reduce, sum);
    }
    *synthetic_value(record, rank.reduce, SYNTHETIC_TIME) +=
        g_random_int_range(WAIT_TICKS, 2 * WAIT_TICKS);
    *synthetic_value(record, rank.wait, SYNTHETIC_TIME) +=
        g_random_int_range(WAIT_TICKS, 2 * WAIT_TICKS);
    if (number != size / 2 && exchange(&rank, size / 2))
        synthetic_collective(record, synthetic_world(record), rank.reduce, sum)->end = 0;
    synthetic_pass_time(record, STALL_TICKS);
    synthetic_header(record)->idle_ns = STALL_TICKS;
    if (number == size / 2)
        synthetic_sighting(record, synthetic_path(record, STEP "find_cell@mesh.c:212"),
                           RECORD_SIGHTING_RUNNING);
}

int main(int argc, char **argv)
{
    if (argc != 3)
        return 2;
    int size = atoi(argv[2]);
    g_random_set_seed(1);
    g_autoptr(synthetic_job) job = synthetic_job_new(argv[1], size);
    for (int number = 0; number < size; number++) {
        synthetic_rank *record = synthetic_rank_new(job, number);
        fill(record, number, size);
        synthetic_rank_write(record);
    }
    synthetic_job_finish(job);
    return 0;
}
