/* Ranks that crashed, aborted or vanished, told apart from those that were then taken down. */
#ifndef ODDRANK_DIAGNOSIS_FAILURES_H
#define ODDRANK_DIAGNOSIS_FAILURES_H

#include "graphs/analysis/diagnosis/inquiry.h"

/* The standings of the ranks that failed by their own doing, the first to fail first. */
GPtrArray *failures_find(const struct inquiry *inquiry);

void failures_accuse(struct inquiry *inquiry, const GPtrArray *failures);

/* Accuses the ranks that went silent before the rest, or at a memory limit. False if none did. */
bool failures_accuse_vanished(struct inquiry *inquiry);

#endif
