/* The point-to-point messages between ranks, as a sparse matrix. */
#ifndef ODDRANK_TRAFFIC_TRAFFIC_H
#define ODDRANK_TRAFFIC_TRAFFIC_H

#include "graphs/model/profile.h"

/* Both ranks are below profile_world_size(). */
struct traffic_cell {
    int32_t from;
    int32_t to;
    int64_t messages; /* at least 1 */
    int64_t bytes;
};

/* An array of struct traffic_cell, by sender and then receiver: those with one of the `shown` ranks
 * at either end, or all if that is NULL. A sender without a record is counted by its receivers. */
GArray *traffic_find(const profile *job, const rankset *shown);

/* The matrices of ranks and of threads as CSV files, which oddrank-export(1) lists. Makes `folder`
 * if need be. */
gboolean matrices_write(const profile *job, const char *function, const char *folder,
                        GError **error);

#endif
