/* The options of the commands that can write a page. */
#ifndef ODDRANK_TOOLS_COMMON_HTML_OPTION_H
#define ODDRANK_TOOLS_COMMON_HTML_OPTION_H

#include "graphs/html/html.h"

/* Each is the inside of a GOptionEntry that fills a struct html_request. */
#define HTML_OPTION(request)                                                                       \
    "html", 0, 0, G_OPTION_ARG_FILENAME, &(request).path,                                          \
        "Also write a page to explore in a browser", "FILE"
#define NO_SOURCE_OPTION(request)                                                                  \
    "no-source", 0, 0, G_OPTION_ARG_NONE, &(request).no_source,                                    \
        "Leave the program's source out of that page", NULL

#endif
