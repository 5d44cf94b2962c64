/* Shares out a loop among the cores. */
#ifndef ODDRANK_BASE_PARALLEL_H
#define ODDRANK_BASE_PARALLEL_H

#include <stddef.h>

/* How many threads are worth having, as each takes some megabytes. */
unsigned parallel_width(void);

/* Calls `work` for each index below `count`, and returns when all are done. A thread takes `stride`
 * of them at a time, from the lowest, so a loop that is no longer runs in the caller alone. */
typedef void parallel_work(void *context, size_t index);
void parallel_for(size_t count, size_t stride, parallel_work *work, void *context);

/* For work of about a microsecond for each rank. */
enum { PARALLEL_RANKS = 4096 };

#endif
