/* Takes the stacks of threads outside MPI while the rank makes no progress. No call of theirs is
 * cut short: a blocked thread is unwound from outside, and a running one is signalled by a timer
 * that only advances in user code. */
#ifndef ODDRANK_RUNTIME_SIGHTINGS_H
#define ODDRANK_RUNTIME_SIGHTINGS_H

#include <stdint.h>

/* For the watchdog, after each heartbeat. */
void sightings_tick(uint64_t since_call_ns);

/* After progress that is no call, and so does not outdate them by itself. */
void sightings_forget(void);

/* At once, and whether or not the rank has ended. */
void sightings_look_at_main(void);

#endif
