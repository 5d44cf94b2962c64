#ifndef ODDRANK_GRAPHS_SYMBOLS_DEMANGLE_H
#define ODDRANK_GRAPHS_SYMBOLS_DEMANGLE_H

#include <stdbool.h>

/* Follows a function's name, for the bodies of its OpenMP regions and tasks. */
#define OPENMP_SUFFIX " [OpenMP]"

/* Whether the compiler made the function from such a body. */
bool symbol_is_openmp_body(const char *symbol);

/* Whether it did so without naming the function, as Clang does before version 17. */
static inline bool symbol_is_nameless_body(const char *symbol)
{
    return *symbol == '.' && symbol_is_openmp_body(symbol);
}

/* A symbol as its programmer would write it, with no version or clone suffix. The caller frees
 * it with g_free(). */
char *demangle(const char *symbol);

/* The same for the symbol of a procedure in a Fortran module, as "module::procedure"; else NULL. */
char *demangle_module_procedure(const char *symbol);

/* The same for what type_info::name() gives. */
char *demangle_type(const char *name);

#endif
