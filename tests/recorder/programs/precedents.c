/* precedents plain|threaded, on two ranks: busy paths whose arguments change under them. After each
 * round, a rank writes what its record holds of messages, requests and collectives to `held-RANK`.
 * With MPI_THREAD_MULTIPLE the recorder keeps no precedents, so both ways must give the same. */
#include <inttypes.h>
#include <mpi.h>

#include "plugin/record/format_messages.h"
#include "plugin/record/format_reductions.h"
#include "tests/sample/programs/own_record.h"

enum { ROUNDS = 1500, MOST_ITEMS = 4, MOST_WIDTH = 3, ROOM = 2 * MOST_ITEMS * MOST_WIDTH };

static const char *record;
static FILE *held;
static int rank;

/* Both ranks draw the same numbers. */
static int draw(int choices)
{
    static uint64_t state;
    state = state * 6364136223846793005U + 1442695040888963407U;
    return (int)(state >> 33) % choices;
}

/* Two runs number their paths differently, so a path is given by its innermost caller. */
static uint64_t place_of(record_ref path)
{
    const struct record_frame *frame = (const void *)(record + path);
    return path ? ((const struct record_frame *)(record + frame->parent))->address : 0;
}

static void put(const char *name, const int64_t *values, size_t size)
{
    fputs(name, held);
    for (size_t i = 0; i < size / sizeof *values; i++)
        fprintf(held, " %" PRId64, values[i]);
    fputs("\n", held);
}
#define PUT(name, ...) put(name, (int64_t[]){__VA_ARGS__}, sizeof((int64_t[]){__VA_ARGS__}))
#define ARGUMENTS(of)                                                                              \
    (of).communicator, (of).position, (of).bytes, (of).destination, (of).send_tag, (of).source,    \
        (of).receive_tag
#define TRAFFIC(of)                                                                                \
    (of).messages, (of).bytes, (of).last_communicator, (of).last_bytes, (of).last_tag,             \
        place_of((of).last_path)

static void put_entry(enum record_section_type type, const void *entry)
{
    const struct record_thread *thread = entry;
    const struct record_request *request = entry;
    const struct record_peer *peer = entry;
    const struct record_channel *channel = entry;
    const struct record_communicator *members = entry;
    const struct record_reduction *reduction = entry;
    if (type == RECORD_THREADS) {
        for (const struct record_call *call = thread->recent;
             call < thread->recent + RECORD_RECENT_CALLS; call++)
            PUT("call", place_of(call->path), call->end >= call->start, ARGUMENTS(call->arguments));
    } else if (type == RECORD_REQUESTS) {
        PUT("request", request->state, place_of(request->path), ARGUMENTS(request->arguments));
    } else if (type == RECORD_PEERS) {
        PUT("peer", peer->world_rank, TRAFFIC(peer->sent), TRAFFIC(peer->received));
    } else if (type == RECORD_CHANNELS) {
        PUT("channel", channel->flags, place_of(channel->path), channel->communicator,
            channel->messages, channel->world_rank, channel->tag, channel->tag_sum,
            channel->least_bytes, channel->signature.runs[0].element);
    } else if (type == RECORD_COMMUNICATORS && !members->freed) {
        PUT("communicator", members->id, members->entered,
            members->recent[members->entered % RECORD_RECENT_COLLECTIVES].hash);
    } else if (type == RECORD_REDUCTIONS) {
        PUT("reduction", reduction->communicator, reduction->position, reduction->operation,
            reduction->same_inputs, reduction->same_results, (int64_t)reduction->inputs[0],
            (int64_t)reduction->results[0]);
    }
}

static void put_record(void)
{
    const struct record_header *header = (const void *)record;
    const struct record_section *section;
    for (uint32_t at = header->header_size; at < header->used; at += section->size) {
        section = (const void *)(record + at);
        if (!section->size)
            break;
        for (size_t start = sizeof *section;
             section->type != RECORD_TEXT && start + section->entry_size <= section->size;
             start += section->entry_size)
            if (*(const uint32_t *)(record + at + start))
                put_entry(section->type, record + at + start);
    }
    PUT("lost", header->lost.messages, header->lost.requests);
}

