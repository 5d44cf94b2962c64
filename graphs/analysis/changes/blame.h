/* Tells the ranks that began a difference from those that followed. */
#ifndef ODDRANK_CHANGES_BLAME_H
#define ODDRANK_CHANGES_BLAME_H

#include "graphs/analysis/changes/changes.h"

/* Orders `all`, and sets `culprits`, `leaders` and `followers`. */
void blame_assign(struct changes *found, const comparison *compared);

#endif
