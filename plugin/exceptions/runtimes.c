#include "plugin/exceptions/runtimes.h"

#include <string.h>

#include "plugin/stack/modules.h"
#include "plugin/support/dynamic.h"
#include "plugin/support/next.h"

static const char *const names[CXX_FUNCTIONS] = {
    [CXX_THROW] = "__cxa_throw",
    [CXX_RETHROW] = "__cxa_rethrow",
    [CXX_BEGIN_CATCH] = "__cxa_begin_catch",
    [CXX_GET_GLOBALS] = "__cxa_get_globals",
    [CXX_GNU_RETHROW_POINTER] = GNU_RETHROW_POINTER,
    [CXX_LLVM_RETHROW_POINTER] = LLVM_RETHROW_POINTER,
};

/* What the program starts with comes first in every scope, and stays. */
static LASTING void *at_start[CXX_FUNCTIONS];

__attribute__((constructor)) static void find_at_start(void)
{
    for (size_t i = 0; i < CXX_FUNCTIONS; i++)
        STORE(at_start[i], next_find(names[i]));
}

struct holder {
    uintptr_t address;
    uintptr_t start, end;
    struct link_map map; /* enough of one for dynamic.h */
};

static int find_holder(struct dl_phdr_info *object, size_t size, void *argument)
{
    (void)size;
    struct holder *holder = argument;
    for (size_t i = 0; i < object->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
        uintptr_t start = object->dlpi_addr + segment->p_vaddr;
        if (segment->p_type == PT_DYNAMIC)
            holder->map = (struct link_map){.l_addr = object->dlpi_addr, .l_ld = (void *)start};
        if (segment->p_type == PT_LOAD && holder->address - start < segment->p_memsz) {
            holder->start = start;
            holder->end = start + segment->p_memsz;
        }
    }
    return holder->end != 0;
}

/* Calls `visit` with each symbol that an object refers to, until that returns something. */
typedef void *import_visitor(const char *name, void **slot, uintptr_t address);
static void *search_imports(struct holder *holder, import_visitor *visit)
{
    static const ElfW(Sxword) tags[][2] = {{DT_JMPREL, DT_PLTRELSZ}, {DT_RELA, DT_RELASZ}};
    if (!dl_iterate_phdr(find_holder, holder))
        return NULL;
    const ElfW(Sym) *symbols = dynamic_table(&holder->map, DT_SYMTAB);
    const char *texts = dynamic_table(&holder->map, DT_STRTAB);
    void *found = NULL;
    for (size_t t = 0; t < COUNT_OF(tags); t++) {
        const ElfW(Rela) *table = dynamic_table(&holder->map, tags[t][0]);
        size_t count = table ? dynamic_value(&holder->map, tags[t][1]) / sizeof *table : 0;
        for (size_t i = 0; i < count && !found; i++)
            if (ELF64_R_SYM(table[i].r_info))
                found = visit(texts + symbols[ELF64_R_SYM(table[i].r_info)].st_name,
                              (void **)(holder->map.l_addr + table[i].r_offset), holder->address);
    }
    return found;
}

/* Code that throws has just called the first, and the loader binds the second at once. */
static void *runtime_bound_to(const char *name, void **slot, uintptr_t address)
{
    (void)address;
    if (strcmp(name, "__cxa_allocate_exception") != 0 && strcmp(name, "__gxx_personality_v0") != 0)
        return NULL;
    struct link_map *object = _r_debug.r_map;
    while (object && !(*slot && dynamic_function(object, name) == *slot))
        object = object->l_next;
    return object;
}

/* Holds for the callers from `start` to `end`, until a library comes or goes. */
static THREAD_LOCAL struct choice {
    uint64_t changes;
    uintptr_t start, end;
    const struct link_map *runtime;
} choice;

static struct choice choose(uintptr_t caller, uint64_t changes)
{
    struct choice made = {changes, 0, UINTPTR_MAX, NULL};
    size_t count = 0;
    for (const struct link_map *object = _r_debug.r_map; object; object = object->l_next)
        if (dynamic_function(object, names[CXX_GET_GLOBALS]) && count++ == 0)
            made.runtime = object;
    if (count < 2)
        return made;
    struct holder holder = {.address = caller - 1};
    const struct link_map *bound = search_imports(&holder, runtime_bound_to);
    return (struct choice){changes, holder.start, holder.end, bound ? bound : made.runtime};
}

struct question {
    const char *name;
    uintptr_t caller;
    void *function;
};

/* Within dl_iterate_phdr, the list of libraries holds still. */
static int answer(struct dl_phdr_info *first, size_t size, void *argument)
{
    (void)size;
    struct question *question = argument;
    uint64_t changes = first->dlpi_adds + first->dlpi_subs;
    if (choice.changes != changes || question->caller <= choice.start ||
        question->caller > choice.end)
        choice = choose(question->caller, changes);
    if (!choice.runtime || !(question->function = dynamic_function(choice.runtime, question->name)))
        question->function = next_find(question->name);
    return 1;
}

static void *find_late(const char *name, uintptr_t caller)
{
    struct question question = {name, caller, NULL};
    dl_iterate_phdr(answer, &question);
    return question.function;
}

/* The loader's lock must be taken seldom: a child that is forked meanwhile finds it held for ever.
 * An entry that two threads write at once fails its check. */
static void *recall_late(enum cxx_function which, uintptr_t caller)
{
    static struct {
        uint64_t check;
        void *function;
    } known[1024];
    if (modules_are_changing())
        return find_late(names[which], caller);
    uint64_t place = hash_add(0, (caller - 1) / SMALLEST_PAGE * CXX_FUNCTIONS + which);
    uint64_t key = hash_add(place, LOAD(modules_closings));
    size_t index = place % COUNT_OF(known);
    void *function = LOAD(known[index].function);
    if ((LOAD(known[index].check) ^ (uintptr_t)function) != key) {
        function = find_late(names[which], caller);
        STORE(known[index].function, function);
        STORE(known[index].check, key ^ (uintptr_t)function);
    }
    return function;
}

void *cxx_function(enum cxx_function which, uintptr_t caller)
{
    void *function = LOAD(at_start[which]);
    return LIKELY(function) ? function : recall_late(which, caller);
}

static void *function_for_slot(const char *name, void **slot, uintptr_t address)
{
    bool is_standard = strncmp(name, "_ZNKS", strlen("_ZNKS")) == 0;
    return (uintptr_t)slot == address && is_standard ? find_late(name, address) : NULL;
}

void *cxx_unbound_function(uintptr_t slot)
{
    return search_imports(&(struct holder){.address = slot}, function_for_slot);
}
