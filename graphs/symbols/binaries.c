#include "graphs/symbols/binaries.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "graphs/base/notes.h"
#include "graphs/symbols/locate.h"
#include "graphs/symbols/name_table.h"
#include "plugin/record/libraries.h"

enum { LARGEST_MIB = 512 };

struct binaries {
    GTree *by_key;      /* GBytes */
    GHashTable *sought; /* a set of "KEY FOLDER" */
};

static int by_text(const void *a, const void *b, void *unused G_GNUC_UNUSED)
{
    return strcmp(a, b);
}

binaries *binaries_new(void)
{
    binaries *kept = g_new(binaries, 1);
    *kept = (binaries){g_tree_new_full(by_text, NULL, g_free, (GDestroyNotify)g_bytes_unref),
                       g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    return kept;
}

void binaries_free(binaries *kept)
{
    if (!kept)
        return;
    g_tree_unref(kept->by_key);
    g_hash_table_unref(kept->sought);
    g_free(kept);
}

bool binaries_is_empty(const binaries *kept)
{
    return g_tree_nnodes(kept->by_key) == 0;
}

static char *make_key(enum binary_role role, const struct record_module *module, const char *path)
{
    g_autofree char *build = name_table_build(module, path);
    return g_strconcat(role == BINARY_CODE ? "code " : "names ", build, NULL);
}

/* The larger was stripped less. The order must not matter. */
void binaries_add(binaries *kept, const char *key, GBytes *bytes)
{
    GBytes *other = g_tree_lookup(kept->by_key, key);
    size_t size = g_bytes_get_size(bytes), other_size = other ? g_bytes_get_size(other) : 0;
    if (!other || size > other_size || (size == other_size && g_bytes_compare(bytes, other) > 0))
        g_tree_insert(kept->by_key, g_strdup(key), g_bytes_ref(bytes));
}

static bool keep_file(binaries *kept, const char *key, const char *path)
{
    g_autoptr(GMappedFile) file = path ? g_mapped_file_new(path, FALSE, NULL) : NULL;
    if (!file || g_mapped_file_get_length(file) > (size_t)LARGEST_MIB << 20)
        return false;
    g_autoptr(GBytes) bytes =
        g_bytes_new(g_mapped_file_get_contents(file), g_mapped_file_get_length(file));
    binaries_add(kept, key, bytes);
    return true;
}

static bool is_installed(const char *path)
{
    return !g_path_is_absolute(path) || g_str_has_prefix(path, "/usr/lib") ||
           g_str_has_prefix(path, "/lib/") || g_str_has_prefix(path, "/lib64/") ||
           library_kind_of(path) == LIBRARY_ODDRANK;
}

void binaries_collect(binaries *kept, const struct record_module *module, const char *path,
                      const char *folder, GPtrArray *notes)
{
    g_autofree char *key = make_key(BINARY_CODE, module, path);
    if (is_installed(path) || !g_hash_table_add(kept->sought, g_strjoin(" ", key, folder, NULL)))
        return;
    g_autofree char *code = locate_code(module, path, folder);
    g_autofree char *names = locate_names(module, path, folder);
    g_autofree char *names_key = make_key(BINARY_NAMES, module, path);
    if (!keep_file(kept, key, code) ||
        (names && !g_str_equal(names, code) && !keep_file(kept, names_key, names)))
        notes_add(notes,
                  "%s: not found, changed or over %d MiB, so the views of its code will need the "
                  "build that ran",
                  path, LARGEST_MIB);
}

void binaries_foreach(const binaries *kept, GTraverseFunc visit, void *context)
{
    g_tree_foreach(kept->by_key, visit, context);
}

int binaries_open(const binaries *kept, enum binary_role role, const struct record_module *module,
                  const char *path)
{
    g_autofree char *key = make_key(role, module, path);
    GBytes *bytes = g_tree_lookup(kept->by_key, key);
    int descriptor = bytes ? memfd_create("oddrank-binary", MFD_CLOEXEC) : -1;
    if (descriptor < 0)
        return -1;
    gsize size;
    const void *data = g_bytes_get_data(bytes, &size);
    if (write(descriptor, data, size) == (ssize_t)size)
        return descriptor;
    close(descriptor);
    return -1;
}
