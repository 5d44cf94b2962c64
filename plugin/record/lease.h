/* The right to write the host's file, which any rank takes for one write. A holder that dies, or
 * stands still for seconds, is overtaken. Leases are numbered from 1. Safe in signal handlers. */
#ifndef ODDRANK_RECORD_LEASE_H
#define ODDRANK_RECORD_LEASE_H

#include <stdbool.h>
#include <stdint.h>

/* 0 if another rank is at work. */
uint32_t lease_take(void);

/* False if it has been overtaken. */
bool lease_renew(uint32_t lease);
void lease_finish(uint32_t lease);

/* The first lease whose file will hold all that has been recorded by now. */
uint32_t lease_next(void);

uint32_t lease_last_finished(void);

/* Returns when a lease is finished, or after a moment. */
void lease_await(void);

#endif
