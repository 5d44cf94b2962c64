/* Reads the program's memory through the kernel: a bad address is an answer and no fault, no
 * watchpoint triggers, and device memory is refused. Safe in signal handlers; may change errno.
 * A forked child must first clear `peek_tid`. */
#ifndef ODDRANK_SUPPORT_PEEK_H
#define ODDRANK_SUPPORT_PEEK_H

#include <sys/uio.h>

#include "plugin/support/basics.h"

/* The main thread may have ended, so its id does not serve. */
__attribute__((weak)) THREAD_LOCAL int peek_tid;

/* False unless all of it could be read. */
static inline bool peek(void *copy, uintptr_t address, size_t size)
{
    if (!peek_tid)
        peek_tid = current_tid();
    return process_vm_readv(peek_tid, &(struct iovec){copy, size}, 1,
                            &(struct iovec){(void *)address, size}, 1, 0) == (ssize_t)size;
}

/* Asks without bringing the page in. */
static inline bool peek_is_resident(uintptr_t address)
{
    unsigned char state = 0;
    return mincore((void *)(address - address % (uintptr_t)getpagesize()), 1, &state) == 0 &&
           state & 1;
}

#endif
