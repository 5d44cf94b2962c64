#include "graphs/io/merged/parts.h"

#include <string.h>

/* Entries may be shorter than their struct, which must not let a small file fill the memory. */
enum { MOST_GROWTH = 8 };

enum owner { OF_RECORD, OF_THREAD, OF_COMMUNICATOR, OF_FUNCTIONS, OWNERS };
enum shape { ONE, ARRAY, TEXT, TEXTS };

struct part {
    uint16_t type;
    enum owner owner;
    enum shape shape;
    size_t place;       /* of the field in its owner */
    size_t count_place; /* of an array's count */
    size_t stride;      /* the size of one entry in memory, */
    size_t first, size; /* and the bytes of it that the section holds */
};

#define SIZE_OF(type, field) sizeof(((type *)NULL)->field)
#define ENTRY_SIZE(type, field) sizeof(*((type *)NULL)->field)
#define COLUMN(type, field, count, first, size)                                                    \
    ARRAY, offsetof(type, field), offsetof(type, count), ENTRY_SIZE(type, field), first, size
#define ENTRIES(type, field, count) COLUMN(type, field, count, 0, ENTRY_SIZE(type, field))

#define RANK_STRUCT(field)                                                                         \
    OF_RECORD, ONE, offsetof(record, rank.field), .size = SIZE_OF(record, rank.field)
#define RANK_ARRAY(field, count) OF_RECORD, ENTRIES(record, rank.field, rank.count)
#define RANK_TEXT(shape, field) OF_RECORD, shape, .place = offsetof(record, rank.field)
#define VALUE_COLUMN(first, size)                                                                  \
    OF_RECORD, COLUMN(record, values, value_count, offsetof(struct record_value, first), size)

/* Entries are written as they lie in memory, so they must hold no pointer and no padding.
 * Keys apart from values repeat from rank to rank, and so compress to almost nothing. */
static const struct part parts[] = {
    {MERGED_HEADER, RANK_STRUCT(header)},
    {MERGED_COMMAND, RANK_TEXT(TEXT, command)},
    {MERGED_MPI_LIBRARY, RANK_TEXT(TEXT, mpi_library)},
    {MERGED_SETTINGS, RANK_TEXT(TEXTS, settings)},
    {MERGED_BUILDS, RANK_TEXT(TEXTS, builds)},
    {MERGED_METRICS, OF_RECORD, ENTRIES(record, metrics, metric_count)},
    {MERGED_VALUE_KEYS, VALUE_COLUMN(metric, 3 * sizeof(uint32_t))},
    {MERGED_VALUES, VALUE_COLUMN(value, sizeof(int64_t))},
    {MERGED_REQUESTS, RANK_ARRAY(requests, request_count)},
    {MERGED_PEERS, RANK_ARRAY(peers, peer_count)},
    {MERGED_SIGHTINGS, RANK_ARRAY(sightings, sighting_count)},
    {MERGED_TASKS, RANK_ARRAY(tasks, task_count)},
    {MERGED_FOOTPRINTS, RANK_ARRAY(footprints, footprint_count)},
    {MERGED_FINGERPRINTING, RANK_STRUCT(fingerprints.state)},
    {MERGED_FINGERPRINTS, RANK_ARRAY(fingerprints.log, fingerprints.log_count)},
    {MERGED_NUMBERS, RANK_ARRAY(fingerprints.numbers, fingerprints.numbers_count)},
    {MERGED_STRETCHES, RANK_ARRAY(fingerprints.stretches, fingerprints.stretch_count)},
    {MERGED_NON_FINITE, RANK_ARRAY(fingerprints.non_finite, fingerprints.non_finite_count)},
    {MERGED_SHARERS, RANK_ARRAY(sharers, sharer_count)},
    {MERGED_EXCHANGES, RANK_ARRAY(exchanges, exchange_count)},
    {MERGED_CONFLICTS, RANK_ARRAY(conflicts, conflict_count)},

    {MERGED_CALLS, OF_THREAD, ENTRIES(struct profile_thread, recent, recent_count)},
    {MERGED_COLLECTIVES, OF_COMMUNICATOR,
     ENTRIES(struct profile_communicator, recent, recent_count)},
    {MERGED_CHECKPOINTS, OF_COMMUNICATOR,
     ENTRIES(struct profile_communicator, checkpoints, checkpoint_count)},
    {MERGED_FUNCTIONS, OF_FUNCTIONS, ENTRIES(struct profile_functions, entries, count)},
    {MERGED_FACTS, OF_FUNCTIONS, ENTRIES(struct profile_functions, facts, fact_count)},
    {MERGED_FUNCTION_MODULES, OF_FUNCTIONS,
     ENTRIES(struct profile_functions, modules, module_count)},
    {MERGED_FUNCTION_TEXTS, OF_FUNCTIONS, TEXTS,
     .place = offsetof(struct profile_functions, texts)},
    {0},
};

_Static_assert(sizeof(struct profile_rank) == sizeof(struct record_header) + 328,
               "give a rank's new field a row above and its checks in mend.c, then update this");

#define THREAD_SIZE offsetof(struct record_thread, recent)
#define COMMUNICATOR_SIZE offsetof(struct record_communicator, recent)

/* The fields that the stored struct and the profile's have in common. */
#define THREAD_FIELDS(from)                                                                        \
    .state = (from)->state, .tid = (from)->tid, .call_count = (from)->call_count,                  \
    .progress = (from)->progress, .failed_polls = (from)->failed_polls,                            \
    .polling_since = (from)->polling_since, .polled_at = (from)->polled_at
