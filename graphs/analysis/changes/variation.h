/* What differs among the good runs too. */
#ifndef ODDRANK_CHANGES_VARIATION_H
#define ODDRANK_CHANGES_VARIATION_H

#include "graphs/analysis/changes/changes.h"

/* Gives such findings the scope SCOPE_VARIES. */
void variation_pass_over(GPtrArray *changes, const comparison *compared);

#endif
