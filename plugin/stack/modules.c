#include "plugin/stack/modules.h"

#include <dlfcn.h>
#include <sched.h>
#include <string.h>
#include <sys/stat.h>

#include "plugin/python/interpreter.h"
#include "plugin/stack/mappings.h"
#include "plugin/support/next.h"

DEFINE_NEXT(dlclose)

enum { MODULE_LIMIT = 4096 };

HOT uint32_t modules_epoch;
uint32_t modules_closings;

/* Append-only, and a slot never changes but for `loaded`. `end` is set last. */
static struct module modules[MODULE_LIMIT];
static uint32_t slots_taken;
static uint32_t closing_threads;
static pid_t holder; /* the process whose watchdog is reading modules; a forked child has none */

static struct region_table table = {RECORD_MODULES, sizeof(struct record_module), REGION_ESSENTIAL,
                                    0};

static size_t slot_count(void)
{
    uint32_t taken = LOAD(slots_taken);
    return MINIMUM(taken, MODULE_LIMIT);
}

bool module_holds(const struct module *module, uintptr_t address, unsigned flags)
{
    for (size_t i = 0; i < module->segment_count; i++) {
        const ElfW(Phdr) *segment = &module->segments[i];
        if (segment->p_type == PT_LOAD && (segment->p_flags & flags) == flags &&
            address - module->bias - segment->p_vaddr < segment->p_memsz)
            return true;
    }
    return false;
}

static bool read_segments(uintptr_t image, struct module *module)
{
    const ElfW(Ehdr) *header = (const ElfW(Ehdr) *)image;
    if (memcmp(header->e_ident, ELFMAG, SELFMAG) != 0 ||
        header->e_phoff + header->e_phnum * sizeof(ElfW(Phdr)) > SMALLEST_PAGE)
        return false;
    module->segments = (const ElfW(Phdr) *)(image + header->e_phoff);
    module->segment_count = header->e_phnum;
    module->start = image;
    for (size_t i = 0; i < module->segment_count; i++) {
        const ElfW(Phdr) *segment = &module->segments[i];
        if (segment->p_type == PT_LOAD) {
            if (!module->end)
                module->bias = image - (segment->p_vaddr - segment->p_offset);
            module->end = module->bias + segment->p_vaddr + segment->p_memsz;
        }
    }
    for (size_t i = 0; i < module->segment_count; i++)
        if (module->segments[i].p_type == PT_GNU_EH_FRAME)
            module->unwind_index = module->bias + module->segments[i].p_vaddr;
    return module->end != 0;
}

static void read_build_id(const struct module *module, const ElfW(Phdr) * notes,
                          struct record_module *identity)
{
    const uintptr_t padding = notes->p_align == 8 ? 7 : 3;
    uintptr_t at = module->bias + notes->p_vaddr;
    const uintptr_t end = at + notes->p_memsz;
    if (!module_holds(module, at, PF_R) || !module_holds(module, end - 1, PF_R))
        return;
    while (at + sizeof(ElfW(Nhdr)) <= end) {
        const ElfW(Nhdr) *note = (const ElfW(Nhdr) *)at;
        uintptr_t content = ((uintptr_t)(note + 1) + note->n_namesz + padding) & ~padding;
        if (content + note->n_descsz <= end && note->n_type == NT_GNU_BUILD_ID &&
            note->n_namesz == sizeof "GNU" && memcmp(note + 1, "GNU", sizeof "GNU") == 0 &&
            note->n_descsz <= RECORD_BUILD_ID_MAX) {
            identity->build_id_size = note->n_descsz;
            memcpy(identity->build_id, (const void *)content, note->n_descsz);
        }
        at = (content + note->n_descsz + padding) & ~padding;
    }
}

static struct record_module identify(const struct module *module, const char *path)
{
    struct record_module identity = {
        .bias = module->bias, .start = module->start, .end = module->end};
    for (size_t i = 0; i < module->segment_count; i++)
        if (module->segments[i].p_type == PT_NOTE)
            read_build_id(module, &module->segments[i], &identity);
    /* A replaced file is listed as "PATH (deleted)", so this never describes its successor. */
    struct stat status;
    if (!identity.build_id_size && path[0] == '/' && stat(path, &status) == 0) {
        identity.file_size = (uint64_t)status.st_size;
        identity.modified_unix_ns =
            (uint64_t)status.st_mtim.tv_sec * NS_PER_SECOND + (uint64_t)status.st_mtim.tv_nsec;
    }
    return identity;
}

static size_t length_without_deleted(const char *path)
{
    static const char suffix[] = " (deleted)";
    size_t length = strlen(path);
    size_t rest = length - (sizeof suffix - 1);
    return length >= sizeof suffix && strcmp(path + rest, suffix) == 0 ? rest : length;
}

/* A library that is loaded again keeps its entry, wherever it lands. */
static record_ref find_or_add_entry(const struct module *module, const char *path)
{
    struct record_module identity = identify(module, path);
    size_t length = length_without_deleted(path);
    for (size_t i = 0; i < slot_count(); i++) {
        if (!LOAD(modules[i].end) || !modules[i].entry)
            continue;
        const struct record_module *known = region_entry(modules[i].entry);
        const char *known_path = region_text(known->path);
        if (strncmp(known_path, path, length) == 0 && !known_path[length] &&
            memcmp(known->build_id, identity.build_id, sizeof identity.build_id) == 0 &&
            known->modified_unix_ns == identity.modified_unix_ns)
            return modules[i].entry;
    }
    record_ref text = region_add_text(path, length, REGION_ESSENTIAL);
    struct record_module *entry = text ? region_add(&table) : NULL;
    if (!entry)
        return 0;
    *entry = identity;
    return region_publish(entry, text);
}