#define COMMUNICATOR_FIELDS(from)                                                                  \
    .kind = (from)->kind, .freed = (from)->freed != 0, .id = (from)->id, .parent = (from)->parent, \
    .rank = (from)->rank, .size = (from)->size, .first_member = (from)->first_member,              \
    .remote_size = (from)->remote_size, .remote_first_member = (from)->remote_first_member,        \
    .made_at = (from)->made_at, .entered = (from)->entered

/* ---- Writing ---- */

static void write_part(GString *bytes, const struct part *part, const char *owner)
{
    const void *field = owner + part->place;
    if (part->shape == ONE) {
        section_put(bytes, part->type, field, 1, part->size);
        return;
    }
    const char *start = *(const char *const *)field;
    if (!start)
        return;
    if (part->shape == ARRAY)
        section_put_column(bytes, part->type, start + part->first,
                           *(const size_t *)(owner + part->count_place), part->size, part->stride);
    else if (part->shape == TEXT)
        section_put_texts(bytes, part->type, (const char *const[]){start, NULL});
    else
        section_put_texts(bytes, part->type, (const void *)start);
}

static void write_parts(GString *bytes, enum owner kind, const void *owner)
{
    for (const struct part *part = parts; part->type; part++)
        if (part->owner == kind)
            write_part(bytes, part, owner);
}

void parts_write(GString *bytes, const record *named)
{
    const struct profile_rank *rank = &named->rank;
    write_parts(bytes, OF_RECORD, named);
    for (size_t i = 0; i < rank->thread_count; i++) {
        struct record_thread stored = {THREAD_FIELDS(&rank->threads[i])};
        section_put(bytes, MERGED_THREAD, &stored, 1, THREAD_SIZE);
        write_parts(bytes, OF_THREAD, &rank->threads[i]);
    }
    for (size_t i = 0; i < rank->communicator_count; i++) {
        struct record_communicator stored = {COMMUNICATOR_FIELDS(&rank->communicators[i])};
        g_strlcpy(stored.name, rank->communicators[i].name, sizeof stored.name);
        section_put(bytes, MERGED_COMMUNICATOR, &stored, 1, COMMUNICATOR_SIZE);
        write_parts(bytes, OF_COMMUNICATOR, &rank->communicators[i]);
    }
    if (rank->functions)
        write_parts(bytes, OF_FUNCTIONS, rank->functions);
}

/* ---- Reading ---- */

static bool read_array(const struct section *section, const struct part *part, char *owner)
{
    char **array = (char **)(owner + part->place);
    size_t *count = (size_t *)(owner + part->count_place);
    if (section->entry_size * MOST_GROWTH < part->size || (*array && *count != section->count))
        return false;
    if (!*array)
        *array = g_malloc0_n(section->count, part->stride);
    *count = section->count;
    for (size_t i = 0; i < section->count; i++)
        section_copy(section, i, *array + i * part->stride + part->first, part->size);
    return true;
}

static bool read_part(const struct section *section, const struct part *part, char *owner)
{
    if (!owner)
        return false;
    if (part->shape == ARRAY)
        return read_array(section, part, owner);
    void *field = owner + part->place;
    if (part->shape == ONE)
        section_copy(section, 0, field, part->size);
    else if (*(void **)field)
        return false;
    else if (part->shape == TEXT)
        *(char **)field = g_strndup(section->entries, section->count);
    else
        *(char ***)field = section_texts(section);
    return true;
}

static struct profile_thread *add_thread(struct profile_rank *rank, const struct section *section)
{
    struct record_thread stored;
    section_copy(section, 0, &stored, THREAD_SIZE);
    rank->threads[rank->thread_count] = (struct profile_thread){THREAD_FIELDS(&stored)};
    return &rank->threads[rank->thread_count++];
}

static struct profile_communicator *add_communicator(struct profile_rank *rank,
                                                     const struct section *section)
{
    struct record_communicator stored;
    section_copy(section, 0, &stored, COMMUNICATOR_SIZE);
    rank->communicators[rank->communicator_count] = (struct profile_communicator){
        COMMUNICATOR_FIELDS(&stored),
        .name = g_strndup(stored.name, strnlen(stored.name, sizeof stored.name - 1))};
    return &rank->communicators[rank->communicator_count++];
}

static size_t count_sections(struct section_cursor cursor, uint16_t type)
{
    size_t count = 0;
    for (struct section section; section_next(&cursor, &section);)
        count += section.type == type;
    return count;
}

record *parts_read(struct section_cursor cursor)
{
    g_autoptr(record) named = g_new0(record, 1);
    struct profile_rank *rank = &named->rank;
    rank->threads = g_new(struct profile_thread, count_sections(cursor, MERGED_THREAD));
    rank->communicators =
        g_new(struct profile_communicator, count_sections(cursor, MERGED_COMMUNICATOR));
    if (count_sections(cursor, MERGED_FUNCTIONS))
        rank->functions = g_new0(struct profile_functions, 1);

    void *owners[OWNERS] = {[OF_RECORD] = named, [OF_FUNCTIONS] = rank->functions};
    for (struct section section; section_next(&cursor, &section);) {
        if (section.type == MERGED_THREAD)
            owners[OF_THREAD] = add_thread(rank, &section);
        else if (section.type == MERGED_COMMUNICATOR)
            owners[OF_COMMUNICATOR] = add_communicator(rank, &section);
        for (const struct part *part = parts; part->type; part++)
            if (part->type == section.type && !read_part(&section, part, owners[part->owner]))
                return NULL;
    }
    return cursor.left ? NULL : g_steal_pointer(&named);
}
