#include "plugin/support/dynamic.h"

#include <stddef.h>

uintptr_t dynamic_value(const struct link_map *object, ElfW(Sxword) tag)
{
    for (const ElfW(Dyn) *entry = object->l_ld; entry && entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == tag)
            return entry->d_un.d_val;
    return 0;
}

/* The loader adds the bias only where the dynamic section is writable. */
const void *dynamic_table(const struct link_map *object, ElfW(Sxword) tag)
{
    uintptr_t value = dynamic_value(object, tag);
    return (const void *)(value && value < object->l_addr ? value + object->l_addr : value);
}

struct symbol_range {
    uint32_t first, end;
};

/* The symbols among which the name is, if anywhere. */
static struct symbol_range candidates(const struct link_map *object, const char *name)
{
    const struct {
        uint32_t bucket_count, first_symbol, filter_size, filter_shift;
        ElfW(Addr) filter[];
    } *table = dynamic_table(object, DT_GNU_HASH);
    if (!table) {
        const uint32_t *counts = dynamic_table(object, DT_HASH);
        return (struct symbol_range){0, counts ? counts[1] : 0};
    }
    uint32_t hash = 5381;
    for (; *name; name++)
        hash = hash * 33 + (unsigned char)*name;
    const uint32_t *buckets = (const uint32_t *)&table->filter[table->filter_size];
    const uint32_t *chains = buckets + table->bucket_count;
    uint32_t first = buckets[hash % table->bucket_count], end = first;
    while (first && !(chains[end++ - table->first_symbol] & 1))
        continue;
    return (struct symbol_range){first, end};
}

/* Not by strcmp, which a sanitizer that is still starting cannot serve. */
static bool are_equal(const char *a, const char *b)
{
    while (*a && *a == *b)
        a++, b++;
    return *a == *b;
}

static void *find_symbol(const struct link_map *object, const char *name, unsigned type)
{
    enum { IS_OLD_VERSION = 0x8000 };
    const ElfW(Sym) *symbols = dynamic_table(object, DT_SYMTAB);
    const ElfW(Half) *versions = dynamic_table(object, DT_VERSYM);
    const char *names = dynamic_table(object, DT_STRTAB);
    struct symbol_range range = candidates(object, name);
    for (uint32_t i = range.first; i < range.end; i++)
        if (symbols[i].st_shndx != SHN_UNDEF && ELF64_ST_TYPE(symbols[i].st_info) == type &&
            !(versions && versions[i] & IS_OLD_VERSION) &&
            are_equal(names + symbols[i].st_name, name))
            return (void *)(object->l_addr + symbols[i].st_value);
    return NULL;
}

void *dynamic_function(const struct link_map *object, const char *name)
{
    return find_symbol(object, name, STT_FUNC);
}

void *dynamic_variable(const struct link_map *object, const char *name)
{
    return find_symbol(object, name, STT_OBJECT);
}

/* Imports come before the symbols that GNU's table hashes. */
bool dynamic_imports(const struct link_map *object, const char *name)
{
    const ElfW(Sym) *symbols = dynamic_table(object, DT_SYMTAB);
    const char *names = dynamic_table(object, DT_STRTAB);
    const uint32_t *table = dynamic_table(object, DT_GNU_HASH);
    uint32_t end = table ? table[1] : candidates(object, name).end;
    for (uint32_t i = 0; i < end; i++)
        if (symbols[i].st_shndx == SHN_UNDEF && are_equal(names + symbols[i].st_name, name))
            return true;
    return false;
}
