/* Lays out and renders a DOT graph. Graphviz can exit, crash or take minutes, so it runs in a
 * forked child with a time limit. Call these while the process has one thread and SIGCHLD is not
 * ignored. */
#ifndef ODDRANK_RENDER_LAYOUT_H
#define ODDRANK_RENDER_LAYOUT_H

#include "graphs/base/outputs.h"

/* "pdf", "ps", "svg", "png", then NULL. */
extern const char *const layout_formats[];

/* Those of `formats`, which ends in NULL, that are among the above. The list is for g_free(). */
const char **layout_formats_among(const char *const *formats);

/* Returns a GBytes for each of `formats`, a list of the above that ends in NULL. Fails with
 * GRAPHS_ERROR_LAYOUT if Graphviz does. */
GPtrArray *layout_render(const char *dot, const char *const *formats, unsigned seconds,
                         GError **error);

/* Adds each of those pictures to `files` as PREFIX.FORMAT. */
gboolean layout_add_files(outputs *files, const char *prefix, const char *const *formats,
                          const GPtrArray *pictures, GError **error);

#endif
