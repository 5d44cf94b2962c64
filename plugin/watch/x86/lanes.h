/* Which bytes a masked, gathered or scattered access touches. Safe in signal handlers. */
#ifndef ODDRANK_WATCH_X86_LANES_H
#define ODDRANK_WATCH_X86_LANES_H

#include "plugin/watch/x86/machine.h"

/* Neighbouring lanes, or one element of a gather or scatter. */
struct piece {
    uintptr_t address;
    uint8_t offset; /* in the vector */
    uint8_t size;
};

/* A bit for each lane that the instruction's mask lets through. If that is not known, the machine
 * is tainted. */
uint64_t lanes_mask(struct machine *machine, const struct lanes *lanes);

/* The pieces of a memory operand under `mask`, and their number. An unknown address leaves the
 * machine stuck. */
size_t lanes_split(struct machine *machine, const struct lanes *lanes, const struct operand *memory,
                   uint64_t mask, struct piece pieces[PIECE_LIMIT]);

#endif
