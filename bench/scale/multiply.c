/* multiply FROM TO RANKS [ODD]: makes a job of RANKS ranks out of the small one in the folder FROM.
 * If TO is a folder it gets records; else it becomes a merged profile.
 *
 * The job repeats in tiles, each talking to itself. Half a tile lies far from the other half, as
 * the planes of a grid do. Whatever differs among real ranks differs here by about as much, which
 * many-ranks.sh checks. Rank ODD is copied into the middle tile only, and its new number is
 * printed; in the other tiles its neighbour stands in for it.
 */
#include <stdlib.h>

#include "graphs/io/feed.h"
#include "graphs/io/merged/rank.h"
#include "graphs/io/merged/writer.h"
#include "graphs/io/record/folders.h"
#include "plugin/record/format_blockers.h"
#include "plugin/record/format_handles.h"
#include "plugin/record/format_messages.h"
#include "plugin/record/format_reductions.h"
#include "plugin/record/format_timeline.h"

enum { RANKS_PER_HOST = 64, PLANES = 50, METRICS = 64 };

/* Ranks start milliseconds apart, and each comes to the same point a little earlier or later. */
enum { START_SPREAD = 1 << 23, JITTER = 1 << 17 };

static int original_size, new_size, plane;

struct copy {
    int rank, tile;
    int tid_shift;
    struct record_metric metrics[METRICS]; /* by number */
};

static uint64_t mix(uint64_t bits)
{
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return bits ^ bits >> 31;
}

static uint64_t noise(uint64_t limit)
{
    static uint64_t draws;
    return (uint64_t)((unsigned __int128)mix(++draws * 0x9e3779b97f4a7c15) * (limit + 1) >> 64);
}

/* Within that share of 1. */
static double factor(double share)
{
    return 1 + share * ((double)noise(1U << 30) / (1U << 29) - 1);
}

static void scale(uint64_t *amount, double share)
{
    *amount = (uint64_t)((double)*amount * factor(share));
}

static void jitter(record_ticks *moment)
{
    *moment += *moment ? noise(JITTER) : 0;
}

static int rank_in(int tile, int original)
{
    int half = original_size / 2, tiles = plane / half;
    return (tile / tiles * 2 + original / half) * plane + tile % tiles * half + original % half;
}

static void move_peer(int32_t *rank, const struct copy *copy)
{
    *rank = *rank >= 0 ? rank_in(copy->tile, *rank) : *rank;
}

/* ---- Entries ---- */

static void vary_call(struct record_call *call, const struct copy *copy)
{
    uint64_t room = call->end > call->start ? (call->end - call->start) / 2 : 0;
    call->start += noise(room);
    call->end -= noise(room);
    move_peer(&call->arguments.source, copy);
    if (!call->arguments.position)
        move_peer(&call->arguments.destination, copy);
}

static void vary_value(int64_t *value, const struct record_metric *metric)
{
    if (metric->unit == RECORD_UNIT_MOMENT)
        jitter((record_ticks *)value);
    else if (metric->unit == RECORD_UNIT_DURATION)
        scale((uint64_t *)value, 0.5);
    else if (metric->unit == RECORD_UNIT_BYTES && *value > 1000)
        scale((uint64_t *)value, 0.02);
    else if (metric->depends_on_timing && *value)
        *value = MAX(*value + (int64_t)noise(2) - 1, 0);
}

static void vary_shares(struct record_share *shares, size_t count, double share)
{
    for (size_t i = 0; i < count; i++)
        shares[i].amount *= (float)factor(share);
}

static void vary_window(struct record_window *window)
{
    uint64_t moved = noise(window->computing_ns / 8);
    window->computing_ns -= moved;
    window->mpi_ns += moved;
    moved = noise(window->coreless_ns / 8);
    window->coreless_ns -= moved;
    window->blocked_ns += moved;
    scale(&window->coreless_mpi_ns, 0.1);
    window->resident_bytes += noise(64) * 4096;
    vary_shares(window->sampled, RECORD_SAMPLED_SHARES, 0.1);
    vary_shares(window->waiting, RECORD_WAITING_SHARES, 0.1);
    vary_shares(window->growing, RECORD_GROWING_SHARES, 0.1);
}

/* Both ends count the same. */
static void vary_traffic(struct record_traffic *traffic, int from, int to)
{
    traffic->bytes += mix((uint64_t)from << 32 | (uint32_t)to) % (traffic->bytes / 64 + 1);
}

static void vary_peer(struct record_peer *peer, const struct copy *copy)
{
    move_peer(&peer->world_rank, copy);
    vary_traffic(&peer->sent, copy->rank, peer->world_rank);
    vary_traffic(&peer->received, peer->world_rank, copy->rank);
}

