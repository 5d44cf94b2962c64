/* Tells what lies at an address: a heap block, a global or a stack. */
#ifndef ODDRANK_WATCH_SHARING_DATA_H
#define ODDRANK_WATCH_SHARING_DATA_H

#include <stddef.h>

#include "plugin/record/format.h"

/* Smaller heap blocks stay unknown. */
void data_start(size_t smallest_block);

/* Returns where the heap block starts, or 0 for other memory. Safe in signal handlers. */
uintptr_t data_describe(uintptr_t address, struct record_datum *datum);

#endif