static const struct module *keep(struct module module)
{
    for (size_t i = 0; i < slot_count(); i++)
        if (LOAD(modules[i].end) == module.end && modules[i].start == module.start &&
            modules[i].entry == module.entry && modules[i].unwind_index == module.unwind_index) {
            STORE(modules[i].loaded, true);
            return &modules[i];
        }
    uint32_t index = slot_count() < MODULE_LIMIT ? FETCH_ADD(slots_taken, 1) : MODULE_LIMIT;
    if (index >= MODULE_LIMIT)
        return NULL;
    uintptr_t end = module.end;
    module.end = 0;
    modules[index] = module;
    STORE(modules[index].end, end);
    STORE(modules[index].loaded, true);
    return &modules[index];
}

struct link_map module_object(const struct module *module)
{
    struct link_map object = {.l_addr = module->bias};
    for (size_t i = 0; i < module->segment_count; i++)
        if (module->segments[i].p_type == PT_DYNAMIC)
            object.l_ld = (ElfW(Dyn) *)(module->bias + module->segments[i].p_vaddr);
    return object;
}

static void look_for_python(struct module *module, const char *path)
{
    struct link_map object = module_object(module);
    module->holds_python = python_adopt(&object);
    const char *name = basename(path);
    bool is_named_so = strstr(name, "python") == name || strstr(name, "libpython") == name;
    /* The second is how ctypes makes its calls. */
    bool is_standard = strstr(path, "/lib-dynload/") || strstr(name, "libffi.") == name;
    module->is_only_python = (module->holds_python && is_named_so) || is_standard;
}

static enum code_kind discover(uintptr_t address, const struct module **found)
{
    struct mapping mapping;
    enum mapping_answer answer = mapping_find(address, &mapping);
    if (answer == MAPPING_UNKNOWN)
        return CODE_UNKNOWN;
    if (answer == MAPPING_NONE || mapping.start > address || !mapping.executable)
        return CODE_NONE;
    struct module module = {0};
    if (!mapping.image || !read_segments(mapping.image, &module) ||
        !module_holds(&module, address, PF_X))
        return CODE_GENERATED;
    look_for_python(&module, mapping.path);
    module.entry = find_or_add_entry(&module, mapping.path);
    *found = keep(module);
    return *found ? CODE_IN_MODULE : CODE_GENERATED;
}

/* The C library unloads its own plugins, such as iconv's, without calling dlclose. */
static bool is_replaced(const struct module *module, uintptr_t address)
{
#ifdef DLFO_STRUCT_HAS_EH_DBASE
    struct dl_find_object object;
    return _dl_find_object((void *)address, &object) != 0 ||
           (uintptr_t)object.dlfo_eh_frame != module->unwind_index;
#else
    (void)module, (void)address;
    return false;
#endif
}

enum code_kind modules_find_known(uintptr_t address, const struct module **module)
{
    for (size_t i = 0; i < slot_count(); i++)
        if (LOAD(modules[i].loaded) && address >= modules[i].start && address < modules[i].end &&
            !is_replaced(&modules[i], address)) {
            *module = &modules[i];
            return module_holds(*module, address, PF_X) ? CODE_IN_MODULE : CODE_NONE;
        }
    return CODE_UNKNOWN;
}

enum code_kind modules_find(uintptr_t address, const struct module **module)
{
    enum code_kind kind = modules_find_known(address, module);
    return kind == CODE_UNKNOWN ? discover(address, module) : kind;
}

static int has_bias(struct dl_phdr_info *object, size_t size, void *module)
{
    (void)size;
    return object->dlpi_addr == ((const struct module *)module)->bias;
}

bool modules_are_changing(void)
{
    return LOAD(closing_threads) != 0;
}

bool modules_hold(void)
{
    __atomic_store_n(&holder, getpid(), __ATOMIC_SEQ_CST);
    return __atomic_load_n(&closing_threads, __ATOMIC_SEQ_CST) == 0;
}

void modules_release(void)
{
    STORE(holder, 0);
}

/* Another library may be loaded at the same addresses next. */
EXPORTED int dlclose(void *handle)
{
    __atomic_fetch_add(&closing_threads, 1, __ATOMIC_SEQ_CST);
    while (__atomic_load_n(&holder, __ATOMIC_SEQ_CST) == getpid())
        sched_yield();
    int result = next_dlclose()(handle);
    for (size_t i = 0; i < slot_count(); i++)
        if (LOAD(modules[i].loaded) && !dl_iterate_phdr(has_bias, &modules[i])) {
            STORE(modules[i].loaded, false);
            if (modules[i].holds_python)
                STORE(python.is_known, false);
            FETCH_ADD(modules_epoch, 1);
        }
    FETCH_ADD(modules_closings, 1);
    FETCH_ADD(closing_threads, UINT32_MAX);
    return result;
}
