#include <dlfcn.h>
#include <errno.h>
#include <link.h>

#include "plugin/support/files.h"
#include "plugin/support/loader.h"
#include "plugin/support/side_stack.h"
#include "pmpi/library.h"
#include "pmpi/target.h"

static struct link_map *object_of(const void *address)
{
    Dl_info info;
    struct link_map *object = NULL;
    dladdr1(address, &info, (void **)&object, RTLD_DL_LINKMAP);
    return object;
}

/* Python loads MPI with local scope, where RTLD_NEXT does not look. The handle is never closed,
 * so the addresses taken from it stay good. */
static void *local_library(void)
{
    static void *library;
    const struct link_map *ours = object_of(&library);
    for (const struct link_map *object = ours; object && !LOAD(library); object = object->l_next) {
        void *handle = dlopen(object->l_name, RTLD_LAZY | RTLD_NOLOAD);
        void *init = handle ? dlsym(handle, "MPI_Init") : NULL;
        if (init && object != ours && object_of(init) == object)
            STORE(library, handle);
        else if (handle)
            dlclose(handle);
    }
    return LOAD(library);
}

struct search {
    const char *symbol;
    void *scope;
    void *found;
};

static void search_in_scope(void *argument)
{
    struct search *search = argument;
    struct loader_error error = loader_take_error();
    search->found = dlsym(search->scope, search->symbol);
    if (!search->found && local_library())
        search->found = dlsym(local_library(), search->symbol);
    loader_return_error(error);
}

static void *look_up(void *scope, const char *symbol)
{
    struct search search = {.symbol = symbol, .scope = scope};
    side_stack_call(search_in_scope, &search);
    return search.found;
}

void *target_lookup(const char *symbol)
{
    return look_up(RTLD_NEXT, symbol);
}

void *target_lookup_data(const char *symbol)
{
    return look_up(RTLD_DEFAULT, symbol);
}

bool target_shares_library(const void *address, const char *symbol)
{
    const void *other = target_lookup(symbol);
    return address && other && object_of(address) == object_of(other);
}

static int fail(void)
{
    return MPI_ERR_OTHER;
}

void *target_resolve(struct target *target, enum entry entry)
{
    if (LOAD(target->unserved[entry]))
        return LOAD(target->unserved[entry]);
    int saved_errno = errno;
    const char *symbol = entry == ENTRY_MPI ? target->symbol + 1 : target->symbol;
    void *next = target_lookup(symbol);
    if (next && library_is_served()) {
        STORE(target->next[entry], next);
    } else if (next) {
        STORE(target->unserved[entry], next);
    } else {
        static bool has_warned;
        if (!EXCHANGE(has_warned, true))
            warn_user("the program called %s, which none of its libraries defines", symbol);
        next = (void *)fail;
    }
    errno = saved_errno;
    return next;
}
