#include "plugin/watch/sharing/imports.h"

#include <dlfcn.h>
#include <link.h>
#include <string.h>

#include "plugin/support/basics.h"
#include "plugin/support/dynamic.h"
#include "plugin/support/slots.h"

struct request {
    const struct redirection *redirections;
    size_t count;
};

static const ElfW(Phdr) * find_segment(const struct dl_phdr_info *object, uint32_t type)
{
    for (size_t i = 0; i < object->dlpi_phnum; i++)
        if (object->dlpi_phdr[i].p_type == type)
            return &object->dlpi_phdr[i];
    return NULL;
}

static bool holds(const struct dl_phdr_info *object, uintptr_t address, unsigned flags)
{
    for (size_t i = 0; i < object->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
        if (segment->p_type == PT_LOAD && segment->p_flags & flags &&
            address - object->dlpi_addr - segment->p_vaddr < segment->p_memsz)
            return true;
    }
    return false;
}

/* Only the slots of calls. The others give the function's address, which a program may compare. */
static void redirect_table(const struct dl_phdr_info *object, const ElfW(Dyn) * entries,
                           const struct request *request)
{
    const struct link_map map = {.l_addr = object->dlpi_addr, .l_ld = (ElfW(Dyn) *)entries};
    const ElfW(Sym) *symbols = dynamic_table(&map, DT_SYMTAB);
    const char *names = dynamic_table(&map, DT_STRTAB);
    const ElfW(Rela) *table = dynamic_table(&map, DT_JMPREL);
    size_t count = symbols && names && table ? dynamic_value(&map, DT_PLTRELSZ) / sizeof *table : 0;
    for (size_t i = 0; i < count; i++) {
        uint64_t type = ELF64_R_TYPE(table[i].r_info);
        const ElfW(Sym) *symbol = &symbols[ELF64_R_SYM(table[i].r_info)];
        void **slot = (void **)(object->dlpi_addr + table[i].r_offset);
        /* A program may lend its own stub as the function's address, which would lead back to us.
         */
        if (type != R_X86_64_JUMP_SLOT || (symbol->st_shndx == SHN_UNDEF && symbol->st_value))
            continue;
        const char *name = names + symbol->st_name;
        for (size_t r = 0; r < request->count; r++) {
            const struct redirection *wanted = &request->redirections[r];
            if (*name != *wanted->name || strcmp(name, wanted->name) != 0)
                continue;
            bool is_unbound =
                symbol->st_shndx == SHN_UNDEF && holds(object, (uintptr_t)*slot, PF_X);
            if ((*slot == wanted->function || is_unbound) && holds(object, (uintptr_t)slot, PF_W))
                slot_set(slot, wanted->replacement);
        }
    }
}

/* Another thread may be in the middle of loading it. */
static bool is_relocated(const void *address)
{
#ifdef DLFO_STRUCT_HAS_EH_DBASE
    struct dl_find_object found;
    return _dl_find_object((void *)address, &found) == 0;
#else
    return address != NULL;
#endif
}

static int redirect_object(struct dl_phdr_info *object, size_t size, void *request)
{
    (void)size;
    const ElfW(Phdr) *dynamic = find_segment(object, PT_DYNAMIC);
    const ElfW(Dyn) *entries =
        dynamic ? (const void *)(object->dlpi_addr + dynamic->p_vaddr) : NULL;
    if (entries && is_relocated(entries) && !holds(object, (uintptr_t)redirect_object, PF_X))
        redirect_table(object, entries, request);
    return 0;
}

void imports_redirect(const struct redirection *redirections, size_t count)
{
    dl_iterate_phdr(redirect_object, &(struct request){redirections, count});
}
