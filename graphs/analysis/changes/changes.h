/* Goes through the sites of two runs, and tells findings from what healthy runs may do. */
#ifndef ODDRANK_CHANGES_CHANGES_H
#define ODDRANK_CHANGES_CHANGES_H

#include "graphs/compare/comparison.h"

/* Sets `changes`, in no order, `length` and `chance_sites`, from the fields before them. */
void changes_find(comparison *compared);

#endif
