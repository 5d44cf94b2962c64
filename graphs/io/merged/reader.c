#include "graphs/io/merged/reader.h"

#include <string.h>

#include "graphs/base/notes.h"
#include "graphs/io/merged/chunks.h"
#include "graphs/io/merged/rank.h"
#include "graphs/io/record/file.h"
#include "graphs/symbols/binaries.h"

struct path {
    struct merged_path stored;
    uint32_t depth;
    profile_path_id named; /* PROFILE_ROOT until a rank refers to it */
};

struct merged_reader {
    char *name, *display_name;
    chunk_reader *chunks;
    const rankset *only;
    struct record_readier readier; /* may be zeros */
    GPtrArray *names;              /* these three by number, with a blank for 0 */
    GArray *frames;                /* struct profile_frame */
    GArray *paths;
    uint32_t unchanged_paths; /* so many have the same numbers in the tree; all threads read it */
    rankset *ranks;
    int32_t last_rank;
    struct feed_facts *facts;
    GPtrArray *notes;
};

static struct chunk_digester rank_digester(const merged_reader *reader);

merged_reader *merged_reader_new(FILE *stream, const char *name, const rankset *only,
                                 struct feed_facts *facts, GPtrArray *notes, GError **error)
{
    merged_reader *reader = g_new(merged_reader, 1);
    *reader = (merged_reader){.name = g_strdup(name),
                              .display_name = g_filename_display_name(name),
                              .names = g_ptr_array_new_with_free_func(g_free),
                              .frames = g_array_new(FALSE, TRUE, sizeof(struct profile_frame)),
                              .paths = g_array_new(FALSE, TRUE, sizeof(struct path)),
                              .ranks = rankset_new(),
                              .only = only,
                              .last_rank = -1,
                              .facts = facts,
                              .notes = notes};
    g_ptr_array_add(reader->names, NULL);
    g_array_set_size(reader->frames, 1);
    g_array_set_size(reader->paths, 1);
    reader->chunks = chunk_reader_new(stream, reader->name, error);
    if (!reader->chunks)
        g_clear_pointer(&reader, merged_reader_free);
    else
        chunk_reader_digest(reader->chunks, rank_digester(reader));
    return reader;
}

void merged_reader_free(merged_reader *reader)
{
    if (!reader)
        return;
    chunk_reader_free(reader->chunks);
    g_ptr_array_unref(reader->names);
    g_array_unref(reader->frames);
    g_array_unref(reader->paths);
    rankset_free(reader->ranks);
    g_free(reader->name);
    g_free(reader->display_name);
    g_free(reader);
}

void merged_reader_ready_ahead(merged_reader *reader, struct record_readier readier)
{
    reader->readier = readier;
}

/* ---- Call paths ---- */

static struct path *path_at(const merged_reader *reader, uint32_t number)
{
    return &g_array_index(reader->paths, struct path, number);
}

static bool read_names(merged_reader *reader, const struct section *section)
{
    ARENA_SCOPED struct arena memory = {0};
    for (char **name = section_texts(section, &memory); *name; name++)
        g_ptr_array_add(reader->names, g_utf8_make_valid(*name, -1));
    return true;
}

static bool is_sound_frame(const struct merged_frame *frame, uint32_t name_count)
{
    return frame->function && frame->function < name_count && frame->routine < name_count &&
           frame->file_path < name_count && frame->module < name_count &&
           (frame->module || frame->kind != PROFILE_FRAME_FUNCTION) &&
           (!frame->call_class || frame->kind == PROFILE_FRAME_CALL);
}

static bool read_frames(merged_reader *reader, const struct section *section)
{
    void **names = reader->names->pdata;
    for (size_t i = 0; i < section->count; i++) {
        struct merged_frame stored;
        section_copy(section, i, &stored, sizeof stored);
        if (!is_sound_frame(&stored, reader->names->len))
            return false;
        struct profile_frame frame = {
            .function = names[stored.function],
            .routine = names[stored.routine],
            .file_path = names[stored.file_path],
            .module = names[stored.module],
            .line = stored.line,
            .call_class = stored.call_class,
            .kind = stored.kind < PROFILE_FRAME_KINDS ? stored.kind : PROFILE_FRAME_UNNAMED,
            .startup = stored.startup != 0,
            .installed = stored.installed != 0};
        g_array_append_val(reader->frames, frame);
    }
    return true;
}

