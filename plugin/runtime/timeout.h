/* ODDRANK_TIMEOUT. The lowest rank that is able to reads the headers of all records. If none shows
 * progress, it leaves a file in the job's folder, and each rank that finds that file ends itself.
 * Of the ranks that share a host file, the leading one does both for all. */
#ifndef ODDRANK_RUNTIME_TIMEOUT_H
#define ODDRANK_RUNTIME_TIMEOUT_H

#include <stdint.h>

/* For the watchdog, after each heartbeat. May end the process. */
void timeout_tick(uint64_t timeout_ns, uint64_t now_ns, uint64_t idle_ns);

#endif
