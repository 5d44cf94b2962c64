/* Writes DOT files from a function profile and the binary that ran. */
#ifndef ODDRANK_FUNCTIONS_DRAWINGS_H
#define ODDRANK_FUNCTIONS_DRAWINGS_H

#include "graphs/model/profile.h"

enum { LONGEST_LABEL = 200 };

/* The calls in the program's code, whether they were made or not. With a `function`, only those
 * that it can reach in its own binary. */
gboolean call_graph_write(const profile *job, const char *function, const char *path,
                          GError **error);

/* One function's basic blocks, and how often each way between them was taken. */
gboolean flow_graph_write(const profile *job, const char *function, const char *path,
                          GError **error);

#endif
