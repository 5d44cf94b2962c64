/* The lines of source around a page's frames. */
#ifndef ODDRANK_GRAPHS_HTML_SOURCES_H
#define ODDRANK_GRAPHS_HTML_SOURCES_H

#include <glib.h>
#include <jansson.h>

#include "graphs/model/frame.h"

typedef struct html_sources html_sources;

html_sources *html_sources_new(void);
void html_sources_free(html_sources *sources);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(html_sources, html_sources_free)

/* Takes the frame's lines while there is room. Returns its file's number, or -1 if it has none. */
int html_sources_add(html_sources *sources, const struct profile_frame *frame,
                     uint64_t run_unix_ns);

/* For each file, its "lines" by number, and perhaps a "doubt". Folders are not told. */
json_t *html_sources_json(const html_sources *sources);

#endif
