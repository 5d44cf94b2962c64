/* Tells a silent store without a watchpoint, from the value that it is about to replace. That works
 * however long ago the store before it was, but does not find that one. Safe in signal handlers. */
#ifndef ODDRANK_WATCH_WASTE_COMPARISON_H
#define ODDRANK_WATCH_WASTE_COMPARISON_H

#include "plugin/watch/waste/verdicts.h"
#include "plugin/watch/x86/lookahead.h"

/* Adds a verdict on the element at `address` of a store that the look ahead has foreseen, unless
 * that may be the first store there. */
void compare_with_memory(struct lookahead *look, const struct access *store, uintptr_t address,
                         struct weight weight);

#endif
