/* The matrices of ranks and of threads as CSV files. */
#ifndef ODDRANK_TRAFFIC_CSV_H
#define ODDRANK_TRAFFIC_CSV_H

#include "graphs/model/profile.h"

/* Makes `folder` if need be. oddrank-export(1) lists the files. */
gboolean matrices_write(const profile *job, const char *folder, GError **error);

#endif
