/* Messages that a rank exchanges through sockets of its own. However small, they are progress,
 * unless they are heartbeats or polls. In doubt they count. */
#ifndef ODDRANK_RUNTIME_TALK_H
#define ODDRANK_RUNTIME_TALK_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/uio.h>

enum talk_direction { TALK_RECEIVED, TALK_SENT };

/* After a function of the C library has moved `size` bytes, while traffic is measured. Both are
 * safe in signal handlers and keep errno. */
void talk_note_parts(enum talk_direction direction, int descriptor, const struct iovec *parts,
                     ssize_t size);
void talk_note(enum talk_direction direction, int descriptor, const void *bytes, ssize_t size);

/* For the watchdog, after each heartbeat. Also keeps RECORD_TALKS and RECORD_POLLS, of which a poll
 * sets the second for `patience_ns`. */
bool talk_has_advanced(uint64_t patience_ns);

#endif
