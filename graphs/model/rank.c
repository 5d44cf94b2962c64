/* What is done alike to all sections of a rank. */
#include "graphs/model/descriptor.h"

#include <glib.h>
#include <string.h>

#include "graphs/base/asan.h"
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

/* ASan would not see a read beyond their end. */
static bool is_spilled(const struct section_descriptor *section)
{
    return section->is_spilled && !UNDER_ASAN;
}

static void use_section(packed_store *store, const struct section_descriptor *section,
                        const void *owner)
{
    struct profile_entries entries = descriptor_entries(section, owner);
    if (is_spilled(section) && entries.count)
        packed_store_use(store, section->type, entries.start);
    for (const struct section_descriptor *part = section->parts; part && part->entry_size; part++)
        for (size_t i = 0; i < entries.count; i++)
            use_section(store, part, descriptor_entry(section, entries, i));
}

void profile_rank_use(const struct profile_rank *rank, enum record_section_type type)
{
    if (rank->store)
        use_section(rank->store, descriptor_of(type), rank);
}

struct profile_entries profile_rank_entries(const struct profile_rank *rank,
                                            enum record_section_type type)
{
    const struct section_descriptor *section = descriptor_of(type);
    struct profile_entries entries = descriptor_entries(section, rank);
    if (section->is_packed && entries.count && rank->store)
        entries.start = packed_store_get(rank->store, type, entries.start);
    else if (entries.count)
        profile_rank_use(rank, type);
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
    G_GNUC_UNUSED g_autofree void *earlier = descriptor_entries(section, rank).start;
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

/* A root or a rank at a border interrupts a row of ranks that are alike. */
static void *keep_once(struct rank_keeper *keeper, enum record_section_type type,
                       const void *entries, size_t size)
{
    struct latest_copies *latest = &keeper->latest[type];
    for (size_t i = 0; i < G_N_ELEMENTS(latest->at); i++)
        if (latest->at[i].size == size && !memcmp(latest->at[i].start, entries, size))
            return latest->at[i].start;
    size_t i = latest->next++ % G_N_ELEMENTS(latest->at);
    latest->at[i].size = size;
    return latest->at[i].start = arena_copy(&keeper->arenas[type], entries, size);
}

/* `owner` is a copy, which still points to the original's entries. */
static void keep_sections(const struct section_descriptor *section, void *owner, const void *before,
                          struct rank_keeper *keeper)
{
    for (; section->entry_size; section++) {
        if (section->is_single)
            continue;
        struct profile_entries own = descriptor_entries(section, owner), other = {NULL, 0};
        size_t size = own.count * section->entry_size;
        if (before)
            other = descriptor_entries(section, before);
        if (!size)
            own.start = NULL;
        else if (section->is_packed)
            own.start = packed_store_add(keeper->store, section->type, own.start, size);
        else if (is_spilled(section))
            own.start = packed_store_spill(keeper->store, section->type, own.start, size);
        else if (section->parts)
            own.start = arena_copy(&keeper->arenas[section->type], own.start, size);
        else if (own.count == other.count && !memcmp(own.start, other.start, size))
            own.start = other.start;
        else
            own.start = keep_once(keeper, section->type, own.start, size);
        descriptor_set_entries(section, owner, own);
        for (size_t i = 0; section->parts && i < own.count; i++)
            keep_sections(section->parts, descriptor_entry(section, own, i),
                          i < other.count ? descriptor_entry(section, other, i) : NULL, keeper);
    }
}

static char *keep_text(struct arena *arena, const char *own, const char *other)
{
    if (!own)
        return NULL;
    return g_strcmp0(own, other) == 0 ? (char *)other : arena_copy(arena, own, strlen(own) + 1);
}

static char **keep_texts(struct arena *arena, char **own, char **other)
{
    if (!own || (other && g_strv_equal((const void *)own, (const void *)other)))
        return own ? other : NULL;
    char **kept = arena_copy(arena, own, (g_strv_length(own) + 1) * sizeof *own);
    for (char **text = kept; *text; text++)
        *text = keep_text(arena, *text, other && *other ? *other++ : NULL);
    return kept;
}

struct profile_rank rank_keep(const struct profile_rank *rank, const struct profile_rank *before,
                              struct rank_keeper *keeper)
{
    static const struct profile_rank nobody;
    const struct profile_rank *like = before ? before : &nobody;
    struct arena *texts = &keeper->arenas[RECORD_TEXT];
    struct profile_rank kept = *rank;
    kept.store = keeper->store;
    kept.file = keep_text(texts, rank->file, like->file);
    kept.command = keep_text(texts, rank->command, like->command);
    kept.mpi_library = keep_text(texts, rank->mpi_library, like->mpi_library);
    kept.settings = keep_texts(texts, rank->settings, like->settings);
    kept.builds = keep_texts(texts, rank->builds, like->builds);
    kept.texts = keep_texts(texts, rank->texts, like->texts);
    keep_sections(section_descriptors, &kept, before, keeper);
    return kept;
}

static void free_sections(const struct section_descriptor *section, void *owner)
{
    for (; section->entry_size; section++) {
        struct profile_entries own = descriptor_entries(section, owner);
        for (size_t i = 0; section->parts && i < own.count; i++)
            free_sections(section->parts, descriptor_entry(section, own, i));
        if (!section->is_single && own.start)
            g_free(own.start);
    }
}

void rank_clear(struct profile_rank *rank)
{
    g_free((char *)rank->file);
    g_free((char *)rank->command);
    g_free((char *)rank->mpi_library);
    g_strfreev(rank->settings);
    g_strfreev(rank->builds);
    g_strfreev(rank->texts);
    free_sections(section_descriptors, rank);
}
