/* Equal jobs give equal bytes: a path is numbered when a rank first refers to it, notes are sorted,
 * a chunk ends with its block or with the first rank that takes it to CHUNK_SIZE, and neither the
 * time of the merge nor the job's folders are stored. */
#include "graphs/io/merged/writer.h"

#include <stdlib.h>
#include <string.h>

#include "graphs/io/merged/chunks.h"
#include "graphs/io/merged/rank.h"
#include "graphs/symbols/binaries.h"

enum { CHUNK_SIZE = 2 << 20 };

struct merged_writer {
    FILE *stream;
    chunk_writer *chunks;
    GString *sections; /* of the next chunk */
    const path_tree *source;
    path_tree *tree;
    GArray *paths;            /* in `tree`, by those of the source */
    uint32_t unchanged_paths; /* so many have the same numbers in both */
    GHashTable *name_numbers; /* by the tree's strings, which it keeps once */
    uint32_t frame_count, path_count, rank_count;
    int32_t block;
    struct memory *memory; /* NULL if the stream is the caller's */
};

struct memory {
    char *data;
    size_t size, start;
};

merged_writer *merged_writer_new(FILE *stream, const path_tree *tree)
{
    merged_writer *writer = g_new(merged_writer, 1);
    *writer = (merged_writer){.stream = stream,
                              .chunks = chunk_writer_new(stream),
                              .sections = g_string_new(NULL),
                              .source = tree,
                              .tree = path_tree_new(),
                              .paths = g_array_new(FALSE, TRUE, sizeof(profile_path_id)),
                              .name_numbers = g_hash_table_new(NULL, NULL)};
    return writer;
}

merged_writer *merged_writer_new_in_memory(const path_tree *tree)
{
    struct memory *memory = g_new0(struct memory, 1);
    FILE *stream = open_memstream(&memory->data, &memory->size);
    if (!stream)
        g_error("out of memory"); /* as g_malloc() does */
    merged_writer *writer = merged_writer_new(stream, tree);
    writer->memory = memory;
    return writer;
}

void merged_writer_free(merged_writer *writer)
{
    if (!writer)
        return;
    g_clear_pointer(&writer->chunks, chunk_writer_close);
    if (writer->memory) {
        g_clear_pointer(&writer->stream, fclose);
        free(writer->memory->data);
        g_free(writer->memory);
    }
    g_string_free(writer->sections, TRUE);
    path_tree_free(writer->tree);
    g_array_unref(writer->paths);
    g_hash_table_unref(writer->name_numbers);
    g_free(writer);
}

static void end_chunk(merged_writer *writer)
{
    size_t size = writer->sections->len;
    if (!size)
        return;
    chunk_writer_add(writer->chunks, writer->sections);
    writer->sections = g_string_sized_new(MIN(size, CHUNK_SIZE));
}

/* The source also has the paths of copies that lost, which must leave no trace. */
static uint32_t adopt_path(void *context, uint32_t id)
{
    merged_writer *writer = context;
    profile_path_id *adopted = &g_array_index(writer->paths, profile_path_id, id);
    if (id != PROFILE_ROOT && *adopted == PROFILE_ROOT) {
        const struct profile_path *path = path_tree_at(writer->source, id);
        *adopted = path_tree_extend(writer->tree, adopt_path(writer, path->parent), *path->frame);
    }
    return *adopted;
}

void merged_writer_follow(merged_writer *writer, const path_tree *tree)
{
    writer->source = tree;
    writer->unchanged_paths = 0;
    g_array_set_size(writer->paths, 0);
}

void merged_writer_adopt_all(merged_writer *writer)
{
    g_array_set_size(writer->paths, path_tree_path_count(writer->source));
    for (uint32_t id = 1; id < writer->paths->len; id++)
        adopt_path(writer, id);
}

void merged_writer_adopt(merged_writer *writer, record *named)
{
    if (named->highest_path <= writer->unchanged_paths)
        return;
    g_array_set_size(writer->paths, path_tree_path_count(writer->source));
    record_translate_paths(named, adopt_path, writer);
    for (uint32_t next = writer->unchanged_paths + 1;
         next < writer->paths->len && g_array_index(writer->paths, profile_path_id, next) == next;
         next++)
        writer->unchanged_paths = next;
}

static uint32_t number_name(merged_writer *writer, const char *name, GPtrArray *new_names)
{
    guint number = GPOINTER_TO_UINT(g_hash_table_lookup(writer->name_numbers, name));
    if (name && !number) {
        number = g_hash_table_size(writer->name_numbers) + 1;
        g_hash_table_insert(writer->name_numbers, (char *)name, GUINT_TO_POINTER(number));
        g_ptr_array_add(new_names, (char *)name);
    }
    return number;
}

static struct merged_frame store_frame(merged_writer *writer, const struct profile_frame *frame,
                                       GPtrArray *new_names)
{
    struct merged_frame stored = {.kind = frame->kind,
                                  .line = frame->line,
                                  .call_class = frame->call_class,
                                  .startup = frame->startup,
                                  .installed = frame->installed};
    stored.function = number_name(writer, frame->function, new_names);
    stored.routine = number_name(writer, frame->routine, new_names);
    stored.file_path = number_name(writer, frame->file_path, new_names);
    stored.module = number_name(writer, frame->module, new_names);
    return stored;
}

