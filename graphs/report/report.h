/* All that is worked out about a job, for the writers of text, JSON and pictures. */
#ifndef ODDRANK_GRAPHS_REPORT_REPORT_H
#define ODDRANK_GRAPHS_REPORT_REPORT_H

#include "graphs/analysis/accounts/crowding.h"
#include "graphs/analysis/costs/costs.h"
#include "graphs/analysis/footprint/footprints.h"
#include "graphs/analysis/functions/table.h"
#include "graphs/analysis/outliers/outliers.h"
#include "graphs/analysis/samples/samples.h"
#include "graphs/analysis/sharing/sharing.h"
#include "graphs/analysis/sharing/traffic.h"
#include "graphs/analysis/stacks/stacks.h"
#include "graphs/analysis/threads/threads.h"
#include "graphs/analysis/waste/waste.h"
#include "graphs/report/blind_spots.h"

typedef struct report {
    const profile *job;
    const struct verdict *verdict; /* of the whole job, whichever ranks are shown */
    rankset *shown;                /* all have a record */
    blind_spots *blind_spots;
    GPtrArray *groups;    /* of struct stack_group */
    GPtrArray *views;     /* of struct rank_view: the suspects that are shown, */
    bool has_asked_views; /* or all shown ranks, if a few were asked for */
    GArray *sites;
    mpi_costs *costs;
    GPtrArray *classes; /* NULL unless the job finished, as `outliers` is */
    GArray *outliers;
    sample_summary *samples; /* NULL if there are none */
    struct crowding crowding[CROWDING_CAUSES];
    waste *waste[WASTE_KINDS]; /* NULL where the analysis did not run */
    footprints *footprints;    /* likewise */
    function_table *functions; /* likewise */
    sharing *sharing;          /* likewise */
    GArray *traffic;           /* of struct traffic_cell */
} report;

/* Borrows `job` and `verdict`. `only` may be NULL; it is an error if none of it has a record. */
report *report_new(const profile *job, const struct verdict *verdict, uint64_t now_unix_ns,
                   const rankset *only, GError **error);
void report_free(report *found);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(report, report_free)

#endif
