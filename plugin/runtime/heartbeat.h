/* The header's clock, and its sign of life. */
#ifndef ODDRANK_RUNTIME_HEARTBEAT_H
#define ODDRANK_RUNTIME_HEARTBEAT_H

#include <stdint.h>

void heartbeat_start(void);

/* Notes the time and the progress so far, and refines the clock's rate. Safe in signal handlers. */
void heartbeat_take(void);

/* By the rate that the latest heartbeat found. */
double heartbeat_ns_of(uint64_t ticks);

#endif
