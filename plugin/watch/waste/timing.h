/* Times a loop, to tell how many accesses a clock sample in it stands for. The look ahead shows an
 * address that advances by a stride; a watchpoint far along the way shows when the loop gets there.
 * For the thread's signal handler, but for timings_start. */
#ifndef ODDRANK_WATCH_WASTE_TIMING_H
#define ODDRANK_WATCH_WASTE_TIMING_H

#include "plugin/watch/x86/lookahead.h"

enum { TIMING_PATHS = 32 };

/* An access that recurs throughout a look ahead, always after the same number of steps. */
struct stride {
    const struct access *first;
    intptr_t bytes;
    unsigned steps;
    uintptr_t loop; /* the lowest of the instructions that access memory */
};

/* One for each thread. */
struct timing {
    uintptr_t trap_ip;
    uint64_t steps;      /* 0 if only the way into the loop and back is timed */
    double effort;       /* of those steps */
    uint32_t invariants; /* a bit for each register that the loop leaves alone */
    uint64_t general[REGISTER_COUNT];
    uint64_t start_ns;
    long disturbances;
    record_ref paths[TIMING_PATHS];
    size_t path_count;
    unsigned count;
    double overhead_ns;
    uint8_t tries[256]; /* by a hash of the loop */
};

void timings_start(void);

/* False too if the sample has no access in that `direction`. */
bool timing_find_stride(const struct lookahead *look, unsigned direction, struct stride *stride);

/* How many of the samples in this loop should time it, and judge nothing. */
double timing_share(struct timing *timing, const struct stride *stride);

/* Returns the address to watch. The result is for the loop's accesses in that `direction`. */
uintptr_t timing_plan(struct timing *timing, struct lookahead *look, const struct stride *stride,
                      unsigned direction);

/* Once the watchpoint is armed, and at its trap. */
void timing_begin(struct timing *timing);
void timing_end(struct timing *timing, const struct machine *at_trap, uint64_t trap_ns);

#endif
