#include "graphs/io/record/evidence.h"

#include <stdlib.h>

#include "graphs/io/record/fingerprints.h"
#include "graphs/io/record/functions.h"
#include "graphs/io/record/sharing.h"
#include "plugin/record/secrets.h"

static char *read_text(struct entries *entries, record_ref *reference)
{
    g_autofree char *text = entries_text(entries, entries_follow(entries, RECORD_TEXT, *reference));
    *reference = 0;
    return g_utf8_make_valid(text ? text : "", -1);
}

void evidence_mend_header(struct record_header *header)
{
    header->start = 0;
    header->ticks_per_second = 1000000000;
    mend_string(header->ending.text, sizeof header->ending.text);
    mend_string(header->job, sizeof header->job);
    mend_string(header->host, sizeof header->host);
    mend_string(header->run, sizeof header->run);
}

static char *without_secrets(char *text)
{
    size_t size = strlen(text), room = SECRETS_GROWTH * size + 1;
    g_autofree char *copy = g_malloc(room);
    secrets_hide(copy, room, text, size);
    g_free(text);
    return g_strdup(copy);
}

void evidence_hide_secrets(struct profile_rank *rank)
{
    rank->command = without_secrets((char *)rank->command);
    char **kept = rank->settings;
    for (char **setting = rank->settings; *setting; setting++) {
        if (secrets_is_name(*setting, strcspn(*setting, "=")))
            g_free(*setting);
        else
            *kept++ = without_secrets(*setting);
    }
    *kept = NULL;
}

static void read_header(struct profile_rank *rank, struct entries *entries)
{
    struct record_header *header = &rank->header;
    *header = entries->file->header;
    header->heartbeat = entries_moment(entries, header->heartbeat);
    header->ending.when = entries_moment(entries, header->ending.when);
    evidence_mend_header(header);
    rank->command = read_text(entries, &header->command);
    rank->mpi_library = read_text(entries, &header->mpi_library);
    rank->file = g_filename_display_name(entries->file->path);
    rank->locked = entries->file->locked;
}

/* The oldest call may be half overwritten; a live writer may also have overtaken the copy. */
static size_t count_sound_calls(const struct record_thread *stored, bool is_live)
{
    size_t count = MIN(stored->call_count, RECORD_RECENT_CALLS - 1);
    record_ticks newest = stored->recent[(stored->call_count - 1) % RECORD_RECENT_CALLS].start;
    while (is_live && newest && count > 1 &&
           stored->recent[(stored->call_count - count) % RECORD_RECENT_CALLS].start > newest)
        count--;
    return count;
}

static struct profile_thread read_thread(const struct entries *entries, size_t index)
{
    struct record_thread stored;
    entries_copy(entries, RECORD_THREADS, index, &stored, sizeof stored);
    size_t count = count_sound_calls(&stored, entries->file->locked);
    struct record_call *recent = g_new(struct record_call, count);
    for (size_t i = 0; i < count; i++) {
        recent[i] = stored.recent[(stored.call_count - count + i) % RECORD_RECENT_CALLS];
        recent[i].start = entries_moment(entries, recent[i].start);
        recent[i].end = entries_moment(entries, recent[i].end);
    }
    return (struct profile_thread){.state = stored.state,
                                   .tid = stored.tid,
                                   .call_count = stored.call_count,
                                   .progress = stored.progress,
                                   .failed_polls = stored.failed_polls,
                                   .polling_since = entries_moment(entries, stored.polling_since),
                                   .polled_at = entries_moment(entries, stored.polled_at),
                                   .recent_count = count,
                                   .recent = recent};
}

/* An overwritten collective would look like a mismatch, so leave out all that can have been. */
static size_t count_sound_collectives(const struct entries *entries, size_t index, uint64_t entered)
{
    size_t offset = entries_at(entries, RECORD_COMMUNICATORS, index).offset +
                    offsetof(struct record_communicator, entered);
    uint64_t since = record_file_counter_now(entries->file, offset, entered) - entered;
    uint64_t untouched = RECORD_RECENT_COLLECTIVES - 1 - MIN(since, RECORD_RECENT_COLLECTIVES - 1);
    return MIN(entered, untouched);
}

