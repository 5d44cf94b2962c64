#include "graphs/symbols/name_table.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <jansson.h>
#include <stdbool.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "graphs/base/error.h"
#include "graphs/base/inputs.h"
#include "graphs/base/outputs.h"
#include "graphs/symbols/locate.h"

enum { SCHEMA = 1, FILE_SIZE_LIMIT = 1 << 30, INLINING_LIMIT = 1024 };

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_t, json_decref)

struct name_table {
    GHashTable *builds; /* build -> (address -> places) */
    json_t *starts;     /* as in the file */
};

name_table *name_table_new(void)
{
    name_table *table = g_new(name_table, 1);
    table->builds =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_hash_table_unref);
    table->starts = json_object();
    return table;
}

void name_table_free(name_table *table)
{
    if (!table)
        return;
    g_hash_table_unref(table->builds);
    json_decref(table->starts);
    g_free(table);
}

char *name_table_build(const struct record_module *module, const char *path)
{
    if (module->build_id_size)
        return format_build_id(module);
    g_autofree char *name = g_path_get_basename(path);
    g_autofree char *valid = g_utf8_make_valid(name, -1);
    return g_strdup_printf("%s %" PRIu64 " %" PRIu64, valid, module->file_size,
                           module->modified_unix_ns);
}

GArray *name_table_find(const name_table *table, const char *build, uint64_t address)
{
    GHashTable *addresses = g_hash_table_lookup(table->builds, build);
    return addresses ? g_hash_table_lookup(addresses, GSIZE_TO_POINTER(address)) : NULL;
}

void name_table_add(name_table *table, const char *build, uint64_t address, GArray *places)
{
    GHashTable *addresses = g_hash_table_lookup(table->builds, build);
    if (!addresses) {
        addresses = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
        g_hash_table_insert(table->builds, g_strdup(build), addresses);
    }
    const GArray *known = g_hash_table_lookup(addresses, GSIZE_TO_POINTER(address));
    if (!known || places_detail(places) > places_detail(known))
        g_hash_table_insert(addresses, GSIZE_TO_POINTER(address), g_array_ref(places));
}

static char *format_address(uint64_t address)
{
    return g_strdup_printf("0x%" PRIx64, address);
}

uint64_t name_table_find_start(const name_table *table, const char *build, uint64_t address)
{
    g_autofree char *key = format_address(address);
    const char *start =
        json_string_value(json_object_get(json_object_get(table->starts, build), key));
    return start ? g_ascii_strtoull(start, NULL, 16) : 0;
}

void name_table_add_start(name_table *table, const char *build, uint64_t address, uint64_t start)
{
    g_autofree char *key = format_address(address), *value = format_address(start);
    if (!json_object_get(table->starts, build))
        json_object_set_new(table->starts, build, json_object());
    json_object_set_new(json_object_get(table->starts, build), key, json_string(value));
}

static void add_starts(name_table *table, json_t *starts)
{
    const char *build;
    json_t *addresses;
    json_object_foreach(starts, build, addresses)
    {
        if (json_object_update(json_object_get(table->starts, build), addresses) != 0)
            json_object_set_new(table->starts, build, json_copy(addresses));
    }
}

/* ---- Reading ---- */

static bool decode_address(name_table *table, const char *build, const char *key, json_t *frames)
{
    guint64 address;
    if (!g_str_has_prefix(key, "0x") ||
        !g_ascii_string_to_unsigned(key + 2, 16, 0, G_MAXUINT64, &address, NULL) ||
        !json_is_array(frames) || json_array_size(frames) > INLINING_LIMIT)
        return false;
    g_autoptr(GArray) places = places_new();
    for (size_t i = 0; i < json_array_size(frames); i++) {
        const char *function, *file = NULL;
        json_int_t line = 0;
        if (json_unpack(json_array_get(frames, i), "{s:s, s?s, s?I}", "function", &function, "file",
                        &file, "line", &line) != 0 ||
            line < 0 || line > UINT32_MAX)
            return false;
        places_add(places, function, file, line);
    }
    name_table_add(table, build, address, places);
    return true;
}

static gboolean fail_damaged(const char *path, const char *cause, GError **error)
{
    return graphs_fail(error, GRAPHS_ERROR_DAMAGED,
                       "%s: damaged: %s; remove it, and names come from the binaries", path, cause);
}

