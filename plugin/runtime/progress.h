/* For how long a rank has made no progress. Beside its calls, that counts the calls of its
 * callbacks, its traffic and messages, changes in its shared windows and the progress of linked
 * jobs. */
#ifndef ODDRANK_RUNTIME_PROGRESS_H
#define ODDRANK_RUNTIME_PROGRESS_H

#include <stdint.h>

/* For a call that the program makes from within another. */
void progress_note_callback(void);

/* For the watchdog, after each heartbeat. `since_call_ns` is the time since a call completed. */
uint64_t progress_idle_ns(uint64_t since_call_ns, uint64_t timeout_ns);

#endif
