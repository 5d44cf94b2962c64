/* Estimates how long the instructions of a look ahead take, and so how many of them a clock sample
 * stands for. The unit is the time of a plain instruction. Safe in signal handlers. */
#ifndef ODDRANK_WATCH_X86_EFFORT_H
#define ODDRANK_WATCH_X86_EFFORT_H

#include "plugin/watch/x86/machine.h"

/* One for each thread. Zero it once. */
struct effort {
    /* Of this look ahead. */
    uint32_t issued, stalled, longest_chain;
    uint32_t branch_count, branch_history;
    uint32_t ready[REGISTER_COUNT + 1 + VECTOR_COUNT]; /* when each register's value is */

    /* Learnt from all look aheads so far. */
    uint16_t lines[4096];  /* tags of cache lines */
    int8_t outcomes[8192]; /* of branches after the same history: 1 or -1, and 0 if not seen */
};

void effort_begin(struct effort *effort);

/* After the machine has run its instruction, whose accesses begin at `first`. */
void effort_add(struct effort *effort, const struct machine *machine, const struct access *first);

uint32_t effort_total(const struct effort *effort);

#endif
