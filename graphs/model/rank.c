/* What is done alike to all sections of a rank. */
#include "graphs/model/descriptor.h"

#include <glib.h>
#include <string.h>

#include "graphs/model/packed.h"

void descriptor_set_entries(const struct section_descriptor *section, void *owner,
                            struct profile_entries entries)
{
    memcpy((char *)owner + section->entries_at, &entries.start, sizeof entries.start);
    memcpy((char *)owner + section->count_at, &entries.count, sizeof entries.count);
}

bool descriptor_applies(const struct section_descriptor *section, const struct profile_rank *rank)
{
    if (!section->needs)
        return true;
    struct profile_entries needed = profile_rank_entries(rank, section->needs);
    return needed.count && *(const uint32_t *)needed.start;
}

static const struct section_descriptor *descriptor_of(enum record_section_type type)
{
    static const struct section_descriptor *by_type[RECORD_SECTION_TYPES];
    static gsize is_filled;
    if (g_once_init_enter(&is_filled)) {
        for (const struct section_descriptor *row = section_descriptors; row->entry_size; row++)
            by_type[row->type] = row;
        g_once_init_leave(&is_filled, 1);
    }
    return by_type[type];
}

struct profile_entries profile_rank_entries(const struct profile_rank *rank,
                                            enum record_section_type type)
{
    const struct section_descriptor *section = descriptor_of(type);
    struct profile_entries entries = descriptor_entries(section, rank);
    if (section->is_packed && entries.count && rank->store)
        entries.start = packed_store_get(rank->store, type, entries.start);
    return entries;
}

size_t profile_rank_entry_count(const struct profile_rank *rank, enum record_section_type type)
{
    return descriptor_entries(descriptor_of(type), rank).count;
}

const char *profile_rank_text(const struct profile_rank *rank, uint32_t number)
{
    return number ? rank->texts[number] : PROFILE_LOST_TEXT;
}

const char *profile_rank_setting(const struct profile_rank *rank, const char *name)
{
    return g_environ_getenv(rank->settings, name);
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

void rank_visit_fields(struct profile_rank *rank, unsigned kinds, field_visitor *visit,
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

void rank_translate_paths(struct profile_rank *rank, path_translator *translate, void *context)
{
    rank_visit_fields(rank, FIELD_PATH, translate_path, &(struct translation){translate, context});
}

/* ---- Memory ---- */

static void replace_entries(const struct section_descriptor *section, struct profile_rank *rank,
                            struct profile_entries entries)
{
    g_autofree void *earlier = descriptor_entries(section, rank).start;
    descriptor_set_entries(section, rank, entries);
}

void rank_drop_logs(struct profile_rank *rank)
{
    for (const struct section_descriptor *section = section_descriptors; section->entry_size;
         section++)
        if (section->is_log)
            replace_entries(section, rank, (struct profile_entries){NULL, 0});
}

void rank_drop_bulk(struct profile_rank *rank)
{
    for (const struct section_descriptor *section = section_descriptors; section->entry_size;
         section++)
        if (section->is_bulky)
            replace_entries(section, rank, (struct profile_entries){NULL, 0});
}

void rank_pack(struct profile_rank *rank, packed_store *store)
{
    rank->store = store;
    for (const struct section_descriptor *section = section_descriptors; section->entry_size;
         section++) {
        struct profile_entries entries = descriptor_entries(section, rank);
        if (!section->is_packed)
            continue;
        entries.start = entries.count ? packed_store_add(store, section->type, entries.start,
                                                         entries.count * section->entry_size)
                                      : NULL;
        replace_entries(section, rank, entries);
    }
}

static void share_sections(const struct section_descriptor *section, void *owner,
                           const void *before)
{
    for (; section->entry_size; section++) {
        struct profile_entries own = descriptor_entries(section, owner);
        struct profile_entries other = descriptor_entries(section, before);
        if (section->parts) {
            for (size_t i = 0; i < MIN(own.count, other.count); i++)
                share_sections(section->parts, descriptor_entry(section, own, i),
                               descriptor_entry(section, other, i));
        } else if (!section->is_single && !section->is_packed && own.count &&
                   own.count == other.count &&
                   memcmp(own.start, other.start, own.count * section->entry_size) == 0) {
            g_free(own.start);
            descriptor_set_entries(section, owner, other);
        }
    }
}

static void share_text(const char **own, const char *other)
{
    if (g_strcmp0(*own, other) == 0) {
        g_free((char *)*own);
        *own = other;
    }
}

static void share_texts(char ***own, char **other)
{
    if (*own && other && g_strv_equal((const void *)*own, (const void *)other)) {
        g_strfreev(*own);
        *own = other;
    }
}

void rank_share(struct profile_rank *rank, const struct profile_rank *before)
{
    share_text(&rank->file, before->file);
    share_text(&rank->command, before->command);
    share_text(&rank->mpi_library, before->mpi_library);
    share_texts(&rank->settings, before->settings);
    share_texts(&rank->builds, before->builds);
    share_texts(&rank->texts, before->texts);
    share_sections(section_descriptors, rank, before);
}

static void free_sections(const struct section_descriptor *section, void *owner, const void *before)
{
    for (; section->entry_size; section++) {
        struct profile_entries own = descriptor_entries(section, owner), other = {NULL, 0};
        if (before)
            other = descriptor_entries(section, before);
        for (size_t i = 0; section->parts && i < own.count; i++)
            free_sections(section->parts, descriptor_entry(section, own, i),
                          i < other.count ? descriptor_entry(section, other, i) : NULL);
        if (!section->is_single && own.start != other.start)
            g_free(own.start);
    }
}

#define UNSHARED(field) (before && rank->field == before->field ? NULL : (void *)rank->field)

void rank_clear(struct profile_rank *rank, const struct profile_rank *before)
{
    g_free(UNSHARED(file));
    g_free(UNSHARED(command));
    g_free(UNSHARED(mpi_library));
    g_strfreev(UNSHARED(settings));
    g_strfreev(UNSHARED(builds));
    g_strfreev(UNSHARED(texts));
    for (const struct section_descriptor *section = section_descriptors;
         rank->store && section->entry_size; section++)
        if (section->is_packed)
            descriptor_set_entries(section, rank, (struct profile_entries){NULL, 0});
    free_sections(section_descriptors, rank, before);
}
