/* How much each change matters beside the others. */
#ifndef ODDRANK_CHANGES_WEIGHTS_H
#define ODDRANK_CHANGES_WEIGHTS_H

#include "graphs/analysis/changes/changes.h"

/* Sets `weight` and `is_slight`. A loop that outweighs all findings becomes one of them. */
void weights_assign(GPtrArray *changes, const comparison *compared);

#endif
