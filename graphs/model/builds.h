/* Tells which modules two runs had in the very same build. */
#ifndef ODDRANK_MODEL_BUILDS_H
#define ODDRANK_MODEL_BUILDS_H

#include "graphs/model/profile.h"

/* The set of the names of modules whose builds differ, or that one run had in place of another. */
GHashTable *builds_changed_modules(const profile *good, const profile *bad);

#endif
