/* Lets a forked child begin as if the recorder had just been loaded. */
#ifndef ODDRANK_SUPPORT_STATICS_H
#define ODDRANK_SUPPORT_STATICS_H

#include <stdbool.h>

/* Before the recording starts. False if they cannot be restored. */
bool statics_save(void);

/* Gives each of the library's variables its first value, unless it is LASTING or THREAD_LOCAL.
 * Only for a process with one thread. */
void statics_restore(void);

#endif
