/* Threads, calls, communicators, requests, peers, sightings and endings. */
#include "tests/io/synthetic_state.h"

#include "graphs/model/pair.h"

const struct record_arguments synthetic_no_arguments = {.destination = RECORD_NOBODY,
                                                        .send_tag = RECORD_NOBODY,
                                                        .source = RECORD_NOBODY,
                                                        .receive_tag = RECORD_NOBODY};
const struct record_collective synthetic_barrier = {.root = RECORD_NOBODY};

struct record_thread *synthetic_thread(synthetic_rank *rank)
{
    return rank->thread;
}

struct record_thread *synthetic_new_thread(synthetic_rank *rank)
{
    rank->thread = synthetic_add(rank, RECORD_THREADS, sizeof *rank->thread);
    rank->thread->state = RECORD_THREAD_LIVE;
    rank->thread->tid = rank->header->pid + 100000 * (int)rank->threads->len;
    g_ptr_array_add(rank->threads, rank->thread);
    return rank->thread;
}

uint64_t synthetic_thread_progress(const struct record_thread *thread)
{
    const struct record_call *last =
        &thread->recent[(thread->call_count - 1) % RECORD_RECENT_CALLS];
    return thread->progress - (thread->progress && !last->end && !last->failed_poll);
}

static struct record_call *enter(synthetic_rank *rank, record_ref path,
                                 struct record_arguments arguments, uint64_t count)
{
    struct record_thread *thread = rank->thread;
    struct record_call *call = &thread->recent[thread->call_count++ % RECORD_RECENT_CALLS];
    *call = (struct record_call){.path = path, .start = rank->now, .arguments = arguments};
    call->end = synthetic_pass_time(rank, SYNTHETIC_CALL_TICKS);
    *synthetic_value(rank, path, SYNTHETIC_CALLS) += (int64_t)count;
    int64_t *first_seen = synthetic_value(rank, path, SYNTHETIC_FIRST_SEEN);
    if (!*first_seen)
        *first_seen = (int64_t)call->start;
    return call;
}

struct record_call *synthetic_call(synthetic_rank *rank, record_ref path,
                                   struct record_arguments arguments)
{
    int64_t *bytes = synthetic_value(rank, path, SYNTHETIC_BYTES);
    *bytes = (int64_t)((uint64_t)*bytes + arguments.bytes);
    *synthetic_value(rank, path, SYNTHETIC_TIME) += SYNTHETIC_CALL_TICKS;
    rank->thread->progress++;
    rank->thread->polling_since = 0;
    return enter(rank, path, arguments, 1);
}

struct record_call *synthetic_failed_polls(synthetic_rank *rank, record_ref path,
                                           struct record_arguments arguments, uint64_t count,
                                           record_ticks ticks)
{
    struct record_call *call = enter(rank, path, arguments, count);
    call->failed_poll = true;
    *synthetic_value(rank, path, SYNTHETIC_FAILED_POLLS) += (int64_t)count;
    rank->thread->failed_polls += count;
    if (!rank->thread->polling_since)
        rank->thread->polling_since = call->start;
    rank->thread->polled_at = synthetic_pass_time(rank, ticks);
    return call;
}

struct record_communicator *synthetic_world(synthetic_rank *rank)
{
    return rank->world;
}

struct record_communicator *synthetic_communicator(synthetic_rank *rank, uint64_t id, int place,
                                                   int size, int first_member)
{
    struct record_communicator *entry = synthetic_add(rank, RECORD_COMMUNICATORS, sizeof *entry);
    *entry = (struct record_communicator){.kind = RECORD_INTRACOMMUNICATOR,
                                          .id = id,
                                          .parent = RECORD_WORLD_ID,
                                          .rank = place,
                                          .size = size,
                                          .first_member = first_member,
                                          .remote_first_member = RECORD_NOBODY};
    return entry;
}

