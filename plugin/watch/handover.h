/* What becomes of watched memory without a trap: the kernel, a network card or another rank reads
 * or fills it, or the program gives it back. Any thread may tell; all keeps errno. */
#ifndef ODDRANK_WATCH_HANDOVER_H
#define ODDRANK_WATCH_HANDOVER_H

#include <sys/uio.h>

#include "plugin/support/basics.h"

enum handover {
    HANDOVER_NONE = 0,
    HANDOVER_READ = 1U << 0,
    HANDOVER_FILLED = 1U << 1,
    HANDOVER_GONE = 1U << 2,
};

enum { CLAIM_LIMIT = 4096 };

/* The kinds that matter to what is watched for; 0 when nothing is. */
extern unsigned handover_interest;

/* Whether handover_is_reused will be asked. */
extern bool handover_remembers;

void handover_start(unsigned interest);

/* The first is the other two together. */
void handover_search(uintptr_t start, size_t size, enum handover how);
void handover_mark_claims(uintptr_t start, size_t size, enum handover how);
void handover_remember(uintptr_t start, size_t size);

static inline void handover_tell(const void *start, size_t size, enum handover how)
{
    if (UNLIKELY(handover_interest & how))
        handover_search((uintptr_t)start, size, how);
}

void handover_tell_parts(const struct iovec *parts, size_t count, enum handover how);

/* The rest is safe in signal handlers. Each watch has a claim, numbered below CLAIM_LIMIT. */

/* An `address` of 0 gives the claim up. */
void handover_claim(size_t claim, uintptr_t address);

/* The first thing of interest that has become of the address since. */
enum handover handover_of(size_t claim);

/* Whether memory at or near the address has ever been filled, or given back and left mapped. */
bool handover_is_reused(uintptr_t address);

/* Whether it lies in a buffer of stdio, which writes it out unseen. May change errno. */
bool handover_is_in_stream(uintptr_t address);

#endif