static bool read_paths(merged_reader *reader, const struct section *section)
{
    for (size_t i = 0; i < section->count; i++) {
        struct path path = {.named = PROFILE_ROOT};
        section_copy(section, i, &path.stored, sizeof path.stored);
        if (path.stored.parent >= reader->paths->len || !path.stored.frame ||
            path.stored.frame >= reader->frames->len)
            return false;
        path.depth = path_at(reader, path.stored.parent)->depth + 1;
        if (path.depth > MERGED_DEPTH_LIMIT)
            return false;
        g_array_append_val(reader->paths, path);
    }
    return true;
}

/* A path enters the tree when a rank first refers to it, as it does from records. So paths get the
 * same numbers either way, whichever ranks are read. */
static uint32_t name_path(void *context, uint32_t number)
{
    merged_reader *reader = context;
    struct path *path = path_at(reader, number);
    if (number && path->named == PROFILE_ROOT) {
        profile_path_id parent = name_path(reader, path->stored.parent);
        path->named = path_tree_extend(
            reader->facts->tree, parent,
            g_array_index(reader->frames, struct profile_frame, path->stored.frame));
    }
    return path->named;
}

void merged_reader_name(merged_reader *reader, record *named)
{
    if (named->highest_path <= reader->unchanged_paths)
        return;
    record_translate_paths(named, name_path, reader);
    for (uint32_t next = reader->unchanged_paths + 1;
         next < reader->paths->len && path_at(reader, next)->named == next; next++)
        __atomic_store_n(&reader->unchanged_paths, next, __ATOMIC_RELAXED);
}

void merged_reader_name_all(merged_reader *reader)
{
    for (uint32_t number = 1; number < reader->paths->len; number++)
        name_path(reader, number);
}

/* ---- Ranks ---- */

/* What can be made of a rank without the sections before it. */
struct digest {
    struct merged_state state; /* its rank is negative if the rank makes no sense */
    record *named;             /* these two are NULL if it is not wanted */
    char *cause;
};

static void free_digest(void *data)
{
    struct digest *digest = data;
    record_free(digest->named);
    g_free(digest->cause);
    g_free(digest);
}

static void *digest_rank(const void *context, uint32_t version, const struct section *whole)
{
    if (whole->type != MERGED_RANK)
        return NULL;
    const merged_reader *reader = context;
    struct digest *digest = g_new0(struct digest, 1);
    struct merged_state *state = &digest->state;
    struct section_cursor cursor = {whole->entries, whole->count};
    struct section section;
    state->rank = -1;
    if (section_next(&cursor, &section) && section.type == MERGED_STATE)
        section_copy(&section, 0, state, sizeof *state);
    if (state->rank < 0 || (reader->only && !rankset_contains(reader->only, state->rank)))
        return digest;
    struct section_cursor ahead = cursor;
    if (section_next(&ahead, &section) && section.type == MERGED_FAILURE)
        digest->cause = g_strndup(section.entries, section.count);
    else if (!(digest->named = merged_rank_read(cursor, version)) ||
             digest->named->rank.header.rank != state->rank)
        state->rank = -1;
    else if (reader->readier.ready &&
             digest->named->highest_path <=
                 __atomic_load_n(&reader->unchanged_paths, __ATOMIC_RELAXED))
        reader->readier.ready(reader->readier.context, digest->named);
    return digest;
}

static struct chunk_digester rank_digester(const merged_reader *reader)
{
    return (struct chunk_digester){digest_rank, free_digest, reader};
}

