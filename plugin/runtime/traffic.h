/* Tells a checkpoint or a transfer from a trickle, and from a loop around one small file. It is
 * measured only while the rank completes no call, and mostly from the kernel's counters. */
#ifndef ODDRANK_RUNTIME_TRAFFIC_H
#define ODDRANK_RUNTIME_TRAFFIC_H

#include <sys/types.h>

#include "plugin/support/basics.h"

/* For the watchdog. The first call after traffic_stop() only starts the measuring. */
bool traffic_has_flowed(uint64_t elapsed_ns);
void traffic_stop(void);

/* Also for the watchdog, at any time: what the program's system calls have moved so far. */
struct traffic_bytes {
    uint64_t read, written;
};
struct traffic_bytes traffic_count_bytes(void);

/* The rest is for any thread, is safe in signal handlers and keeps errno. */

extern bool traffic_is_measured;

/* What the kernel's counters do not show. Each takes the result of a function of the C library. */
void traffic_note_message(ssize_t size, int flags);
void traffic_note_stream(ssize_t size, int descriptor);
void traffic_note_at(ssize_t size, off64_t offset);

/* Before a thread of the program writes so much for the recorder. */
void traffic_discount(uint64_t size);

#endif