static struct {
    MPI_Comm communicator;
    MPI_Datatype type;
    MPI_Op operation;
    int count, tag, peer, is_from_any, has_any_tag;
    double number;
} now;

/* A handle that is freed is likely to come back as the next one's. */
static void remake_type(void)
{
    if (now.type != MPI_INT)
        MPI_Type_free(&now.type);
    now.type = MPI_INT;
    if (draw(3)) {
        MPI_Type_vector(1 + draw(MOST_WIDTH), 1, 1 + draw(2), MPI_INT, &now.type);
        MPI_Type_commit(&now.type);
    }
}

static void remake_communicator(void)
{
    if (now.communicator != MPI_COMM_WORLD)
        MPI_Comm_free(&now.communicator);
    now.communicator = MPI_COMM_WORLD;
    if (draw(2))
        MPI_Comm_dup(MPI_COMM_WORLD, &now.communicator);
}

/* In half of the rounds, nothing. */
static void change_one_thing(void)
{
    const int peers[] = {0, 1, MPI_PROC_NULL};
    int choice = draw(20);
    now.count = choice == 0 ? draw(MOST_ITEMS + 1) : now.count;
    now.tag = choice == 1 ? draw(3) : now.tag;
    now.peer = choice == 2 ? peers[draw(3)] : now.peer;
    now.is_from_any = choice == 3 ? !draw(3) : now.is_from_any;
    now.has_any_tag = choice == 4 ? !draw(3) : now.has_any_tag;
    now.operation = choice == 5 ? (draw(2) ? MPI_SUM : MPI_MAX) : now.operation;
    now.number += choice == 6;
    if (choice == 7)
        remake_type();
    if (choice == 8)
        remake_communicator();
    if (choice == 9)
        MPI_Pcontrol(draw(4) > 0);
}

__attribute__((noinline)) static void exchange(void)
{
    static int sent[ROOM], received[2][ROOM];
    static double result;
    int peer = now.peer == MPI_PROC_NULL ? MPI_PROC_NULL : rank ^ now.peer;
    int source = now.is_from_any && peer != MPI_PROC_NULL ? MPI_ANY_SOURCE : peer;
    int tag = now.has_any_tag ? MPI_ANY_TAG : now.tag;
    MPI_Request requests[2];
    MPI_Status *volatile ignored = MPI_STATUSES_IGNORE; /* GCC takes MPICH's for an empty array */
    MPI_Irecv(received[0], now.count, now.type, source, tag, now.communicator, &requests[0]);
    MPI_Send(sent, now.count, now.type, peer, now.tag, now.communicator);
    MPI_Isend(sent, now.count, now.type, peer, now.tag, now.communicator, &requests[1]);
    put_record();
    MPI_Recv(received[1], now.count, now.type, source, tag, now.communicator, MPI_STATUS_IGNORE);
    MPI_Waitall(2, requests, ignored);
    MPI_Sendrecv(sent, now.count, now.type, peer, now.tag, received[0], MOST_ITEMS, now.type,
                 source, tag, now.communicator, MPI_STATUS_IGNORE);
    /* It also keeps a wildcard from matching a message of the next round. */
    MPI_Allreduce(&now.number, &result, 1, MPI_DOUBLE, now.operation, now.communicator);
}

int main(int argc, char **argv)
{
    int level = strcmp(argv[1], "plain") == 0 ? MPI_THREAD_SINGLE : MPI_THREAD_MULTIPLE;
    MPI_Init_thread(&argc, &argv, level, &level);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    record = map_record(rank);
    held = fopen(rank ? "held-1" : "held-0", "w");
    now.communicator = MPI_COMM_WORLD;
    now.type = MPI_INT;
    now.operation = MPI_SUM;
    for (int round = 0; round < ROUNDS; round++) {
        change_one_thing();
        exchange();
    }
    fclose(held);
    MPI_Finalize();
    return 0;
}
