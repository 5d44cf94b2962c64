/* All that is worked out about a job, for the writers of text, JSON and pictures. */
#ifndef ODDRANK_GRAPHS_REPORT_REPORT_H
#define ODDRANK_GRAPHS_REPORT_REPORT_H

#include "graphs/analysis/analysis.h"
#include "graphs/analysis/diagnosis/verdict.h"

/* Borrows `job` and `verdict`. `only` may be NULL; it is an error if none of it has a record. */
report *report_new(const profile *job, const struct verdict *verdict, uint64_t now_unix_ns,
                   const rankset *only, GError **error);
void report_free(report *found);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(report, report_free)

#endif
