/* Writes a graph in several formats, as PREFIX.dot, PREFIX.pdf and so on. */
#ifndef ODDRANK_RENDER_GRAPH_FILES_H
#define ODDRANK_RENDER_GRAPH_FILES_H

#include "graphs/render/picture.h"

struct graph_files {
    const char *prefix;
    const char *const *formats; /* ends in NULL */
    bool per_rank;              /* also PREFIX.N.dot for each rank */
    size_t most_edges;          /* in a picture */
    unsigned layout_seconds;
    struct picture_captions captions;
};

bool graph_files_knows_format(const char *format);

/* Writes all the files or none. The exception is a failure of Graphviz, which is an error but costs
 * only the pictures. Sets *pruning to what the pictures leave out, or NULL; the caller frees it. */
gboolean graph_files_write(const cstg *graph, const struct graph_files *request, char **pruning,
                           GError **error);

#endif
