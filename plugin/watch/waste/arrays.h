/* Tells in the record which globals and heap blocks the waste lies in. */
#ifndef ODDRANK_WATCH_WASTE_ARRAYS_H
#define ODDRANK_WATCH_WASTE_ARRAYS_H

#include "plugin/watch/waste/verdicts.h"

void arrays_start(enum watch_kind kind);

/* For a verdict on the byte at `address`. Safe in signal handlers. */
void arrays_add(enum verdict verdict, record_ref first, record_ref second, struct weight weight,
                uintptr_t address);
void arrays_add_compared(enum verdict verdict, record_ref store, struct weight weight,
                         uintptr_t address);

#endif
