/* A job's course and its ranks' last calls, for Perfetto. oddrank-export(1) describes the tracks.
 */
#ifndef ODDRANK_GRAPHS_EXPORT_PERFETTO_H
#define ODDRANK_GRAPHS_EXPORT_PERFETTO_H

#include <stdio.h>

#include "graphs/report/report.h"

void export_perfetto(const report *found, FILE *stream);

#endif
