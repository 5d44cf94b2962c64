#include "graphs/base/inputs.h"

#include <stdint.h>
#include <sys/stat.h>

#include "graphs/base/error.h"

G_LOCK_DEFINE_STATIC(paths);
static GHashTable *noted, *updates;

static void add_path(GHashTable **paths, const char *path)
{
    G_LOCK(paths);
    if (!*paths)
        *paths = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_hash_table_add(*paths, g_strdup(path));
    G_UNLOCK(paths);
}

void inputs_note(const char *path)
{
    add_path(&noted, path);
}

void inputs_drop(const char *path)
{
    G_LOCK(paths);
    if (noted)
        g_hash_table_remove(noted, path);
    G_UNLOCK(paths);
}

void inputs_allow_update(const char *output)
{
    add_path(&updates, output);
}

void inputs_forget(void)
{
    G_LOCK(paths);
    g_clear_pointer(&noted, g_hash_table_unref);
    g_clear_pointer(&updates, g_hash_table_unref);
    G_UNLOCK(paths);
}

static char *identify_existing(const char *path, const char *name)
{
    struct stat status;
    return stat(path, &status) == 0 ? g_strdup_printf("%ju %ju %s", (uintmax_t)status.st_dev,
                                                      (uintmax_t)status.st_ino, name)
                                    : NULL;
}

/* A file that is not there is known by its folder and its name. */
static char *identify(const char *path)
{
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *name = g_path_get_basename(path);
    char *identity = identify_existing(path, "");
    if (!identity)
        identity = identify_existing(folder, name);
    return identity ? identity : g_strdup(path);
}

gboolean inputs_are_same_file(const char *path, const char *other)
{
    g_autofree char *one = identify(path);
    g_autofree char *two = identify(other);
    return g_str_equal(one, two);
}

/* Files are identified only now, since a live job keeps replacing its snapshots. */
static gboolean check_locked(const GPtrArray *output_paths, GError **error)
{
    g_autoptr(GHashTable) by_identity =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < output_paths->len; i++)
        if (!updates || !g_hash_table_contains(updates, output_paths->pdata[i]))
            g_hash_table_insert(by_identity, identify(output_paths->pdata[i]),
                                output_paths->pdata[i]);
    if (!noted || g_hash_table_size(by_identity) == 0)
        return TRUE;
    GHashTableIter each;
    g_hash_table_iter_init(&each, noted);
    for (void *input; g_hash_table_iter_next(&each, &input, NULL);) {
        g_autofree char *identity = identify(input);
        const char *output = g_hash_table_lookup(by_identity, identity);
        if (!output)
            continue;
        gboolean is_alias = !g_str_equal(output, input);
        return graphs_fail(error, GRAPHS_ERROR_USAGE,
                           "%s: is %s%s, and would be lost; name another file", output,
                           is_alias ? "the input " : "an input", is_alias ? (char *)input : "");
    }
    return TRUE;
}

gboolean inputs_check(const GPtrArray *output_paths, GError **error)
{
    G_LOCK(paths);
    gboolean is_safe = check_locked(output_paths, error);
    G_UNLOCK(paths);
    return is_safe;
}

gboolean inputs_has(const char *path)
{
    g_autoptr(GPtrArray) paths = g_ptr_array_new();
    g_ptr_array_add(paths, (char *)path);
    return !inputs_check(paths, NULL);
}