static int by_position(const void *a, const void *b)
{
    const struct record_checkpoint *left = a, *right = b;
    return (left->position > right->position) - (left->position < right->position);
}

static struct record_checkpoint *read_checkpoints(struct record_communicator *stored, size_t *count)
{
    *count = 0;
    for (size_t i = 0; i < RECORD_CHECKPOINTS; i++)
        if (stored->checkpoints[i].position)
            stored->checkpoints[(*count)++] = stored->checkpoints[i];
    qsort(stored->checkpoints, *count, sizeof stored->checkpoints[0], by_position);
    struct record_checkpoint *checkpoints = g_new(struct record_checkpoint, *count);
    for (size_t i = 0; i < *count; i++)
        checkpoints[i] = stored->checkpoints[i];
    return checkpoints;
}

static struct profile_communicator read_communicator(const struct entries *entries, size_t index)
{
    struct record_communicator stored;
    entries_copy(entries, RECORD_COMMUNICATORS, index, &stored, sizeof stored);
    mend_string(stored.name, sizeof stored.name);
    size_t count = count_sound_collectives(entries, index, stored.entered);
    struct profile_communicator communicator = {.kind = stored.kind,
                                                .freed = stored.freed != 0,
                                                .id = stored.id,
                                                .parent = stored.parent,
                                                .rank = stored.rank,
                                                .size = stored.size,
                                                .first_member = stored.first_member,
                                                .remote_size = stored.remote_size,
                                                .remote_first_member = stored.remote_first_member,
                                                .made_at = stored.made_at,
                                                .name = g_strdup(stored.name),
                                                .entered = stored.entered,
                                                .recent_count = count,
                                                .recent = g_new(struct record_collective, count)};
    for (size_t i = 0; i < count; i++)
        communicator.recent[i] =
            stored.recent[(stored.entered - count + 1 + i) % RECORD_RECENT_COLLECTIVES];
    communicator.checkpoints = read_checkpoints(&stored, &communicator.checkpoint_count);
    return communicator;
}

static char **read_settings(struct entries *entries)
{
    size_t count = entries_count(entries, RECORD_SETTINGS);
    char **settings = g_new0(char *, count + 1);
    for (size_t i = 0; i < MIN(count, EVIDENCE_SETTING_LIMIT); i++) {
        struct record_setting setting;
        entries_copy(entries, RECORD_SETTINGS, i, &setting, sizeof setting);
        settings[i] = read_text(entries, &setting.text);
    }
    return settings;
}

static uint32_t follow_path(void *entries, record_ref reference)
{
    return entries_follow(entries, RECORD_FRAMES, reference);
}

static void read_footprints(struct profile_rank *rank, struct entries *entries)
{
    rank->footprints = entries_copy_all(entries, RECORD_FOOTPRINTS, sizeof *rank->footprints,
                                        &rank->footprint_count);
    for (size_t i = 0; i < rank->footprint_count; i++) {
        struct record_footprint *footprint = &rank->footprints[i];
        footprint->block_bits = MIN(footprint->block_bits, EVIDENCE_MOST_SIZE_BITS);
        footprint->page_bits = MIN(footprint->page_bits, EVIDENCE_MOST_SIZE_BITS);
    }
}

