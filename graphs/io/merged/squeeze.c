#include "graphs/io/merged/squeeze.h"

#include <string.h>

enum { WORD = sizeof(uint64_t), HEAD_SIZE = sizeof(struct merged_section) };

/* How far a key or a section is sought, which keeps the work linear whatever the input. */
enum { MOST_KEYS_AWAY = 32, MOST_SECTIONS_AWAY = 32 };

static size_t size_of(const struct section *section)
{
    return section->count * section->entry_size;
}

/* ---- The like section, which writer and reader must agree on ---- */

struct likeness {
    struct section_cursor rest;      /* of the rank before, behind the last like section */
    struct section keys, their_keys; /* the latest of this rank, and their like */
    GArray *values;
};

static void begin_rank(struct likeness *like, struct section_cursor before)
{
    *like = (struct likeness){.rest = before, .values = like->values};
}

static struct section find_like(struct likeness *like, const struct section *own)
{
    struct section_cursor ahead = like->rest;
    struct section other;
    for (int i = 0; i < MOST_SECTIONS_AWAY && section_next(&ahead, &other); i++)
        if (other.type == own->type && other.entry_size == own->entry_size) {
            like->rest = ahead;
            return other;
        }
    return (struct section){0};
}

static inline bool is_key_at(const struct section *keys, size_t index, const char *key)
{
    return index < keys->count &&
           memcmp(keys->entries + index * MERGED_KEY_SIZE, key, MERGED_KEY_SIZE) == 0;
}

/* Samples fall on other paths in each rank, which shifts all that follows. So a value is like the
 * one that had its key, near where the last was found; else it is like 0. */
static struct words align_values(struct likeness *like, const struct section *values)
{
    uint64_t *aligned = (void *)g_array_set_size(like->values, (guint)like->keys.count)->data;
    for (size_t i = 0, next = 0; i < like->keys.count; i++) {
        const char *key = like->keys.entries + i * MERGED_KEY_SIZE;
        size_t at = next;
        bool is_found = is_key_at(&like->their_keys, at, key);
        for (size_t away = 1; !is_found && away <= MOST_KEYS_AWAY; away++)
            is_found = is_key_at(&like->their_keys, at = next + away, key) ||
                       is_key_at(&like->their_keys, at = next - away, key);
        aligned[i] = 0;
        if (is_found)
            memcpy(&aligned[i], values->entries + at * WORD, WORD);
        next = is_found ? at + 1 : next;
    }
    return (struct words){aligned, like->keys.count};
}

static struct words like_words(struct likeness *like, const struct section *other)
{
    bool has_keys = other->type == MERGED_VALUES && other->entry_size == WORD &&
                    other->count == like->their_keys.count && like->keys.count;
    return has_keys ? align_values(like, other)
                    : (struct words){other->entries, size_of(other) / WORD};
}

static void note_keys(struct likeness *like, const struct section *own, const struct section *other)
{
    bool are_keys = own->type == MERGED_VALUE_KEYS && own->entry_size == MERGED_KEY_SIZE;
    like->keys = are_keys ? *own : (struct section){0};
    like->their_keys = *other;
}

/* ---- Writing ---- */

static void put_head(GString *shapes, const struct section *section, enum merged_way way)
{
    g_string_append_len(shapes, section->entries - HEAD_SIZE, HEAD_SIZE);
    g_string_append_c(shapes, (char)way);
    if (way == MERGED_AS_IS)
        g_string_append_len(shapes, section->entries, (gssize)size_of(section));
}

static void squeeze_rank(GString **streams, struct section_cursor rank, struct likeness *like)
{
    for (struct section own; section_next(&rank, &own);) {
        struct section other = find_like(like, &own);
        enum merged_way way = MERGED_AS_IS;
        if (other.count == own.count && own.type != MERGED_VALUES &&
            memcmp(other.entries, own.entries, size_of(&own)) == 0)
            way = MERGED_SAME;
        else if (other.count && own.entry_size % WORD == 0)
            way = MERGED_DIFFERENT;
        put_head(streams[DIFFERENCE_MAP], &own, way);
        if (way == MERGED_DIFFERENT)
            difference_write(streams, (struct words){own.entries, size_of(&own) / WORD},
                             like_words(like, &other));
        note_keys(like, &own, &other);
    }
}