static void vary_channel(struct record_channel *channel, const struct copy *copy)
{
    move_peer(&channel->world_rank, copy);
    jitter(&channel->first);
    jitter(&channel->last);
}

static void vary_reduction(struct record_reduction *reduction)
{
    jitter(&reduction->inputs_since);
    for (size_t i = 0; reduction->flags & RECORD_REDUCTION_IS_REAL && i < reduction->count; i++)
        reduction->inputs[i] *= factor(0.1) * factor(1e-7);
}

static void vary_task(struct record_task *task, const struct copy *copy)
{
    task->tid += task->tid ? copy->tid_shift : 0;
    task->wall_ns += noise(START_SPREAD);
    scale(&task->user_ns, 0.05);
    scale(&task->kernel_ns, 0.05);
    scale(&task->runnable_ns, 0.05);
    scale(&task->mpi_ns, 0.05);
    scale(&task->involuntary_switches, 0.2);
}

static void move_communicator(struct communicator_state *view, const struct copy *copy)
{
    if (view->size == original_size) {
        view->size = new_size;
        view->stored_rank = copy->rank;
    } else {
        view->stored_first_member = copy->rank;
    }
}

/* Threads and communicators start alike in a record and in a profile. */
static void vary_entry(enum record_section_type type, void *entry, const struct copy *copy)
{
    if (type == RECORD_THREADS)
        ((struct profile_thread *)entry)->tid += copy->tid_shift;
    else if (type == RECORD_COMMUNICATORS)
        move_communicator(entry, copy);
    else if (type == RECORD_PEERS)
        vary_peer(entry, copy);
    else if (type == RECORD_SIGHTINGS)
        ((struct record_sighting *)entry)->tid += copy->tid_shift;
    else if (type == RECORD_BLOCKERS)
        ((struct record_blocker *)entry)->tid += copy->tid_shift;
    else if (type == RECORD_TASKS)
        vary_task(entry, copy);
    else if (type == RECORD_CHANNELS)
        vary_channel(entry, copy);
    else if (type == RECORD_WINDOWS)
        vary_window(entry);
    else if (type == RECORD_REDUCTIONS)
        vary_reduction(entry);
    else if (type == RECORD_HANDLES && ((struct record_handles *)entry)->kind == RECORD_HELD_MEMORY)
        ((struct record_handles *)entry)->count += noise(64) * 4096;
}

static void move_header(struct record_header *header, struct copy *copy)
{
    copy->tid_shift = (int)(mix((uint64_t)copy->rank / RANKS_PER_HOST) % 100000) +
                      copy->rank % RANKS_PER_HOST / original_size * 40;
    header->rank = copy->rank;
    header->world_size = new_size;
    header->pid += copy->tid_shift;
    header->ending.tid += header->ending.tid ? copy->tid_shift : 0;
    header->heartbeat_unix_ns += noise(JITTER);
    header->resident_bytes += noise(64) * 4096;
    header->memory_used_bytes += noise(64) * 4096;
    jitter(&header->heartbeat);
    jitter(&header->ending.when);
    snprintf(header->host, sizeof header->host, "n%d", copy->rank / RANKS_PER_HOST);
}

/* ---- As a record ---- */

static void vary_stored(const struct record_section *section, void *entry, struct copy *copy)
{
    const struct record_metric *metric = entry;
    struct record_values *row = entry;
    vary_entry(section->type, entry, copy);
    if (section->type == RECORD_METRICS)
        copy->metrics[metric->number % METRICS] = *metric;
    for (size_t i = 0; section->type == RECORD_THREADS && i < RECORD_RECENT_CALLS; i++)
        vary_call(&((struct record_thread *)entry)->recent[i], copy);
    for (size_t i = 0;
         section->type == RECORD_VALUES && sizeof *row + i * sizeof(int64_t) < section->entry_size;
         i++)
        vary_value(&row->values[i], &copy->metrics[(row->first_metric + i) % METRICS]);
}

static void write_record(const char *from, const char *to, int original, struct copy *copy)
{
    g_autofree char *source = folder_record_path(from, original);
    g_autofree char *target = folder_record_path(to, copy->rank);
    g_autofree char *bytes = NULL;
    if (!g_file_get_contents(source, &bytes, NULL, NULL))
        exit(1);
    struct record_header *header = (void *)bytes;
    move_header(header, copy);
    uint64_t earlier_ns = noise(START_SPREAD);
    header->start_unix_ns -= earlier_ns;
    header->start -= earlier_ns * header->ticks_per_second / 1000000000;
    for (uint32_t at = header->header_size; at < header->used;) {
        const struct record_section *section = (void *)(bytes + at);
        uint32_t end = at + section->size, size = section->entry_size;
        for (at += sizeof *section; size && at + size <= end; at += size)
            if (*(uint32_t *)(bytes + at))
                vary_stored(section, bytes + at, copy);
        at = end;
    }
    if (!g_file_set_contents_full(target, bytes, header->used, G_FILE_SET_CONTENTS_NONE, 0600,
                                  NULL))
        exit(1);
}

