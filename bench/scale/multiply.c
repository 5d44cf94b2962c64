/* multiply FROM COUNT TO RANKS [ODD]: makes a job of RANKS ranks out of one of COUNT.
 *
 * The job repeats in tiles, each talking to itself. Every time differs a little from its original,
 * so that the ranks neither merge nor compress better than real ones. Rank ODD is copied into the
 * middle tile only; in the others, its neighbour stands in for it.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "plugin/record/format_timeline.h"

enum { RANKS_PER_HOST = 64, MOST_BYTES = 1 << 20, METRICS = 64 };

static int original_size, new_size;

static uint64_t noise(uint64_t limit)
{
    return (uint64_t)random() % (limit + 1);
}

static void move_peer(int32_t *rank, int tile)
{
    *rank += *rank >= 0 ? tile : 0;
}

static void move_thread(struct record_thread *thread, int tile)
{
    for (int i = 0; i < RECORD_RECENT_CALLS; i++) {
        struct record_call *call = &thread->recent[i];
        uint64_t room = call->end > call->start ? (call->end - call->start) / 2 : 0;
        call->start += noise(room);
        call->end -= noise(room);
        move_peer(&call->arguments.source, tile);
        if (!call->arguments.position)
            move_peer(&call->arguments.destination, tile);
    }
}

static void vary_values(struct record_values *row, size_t size, const char *varies)
{
    for (size_t i = 0; i < (size - sizeof *row) / sizeof row->values[0]; i++) {
        int64_t *value = &row->values[i];
        char how = varies[(row->first_metric + i) % METRICS];
        if (*value && how)
            *value += (int64_t)noise(how == 'm' ? 1000000 : (uint64_t)*value / 8 + 1);
    }
}

static void vary_window(struct record_window *window)
{
    uint64_t moved = noise(window->computing_ns / 32);
    window->computing_ns -= moved;
    window->mpi_ns += moved;
    window->resident_bytes += noise(window->resident_bytes / 64);
    for (int i = 0; i < RECORD_SAMPLED_SHARES; i++)
        window->sampled[i].amount *= 1 - (float)noise(1000) / 32000;
    for (int i = 0; i < RECORD_WAITING_SHARES; i++)
        window->waiting[i].amount *= 1 + (float)noise(1000) / 32000;
}

static void move_entry(const struct record_section *section, void *entry, int rank, char *varies)
{
    int tile = rank - rank % original_size;
    const struct record_metric *metric = entry;
    struct record_communicator *communicator = entry;
    struct record_task *task = entry;
    if (section->type == RECORD_METRICS && metric->depends_on_timing)
        varies[metric->number % METRICS] = metric->unit == RECORD_UNIT_MOMENT ? 'm' : 'y';
    if (section->type == RECORD_VALUES)
        vary_values(entry, section->entry_size, varies);
    if (section->type == RECORD_THREADS)
        move_thread(entry, tile);
    if (section->type == RECORD_WINDOWS)
        vary_window(entry);
    if (section->type == RECORD_PEERS)
        move_peer(&((struct record_peer *)entry)->world_rank, tile);
    if (section->type == RECORD_COMMUNICATORS && communicator->size == original_size) {
        communicator->size = new_size;
        communicator->rank = rank;
    } else if (section->type == RECORD_COMMUNICATORS) {
        communicator->first_member = rank;
    }
    if (section->type == RECORD_TASKS) {
        task->wall_ns += noise(1000000);
        task->user_ns += noise(1000000);
        task->runnable_ns += noise(1000000);
    }
}

static void move_record(char *bytes, int rank)
{
    struct record_header *header = (void *)bytes;
    header->rank = rank;
    header->world_size = new_size;
    header->pid = 1000 + rank % RANKS_PER_HOST;
    header->start_unix_ns += noise(1000000);
    snprintf(header->host, sizeof header->host, "n%d", rank / RANKS_PER_HOST);
    char varies[METRICS] = "";
    for (uint32_t at = header->header_size; at < header->used;) {
        const struct record_section *section = (void *)(bytes + at);
        uint32_t end = at + section->size, size = section->entry_size;
        for (at += sizeof *section; size && at + size <= end; at += size)
            if (*(uint32_t *)(bytes + at))
                move_entry(section, bytes + at, rank, varies);
        at = end;
    }
}

static FILE *open_record(const char *folder, int rank, const char *mode)
{
    char path[4096];
    snprintf(path, sizeof path, "%s/rank-%d.rec", folder, rank);
    FILE *file = fopen(path, mode);
    if (!file) {
        perror(path);
        exit(1);
    }
    return file;
}

int main(int argc, char **argv)
{
    if (argc < 5)
        return 2;
    original_size = atoi(argv[2]);
    new_size = atoi(argv[4]);
    int odd = argc > 5 ? atoi(argv[5]) : -1;
    static _Alignas(uint64_t) char bytes[MOST_BYTES];
    for (int rank = 0; rank < new_size; rank++) {
        int original = rank % original_size;
        if (original == odd && rank / original_size != new_size / original_size / 2)
            original ^= 1;
        FILE *from = open_record(argv[1], original, "r"), *to = open_record(argv[3], rank, "w");
        if (fread(bytes, 1, sizeof bytes, from) < sizeof(struct record_header))
            return 1;
        move_record(bytes, rank);
        if (!fwrite(bytes, ((struct record_header *)bytes)->used, 1, to) || fclose(to) ||
            fclose(from))
            return 1;
    }
    return 0;
}
