/* Pictures of a report: the merged stacks, and who waits for whom. */
#ifndef ODDRANK_GRAPHS_REPORT_DRAWING_H
#define ODDRANK_GRAPHS_REPORT_DRAWING_H

#include "graphs/report/report.h"

struct drawing_request {
    const char *prefix;
    const char *const *formats; /* "dot" and layout_formats; ends in NULL */
    bool full;                  /* however large the pictures get */
};

gboolean drawing_check(const struct drawing_request *request, GError **error);

/* Writes PREFIX-PICTURE.FORMAT for each analysis, all or none, by layout_render()'s rules. */
gboolean drawing_write(const report *found, const struct drawing_request *request, GError **error);

#endif
