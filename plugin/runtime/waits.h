/* sigsuspend and its kin wait under a mask of their own, which a handler starts from. The kernel
 * tells a handler only the mask that it will put back. */
#ifndef ODDRANK_RUNTIME_WAITS_H
#define ODDRANK_RUNTIME_WAITS_H

#include <stdint.h>
#include <ucontext.h>

/* The mask under which the signal arrived. Once for each signal. */
uint64_t waits_mask_at(const ucontext_t *context);

#endif
