/* Units and functions are indexed here because libdw's own look-up needs .debug_aranges, which
 * clang does not write, and walks a whole unit for each address. */
#include "graphs/symbols/debug_info.h"

#include <dwarf.h>
#include <stdbool.h>

#include "graphs/symbols/demangle.h"
#include "graphs/symbols/spans.h"

enum { NESTING_LIMIT = 256 };

/* Most of a unit lies within types and functions, and few functions do: lambdas, for example. */
enum reach { IN_NAMESPACES, EVERYWHERE, REACHES };

struct unit {
    Dwarf_Die lines;           /* the unit, or with -gsplit-dwarf its skeleton */
    Dwarf_Die tree;            /* the unit */
    spans *functions[REACHES]; /* each NULL until first needed */
};

struct debug_info {
    GArray *units;     /* struct unit */
    GArray *functions; /* Dwarf_Die */
    spans *unit_spans;
};

static bool add_ranges(spans *table, Dwarf_Die *die, uint64_t value)
{
    bool has_code = false;
    Dwarf_Addr base, start, end;
    for (ptrdiff_t next = 0; (next = dwarf_ranges(die, next, &base, &start, &end)) > 0;)
        /* The linker leaves the functions that it discarded at 0. */
        if (start != 0) {
            spans_add(table, start, end, value, value);
            has_code = true;
        }
    return has_code;
}

debug_info *debug_info_new(Dwarf *dwarf)
{
    debug_info *info = g_new(debug_info, 1);
    *info = (debug_info){g_array_new(FALSE, FALSE, sizeof(struct unit)),
                         g_array_new(FALSE, FALSE, sizeof(Dwarf_Die)), spans_new()};
    struct unit unit = {.functions = {NULL}};
    for (Dwarf_CU *at = NULL; dwarf_get_units(dwarf, at, &at, NULL, NULL, &unit.lines, NULL) == 0;)
        if (unit.lines.addr && add_ranges(info->unit_spans, &unit.lines, info->units->len))
            g_array_append_val(info->units, unit);
    return info;
}

void debug_info_free(debug_info *info)
{
    if (!info)
        return;
    for (guint i = 0; i < info->units->len; i++)
        for (enum reach reach = 0; reach < REACHES; reach++)
            spans_free(g_array_index(info->units, struct unit, i).functions[reach]);
    g_array_unref(info->units);
    g_array_unref(info->functions);
    spans_free(info->unit_spans);
    g_free(info);
}

/* Functions lie in namespaces, modules, classes and other functions. */
static void index_functions(debug_info *info, spans *table, Dwarf_Die *parent, enum reach reach,
                            int nesting)
{
    Dwarf_Die die;
    if (nesting == NESTING_LIMIT || dwarf_child(parent, &die) != 0)
        return;
    do {
        int tag = dwarf_tag(&die);
        if (tag == DW_TAG_subprogram && add_ranges(table, &die, info->functions->len))
            g_array_append_val(info->functions, die);
        if (reach == EVERYWHERE ? tag != DW_TAG_inlined_subroutine
                                : tag == DW_TAG_namespace || tag == DW_TAG_module)
            index_functions(info, table, &die, reach, nesting + 1);
    } while (dwarf_siblingof(&die, &die) == 0);
}

static void find_tree(struct unit *unit)
{
    uint8_t type;
    if (dwarf_cu_info(unit->lines.cu, NULL, &type, NULL, &unit->tree, NULL, NULL, NULL) != 0 ||
        type != DW_UT_skeleton || !unit->tree.addr)
        unit->tree = unit->lines;
}

static bool find_function(debug_info *info, struct unit *unit, uint64_t address,
                          Dwarf_Die *function)
{
    for (enum reach reach = 0; reach < REACHES; reach++) {
        if (!unit->functions[reach]) {
            unit->functions[reach] = spans_new();
            index_functions(info, unit->functions[reach], &unit->tree, reach, 0);
        }
        uint64_t index;
        if (spans_find(unit->functions[reach], address, &index)) {
            *function = g_array_index(info->functions, Dwarf_Die, index);
            return true;
        }
    }
    return false;
}

static bool find_inlined_call(Dwarf_Die *scope, uint64_t address, int nesting, Dwarf_Die *call)
{
    Dwarf_Die die;
    if (nesting == NESTING_LIMIT || dwarf_child(scope, &die) != 0)
        return false;
    do {
        int tag = dwarf_tag(&die);
        if (tag == DW_TAG_inlined_subroutine && dwarf_haspc(&die, address) > 0) {
            *call = die;
            return true;
        }
        if (tag == DW_TAG_lexical_block && find_inlined_call(&die, address, nesting + 1, call))
            return true;
    } while (dwarf_siblingof(&die, &die) == 0);
    return false;
}

static const char *string_of(Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;
    return dwarf_formstring(dwarf_attr_integrate(die, name, &attribute));
}

static bool read_number(Dwarf_Die *die, unsigned name, Dwarf_Word *number)
{
    Dwarf_Attribute attribute;
    return dwarf_formudata(dwarf_attr(die, name, &attribute), number) == 0;
}

static bool is_fortran(struct unit *unit)
{
    int language = dwarf_srclang(&unit->tree);
    return language == DW_LANG_Fortran77 || language == DW_LANG_Fortran90 ||
           language == DW_LANG_Fortran95 || language == DW_LANG_Fortran03 ||
           language == DW_LANG_Fortran08;
}

/* The symbol comes first, so that a build without -g has the same names. Only in Fortran does
 * DWARF know better: the program's name, and procedures without their underscore. */
