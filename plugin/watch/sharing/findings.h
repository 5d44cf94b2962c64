/* Adds sharing to the record. Safe in signal handlers, but for findings_start. Weights are in
 * samples. */
#ifndef ODDRANK_WATCH_SHARING_FINDINGS_H
#define ODDRANK_WATCH_SHARING_FINDINGS_H

#include "plugin/watch/sharing/touch.h"

void findings_start(uint64_t sample_ns);

/* For the calling thread, once. */
uint16_t findings_number_thread(int tid);

void findings_add_judged(struct sharer by, record_ref path, unsigned weight);

/* For each watch of a line, with the most that a trap would count for. */
void findings_add_watched(double weight);

/* It is false sharing if the two have no byte in common. Returns the conflict, or 0. */
record_ref findings_add(const struct touch *store, const struct touch *access, double weight);

/* Time in a loop that touches the line of a conflict, which may be 0. */
void findings_add_loop(record_ref conflict, double weight);

#endif
