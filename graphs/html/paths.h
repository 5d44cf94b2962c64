/* The one tree of call paths that a page holds, for one run or for both. A stack is the number of
 * its path, and 0 is the empty one. The C library's start-up is left out. */
#ifndef ODDRANK_GRAPHS_HTML_PATHS_H
#define ODDRANK_GRAPHS_HTML_PATHS_H

#include <jansson.h>

#include "graphs/model/profile.h"

typedef struct html_paths html_paths;

html_paths *html_paths_new(void);
void html_paths_free(html_paths *paths);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(html_paths, html_paths_free)

/* Borrows the job, whose paths may then be added. A frame of two jobs has the first one's source.
 */
void html_paths_learn(html_paths *paths, const profile *job);

int html_paths_add(html_paths *paths, const profile *job, profile_path_id path);

/* The path that stands for all callees of `path` that the page has no room for. */
int html_paths_add_small_callees(html_paths *paths, const profile *job, profile_path_id path);

/* Puts a number in place of each stack or site of render_json_stack() within `told`. */
void html_paths_replace_stacks(html_paths *paths, json_t *told);

/* An object with "functions", "frames", "parents", "path_frames" and "sources". */
json_t *html_paths_json(const html_paths *paths, bool with_source);

#endif
