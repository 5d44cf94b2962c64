/* Signal masks as the kernel has them: a bit for each signal, from 1. Unlike the C library's calls,
 * these reach all 64, and no other tool sees them. Safe in signal handlers; they keep errno. */
#ifndef ODDRANK_SUPPORT_MASKS_H
#define ODDRANK_SUPPORT_MASKS_H

#include <signal.h>
#include <string.h>

#include "plugin/support/basics.h"

#define SIGNAL_BIT(number) (UINT64_C(1) << ((number)-1))

/* The C library keeps two signals for itself, and lets no program block, await or handle them. */
enum { SIGNAL_OF_CANCEL = 32, SIGNAL_OF_SETXID = 33 };

/* These leave SIGBUS alone, with which the kernel tells that a mapped record is gone. */
#define ALL_SIGNALS (~SIGNAL_BIT(SIGBUS))
#define PROGRAM_SIGNALS                                                                            \
    (ALL_SIGNALS & ~SIGNAL_BIT(SIGNAL_OF_CANCEL) & ~SIGNAL_BIT(SIGNAL_OF_SETXID))

/* As sigprocmask. Returns the mask before. */
static inline uint64_t mask_change(int how, uint64_t signals)
{
    uint64_t before = 0;
    syscall(SYS_rt_sigprocmask, how, &signals, &before, sizeof signals);
    return before;
}

static inline uint64_t mask_of(const sigset_t *set)
{
    uint64_t mask;
    memcpy(&mask, set, sizeof mask);
    return mask;
}

/* It writes no more than the kernel would: the set in a signal frame ends there. */
static inline void mask_put(sigset_t *set, uint64_t mask)
{
    memcpy(set, &mask, sizeof mask);
}

#endif
