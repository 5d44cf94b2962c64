/* Prints the fields of a record that no graph shows. */
#include <inttypes.h>
#include <stdio.h>

#include "plugin/record/format.h"

static union {
    struct record_header header;
    char bytes[64 << 20];
} record;

static void print_entry(enum record_section_type type, const void *entry)
{
    const struct record_request *request = entry;
    const struct record_peer *peer = entry;
    const struct record_communicator *comm = entry;
    int rank = record.header.rank;
    if (type == RECORD_REQUESTS)
        printf("request %s\n", request->state == RECORD_REQUEST_PENDING ? "pending" : "inactive");
    if (type == RECORD_PEERS && peer->sent.messages)
        printf("sent %d to %d: %" PRIu64 "\n", rank, peer->world_rank, peer->sent.messages);
    if (type == RECORD_PEERS && peer->received.messages)
        printf("received %d to %d: %" PRIu64 "\n", peer->world_rank, rank, peer->received.messages);
    if (type == RECORD_COMMUNICATORS)
        printf("communicator %d members, id %" PRIx64 ", history %" PRIx64 "\n",
               comm->size + comm->remote_size, comm->id,
               comm->recent[comm->entered % RECORD_RECENT_COLLECTIVES].hash);
}

static void print_entries(void)
{
    const struct record_section *section;
    for (uint32_t at = record.header.header_size; at < record.header.used; at += section->size) {
        section = (const void *)(record.bytes + at);
        for (size_t start = sizeof *section; start + section->entry_size <= section->size;
             start += section->entry_size) {
            const uint32_t *entry = (const void *)(record.bytes + at + start);
            if (section->type == RECORD_TEXT)
                break;
            if (*entry)
                print_entry(section->type, entry);
        }
    }
}

int main(int argc, char **argv)
{
    static const char *const endings[] = {"none",  "exit",      "signal",
                                          "abort", "mpi-error", "timeout"};
    FILE *file = argc == 2 ? fopen(argv[1], "rb") : NULL;
    if (!file)
        return 1;
    size_t size = fread(&record, 1, sizeof record, file);
    fclose(file);
    const struct record_header header = record.header;
    if (size < sizeof header || size < header.used || header.ending.kind > RECORD_ENDING_TIMEOUT)
        return 1;
    printf("storage %s\n", header.flags & RECORD_SNAPSHOT ? "snapshots" : "mapped");
    printf("finalized %s\n", header.flags & RECORD_FINALIZED ? "yes" : "no");
    printf("rank %d of %d\n", header.rank, header.world_size);
    printf("ending %s %d\n", endings[header.ending.kind], header.ending.code);
    printf("text %s\n", header.ending.text);
    printf("path %s\n", header.ending.path ? "known" : "unknown");
    printf("used %" PRIu32 "\n", header.used);
    printf("lost %" PRIu64 "\n", header.lost.calls);
    print_entries();
    return 0;
}
