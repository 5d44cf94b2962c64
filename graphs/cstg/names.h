/* The names of nodes. A name is kept as DOT has it, so that it passes from file to file unchanged:
 * a backslash of the user's is doubled, and what cannot be printed or drawn is \xNN.
 *
 *     relax                   a function
 *     <module> at heat.py     one of Python's that has no name of its own
 *     relax at heat.c:90      a site
 *     relax(int)+0x1d         a site, from a text collection
 *     converged [mark]        a point of interest
 *
 * The caller frees what these functions return. */
#ifndef ODDRANK_GRAPHS_CSTG_NAMES_H
#define ODDRANK_GRAPHS_CSTG_NAMES_H

#include "graphs/cstg/cstg.h"

#define NODE_MARK_SUFFIX " [mark]"

char *node_name_from_text(const char *text);
char *node_name_from_frame(const struct profile_frame *frame, enum cstg_nodes kind);

/* The name as people read it: printable, with single backslashes. */
char *node_name_to_text(const char *name);

struct node_site {
    size_t function_length; /* the file follows, after " at " */
    size_t place_length;    /* the line follows, after ":" */
    const char *file;       /* points into the name */
    uint32_t line;
};

/* Whether the name has the form "FUNCTION at FILE:LINE". */
bool node_name_split_site(const char *name, struct node_site *site);

/* The file in a name such as "<module> at heat.py", or NULL. It points into the name. */
const char *node_name_find_file(const char *name, size_t *function_length);

/* The name without the file and line, or the offset, of a site. */
char *node_name_function(const char *name);

/* Whether the name is that of a function by which the C library starts a program or a thread. */
bool node_name_is_startup(const char *name);

/* Whether it is code with no symbol: "()+0x2724a" or "libc.so.6+0x2724a". */
bool node_name_is_unnamed(const char *name);

#endif