void squeeze_sections(GString *streams[DIFFERENCE_STREAMS], struct section_cursor sections)
{
    g_autoptr(GArray) values = g_array_new(FALSE, FALSE, WORD);
    struct likeness like = {.values = values};
    struct section_cursor before = {NULL, 0};
    for (struct section section; section_next(&sections, &section);) {
        bool is_rank = section.type == MERGED_RANK;
        put_head(streams[DIFFERENCE_MAP], &section, is_rank ? MERGED_DIFFERENT : MERGED_AS_IS);
        if (!is_rank)
            continue;
        begin_rank(&like, before);
        before = (struct section_cursor){section.entries, size_of(&section)};
        squeeze_rank(streams, before, &like);
    }
}

/* ---- Reading ---- */

/* Takes the section's bytes from `room`, and finds its entries if they are there as they are. */
static bool take_head(struct byte_cursor *shapes, size_t *room, struct section *section,
                      enum merged_way *way)
{
    struct merged_section head;
    const uint8_t *bytes = byte_cursor_take(shapes, HEAD_SIZE + 1);
    if (!bytes)
        return false;
    memcpy(&head, bytes, HEAD_SIZE);
    *way = bytes[HEAD_SIZE];
    *section = (struct section){head.type, head.entry_size, head.count, NULL};
    if (!size_of(section) || HEAD_SIZE + size_of(section) > *room)
        return false;
    *room -= HEAD_SIZE + size_of(section);
    return *way != MERGED_AS_IS ||
           (section->entries = (const char *)byte_cursor_take(shapes, size_of(section)));
}

static bool unsqueeze_rank(struct byte_cursor *streams, GString *rank, struct likeness *like)
{
    for (size_t room = rank->len; room;) {
        char *head = rank->str + rank->len - room;
        struct section own;
        enum merged_way way;
        if (!take_head(&streams[DIFFERENCE_MAP], &room, &own, &way))
            return false;
        memcpy(head, &(struct merged_section){own.type, own.entry_size, own.count}, HEAD_SIZE);
        char *entries = head + HEAD_SIZE;
        struct section other = find_like(like, &own);
        if (way == MERGED_AS_IS)
            memcpy(entries, own.entries, size_of(&own));
        else if (way == MERGED_SAME && other.count == own.count)
            memcpy(entries, other.entries, size_of(&own));
        else if (way != MERGED_DIFFERENT || own.entry_size % WORD ||
                 !difference_read(streams, entries, size_of(&own) / WORD, like_words(like, &other)))
            return false;
        own.entries = entries;
        note_keys(like, &own, &other);
    }
    return true;
}

bool unsqueeze_sections(struct byte_cursor streams[DIFFERENCE_STREAMS], size_t size,
                        section_taker *take, void *context)
{
    g_autoptr(GArray) values = g_array_new(FALSE, FALSE, WORD);
    g_autoptr(GString) rank = g_string_new(NULL), before = g_string_new(NULL);
    struct likeness like = {.values = values};
    while (size) {
        struct section section;
        enum merged_way way;
        if (!take_head(&streams[DIFFERENCE_MAP], &size, &section, &way))
            return false;
        if (way != MERGED_AS_IS) {
            GString *spare = before;
            before = rank;
            rank = g_string_set_size(spare, size_of(&section));
            begin_rank(&like, (struct section_cursor){before->str, before->len});
            if (way != MERGED_DIFFERENT || !unsqueeze_rank(streams, rank, &like))
                return false;
            section.entries = rank->str;
        }
        take(context, &section);
    }
    return !streams[DIFFERENCE_MAP].left && !streams[DIFFERENCE_CODES].left &&
           !streams[DIFFERENCE_BITS].left;
}
