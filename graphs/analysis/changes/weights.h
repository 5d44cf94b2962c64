/* How much each change matters beside the others. */
#ifndef ODDRANK_CHANGES_WEIGHTS_H
#define ODDRANK_CHANGES_WEIGHTS_H

#include "graphs/analysis/changes/changes.h"

/* Sets `weight` and `is_slight`. Beside findings that blame no rank, an inner loop of much weight
 * becomes one too. */
void weights_assign(GPtrArray *changes, const comparison *compared);

#endif
