/* Ranks that crashed, aborted or vanished, told apart from those that were then taken down. */
#ifndef ODDRANK_DIAGNOSIS_FAILURES_H
#define ODDRANK_DIAGNOSIS_FAILURES_H

#include "graphs/analysis/diagnosis/facts.h"

/* The states of the ranks that failed by their own doing, the first to fail first. */
GPtrArray *failures_find(const struct facts *facts);

void failures_accuse(struct facts *facts, const GPtrArray *failures);

/* Accuses the ranks that went silent before the rest, or at a memory limit. False if none did. */
bool failures_accuse_vanished(struct facts *facts);

#endif
