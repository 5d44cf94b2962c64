#include "plugin/record/host_copies.h"

#include <errno.h>

#include "plugin/record/compressor.h"
#include "plugin/record/copies.h"
#include "plugin/record/lease.h"
#include "plugin/record/raw_exits.h"
#include "plugin/record/seats.h"
#include "plugin/support/descriptors.h"
#include "plugin/support/files.h"

enum { COPY_TRIES = 3, WRITE_SIZE = 1 << 20 };

/* The host file's frames are collected until they are worth a write. */
struct packer {
    struct host_copy *copy;
    int descriptor;
    struct compressor compressor;
    uint32_t seat_count;
    struct table {
        struct host_header header;
        struct host_entry entries[];
    } * table;
    char *dictionary, *sections, *frames;
    size_t frames_size;
    uint64_t frames_offset;
};

struct draft {
    struct host_copy *copy;
    char path[COPY_DRAFT_SIZE];
    bool is_empty;
};

/* The header as it is to be stored. A rank that was killed has left its record as it was then. */
static struct record_header take_header(struct host_copy *copy, struct host_survey *survey,
                                        const struct seat *seat, const struct record_header *live)
{
    /* What the survey counts as told must be older than the copy. */
    struct seat before = *seat;
    __atomic_thread_fence(__ATOMIC_ACQUIRE);
    struct record_header header = *live;
    /* A header that its program has overwritten must not pass for another rank's. */
    header.rank = (int32_t)(before.holder - 1);
    *survey = copy->survey;
    survey_add(survey, &before, header.flags, header.idle_ns);
    if (seat_was_killed(&before)) {
        header.flags &= ~(uint32_t)RECORD_SNAPSHOT;
        header.heartbeat_interval_ms -= MINIMUM(copy->interval_ms, header.heartbeat_interval_ms);
    }
    if (before.raw_status && header.ending.kind == RECORD_ENDING_NONE)
        raw_exit_fill_in(&header, (int)(before.raw_status - 1));
    return header;
}

/* Its program may have written anything there. */
static size_t size_of_sections(const struct record_header *header)
{
    size_t used = MINIMUM(header->used, roster_slot_size());
    return used - MINIMUM(used, sizeof *header);
}

static bool write_frames(struct packer *packer)
{
    bool is_written = file_write_at(packer->descriptor, packer->frames, packer->frames_size,
                                    packer->frames_offset);
    packer->frames_offset += packer->frames_size;
    packer->frames_size = 0;
    return is_written;
}

static bool add_frame(struct packer *packer, struct host_frame *frame, const void *bytes,
                      size_t size)
{
    size_t stored =
        compressor_pack(&packer->compressor, packer->frames + packer->frames_size, bytes, size);
    *frame = (struct host_frame){packer->frames_offset + packer->frames_size, (uint32_t)stored,
                                 (uint32_t)size};
    packer->frames_size += stored;
    errno = ENOMEM;
    return stored && lease_renew(packer->copy->lease) &&
           (packer->frames_size < WRITE_SIZE || write_frames(packer));
}

/* Rank 0 is seldom like the others. */
static uint32_t choose_typical_seat(uint32_t count)
{
    uint32_t chosen = 0;
    for (uint32_t i = 0; i < count; i++)
        if (LOAD(roster->seats[i].stage) != STAGE_ABSENT) {
            chosen = i;
            if (roster->seats[i].holder > 1)
                break;
        }
    return chosen;
}

static bool add_dictionary(struct packer *packer)
{
    struct slot_window window = {0};
    const struct record_header *live =
        slot_window_move(&window, choose_typical_seat(packer->seat_count));
    size_t size = live ? size_of_sections(live) : 0;
    size = MINIMUM(size, HOST_DICTIONARY_LIMIT);
    if (live)
        memcpy(packer->dictionary, live + 1, size);
    slot_window_close(&window);
    if (!live || !add_frame(packer, &packer->table->header.dictionary, packer->dictionary, size))
        return false;
    packer->compressor.dictionary = packer->dictionary;
    packer->compressor.dictionary_size = size;
    return true;
}

static bool add_rank(struct packer *packer, const struct seat *seat,
                     const struct record_header *live)
{
    struct host_entry *entry = &packer->table->entries[packer->table->header.rank_count++];
    struct host_survey survey;
    bool is_settled = false;
    for (int tries = 0; !is_settled && tries < COPY_TRIES; tries++) {
        uint32_t changes = LOAD(live->changes);
        entry->header = take_header(packer->copy, &survey, seat, live);
        memcpy(packer->sections, live + 1, size_of_sections(&entry->header));
        __atomic_thread_fence(__ATOMIC_ACQUIRE);
        is_settled = changes == LOAD(live->changes);
    }
    entry->header.flags |= is_settled ? 0 : RECORD_UNSETTLED;
    packer->copy->survey = survey;
    return add_frame(packer, &entry->sections, packer->sections, size_of_sections(&entry->header));
}

