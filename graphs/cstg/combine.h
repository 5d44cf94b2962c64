/* Makes graphs out of graphs. `origin` names the (last) input in an error. */
#ifndef ODDRANK_GRAPHS_CSTG_COMBINE_H
#define ODDRANK_GRAPHS_CSTG_COMBINE_H

#include "graphs/cstg/cstg.h"

/* Adds `part` to `sum`, in time that follows the size of `part`; call cstg_finish() after the last.
 * Ranks are kept if both have them, and a span if they have the same or neighbours. Fails if the
 * two differ in metric or in kind of node. */
gboolean cstg_add(cstg *sum, const cstg *part, const char *origin, GError **error);

/* `first` minus `second`. Ranks are kept if both have the same. Sites that only moved to other
 * lines are compared under their names in `first`. Of two spans, the longer one's weights are
 * scaled down to the length of the shorter. */
cstg *cstg_diff(const cstg *first, const cstg *second, const char *origin, GError **error);

/* What some of the ranks did. Fails if the graph has none of them. */
cstg *cstg_narrow(const cstg *graph, const rankset *only, const char *origin, GError **error);

/* The graph with all the sites of a function as one node. */
cstg *cstg_fold_sites(const cstg *graph, const char *origin, GError **error);

#endif