static uint64_t hash_collective(const synthetic_rank *rank, uint64_t hash,
                                const struct record_collective *collective)
{
    const struct record_frame *frame = synthetic_entry(rank, collective->path);
    const struct record_text *function = synthetic_entry(rank, frame->object);
    const uint64_t parts[] = {g_str_hash(function->bytes), (uint32_t)collective->root,
                              collective->operation, collective->agreed_bytes};
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        hash = (hash ^ parts[i]) * 0x100000001b3U + 1;
    return hash;
}

/* Checkpoints lie at the multiples of a stride, which doubles whenever they run out. */
static void keep_checkpoint(struct record_communicator *communicator, uint64_t hash)
{
    uint64_t stride = 1;
    while (communicator->entered > stride * RECORD_CHECKPOINTS)
        stride *= 2;
    for (size_t i = 0; i < RECORD_CHECKPOINTS && communicator->entered % stride == 0; i++) {
        struct record_checkpoint *checkpoint = &communicator->checkpoints[i];
        if (!checkpoint->position || checkpoint->position % stride) {
            *checkpoint = (struct record_checkpoint){communicator->entered, hash};
            return;
        }
    }
}

struct record_call *synthetic_collective(synthetic_rank *rank,
                                         struct record_communicator *communicator, record_ref path,
                                         struct record_collective collective)
{
    collective.path = path;
    uint64_t before = communicator->recent[communicator->entered % RECORD_RECENT_COLLECTIVES].hash;
    collective.hash = hash_collective(rank, before, &collective);
    communicator->recent[++communicator->entered % RECORD_RECENT_COLLECTIVES] = collective;
    keep_checkpoint(communicator, collective.hash);

    struct record_arguments arguments = synthetic_no_arguments;
    arguments.communicator = communicator->id;
    arguments.position = communicator->entered;
    arguments.destination = collective.root;
    arguments.bytes = collective.agreed_bytes == RECORD_SIZES_DIFFER ? 0 : collective.agreed_bytes;
    return synthetic_call(rank, path, arguments);
}

struct record_request *synthetic_request(synthetic_rank *rank, record_ref path,
                                         struct record_arguments arguments, bool awaited)
{
    struct record_request *request = synthetic_add(rank, RECORD_REQUESTS, sizeof *request);
    *request = (struct record_request){
        .state = RECORD_REQUEST_PENDING, .path = path, .start = rank->now, .arguments = arguments};
    if (awaited) {
        request->waiter = synthetic_reference(rank, rank->thread);
        request->waiter_progress = rank->thread->progress;
    }
    return request;
}

struct record_peer *synthetic_peer(synthetic_rank *rank, int world_rank)
{
    record_ref thread = synthetic_reference(rank, rank->thread);
    struct record_peer *peer = g_hash_table_lookup(rank->peers, pair_key(thread, world_rank));
    if (!peer) {
        peer = synthetic_add(rank, RECORD_PEERS, sizeof *peer);
        *peer = (struct record_peer){.thread = thread, .world_rank = world_rank};
        g_hash_table_insert(rank->peers, pair_key(thread, world_rank), peer);
    }
    return peer;
}

struct record_sighting *synthetic_sighting(synthetic_rank *rank, record_ref path,
                                           enum record_sighting_state state)
{
    struct record_sighting *sighting = synthetic_add(rank, RECORD_SIGHTINGS, sizeof *sighting);
    *sighting = (struct record_sighting){.state = state,
                                         .tid = rank->thread->tid,
                                         .path = path,
                                         .when = rank->now,
                                         .thread_name = "app"};
    for (guint i = 0; i < rank->threads->len; i++)
        sighting->progress += synthetic_thread_progress(rank->threads->pdata[i]);
    return sighting;
}

struct record_ending *synthetic_ending(synthetic_rank *rank, enum record_ending_kind kind, int code,
                                       record_ref path)
{
    rank->header->ending = (struct record_ending){
        .kind = kind, .code = code, .tid = rank->thread->tid, .path = path, .when = rank->now};
    return &rank->header->ending;
}

void synthetic_finalize(synthetic_rank *rank)
{
    rank->header->flags |= RECORD_FINALIZED;
    synthetic_ending(rank, RECORD_ENDING_EXIT, 0, 0);
}
