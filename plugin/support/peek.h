/* Reads the program's memory through the kernel: a bad address is an answer and no fault, no
 * watchpoint triggers, and device memory is refused. Safe in signal handlers; may change errno.
 * Not for a forked child. */
#ifndef ODDRANK_SUPPORT_PEEK_H
#define ODDRANK_SUPPORT_PEEK_H

#include <sys/uio.h>

#include "plugin/support/basics.h"

/* False unless all of it could be read. */
static inline bool peek(void *copy, uintptr_t address, size_t size)
{
    /* The main thread may have ended, so its id does not serve. */
    static THREAD_LOCAL int tid;
    if (!tid)
        tid = current_tid();
    return process_vm_readv(tid, &(struct iovec){copy, size}, 1,
                            &(struct iovec){(void *)address, size}, 1, 0) == (ssize_t)size;
}

#endif
