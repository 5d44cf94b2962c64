/* An exception of a worker process, such as a data loader's or a pool's, reaches the rank as a text
 * within another. Safe in signal handlers; may change errno. */
#ifndef ODDRANK_EXCEPTIONS_FORWARDED_H
#define ODDRANK_EXCEPTIONS_FORWARDED_H

#include "plugin/python/frames.h"

/* `path`, and below it the frames of the last traceback that the str holds, if any. */
record_ref forwarded_extend(struct python_stack *stack, record_ref path, uintptr_t string);

#endif
