/* Reads the dynamic section of an object that is loaded. */
#ifndef ODDRANK_SUPPORT_DYNAMIC_H
#define ODDRANK_SUPPORT_DYNAMIC_H

#include <link.h>
#include <stdbool.h>
#include <stdint.h>

/* These give NULL or 0 for what the object lacks. */
uintptr_t dynamic_value(const struct link_map *object, ElfW(Sxword) tag);
const void *dynamic_table(const struct link_map *object, ElfW(Sxword) tag);

/* The default version of a symbol that the object defines. */
void *dynamic_function(const struct link_map *object, const char *name);
void *dynamic_variable(const struct link_map *object, const char *name);

bool dynamic_imports(const struct link_map *object, const char *name);

#endif
