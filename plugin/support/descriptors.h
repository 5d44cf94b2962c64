/* Keeps the recorder's files out of the program's descriptor table. There they would take the
 * number that its next open expects, or find none left. */
#ifndef ODDRANK_SUPPORT_DESCRIPTORS_H
#define ODDRANK_SUPPORT_DESCRIPTORS_H

#include <stdbool.h>

/* Gives this thread a table of its own, which holds only stderr. False if that is forbidden. */
bool descriptors_make_own(void);

/* Runs `job` in a thread that has such a table: this one, or a brief one with a large stack.
 * The job sets errno if it fails. Safe in signal handlers. */
bool with_descriptor(bool (*job)(void *argument), void *argument);

/* Whether that is the latest of those brief threads. */
bool descriptors_is_helper(int tid);

#endif
