#include "graphs/symbols/demangle.h"

#include <glib.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

/* From the C++ ABI, whose header is not C. */
char *__cxa_demangle(const char *symbol, char *buffer, size_t *length, int *status);

static bool is_clone_suffix(const char *word)
{
    static const char *const suffixes[] = {"cold",     "constprop",   "isra",  "part",
                                           "lto_priv", "localalias",  "clone", "llvm",
                                           "__uniq",   "specialized", NULL};
    return *word && (!word[strspn(word, "0123456789")] || g_strv_contains(suffixes, word));
}

/* Where the compiler's mark on an OpenMP body starts, or NULL. */
static const char *find_openmp_mark(const char *symbol)
{
    static const char *const marks[] = {"._omp_fn.", ".omp_outlined", ".omp_task_entry."};
    for (const char *dot = symbol; (dot = strchr(dot, '.')); dot++)
        for (size_t i = 0; i < G_N_ELEMENTS(marks); i++)
            if (g_str_has_prefix(dot, marks[i]))
                return dot;
    return NULL;
}

bool symbol_is_openmp_body(const char *symbol)
{
    return find_openmp_mark(symbol);
}

static char *without_suffixes(const char *symbol)
{
    const char *mark = find_openmp_mark(symbol);
    char *name = g_strndup(symbol, mark ? (size_t)(mark - symbol) : strcspn(symbol, "@"));
    for (char *dot; (dot = strrchr(name, '.')) && dot > name && is_clone_suffix(dot + 1);)
        *dot = '\0';
    return name;
}

char *demangle_module_procedure(const char *symbol)
{
    static const struct {
        const char *prefix, *separator, *suffix;
    } schemes[] = {
        {"__", "_MOD_", ""} /* GNU */, {"_QM", "P", ""} /* LLVM */, {"", "_mp_", "_"} /* Intel */};
    g_autofree char *name = without_suffixes(symbol);
    for (size_t i = 0; i < G_N_ELEMENTS(schemes); i++) {
        if (!g_str_has_prefix(name, schemes[i].prefix) ||
            !g_str_has_suffix(name, schemes[i].suffix))
            continue;
        const char *module = name + strlen(schemes[i].prefix);
        const char *separator = strstr(module, schemes[i].separator);
        if (!separator || !g_ascii_islower(*module))
            continue;
        const char *procedure = separator + strlen(schemes[i].separator);
        int length = (int)strlen(procedure) - (int)strlen(schemes[i].suffix);
        if (length > 0)
            return g_strdup_printf("%.*s::%.*s", (int)(separator - module), module, length,
                                   procedure);
    }
    return NULL;
}

static char *demangle_function(const char *symbol)
{
    g_autofree char *name = without_suffixes(symbol);
    if (strcmp(name, "MAIN__") == 0 || strcmp(name, "_QQmain") == 0)
        return g_strdup("MAIN");
    /* Without the prefix, a function named "f" would be read as the type float. */
    char *readable = g_str_has_prefix(name, "_Z") ? __cxa_demangle(name, NULL, NULL, NULL)
                                                  : demangle_module_procedure(name);
    return readable ? readable : g_steal_pointer(&name);
}

char *demangle(const char *symbol)
{
    g_autofree char *function = demangle_function(symbol);
    return g_strchug(g_strconcat(function, find_openmp_mark(symbol) ? OPENMP_SUFFIX : "", NULL));
}

char *demangle_type(const char *name)
{
    char *readable = __cxa_demangle(name, NULL, NULL, NULL);
    return readable ? readable : g_strdup(name);
}
