#include "graphs/io/merged/mend.h"

#include <string.h>

#include "graphs/io/record/evidence.h"
#include "graphs/io/record/functions.h"

#define MEND(array) mend_string(array, sizeof(array))

static void mend_text(const char **text)
{
    g_autofree char *stored = (char *)*text;
    *text = g_utf8_make_valid(stored ? stored : "", -1);
}

static void mend_texts(char ***texts)
{
    if (!*texts)
        *texts = g_new0(char *, 1);
    for (char **text = *texts; *text; text++)
        mend_text((const char **)text);
}

static bool mend_header(struct profile_rank *rank)
{
    struct record_header *header = &rank->header;
    evidence_mend_header(header);
    mend_text(&rank->command);
    mend_text(&rank->mpi_library);
    mend_texts(&rank->settings);
    evidence_hide_secrets(rank);
    mend_texts(&rank->builds);
    return header->rank >= 0 && header->rank < header->world_size &&
           header->world_size <= RECORD_RANK_LIMIT && header->heartbeat <= INT64_MAX &&
           header->ending.when <= INT64_MAX && g_strv_length(rank->builds) % 2 == 0 &&
           g_strv_length(rank->settings) <= EVIDENCE_SETTING_LIMIT;
}

static bool mend_values(record *named)
{
    bool is_sound = named->metric_count <= RECORD_METRIC_LIMIT;
    for (size_t i = 0; i < named->metric_count; i++)
        record_mend_metric(&named->metrics[i]);
    for (size_t i = 0; i < named->value_count; i++)
        is_sound &= named->values[i].metric && named->values[i].metric <= named->metric_count;
    return is_sound;
}

static bool is_sound_thread(const struct profile_thread *thread)
{
    bool is_sound = thread->recent_count <= MIN(thread->call_count, RECORD_RECENT_CALLS - 1) &&
                    (thread->recent_count || !thread->call_count) &&
                    (thread->polling_since | thread->polled_at) <= INT64_MAX;
    for (size_t i = 0; i < thread->recent_count; i++)
        is_sound &= (thread->recent[i].start | thread->recent[i].end) <= INT64_MAX;
    return is_sound && thread->state;
}

static bool mend_communicator(struct profile_communicator *communicator)
{
    mend_string((char *)communicator->name, strlen(communicator->name) + 1);
    bool is_sound =
        communicator->recent_count <= MIN(communicator->entered, RECORD_RECENT_COLLECTIVES - 1) &&
        communicator->checkpoint_count <= RECORD_CHECKPOINTS;
    for (size_t i = 0; i < communicator->checkpoint_count; i++)
        is_sound &= communicator->checkpoints[i].position >=
                    (i ? communicator->checkpoints[i - 1].position : 1);
    return is_sound && communicator->kind;
}

static bool mend_evidence(struct profile_rank *rank)
{
    bool is_sound = true;
    for (size_t i = 0; i < rank->thread_count; i++)
        is_sound &= is_sound_thread(&rank->threads[i]);
    for (size_t i = 0; i < rank->communicator_count; i++)
        is_sound &= mend_communicator(&rank->communicators[i]);
    for (size_t i = 0; i < rank->request_count; i++)
        is_sound &=
            rank->requests[i].waiter <= rank->thread_count && rank->requests[i].start <= INT64_MAX;
    for (size_t i = 0; i < rank->peer_count; i++)
        is_sound &= rank->peers[i].thread <= rank->thread_count;
    for (size_t i = 0; i < rank->sighting_count; i++) {
        MEND(rank->sightings[i].thread_name);
        is_sound &= rank->sightings[i].when <= INT64_MAX;
    }
    for (size_t i = 0; i < rank->task_count; i++)
        MEND(rank->tasks[i].name);
    for (size_t i = 0; i < rank->sharer_count; i++) {
        MEND(rank->sharers[i].name);
        is_sound &= rank->sharers[i].number != 0;
    }
    for (size_t i = 0; i < rank->exchange_count; i++)
        is_sound &= rank->exchanges[i].writer != 0;
    for (size_t i = 0; i < rank->footprint_count; i++)
        is_sound &= MAX(rank->footprints[i].block_bits, rank->footprints[i].page_bits) <=
                    EVIDENCE_MOST_SIZE_BITS;
    return is_sound && (!rank->functions || functions_are_sound(rank->functions));
}

static bool are_sound_fingerprints(const struct profile_fingerprints *prints)
{
    bool is_sound = true;
    for (size_t i = 0; i < prints->log_count; i++)
        is_sound &= prints->log[i].more_numbers <= prints->numbers_count;
    for (size_t i = 0; i < prints->stretch_count; i++)
        is_sound &= prints->stretches[i].length != 0;
    return is_sound && (prints->state.capacity ||
                        !(prints->log_count | prints->stretch_count | prints->non_finite_count));
}

static uint32_t note_highest(void *highest, uint32_t path)
{
    *(uint32_t *)highest = MAX(*(uint32_t *)highest, path);
    return path;
}

bool mend_record(record *named, uint32_t last_path)
{
    uint32_t highest = 0;
    record_translate_paths(named, note_highest, &highest);
    return highest <= last_path && mend_header(&named->rank) && mend_values(named) &&
           mend_evidence(&named->rank) && are_sound_fingerprints(&named->rank.fingerprints);
}