static gboolean decode(name_table *table, json_t *root, const char *path, GError **error)
{
    json_int_t schema = json_integer_value(json_object_get(root, "schema"));
    if (schema > SCHEMA)
        return graphs_fail(error, GRAPHS_ERROR_FOREIGN,
                           "%s: written by schema %lld, this build reads up to %d; upgrade oddrank",
                           path, schema, SCHEMA);
    json_t *builds = json_object_get(root, "builds");
    if (schema < 1 || !json_is_object(builds))
        return fail_damaged(path, "no \"schema\" or no \"builds\"", error);
    add_starts(table, json_object_get(root, "starts"));
    const char *build, *address;
    json_t *addresses, *frames;
    json_object_foreach(builds, build, addresses)
    {
        if (!json_is_object(addresses))
            return fail_damaged(path, "a build without addresses", error);
        json_object_foreach(addresses, address, frames)
        {
            if (!decode_address(table, build, address, frames))
                return fail_damaged(path, "an address without a list of frames", error);
        }
    }
    return TRUE;
}

static gboolean read_file(name_table *table, const char *path, GError **error)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return errno == ENOENT || graphs_fail_errno(error, path, "read");
    if (!S_ISREG(status.st_mode) || status.st_size > FILE_SIZE_LIMIT)
        return fail_damaged(path, "not a regular file of at most 1 GiB", error);
    g_autofree char *text = NULL;
    size_t size;
    if (!g_file_get_contents(path, &text, &size, NULL))
        return graphs_fail_errno(error, path, "read");
    size_t mark = g_str_has_prefix(text, "\xef\xbb\xbf") ? 3 : 0;
    json_error_t failure;
    g_autoptr(json_t) root = json_loadb(text + mark, size - mark, 0, &failure);
    return root ? decode(table, root, path, error) : fail_damaged(path, failure.text, error);
}

name_table *name_table_load(const char *folder, GError **error)
{
    g_autofree char *path = g_build_filename(folder, NAME_TABLE_FILE, NULL);
    g_autoptr(name_table) table = name_table_new();
    return read_file(table, path, error) ? g_steal_pointer(&table) : NULL;
}

/* ---- Writing ---- */

static void encode_address(void *address, void *value, void *addresses)
{
    const GArray *places = value;
    json_t *frames = json_array();
    for (guint i = 0; i < places->len; i++) {
        const struct source_place *place = &g_array_index(places, struct source_place, i);
        json_t *line = place->line ? json_integer(place->line) : NULL;
        json_array_append_new(frames, json_pack("{s:s, s:s*, s:o*}", "function", place->function,
                                                "file", place->file_path, "line", line));
    }
    g_autofree char *key = format_address(GPOINTER_TO_SIZE(address));
    json_object_set_new(addresses, key, frames);
}

static void encode_build(void *build, void *addresses, void *builds)
{
    json_t *encoded = json_object();
    g_hash_table_foreach(addresses, encode_address, encoded);
    json_object_set_new(builds, build, encoded);
}

static void add_build(void *build, void *addresses, void *table)
{
    GHashTableIter each;
    g_hash_table_iter_init(&each, addresses);
    for (void *address, *places; g_hash_table_iter_next(&each, &address, &places);)
        name_table_add(table, build, GPOINTER_TO_SIZE(address), places);
}

static gboolean add_to_file(const name_table *table, const char *folder, GError **error)
{
    g_autoptr(name_table) all = name_table_load(folder, error);
    if (!all)
        return FALSE;
    g_hash_table_foreach(table->builds, add_build, all);
    add_starts(all, table->starts);
    json_t *builds = json_object();
    g_hash_table_foreach(all->builds, encode_build, builds);
    g_autoptr(json_t) root = json_pack("{s:i, s:o}", "schema", SCHEMA, "builds", builds);
    if (json_object_size(all->starts))
        json_object_set(root, "starts", all->starts);

    g_autofree char *path = g_build_filename(folder, NAME_TABLE_FILE, NULL);
    inputs_allow_update(path);
    g_autoptr(outputs) files = outputs_new();
    FILE *stream = outputs_open(files, path, error);
    if (!stream)
        return FALSE;
    json_dumpf(root, stream, JSON_INDENT(1) | JSON_SORT_KEYS);
    fputc('\n', stream);
    return outputs_commit(files, error);
}

gboolean name_table_save(const name_table *table, const char *folder, GError **error)
{
    /* Ranks that save at the same time take turns, where the file system has locks. */
    int turn = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (turn < 0)
        return graphs_fail_errno(error, folder, "read");
    flock(turn, LOCK_EX);
    gboolean saved = add_to_file(table, folder, error);
    close(turn);
    return saved;
}
