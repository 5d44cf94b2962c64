/* What the records leave open. A conclusion by exclusion holds only if that is nothing. */
#ifndef ODDRANK_DIAGNOSIS_UNKNOWNS_H
#define ODDRANK_DIAGNOSIS_UNKNOWNS_H

#include "graphs/analysis/diagnosis/facts.h"

/* A sentence on the first thing that is not known of these ranks, to be freed; NULL if none. */
char *unknowns_describe(const struct facts *facts, const rankset *ranks);

#endif
