/* Tells the ranks that began a difference from those that followed. */
#ifndef ODDRANK_CHANGES_BLAME_H
#define ODDRANK_CHANGES_BLAME_H

#include "graphs/compare/comparison.h"

/* Orders `changes`, and sets `suspects` and `followers`. Returns the ranks that the changes blame
 * most, and equally: the first change is theirs. The set may be empty, and is the caller's. */
rankset *blame_assign(comparison *compared);

#endif
