/* A rank without MPI may work, or even talk, in ways that cannot be seen. So silence counts against
 * its job only while some rank is plainly kept waiting. For the watchdog. */
#ifndef ODDRANK_RUNTIME_DOUBT_H
#define ODDRANK_RUNTIME_DOUBT_H

#include <stdbool.h>
#include <stdint.h>

/* After each heartbeat: whether the rank gets the benefit of the doubt, which is as good as
 * progress. Also keeps RECORD_WAITS. */
bool doubt_excuses(uint64_t idle_ns, uint64_t patience_ns);

#endif
