/* The loader gives a library to all who later ask for its soname, or for the name that it was
 * loaded by, without a look at their own search paths. So those names lose their first letter.
 * Whose search leads to the same file still shares it. */
#include "plugin/support/private_library.h"

#include <dlfcn.h>
#include <string.h>

#include "plugin/support/basics.h"
#include "plugin/support/dynamic.h"
#include "plugin/support/slots.h"

/* How glibc's struct link_map goes on, after the part that <link.h> shows. */
struct loaded {
    struct link_map shown;
    const struct loaded *real;
    Lmid_t namespace;
    const char **first_name;
};

/* NULL if the C library is not as expected. */
static const char **name_loaded_by(const struct link_map *object)
{
    const struct loaded *loaded = (const struct loaded *)object;
    return loaded->real == loaded ? loaded->first_name : NULL;
}

static bool needs(const struct link_map *object, const char *name)
{
    const char *names = dynamic_table(object, DT_STRTAB);
    for (const ElfW(Dyn) *entry = object->l_ld; entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == DT_NEEDED && strcmp(names + entry->d_un.d_val, name) == 0)
            return true;
    return false;
}

/* What a library brings in follows it in the list, and another thread's may follow that. */
static bool came_with(const struct link_map *object, const struct link_map *library)
{
    const char **name = name_loaded_by(object);
    for (; name && library != object; library = library->l_next)
        if (needs(library, *name))
            return true;
    return false;
}

static void hide(const struct link_map *object)
{
    const char **name = name_loaded_by(object);
    if (name)
        STORE(*name, *name + 1);
    for (ElfW(Dyn) *entry = object->l_ld; entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == DT_SONAME)
            slot_set((void **)&entry->d_un, (void *)(entry->d_un.d_val + 1));
}

/* A callback, since the list then holds still. */
static int hide_all(struct dl_phdr_info *unused, size_t size, void *library)
{
    (void)unused, (void)size;
    const struct link_map *object = library;
    do {
        hide(object);
        object = object->l_next;
    } while (object && came_with(object, library));
    return true;
}

static void *open_by(const char *name, int flags)
{
    void *handle = dlopen(name, flags | RTLD_NOLOAD);
    struct link_map *library;
    if (!handle && (handle = dlopen(name, flags)) && dlinfo(handle, RTLD_DI_LINKMAP, &library) == 0)
        dl_iterate_phdr(hide_all, library);
    return handle;
}

void *private_library_open(const char *path, int flags)
{
    flags |= RTLD_NOW | RTLD_LOCAL;
    void *handle = open_by(path, flags);
    return handle ? handle : open_by(basename(path), flags);
}
