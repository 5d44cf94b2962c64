/* Where the edges of the wait-for graph lead. */
#ifndef ODDRANK_DIAGNOSIS_KNOTS_H
#define ODDRANK_DIAGNOSIS_KNOTS_H

#include "graphs/analysis/diagnosis/waits.h"

/* A knot is a set of nodes that all reach each other and nothing else: one node that waits for no
 * one, or a deadlock. Returns those that some rank waits in or for, each an array of node indices.
 */
GPtrArray *knots_find(const GArray *graph);

/* For each node, how many edges lie between it and the nearest of `ends`, an array of node indices;
 * UINT32_MAX if it reaches none. The caller frees it. */
uint32_t *knots_distances(const GArray *graph, const GArray *ends);

/* The nodes on a shortest cycle through `start`, from there; empty if there is none. */
GArray *knots_cycle(const GArray *graph, uint32_t start);

#endif
