/* Asks the kernel what is mapped where. Unlike the loader, it can be asked in a signal handler. */
#ifndef ODDRANK_STACK_MAPPINGS_H
#define ODDRANK_STACK_MAPPINGS_H

#include <limits.h>
#include <stdbool.h>
#include <stdint.h>

struct mapping {
    uintptr_t start;
    uintptr_t end;
    uintptr_t image; /* where the first bytes of the same file are mapped, or 0 */
    bool executable;
    const char *path; /* in `buffer`; empty for anonymous memory */
    char buffer[PATH_MAX + 256];
};

enum mapping_answer { MAPPING_FOUND, MAPPING_NONE, MAPPING_UNKNOWN };

/* The first readable mapping that ends above `address`. It may start above it too. */
enum mapping_answer mapping_find(uintptr_t address, struct mapping *mapping);

/* Fills `mapping` with each readable one in turn. */
typedef void mapping_visitor(const struct mapping *mapping);
void mappings_visit(mapping_visitor *visit, struct mapping *mapping);

#endif
