#include "graphs/model/evidence.h"

struct profile_entries evidence_entries(const struct rank_evidence *rank,
                                        enum record_section_type type)
{
    return descriptor_entries(descriptor_of(type), rank);
}

bool evidence_allows(const struct rank_evidence *rank, const struct section_descriptor *section)
{
    if (!section->needs)
        return true;
    struct profile_entries needed = evidence_entries(rank, section->needs);
    return needed.count && *(const uint32_t *)needed.start;
}

static struct profile_header header_of(const struct record_header *whole)
{
    const struct record_ending *ending = &whole->ending;
    return (struct profile_header){
        .flags = whole->flags,
        .rank = whole->rank,
        .world_size = whole->world_size,
        .pid = whole->pid,
        .heartbeat_interval_ms = whole->heartbeat_interval_ms,
        .is_without_mpi = record_is_without_mpi(whole),
        .start_unix_ns = whole->start_unix_ns,
        .heartbeat_unix_ns = whole->heartbeat_unix_ns,
        .heartbeat = whole->heartbeat,
        .idle_ns = whole->idle_ns,
        .resident_bytes = whole->resident_bytes,
        .memory_used_bytes = whole->memory_used_bytes,
        .memory_limit_bytes = whole->memory_limit_bytes,
        .process_start = whole->process_start,
        .lost = whole->lost,
        .sampling = whole->sampling,
        .ending = {ending->kind, ending->code, ending->signal_code, ending->sender_pid, ending->tid,
                   ending->path, ending->when, ending->fault_address, ending->text},
        .job = whole->job,
        .host = whole->host,
    };
}

static struct profile_communicator *view_communicators(struct rank_evidence *rank)
{
    if (!rank->communicator_count)
        return NULL;
    struct profile_communicator *views =
        arena_take(&rank->memory, rank->communicator_count * sizeof *views);
    for (size_t i = 0; i < rank->communicator_count; i++) {
        const struct communicator_state *state = &rank->communicators[i];
        views[i] =
            (struct profile_communicator){state->stored_rank, state->stored_first_member, state};
    }
    return views;
}

struct profile_rank *evidence_as_rank(struct rank_evidence *rank)
{
    struct profile_entries list[RECORD_SECTION_TYPES];
    uint8_t count = 0;
    for (const struct section_descriptor *section = section_descriptors; section->entry_size;
         section++) {
        list[count] = descriptor_entries(section, rank);
        bool is_listed =
            !section->is_single && section->type != RECORD_COMMUNICATORS && list[count].count;
        rank->common.places[section->type] = is_listed ? ++count : 0;
    }
    struct profile_rank view = {
        .header = header_of(&rank->header),
        .common = &rank->common,
        .file = rank->file,
        .locked = rank->locked,
        .liveness = rank->liveness,
        .windows = rank->windows,
        .thread_count = rank->thread_count,
        .threads = rank->threads,
        .communicator_count = rank->communicator_count,
        .communicators = view_communicators(rank),
        .request_count = rank->request_count,
        .requests = rank->requests,
        .peer_count = rank->peer_count,
        .peers = rank->peers,
        .sighting_count = rank->sighting_count,
        .sightings = rank->sightings,
        .task_count = rank->task_count,
        .tasks = rank->tasks,
        .section_count = count,
        .sections = arena_copy(&rank->memory, list, count * sizeof *list),
    };
    return arena_copy(&rank->memory, &view, sizeof view);
}

void rank_drop_logs(struct rank_evidence *rank)
{
    for (const struct section_descriptor *section = section_descriptors; section->entry_size;
         section++)
        if (section->is_log)
            descriptor_set_entries(section, rank, (struct profile_entries){NULL, 0});
}

void rank_drop_bulk(struct rank_evidence *rank)
{
    for (const struct section_descriptor *section = section_descriptors; section->entry_size;
         section++)
        if (section->is_bulky)
            descriptor_set_entries(section, rank, (struct profile_entries){NULL, 0});
}

/* ---- Fields ---- */

static void visit_fields(const struct section_descriptor *section, void *owner, unsigned kinds,
                         field_visitor *visit, void *context)
{
    for (; section->entry_size; section++) {
        struct profile_entries entries = descriptor_entries(section, owner);
        for (size_t i = 0; i < entries.count; i++) {
            void *entry = descriptor_entry(section, entries, i);
            for (const struct section_field *field = section->fields; field && field->kind; field++)
                if (field->kind & kinds)
                    visit(context, field, entry);
            if (section->parts)
                visit_fields(section->parts, entry, kinds, visit, context);
        }
    }
}

void rank_visit_fields(struct rank_evidence *rank, unsigned kinds, field_visitor *visit,
                       void *context)
{
    visit_fields(section_descriptors, rank, kinds, visit, context);
}

struct translation {
    path_translator *translate;
    void *context;
};

static void translate_path(void *context, const struct section_field *field, void *entry)
{
    const struct translation *with = context;
    uint32_t *path = (void *)((char *)entry + field->offset);
    if (*path)
        *path = with->translate(with->context, *path);
}

void rank_translate_paths(struct rank_evidence *rank, path_translator *translate, void *context)
{
    rank_visit_fields(rank, FIELD_PATH, translate_path, &(struct translation){translate, context});
}
