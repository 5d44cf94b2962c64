/* Tells what lies at an address: a heap block, a global or a stack. */
#ifndef ODDRANK_WATCH_SHARING_DATA_H
#define ODDRANK_WATCH_SHARING_DATA_H

#include "plugin/record/format.h"

void data_start(void);

/* Returns where the heap block starts, or 0 for other memory. Safe in signal handlers. */
uintptr_t data_describe(uintptr_t address, struct record_datum *datum);

#endif