void evidence_read(struct profile_rank *rank, struct entries *entries)
{
    read_header(rank, entries);

    rank->thread_count = entries_count(entries, RECORD_THREADS);
    rank->threads = g_new(struct profile_thread, rank->thread_count);
    for (size_t i = 0; i < rank->thread_count; i++)
        rank->threads[i] = read_thread(entries, i);

    rank->communicator_count = entries_count(entries, RECORD_COMMUNICATORS);
    rank->communicators = g_new(struct profile_communicator, rank->communicator_count);
    for (size_t i = 0; i < rank->communicator_count; i++)
        rank->communicators[i] = read_communicator(entries, i);

    rank->requests =
        entries_copy_all(entries, RECORD_REQUESTS, sizeof *rank->requests, &rank->request_count);
    for (size_t i = 0; i < rank->request_count; i++) {
        struct record_request *request = &rank->requests[i];
        request->waiter = entries_follow(entries, RECORD_THREADS, request->waiter);
        request->start = entries_moment(entries, request->start);
    }

    rank->peers = entries_copy_all(entries, RECORD_PEERS, sizeof *rank->peers, &rank->peer_count);
    for (size_t i = 0; i < rank->peer_count; i++)
        rank->peers[i].thread = entries_follow(entries, RECORD_THREADS, rank->peers[i].thread);

    rank->sightings =
        entries_copy_all(entries, RECORD_SIGHTINGS, sizeof *rank->sightings, &rank->sighting_count);
    for (size_t i = 0; i < rank->sighting_count; i++) {
        struct record_sighting *sighting = &rank->sightings[i];
        sighting->when = entries_moment(entries, sighting->when);
        mend_string(sighting->thread_name, sizeof sighting->thread_name);
    }

    rank->tasks = entries_copy_all(entries, RECORD_TASKS, sizeof *rank->tasks, &rank->task_count);
    for (size_t i = 0; i < rank->task_count; i++)
        mend_string(rank->tasks[i].name, sizeof rank->tasks[i].name);
    rank->settings = read_settings(entries);
    evidence_hide_secrets(rank);

    read_footprints(rank, entries);
    rank->functions = functions_read(entries);
    fingerprints_read(&rank->fingerprints, entries);
    sharing_read(rank, entries);
    evidence_translate_paths(rank, follow_path, entries);
}

static void translate_path(uint32_t *path, path_translator *translate, void *context)
{
    if (*path)
        *path = translate(context, *path);
}

void evidence_translate_paths(struct profile_rank *rank, path_translator *translate, void *context)
{
    translate_path(&rank->header.ending.path, translate, context);
    for (size_t i = 0; i < rank->thread_count; i++)
        for (size_t call = 0; call < rank->threads[i].recent_count; call++)
            translate_path(&rank->threads[i].recent[call].path, translate, context);
    for (size_t i = 0; i < rank->communicator_count; i++) {
        struct profile_communicator *communicator = &rank->communicators[i];
        translate_path(&communicator->made_at, translate, context);
        for (size_t call = 0; call < communicator->recent_count; call++)
            translate_path(&communicator->recent[call].path, translate, context);
    }
    for (size_t i = 0; i < rank->request_count; i++)
        translate_path(&rank->requests[i].path, translate, context);
    for (size_t i = 0; i < rank->peer_count; i++) {
        translate_path(&rank->peers[i].sent.last_path, translate, context);
        translate_path(&rank->peers[i].received.last_path, translate, context);
    }
    for (size_t i = 0; i < rank->sighting_count; i++)
        translate_path(&rank->sightings[i].path, translate, context);
    for (size_t i = 0; rank->functions && i < rank->functions->count; i++)
        translate_path(&rank->functions->entries[i].name, translate, context);
    for (size_t i = 0; i < rank->fingerprints.log_count; i++)
        translate_path(&rank->fingerprints.log[i].path, translate, context);
    for (size_t i = 0; i < rank->fingerprints.non_finite_count; i++)
        translate_path(&rank->fingerprints.non_finite[i].path, translate, context);
    sharing_translate_paths(rank, translate, context);
}

void evidence_clear(struct profile_rank *rank)
{
    for (size_t i = 0; i < rank->thread_count; i++)
        g_free(rank->threads[i].recent);
    for (size_t i = 0; i < rank->communicator_count; i++) {
        g_free((char *)rank->communicators[i].name);
        g_free(rank->communicators[i].recent);
        g_free(rank->communicators[i].checkpoints);
    }
    g_free((char *)rank->file);
    g_free((char *)rank->command);
    g_free((char *)rank->mpi_library);
    g_free(rank->threads);
    g_free(rank->communicators);
    g_free(rank->requests);
    g_free(rank->peers);
    g_free(rank->sightings);
    g_free(rank->tasks);
    g_free(rank->footprints);
    g_free(rank->sharers);
    g_free(rank->exchanges);
    g_free(rank->conflicts);
    functions_free(rank->functions);
    fingerprints_clear(&rank->fingerprints);
    g_strfreev(rank->settings);
    g_strfreev(rank->builds);
}