static char *name_function(struct unit *unit, Dwarf_Die *function, const char *symbol)
{
    const char *name = string_of(function, DW_AT_name);
    const char *linkage = string_of(function, DW_AT_linkage_name);
    if (!linkage)
        linkage = string_of(function, DW_AT_MIPS_linkage_name);
    if (name && is_fortran(unit)) {
        const char *mangled = symbol ? symbol : linkage;
        char *qualified = mangled ? demangle_module_procedure(mangled) : NULL;
        return qualified ? qualified : demangle(name);
    }
    if (symbol)
        return demangle(symbol);
    if (linkage && g_str_has_prefix(linkage, "_Z"))
        return demangle(linkage);
    return demangle(name ? name : "[unnamed]");
}

/* The search for the function that an OpenMP body was written in: the last to begin before it. */
struct host_search {
    struct unit *unit;
    const char *file;
    int line;
    Dwarf_Die host;
    int host_line; /* 0 until one is found */
};

static bool may_be_host(struct unit *unit, Dwarf_Die *function)
{
    const char *name = string_of(function, DW_AT_name);
    const char *linkage = string_of(function, DW_AT_linkage_name);
    if (!name || symbol_is_openmp_body(name) || dwarf_hasattr_integrate(function, DW_AT_artificial))
        return false;
    /* These begin within another: the main() that gfortran adds to a program, and a lambda. */
    if (is_fortran(unit))
        return !g_str_equal(name, "main") || dwarf_hasattr(function, DW_AT_main_subprogram);
    return !linkage || !g_str_has_prefix(linkage, "_ZZ");
}

static int consider_host(Dwarf_Die *function, void *data)
{
    struct host_search *search = data;
    int line;
    if (may_be_host(search->unit, function) && dwarf_decl_line(function, &line) == 0 &&
        search->host_line < line && line <= search->line &&
        g_strcmp0(dwarf_decl_file(function), search->file) == 0) {
        search->host = *function;
        search->host_line = line;
    }
    return DWARF_CB_OK;
}

static char *name_by_host(struct unit *unit, Dwarf_Die *body)
{
    struct host_search search = {.unit = unit, .file = dwarf_decl_file(body)};
    Dwarf_Addr entry;
    if (dwarf_decl_line(body, &search.line) != 0 && dwarf_entrypc(body, &entry) == 0) {
        Dwarf_Line *row = dwarf_getsrc_die(&unit->lines, entry);
        search.file = dwarf_linesrc(row, NULL, NULL);
        dwarf_lineno(row, &search.line);
    }
    dwarf_getfuncs(&unit->tree, consider_host, &search, 0);
    if (!search.host_line)
        return NULL;
    g_autofree char *host = name_function(unit, &search.host, NULL);
    return g_strconcat(host, OPENMP_SUFFIX, NULL);
}

static bool is_openmp_body(Dwarf_Die *function)
{
    const char *name = string_of(function, DW_AT_name);
    if (!name)
        name = string_of(function, DW_AT_linkage_name);
    return name && symbol_is_openmp_body(name);
}

/* A body's symbol names its function, but not with older Clangs, and in Fortran not as DWARF does.
 */
static char *name_scope(struct unit *unit, Dwarf_Die *function, const char *symbol)
{
    bool needs_host = is_openmp_body(function) &&
                      (is_fortran(unit) || !symbol || symbol_is_nameless_body(symbol));
    char *name = needs_host ? name_by_host(unit, function) : NULL;
    return name ? name : name_function(unit, function, symbol);
}

static void add_place(GArray *places, struct unit *unit, const char *function, const char *file,
                      uint32_t line)
{
    const char *folder = string_of(&unit->lines, DW_AT_comp_dir);
    g_autofree char *path = file && folder && g_path_is_absolute(folder)
                                ? g_canonicalize_filename(file, folder)
                                : g_strdup(file);
    places_add(places, function, path, line);
}

static void add_caller(GArray *places, struct unit *unit, const char *function, Dwarf_Die *call)
{
    Dwarf_Files *files;
    Dwarf_Word index, line = 0;
    const char *file = NULL;
    if (read_number(call, DW_AT_call_file, &index) &&
        dwarf_getsrcfiles(&unit->lines, &files, NULL) == 0)
        file = dwarf_filesrc(files, index, NULL, NULL);
    read_number(call, DW_AT_call_line, &line);
    add_place(places, unit, function, file, line);
}

static void add_innermost(GArray *places, struct unit *unit, const char *function, uint64_t address)
{
    Dwarf_Line *row = dwarf_getsrc_die(&unit->lines, address);
    int line = 0;
    dwarf_lineno(row, &line);
    add_place(places, unit, function, dwarf_linesrc(row, NULL, NULL), line);
}

void debug_info_describe(debug_info *info, uint64_t address, const char *symbol, GArray *places)
{
    uint64_t index;
    if (!spans_find(info->unit_spans, address, &index))
        return;
    struct unit *unit = &g_array_index(info->units, struct unit, index);
    if (!unit->tree.addr)
        find_tree(unit);

    g_autofree char *function = NULL;
    Dwarf_Die scope;
    if (find_function(info, unit, address, &scope)) {
        function = name_scope(unit, &scope, symbol);
        for (Dwarf_Die call;
             places->len < NESTING_LIMIT && find_inlined_call(&scope, address, 0, &call);) {
            /* Clang wraps a body in a second function. */
            if (!is_openmp_body(&scope) || !is_openmp_body(&call)) {
                add_caller(places, unit, function, &call);
                g_free(function);
                function = name_scope(unit, &call, NULL);
            }
            scope = call;
        }
    } else if (symbol) {
        function = demangle(symbol);
    }
    if (function)
        add_innermost(places, unit, function, address);
}
