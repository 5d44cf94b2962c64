/* A report or a comparison as one HTML file that needs no other. docs/html.md describes it.
 * The file is written whole or not at all. */
#ifndef ODDRANK_GRAPHS_HTML_HTML_H
#define ODDRANK_GRAPHS_HTML_HTML_H

#include "graphs/compare/compare.h"
#include "graphs/report/report.h"

struct html_request {
    char *path; /* NULL if no page is wanted */
    gboolean no_source;
};

gboolean html_check(const struct html_request *request, GError **error);

gboolean html_write_report(const report *found, const struct html_request *request, GError **error);

/* `only` and `now_unix_ns` are those that the comparison was made with. */
gboolean html_write_comparison(const comparison *compared, const rankset *only,
                               uint64_t now_unix_ns, const struct html_request *request,
                               GError **error);

#endif
