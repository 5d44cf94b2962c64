/* The recorder exports no name of HDF5's, since a process may hold several copies of it or none. It
 * changes the imports of the one library that had HDF5 open the file. */
#include "pmpi/hdf5.h"

#include <errno.h>

#include "plugin/python/interpreter.h"
#include "plugin/runtime/bus_errors.h"
#include "plugin/support/dynamic.h"
#include "plugin/support/slots.h"

/* clang-format off */
#define CHANGES(X) \
    X(H5Acreate2) X(H5Acreate_by_name) X(H5Adelete) X(H5Adelete_by_name) X(H5Dcreate2) \
    X(H5Dcreate_anon) X(H5Dset_extent) X(H5Gcreate2) X(H5Gcreate_anon) X(H5Gunlink) \
    X(H5Lcreate_external) X(H5Lcreate_hard) X(H5Lcreate_soft) X(H5Ldelete) X(H5Lmove) X(H5Ocopy) \
    X(H5Tcommit2)
/* clang-format on */

/* None has more arguments, and all are integers or pointers. */
typedef word change(word, word, word, word, word, word, word, word);

static int open_files;

static void count(const char *name, const struct registers *caller)
{
    struct thread *thread = current_thread;
    if (!thread || thread->call_sp || LOAD(open_files) <= 0 || LOAD(sites_paused))
        return;
    OPEN_BUS_ERRORS(bus_errors_open());
    site_mark(thread, name, strlen(name), caller);
}

#define DEFINE(name)                                                                               \
    static void *next_##name;                                                                      \
    static word count_##name(word a, word b, word c, word d, word e, word f, word g, word h)       \
    {                                                                                              \
        count(#name, &CALLER_REGISTERS());                                                         \
        return ((change *)LOAD(next_##name))(a, b, c, d, e, f, g, h);                              \
    }
CHANGES(DEFINE)

#define ROW(name) {#name, &next_##name, count_##name},
static const struct row {
    const char *name;
    void **next;
    change *counter;
} rows[] = {CHANGES(ROW)};

/* A slot that is not yet bound, or is bound to another tool or another copy, is left alone. */
static void redirect(const struct link_map *hdf5, const char *name, void **slot)
{
    for (const struct row *row = rows; row < rows + COUNT_OF(rows); row++) {
        void *function = strcmp(name, row->name) == 0 ? dynamic_function(hdf5, name) : NULL;
        void *known = NULL;
        if (function && *slot == function &&
            (COMPARE_SWAP(*row->next, known, function) || known == function))
            slot_set(slot, (void *)row->counter);
    }
}

static void redirect_table(const struct link_map *user, const struct link_map *hdf5,
                           ElfW(Sxword) table_tag, ElfW(Sxword) size_tag)
{
    const ElfW(Sym) *symbols = dynamic_table(user, DT_SYMTAB);
    const char *names = dynamic_table(user, DT_STRTAB);
    const ElfW(Rela) *table = dynamic_table(user, table_tag);
    for (size_t i = 0; table && i < dynamic_value(user, size_tag) / sizeof *table; i++)
        redirect(hdf5, names + symbols[ELF64_R_SYM(table[i].r_info)].st_name,
                 (void **)(user->l_addr + table[i].r_offset));
}

static const struct record_module *module_at(const struct walk *walk, size_t depth)
{
    return walk->frames[depth].module ? region_entry(walk->frames[depth].module) : NULL;
}

static bool is_hdf5(const struct record_module *module)
{
    return module && strstr(region_text(module->path), "/libhdf5");
}

/* False if it no longer lies where it was first seen. */
static bool find_object(const struct walk *walk, size_t depth, struct link_map *object)
{
    const struct record_module *entry = module_at(walk, depth);
    const struct module *module;
    if (!entry ||
        modules_find_known(entry->bias + walk->frames[depth].address, &module) != CODE_IN_MODULE ||
        module->entry != walk->frames[depth].module)
        return false;
    *object = module_object(module);
    return true;
}

static void redirect_user(const struct walk *walk)
{
    static record_ref latest_user;
    size_t depth = walk->depth;
    while (depth > 0 && !is_hdf5(module_at(walk, depth - 1)))
        depth--;
    struct link_map user, hdf5;
    if (depth == 0 || depth == walk->depth ||
        EXCHANGE(latest_user, walk->frames[depth].module) == walk->frames[depth].module ||
        !find_object(walk, depth, &user) || !find_object(walk, depth - 1, &hdf5))
        return;
    redirect_table(&user, &hdf5, DT_JMPREL, DT_PLTRELSZ);
    redirect_table(&user, &hdf5, DT_RELA, DT_RELASZ);
}

void hdf5_note_open(const struct call *call)
{
    FETCH_ADD(open_files, 1);
    if (!LOAD(python.is_known))
        return;
    int saved_errno = errno;
    struct walk *walk = &call->thread->walk;
    walk_stack(walk, &call->caller, WALK_FROM_CALL);
    if (walk->has_python)
        redirect_user(walk);
    errno = saved_errno;
}

void hdf5_note_close(void)
{
    FETCH_ADD(open_files, -1);
}