/* What the tree has gained since the last rank. False if a path is too deep. */
static bool put_new_paths(merged_writer *writer)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    g_autoptr(GArray) frames = g_array_new(FALSE, FALSE, sizeof(struct merged_frame));
    g_autoptr(GArray) paths = g_array_new(FALSE, FALSE, sizeof(struct merged_path));
    while (writer->path_count + 1 < path_tree_path_count(writer->tree)) {
        const struct profile_path *path = path_tree_at(writer->tree, ++writer->path_count);
        if (path->depth > MERGED_DEPTH_LIMIT)
            return false;
        if (path->frame->index == writer->frame_count) {
            struct merged_frame frame = store_frame(writer, path->frame, names);
            g_array_append_val(frames, frame);
            writer->frame_count++;
        }
        struct merged_path stored = {path->parent, path->frame->index + 1};
        g_array_append_val(paths, stored);
    }
    g_ptr_array_add(names, NULL);
    section_put_texts(writer->sections, MERGED_NAMES, (const char *const *)names->pdata);
    section_put(writer->sections, MERGED_FRAMES, frames->data, frames->len,
                sizeof(struct merged_frame));
    section_put(writer->sections, MERGED_PATHS, paths->data, paths->len,
                sizeof(struct merged_path));
    return true;
}

gboolean merged_writer_add(merged_writer *writer, const struct feed_item *item, GError **error)
{
    record *named = item->stored;
    if (item->rank / MERGED_BLOCK_RANKS != writer->block)
        end_chunk(writer);
    writer->block = item->rank / MERGED_BLOCK_RANKS;
    if (named)
        merged_writer_adopt(writer, named);
    struct merged_state state = {item->rank, named ? named->rank.liveness : 0,
                                 named && named->flaws};
    bool fits = put_new_paths(writer);
    GString *sections = writer->sections;
    section_add(sections, MERGED_RANK, 0, 1);
    size_t start = sections->len;
    section_put(sections, MERGED_STATE, &state, 1, sizeof state);
    if (named)
        merged_rank_write(sections, named);
    else
        section_put_texts(sections, MERGED_FAILURE, (const char *const[]){item->cause, NULL});
    struct merged_section head = {MERGED_RANK, 1, (uint32_t)(sections->len - start)};
    memcpy(sections->str + start - sizeof head, &head, sizeof head);
    if (!fits || writer->sections->len > MERGED_CHUNK_LIMIT)
        return graphs_fail(error, GRAPHS_ERROR_LIMIT,
                           "rank %d has over 1 GiB, or a call path of over %u frames; leave it "
                           "out with --ranks",
                           item->rank, MERGED_DEPTH_LIMIT);
    writer->rank_count++;
    if (writer->sections->len >= CHUNK_SIZE)
        end_chunk(writer);
    return TRUE;
}

static gboolean write_binary(void *key, void *bytes, void *chunks)
{
    g_autoptr(GString) content = g_string_new_len(key, (gssize)strlen(key) + 1);
    g_string_append_len(content, g_bytes_get_data(bytes, NULL), (gssize)g_bytes_get_size(bytes));
    GString *sections = g_string_new(NULL);
    section_put(sections, MERGED_BINARY, content->str, content->len, 1);
    chunk_writer_add(chunks, sections);
    return FALSE;
}

static int by_text(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

static void put_facts(merged_writer *writer, const struct feed_facts *facts, const rankset *cover)
{
    if (facts->wants_binaries)
        binaries_foreach(facts->binaries, write_binary, writer->chunks);
    guint note_count;
    g_autofree void **notes = g_hash_table_get_keys_as_array(facts->notes, &note_count);
    qsort(notes, note_count, sizeof *notes, by_text);
    section_put_texts(writer->sections, MERGED_NOTES, (const char *const *)notes);
    size_t range_count;
    const struct rank_range *ranges = rankset_ranges(cover, &range_count);
    section_put(writer->sections, MERGED_COVER, ranges, range_count, sizeof *ranges);
}

void merged_writer_end(merged_writer *writer, const struct feed_facts *facts, const rankset *cover)
{
    put_new_paths(writer);
    end_chunk(writer);
    struct merged_end end = {writer->rank_count, 0};
    if (facts) {
        put_facts(writer, facts, cover);
        end.flags = (facts->timed_out ? MERGED_TIMED_OUT : 0) |
                    (facts->was_stopped ? MERGED_WAS_STOPPED : 0);
    }
    section_put(writer->sections, MERGED_END, &end, 1, sizeof end);
    end_chunk(writer);
}

GBytes *merged_writer_take_bytes(merged_writer *writer, GError **error)
{
    end_chunk(writer);
    g_clear_pointer(&writer->chunks, chunk_writer_close);
    bool has_failed = ferror(writer->stream);
    if (fclose(g_steal_pointer(&writer->stream)) != 0 || has_failed) {
        (void)graphs_fail(error, GRAPHS_ERROR_SYSTEM, "out of memory; use more processes");
        return NULL;
    }
    struct memory *memory = writer->memory;
    char *data = g_steal_pointer(&memory->data);
    return g_bytes_new_with_free_func(data + memory->start, memory->size - memory->start, free,
                                      data);
}

const path_tree *merged_writer_paths(const merged_writer *writer)
{
    return writer->tree;
}

void merged_writer_start_piece(merged_writer *writer)
{
    put_new_paths(writer);
    g_string_truncate(writer->sections, 0);
    writer->memory->start = sizeof(struct merged_header);
}

void merged_writer_add_piece(merged_writer *writer, GBytes *piece, size_t rank_count)
{
    if (rank_count)
        fwrite(g_bytes_get_data(piece, NULL), 1, g_bytes_get_size(piece), writer->stream);
    writer->rank_count += rank_count;
}
