/* Descriptors that the program's threads use in signal handlers, and so must lie in its table.
 *
 * A new one has the lowest free number until it is moved. dup2 and dup3 wait for that moment to
 * pass: they would fail, or put a file of the program's where ours is then closed. */
#ifndef ODDRANK_WATCH_HIGH_DESCRIPTORS_H
#define ODDRANK_WATCH_HIGH_DESCRIPTORS_H

#include <linux/perf_event.h>
#include <stdbool.h>

/* Never waits. -1 sets errno: EAGAIN while the program is replacing a descriptor. */
int high_descriptor_open(const struct perf_event_attr *attributes, int tid);

/* The program may have closed it already, and then `is_ours` is false. */
void high_descriptor_close(int descriptor, bool is_ours);

#endif
