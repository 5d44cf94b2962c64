/* Catches a page fault of each sampled thread, once for each time that it is asked to. All of this
 * is for the watchdog. */
#ifndef ODDRANK_SAMPLE_FIRST_TOUCHES_H
#define ODDRANK_SAMPLE_FIRST_TOUCHES_H

#include "plugin/record/format.h"

struct first_touch {
    uintptr_t address;
    uint64_t place;  /* tells call paths apart */
    record_ref path; /* 0 if it was not worth room in the record */
    uint64_t among;  /* the number of faults that it was drawn from */
};

/* Draws one of each thread's next `among` faults, unless it still waits for an earlier draw.
 * Returns the number of threads. */
unsigned first_touches_draw(uint64_t among);

/* Hands over those that were caught since the last time. */
void first_touches_collect(void (*take)(struct first_touch touch));

void first_touches_stop(void);

#endif
