/* Adds sharing to the record. Safe in signal handlers, but for findings_start. Weights are in
 * samples. */
#ifndef ODDRANK_WATCH_SHARING_FINDINGS_H
#define ODDRANK_WATCH_SHARING_FINDINGS_H

#include "plugin/watch/sharing/touch.h"

void findings_start(uint64_t sample_ns);

/* For the calling thread, once. */
uint16_t findings_number_thread(int tid);

void findings_add_judged(record_ref path, double weight);

/* It is false sharing if the two have no byte in common. */
void findings_add(const struct touch *store, const struct touch *access, double weight);

#endif
