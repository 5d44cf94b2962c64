#include "graphs/symbols/binary.h"

#include <elfutils/libdwfl.h>
#include <string.h>

#include "graphs/symbols/debug_info.h"
#include "graphs/symbols/demangle.h"
#include "graphs/symbols/unwind_table.h"

struct binary {
    Dwfl *session;
    Dwfl_Module *module;
    spans *symbols;   /* the values are names */
    spans *variables; /* the values are where they start */
    debug_info *info; /* NULL without DWARF */
    spans *functions; /* NULL until it is needed */
};

/* locate.c has looked already, and libdwfl's own search would go on to ask a debuginfod server. */
static int find_nothing(Dwfl_Module *module G_GNUC_UNUSED, void **data G_GNUC_UNUSED,
                        const char *name G_GNUC_UNUSED, Dwarf_Addr base G_GNUC_UNUSED,
                        const char *path G_GNUC_UNUSED, const char *link G_GNUC_UNUSED,
                        GElf_Word checksum G_GNUC_UNUSED, char **found G_GNUC_UNUSED)
{
    return -1;
}

/* Of one function's aliases, "read" is preferred to "__read" and to "__libc_read". The choice
 * must not depend on the order of the table, which a debug file has differently. */
static uint64_t alias_cost(const char *name, const GElf_Sym *symbol)
{
    g_autofree char *bare = g_strndup(name, strcspn(name, "@"));
    uint64_t is_local = GELF_ST_BIND(symbol->st_info) == STB_LOCAL;
    uint64_t underscores = MIN(strspn(bare, "_"), UINT8_MAX);
    uint64_t length = MIN(strlen(bare), UINT16_MAX);
    return is_local << 56 | underscores << 48 | length << 32 | g_str_hash(bare);
}

/* libdwfl's look-up reads the whole table each time, and lets a symbol with no size claim all the
 * code after it. */
static spans *index_symbols(Dwfl_Module *module, spans *variables)
{
    spans *table = spans_new();
    for (int i = dwfl_module_getsymtab(module); i-- > 0;) {
        GElf_Sym symbol;
        GElf_Addr start;
        GElf_Word section;
        const char *name =
            dwfl_module_getsym_info(module, i, &symbol, &start, &section, NULL, NULL);
        if (!name || !*name || section == SHN_UNDEF)
            continue;
        int type = GELF_ST_TYPE(symbol.st_info);
        if (type == STT_OBJECT)
            spans_add(variables, start, start + symbol.st_size, 0, start);
        if (type == STT_FUNC || type == STT_GNU_IFUNC || type == STT_NOTYPE || type == STT_OBJECT)
            spans_add(table, start, start + symbol.st_size, alias_cost(name, &symbol),
                      (uintptr_t)name);
    }
    return table;
}

binary *binary_open(const char *path)
{
    static const Dwfl_Callbacks callbacks = {.find_debuginfo = find_nothing,
                                             .section_address = dwfl_offline_section_address};
    Dwfl *session = dwfl_begin(&callbacks);
    /* Placed with no bias, so that its addresses are those of the file. */
    Dwfl_Module *module = session ? dwfl_report_elf(session, path, path, -1, 0, true) : NULL;
    if (!module || dwfl_report_end(session, NULL, NULL) != 0) {
        dwfl_end(session);
        return NULL;
    }
    Dwarf_Addr bias;
    Dwarf *dwarf = dwfl_module_getdwarf(module, &bias);
    binary *file = g_new(binary, 1);
    spans *variables = spans_new();
    *file = (binary){session,
                     module,
                     index_symbols(module, variables),
                     variables,
                     dwarf ? debug_info_new(dwarf) : NULL,
                     NULL};
    return file;
}

void binary_free(binary *file)
{
    if (!file)
        return;
    debug_info_free(file->info);
    spans_free(file->symbols);
    spans_free(file->variables);
    spans_free(file->functions);
    dwfl_end(file->session);
    g_free(file);
}

GArray *binary_describe(binary *file, uint64_t address)
{
    GArray *places = places_new();
    uint64_t found;
    const char *symbol = spans_find(file->symbols, address, &found) ? (const char *)found : NULL;
    if (file->info)
        debug_info_describe(file->info, address, symbol, places);
    /* Its offset tells a nameless body from the others, which its symbol does not. */
    if (places->len == 0 && symbol && !symbol_is_nameless_body(symbol)) {
        g_autofree char *function = demangle(symbol);
        places_add(places, function, NULL, 0);
    }
    return places;
}

uint64_t binary_function_start(binary *file, uint64_t address)
{
    GElf_Addr bias;
    if (!file->functions)
        file->functions = unwind_table_read(dwfl_module_getelf(file->module, &bias));
    uint64_t start;
    bool is_found = spans_find(file->functions, address, &start) ||
                    spans_find(file->variables, address, &start);
    return is_found ? start : 0;
}