/* ---- As a rank of a profile ---- */

static void delay(void *ns, const struct section_field *field, void *entry)
{
    record_ticks *moment = (void *)((char *)entry + field->offset);
    *moment += *moment ? *(uint64_t *)ns : 0;
}

static void write_rank(merged_writer *writer, const GString *original, struct copy *copy)
{
    g_autoptr(record) named =
        merged_rank_read((struct section_cursor){original->str, original->len}, MERGED_VERSION);
    struct rank_evidence *rank = &named->rank;
    move_header(&rank->header, copy);
    uint64_t earlier_ns = noise(START_SPREAD);
    rank->header.start_unix_ns -= earlier_ns;
    rank_visit_fields(rank, FIELD_MOMENT, delay, &earlier_ns);
    for (const struct section_descriptor *section = section_descriptors; section->entry_size;
         section++) {
        struct profile_entries entries = descriptor_entries(section, rank);
        for (size_t i = 0; i < entries.count; i++)
            vary_entry(section->type, descriptor_entry(section, entries, i), copy);
    }
    for (size_t t = 0; t < rank->thread_count; t++)
        for (size_t i = 0; i < rank->threads[t].recent_count; i++)
            vary_call(&rank->threads[t].recent[i], copy);
    size_t kept = 0;
    for (size_t i = 0; i < named->value_count; i++) {
        struct record_value value = named->values[i];
        const struct record_metric *metric = &named->metrics[value.metric - 1];
        value.value += metric->unit == RECORD_UNIT_MOMENT ? (int64_t)earlier_ns : 0;
        vary_value(&value.value, metric);
        if (value.value)
            named->values[kept++] = value;
    }
    named->value_count = kept;
    rank->liveness = rank->header.ending.kind ? 0 : PROFILE_DEAD;
    if (!merged_writer_add(writer, &(struct feed_item){.rank = copy->rank, .stored = named}, NULL))
        exit(1);
}

static void free_string(void *string)
{
    g_string_free(string, TRUE);
}

static GPtrArray *read_originals(feed *ranks)
{
    GPtrArray *originals = g_ptr_array_new_with_free_func(free_string);
    for (struct feed_item item; feed_next(ranks, &item, NULL) && item.stored;
         feed_item_clear(&item)) {
        g_ptr_array_add(originals, g_string_new(NULL));
        merged_rank_write(originals->pdata[originals->len - 1], item.stored);
    }
    return originals;
}

int main(int argc, char **argv)
{
    g_autoptr(GPtrArray) notes = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(feed) ranks = feed_new(NULL, notes);
    if (argc < 4 || !feed_add_source(ranks, argv[1], NULL))
        return 2;
    g_autoptr(GPtrArray) originals = read_originals(ranks);
    original_size = (int)originals->len;
    new_size = atoi(argv[3]);
    int half = original_size / 2, odd = argc > 4 ? atoi(argv[4]) : -1;
    if (!half || original_size % 2 || new_size % original_size) {
        fprintf(stderr, "multiply: needs an even number of ranks, and a multiple of it\n");
        return 2;
    }
    plane = new_size % (PLANES * half) ? half : new_size / PLANES;
    int middle = new_size / original_size / 2;
    if (odd >= 0)
        printf("%d\n", rank_in(middle, odd));

    bool wants_records = g_file_test(argv[2], G_FILE_TEST_IS_DIR);
    FILE *stream = wants_records ? NULL : fopen(argv[2], "wb");
    if (!wants_records && !stream)
        return 1;
    merged_writer *writer = stream ? merged_writer_new(stream, feed_facts(ranks)->tree) : NULL;
    for (struct copy copy = {0}; copy.rank < new_size; copy.rank++) {
        copy.tile = copy.rank / plane / 2 * (plane / half) + copy.rank % plane / half;
        int original = copy.rank / plane % 2 * half + copy.rank % half;
        original ^= original == odd && copy.tile != middle;
        if (writer)
            write_rank(writer, originals->pdata[original], &copy);
        else
            write_record(argv[1], argv[2], original, &copy);
    }
    if (!writer)
        return 0;
    g_autoptr(rankset) cover = rankset_new();
    rankset_add_range(cover, 0, new_size - 1);
    merged_writer_end(writer, feed_facts(ranks), cover);
    merged_writer_free(writer);
    return ferror(stream) || fclose(stream);
}
