#include "graphs/html/sources.h"

#include <string.h>

#include "graphs/base/source_text.h"
#include "graphs/base/text.h"

enum {
    LINES_AROUND = 7,
    LONGEST_LINE = 240,
    LARGEST_FILE = 64 << 20,
    ROOM_BYTES = 1 << 20,
    BYTES_AROUND_A_LINE = 10,
};

struct source_file {
    int number;
    char *text;
    GPtrArray *starts; /* of its lines, in `text` */
    json_t *lines;     /* belongs to the list */
};

struct html_sources {
    GHashTable *files; /* of struct source_file, by path */
    json_t *list;
    size_t bytes;
};

static void free_file(void *pointer)
{
    struct source_file *file = pointer;
    g_free(file->text);
    g_ptr_array_unref(file->starts);
    g_free(file);
}

html_sources *html_sources_new(void)
{
    html_sources *sources = g_new(html_sources, 1);
    *sources = (html_sources){g_hash_table_new_full(g_str_hash, g_str_equal, NULL, free_file),
                              json_array(), 0};
    return sources;
}

void html_sources_free(html_sources *sources)
{
    if (!sources)
        return;
    g_hash_table_unref(sources->files);
    json_decref(sources->list);
    g_free(sources);
}

static struct source_file *open_file(html_sources *sources, const char *path, uint64_t run_unix_ns)
{
    struct source_file *file = g_new(struct source_file, 1);
    *file = (struct source_file){(int)json_array_size(sources->list), NULL, g_ptr_array_new(),
                                 json_object()};
    const char *doubt = NULL;
    if (sources->bytes < ROOM_BYTES)
        file->text = source_text_read(path, LARGEST_FILE, run_unix_ns, &doubt);
    for (const char *at = file->text; at && *at; at = source_text_next(at))
        g_ptr_array_add(file->starts, (char *)at);
    json_array_append_new(sources->list,
                          json_pack("{so ss*}", "lines", file->lines, "doubt", doubt));
    g_hash_table_insert(sources->files, (void *)path, file);
    return file;
}

static void take_line(html_sources *sources, struct source_file *file, size_t number)
{
    g_autofree char *key = g_strdup_printf("%zu", number);
    if (json_object_get(file->lines, key))
        return;
    g_autofree char *valid = source_text_copy(file->starts->pdata[number - 1]);
    g_autofree char *line = text_abridged(valid, LONGEST_LINE);
    json_object_set_new(file->lines, key, json_string(line));
    sources->bytes += strlen(line) + BYTES_AROUND_A_LINE;
}

int html_sources_add(html_sources *sources, const struct profile_frame *frame, uint64_t run_unix_ns)
{
    if (!frame->file_path || !frame->line)
        return -1;
    struct source_file *file = g_hash_table_lookup(sources->files, frame->file_path);
    if (!file)
        file = open_file(sources, frame->file_path, run_unix_ns);
    size_t line = frame->line, last = MIN(line + LINES_AROUND, file->starts->len);
    if (sources->bytes < ROOM_BYTES)
        for (size_t number = line - MIN(line - 1, LINES_AROUND); number <= last; number++)
            take_line(sources, file, number);
    return file->number;
}

json_t *html_sources_json(const html_sources *sources)
{
    return json_incref(sources->list);
}
