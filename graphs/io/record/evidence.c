#include "graphs/io/record/evidence.h"

#include <string.h>

#include "graphs/model/validate.h"

static void copy_section(const struct section_descriptor *section, struct rank_evidence *rank,
                         struct entries *entries)
{
    /* Calls that have long returned would look like a deadlock. */
    bool is_stale = section->goes_stale && rank->header.flags & RECORD_OUTDATED;
    size_t count = entries_count(entries, section->type);
    if (!count || is_stale || !evidence_allows(rank, section))
        return;
    if (!section->is_single)
        descriptor_set_entries(section, rank,
                               (struct profile_entries){
                                   arena_zeros(&rank->memory, count * section->entry_size), count});
    struct profile_entries copies = descriptor_entries(section, rank);
    for (size_t i = 0; i < copies.count; i++)
        entries_copy(entries, section->type, i, descriptor_entry(section, copies, i),
                     section->stored_size);
}

/* ---- Rings, which are put in order ---- */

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

static void read_calls(struct profile_thread *thread, struct arena *memory,
                       const struct entries *entries, size_t index)
{
    struct record_thread stored;
    entries_copy(entries, RECORD_THREADS, index, &stored, sizeof stored);
    size_t count = thread->recent_count = count_sound_calls(&stored, entries->file->locked);
    thread->recent = arena_take(memory, count * sizeof *thread->recent);
    for (size_t i = 0; i < count; i++)
        thread->recent[i] = stored.recent[(stored.call_count - count + i) % RECORD_RECENT_CALLS];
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

static void read_collectives(struct communicator_state *view, struct arena *memory,
                             const struct entries *entries, size_t index)
{
    struct record_communicator stored;
    entries_copy(entries, RECORD_COMMUNICATORS, index, &stored, sizeof stored);
    size_t count = view->recent_count = count_sound_collectives(entries, index, stored.entered);
    view->recent = arena_take(memory, count * sizeof *view->recent);
    for (size_t i = 0; i < count; i++)
        view->recent[i] =
            stored.recent[(stored.entered - count + 1 + i) % RECORD_RECENT_COLLECTIVES];
    view->checkpoint_count = RECORD_CHECKPOINTS;
    view->checkpoints = arena_copy(memory, stored.checkpoints, sizeof stored.checkpoints);
}

/* ---- Texts ---- */

static char *read_text(struct entries *entries, char **texts, record_ref reference)
{
    uint32_t number = entries_follow(entries, RECORD_TEXT, reference);
    return number ? texts[number] : "";
}

static char **read_settings(struct arena *memory, struct entries *entries, char **texts)
{
    size_t count = MIN(entries_count(entries, RECORD_SETTINGS), VALIDATE_SETTING_LIMIT);
    char **settings = arena_zeros(memory, (count + 1) * sizeof *settings);
    for (size_t i = 0; i < count; i++) {
        struct record_setting setting;
        entries_copy(entries, RECORD_SETTINGS, i, &setting, sizeof setting);
        settings[i] = read_text(entries, texts, setting.text);
    }
    return settings;
}

/* ---- Ticks become nanoseconds, and references numbers ---- */

struct conversion {
    struct entries *entries;
    bool needs_texts;
};

static void convert_field(void *context, const struct section_field *field, void *entry)
{
    struct conversion *conversion = context;
    struct entries *entries = conversion->entries;
    void *value = (char *)entry + field->offset;
    enum record_section_type target = field_target(field, entry);
    if (field->kind == FIELD_MOMENT) {
        *(record_ticks *)value = entries_moment(entries, *(record_ticks *)value);
    } else if (target) {
        record_ref reference = *(record_ref *)value;
        *(uint32_t *)value = field->may_dangle ? entries_find(entries, target, reference)
                                               : entries_follow(entries, target, reference);
        conversion->needs_texts |= target == RECORD_TEXT;
    }
}

void evidence_read(struct rank_evidence *rank, struct entries *entries, char **texts)
{
    rank->header = entries->file->header;
    g_autofree char *file = g_filename_display_name(entries->file->path);
    rank->file = arena_text(&rank->memory, file, strlen(file));
    rank->locked = entries->file->locked;
    rank->common.command = read_text(entries, texts, rank->header.command);
    rank->common.mpi_library = read_text(entries, texts, rank->header.mpi_library);
    rank->common.settings = read_settings(&rank->memory, entries, texts);
    for (const struct section_descriptor *section = section_descriptors + 1; section->entry_size;
         section++)
        copy_section(section, rank, entries);
    for (size_t i = 0; i < rank->thread_count; i++)
        read_calls(&rank->threads[i], &rank->memory, entries, i);
    for (size_t i = 0; i < rank->communicator_count; i++)
        read_collectives(&rank->communicators[i], &rank->memory, entries, i);

    struct conversion conversion = {entries, .needs_texts = rank->common.functions.count > 0};
    rank_visit_fields(rank, FIELD_PATH | FIELD_MOMENT | FIELD_REFERENCE, convert_field,
                      &conversion);
    if (conversion.needs_texts)
        rank->common.texts = texts;
}