/* Leaves `item` alone if the rank is not wanted. */
static bool read_rank(merged_reader *reader, struct digest *digest, struct feed_item *item)
{
    const struct merged_state *state = &digest->state;
    if (state->rank <= reader->last_rank || state->rank >= RECORD_RANK_LIMIT)
        return false;
    rankset_add(reader->ranks, reader->last_rank = state->rank);
    if (digest->cause) {
        item->rank = state->rank;
        g_set_error(&item->failure, GRAPHS_ERROR, GRAPHS_ERROR_DAMAGED, "%s: %s", reader->name,
                    digest->cause);
        item->cause = item->failure->message + strlen(reader->name) + strlen(": ");
    }
    record *named = digest->named;
    if (!named)
        return true;
    if (!merged_rank_check_paths(named, reader->paths->len - 1))
        return false;
    named->flaws += state->is_flawed != 0;
    named->rank.liveness = MIN(state->liveness, PROFILE_DEAD);
    named->rank.file =
        arena_text(&named->rank.memory, reader->display_name, strlen(reader->display_name));
    *item = (struct feed_item){.rank = state->rank, .stored = g_steal_pointer(&digest->named)};
    return true;
}

/* ---- The job as a whole ---- */

static bool read_notes(merged_reader *reader, const struct section *section)
{
    ARENA_SCOPED struct arena memory = {0};
    for (char **note = section_texts(section, &memory); *note; note++)
        if (g_hash_table_add(reader->facts->notes, g_strdup(*note)))
            notes_add(reader->notes, "%s: when it was merged: %s", reader->name, *note);
    return true;
}

static bool read_cover(merged_reader *reader, const struct section *section)
{
    g_autoptr(rankset) cover = rankset_new();
    struct rank_range range = {-1, -1};
    for (size_t i = 0; i < section->count; i++) {
        int before = range.last;
        section_copy(section, i, &range, sizeof range);
        if (range.first <= before || range.last < range.first || range.last >= RECORD_RANK_LIMIT)
            return false;
        rankset_add_range(cover, range.first, range.last);
    }
    rankset_add_all(reader->facts->cover, cover);
    return true;
}

static bool read_binary(merged_reader *reader, const struct section *section)
{
    size_t size = section->count, start = strnlen(section->entries, size) + 1;
    if (start >= size || size > MERGED_CHUNK_LIMIT - sizeof(struct merged_section))
        return false;
    g_autoptr(GBytes) bytes = g_bytes_new(section->entries + start, size - start);
    binaries_add(reader->facts->binaries, section->entries, bytes);
    return true;
}

static bool read_end(merged_reader *reader, const struct section *section)
{
    struct merged_end end;
    section_copy(section, 0, &end, sizeof end);
    reader->facts->timed_out |= (end.flags & MERGED_TIMED_OUT) != 0;
    reader->facts->was_stopped |= (end.flags & MERGED_WAS_STOPPED) != 0;
    rankset_add_all(reader->facts->passed_over, reader->ranks);
    return end.rank_count == rankset_count(reader->ranks) &&
           chunk_reader_share(reader->chunks) == 1;
}

static const struct {
    bool (*read)(merged_reader *reader, const struct section *section);
    const char *trouble;
} readers[] = {
    [MERGED_NAMES] = {read_names, ""},
    [MERGED_FRAMES] = {read_frames, "a frame makes no sense"},
    [MERGED_PATHS] = {read_paths, "a call path makes no sense"},
    [MERGED_NOTES] = {read_notes, ""},
    [MERGED_COVER] = {read_cover, "its list of ranks makes no sense"},
    [MERGED_END] = {read_end, "ranks are lost, or something follows its end"},
    [MERGED_BINARY] = {read_binary, "a binary makes no sense"},
};

gboolean merged_reader_next(merged_reader *reader, struct feed_item *item, GError **error)
{
    *item = (struct feed_item){.rank = FEED_END};
    struct section section = {.type = 0};
    while (item->rank == FEED_END && section.type != MERGED_END) {
        void *digest;
        if (!chunk_reader_next(reader->chunks, &section, &digest, error))
            return FALSE;
        bool is_sound = !digest || read_rank(reader, digest, item);
        g_clear_pointer(&digest, free_digest);
        if (!is_sound)
            return merged_damaged(reader->name, error, "a rank makes no sense");
        if (section.type < G_N_ELEMENTS(readers) && readers[section.type].read &&
            !readers[section.type].read(reader, &section))
            return merged_damaged(reader->name, error, readers[section.type].trouble);
    }
    return TRUE;
}

double merged_reader_share(const merged_reader *reader)
{
    return chunk_reader_share(reader->chunks);
}