static bool add_ranks(struct packer *packer)
{
    struct slot_window window = {0};
    bool is_well = true;
    for (uint32_t i = 0; is_well && i < packer->seat_count; i++) {
        if (LOAD(roster->seats[i].stage) == STAGE_ABSENT)
            continue;
        const struct record_header *live = slot_window_move(&window, i);
        is_well = live && add_rank(packer, &roster->seats[i], live);
    }
    slot_window_close(&window);
    return is_well;
}

static bool pack(struct draft *draft, int descriptor)
{
    struct packer packer = {draft->copy, descriptor, .seat_count = roster_seats_taken()};
    size_t table_size = sizeof(struct table) + packer.seat_count * sizeof(struct host_entry);
    size_t largest = MAXIMUM(roster_slot_size(), HOST_DICTIONARY_LIMIT);
    size_t size =
        table_size + HOST_DICTIONARY_LIMIT + largest + WRITE_SIZE + compressor_bound(largest);
    bool is_packed = compressor_open(&packer.compressor) && (packer.table = pages_new(size));
    if (is_packed) {
        packer.dictionary = (char *)packer.table + table_size;
        packer.sections = packer.dictionary + HOST_DICTIONARY_LIMIT;
        packer.frames = packer.sections + largest;
        packer.frames_offset = table_size;
        packer.table->header = (struct host_header){HOST_MAGIC,
                                                    RECORD_BYTE_ORDER,
                                                    HOST_VERSION,
                                                    sizeof(struct host_header),
                                                    .entry_size = sizeof(struct host_entry),
                                                    .segment = (uint32_t)roster_segment_id() + 1};
        is_packed = add_dictionary(&packer) && add_ranks(&packer) && write_frames(&packer) &&
                    file_write_at(descriptor, packer.table, table_size, 0);
        draft->is_empty = !packer.table->header.rank_count;
        draft->copy->size = packer.frames_offset;
    }
    pages_free(packer.table, size);
    compressor_close(&packer.compressor);
    return is_packed;
}

static bool write_draft(void *argument)
{
    struct draft *draft = argument;
    int descriptor = file_open(draft->path, O_WRONLY | O_CREAT | O_TRUNC);
    return descriptor >= 0 &&
           copy_close_draft(descriptor, pack(draft, descriptor), draft->copy->is_synced);
}

/* Without its draft, a writer that was overtaken cannot put an older file on top of ours, however
 * late its rename comes. One that makes its draft after this finds that it has lost the lease. */
static bool remove_older_drafts(struct draft *draft)
{
    for (uint32_t lease = LOAD(roster->last_cleared) + 1; lease < draft->copy->lease; lease++) {
        copy_name_draft(draft->path, draft->copy->path, lease);
        if (unlink(draft->path) != 0 && errno != ENOENT)
            return false;
        STORE(roster->last_cleared, lease);
    }
    return true;
}

bool host_copy_replace(struct host_copy *copy)
{
    struct draft draft = {.copy = copy};
    if (!remove_older_drafts(&draft))
        return false;
    copy_name_draft(draft.path, copy->path, copy->lease);
    copy->survey = survey_new();
    bool is_written = with_descriptor(write_draft, &draft) && lease_renew(copy->lease);
    bool is_replaced = is_written && !draft.is_empty && rename(draft.path, copy->path) == 0;
    int cause = errno;
    if (!is_replaced)
        unlink(draft.path);
    STORE(roster->last_cleared, copy->lease);
    errno = cause;
    copy->is_in_place = is_written && draft.is_empty;
    return is_replaced || (copy->is_in_place && unlink(copy->path) == 0);
}

/* The file has some of the seats, in their order. */
static bool refresh_headers(void *argument)
{
    struct host_copy *copy = argument;
    int descriptor = file_open(copy->path, O_RDWR);
    if (descriptor < 0)
        return false;
    struct host_header header;
    bool is_well = file_read_at(descriptor, &header, sizeof header, 0);
    struct slot_window window = {0};
    for (uint32_t i = 0, done = 0; is_well && i < roster_seats_taken(); i++) {
        const struct seat *seat = &roster->seats[i];
        uint64_t offset =
            sizeof header + done * sizeof(struct host_entry) + offsetof(struct host_entry, header);
        const struct record_header *live = slot_window_move(&window, i);
        struct record_header stored = {.rank = -1};
        is_well =
            live && lease_renew(copy->lease) &&
            (done == header.rank_count || file_read_at(descriptor, &stored, sizeof stored, offset));
        if (!is_well)
            break;
        struct record_header present = take_header(copy, &copy->survey, seat, live);
        if (stored.rank != present.rank || stored.start_unix_ns != present.start_unix_ns)
            continue;
        stored = copy_refreshed_header(&stored, &present);
        is_well = file_write_at(descriptor, &stored, sizeof stored, offset);
        done++;
    }
    slot_window_close(&window);
    return file_close(descriptor) && is_well;
}

bool host_copy_refresh_headers(struct host_copy *copy)
{
    copy->survey = survey_new();
    copy->is_in_place = true;
    return with_descriptor(refresh_headers, copy);
}
