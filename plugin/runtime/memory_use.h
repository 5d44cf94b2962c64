/* How near the process is to being killed for its memory. */
#ifndef ODDRANK_RUNTIME_MEMORY_USE_H
#define ODDRANK_RUNTIME_MEMORY_USE_H

#include <stdint.h>

/* In bytes, as of the last note. For the watchdog. */
extern struct memory_mapped {
    uint64_t address_space, data;
} memory_mapped;

/* Finds the tightest limit: a control group's, or the host's. */
void memory_use_start(void);

/* Updates the header. */
void memory_use_note(void);

#endif
