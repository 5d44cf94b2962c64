#include "graphs/symbols/namer.h"

#include <fcntl.h>
#include <stdbool.h>
#include <unistd.h>

#include "graphs/symbols/binary.h"
#include "graphs/symbols/locate.h"

struct module {
    struct namer_module public;
    struct record_module identity;
    char *build;
    bool was_sought;
    bool was_noted;
    binary *file; /* NULL if it was not found */
    bool was_code_sought;
    loop_finder *loops; /* likewise */
};

struct namer {
    char *folder;
    GPtrArray *notes;
    GHashTable *modules; /* "BUILD/NAME" -> struct module */
    name_table *saved;
    name_table *described; /* not what lay in absent binaries: that may yet have a name */
    GArray *nothing;
};

static void free_module(void *data)
{
    struct module *module = data;
    binary_free(module->file);
    loop_finder_free(module->loops);
    g_free((char *)module->public.path);
    g_free((char *)module->public.name);
    g_free(module->build);
    g_free(module);
}

namer *namer_new(const char *job_folder, GPtrArray *notes)
{
    g_autoptr(GError) error = NULL;
    name_table *saved = name_table_load(job_folder, &error);
    if (!saved)
        notes_add(notes, "%s", error->message);
    namer *names = g_new(namer, 1);
    *names = (namer){g_strdup(job_folder),
                     notes,
                     g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_module),
                     saved ? saved : name_table_new(),
                     name_table_new(),
                     places_new()};
    return names;
}

void namer_free(namer *names)
{
    if (!names)
        return;
    g_hash_table_unref(names->modules);
    name_table_free(names->saved);
    name_table_free(names->described);
    g_array_unref(names->nothing);
    g_free(names->folder);
    g_free(names);
}

struct namer_module *namer_add_module(namer *names, const struct record_module *identity,
                                      const char *path)
{
    g_autofree char *build = name_table_build(identity, path);
    g_autofree char *name = g_path_get_basename(path);
    g_autofree char *key = g_strconcat(build, "/", name, NULL);
    struct module *module = g_hash_table_lookup(names->modules, key);
    if (!module) {
        module = g_new(struct module, 1);
        *module = (struct module){
            .public = {g_strdup(path), g_utf8_make_valid(name, -1), library_kind_of(name)},
            .identity = *identity,
            .build = g_steal_pointer(&build)};
        g_hash_table_insert(names->modules, g_steal_pointer(&key), module);
    }
    return &module->public;
}

/* Others, such as [vdso], never were on a disk. */
static bool is_file(const struct module *module)
{
    return g_path_is_absolute(module->public.path);
}

static binary *find_binary(const namer *names, struct module *module)
{
    if (!module->was_sought && is_file(module)) {
        g_autofree char *path = locate_names(&module->identity, module->public.path, names->folder);
        module->file = path ? binary_open(path) : NULL;
    }
    module->was_sought = true;
    return module->file;
}

static void note_absence(const namer *names, struct module *module)
{
    const char *path = module->public.path;
    if (!module->was_noted && is_file(module))
        notes_add(names->notes, "%s: %s, so its frames have no names" NAMER_ADVICE "%s", path,
                  !g_file_test(path, G_FILE_TEST_EXISTS) ? "not found"
                  : access(path, R_OK) != 0              ? "not readable"
                                                         : "changed since the run",
                  names->folder);
    module->was_noted = true;
}

const GArray *namer_describe(namer *names, struct namer_module *public, uint64_t address)
{
    struct module *module = (struct module *)public;
    const GArray *known = name_table_find(names->described, module->build, address);
    if (known)
        return known;

    GArray *saved = name_table_find(names->saved, module->build, address);
    if (saved)
        name_table_add(names->described, module->build, address, saved);
    /* A saved name with a file is used as it is. For any other, a binary that knows more takes
     * over, as debug information may have been installed since. */
    if (!saved || places_detail(saved) < PLACES_WITH_FILE) {
        binary *file = find_binary(names, module);
        if (file) {
            g_autoptr(GArray) places = binary_describe(file, address);
            name_table_add(names->described, module->build, address, places);
        } else if (!saved) {
            note_absence(names, module);
            return names->nothing;
        }
    }
    return name_table_find(names->described, module->build, address);
}

uint64_t namer_function_start(namer *names, struct namer_module *public, uint64_t address)
{
    struct module *module = (struct module *)public;
    uint64_t start = name_table_find_start(names->saved, module->build, address);
    if (!start && find_binary(names, module))
        start = binary_function_start(module->file, address);
    if (start)
        name_table_add_start(names->described, module->build, address, start);
    return start ? start : address;
}

loop_finder *namer_loops(namer *names, struct namer_module *public)
{
    struct module *module = (struct module *)public;
    if (!module->was_code_sought && is_file(module) && machine_code_has_decoder()) {
        g_autofree char *path = locate_code(&module->identity, public->path, names->folder);
        int descriptor = path ? open(path, O_RDONLY | O_CLOEXEC) : -1;
        if (descriptor >= 0)
            module->loops = loop_finder_new(machine_code_new(descriptor, NULL));
    }
    module->was_code_sought = true;
    return module->loops;
}

name_table *namer_take_table(namer *names)
{
    return g_steal_pointer(&names->described);
}
