/* Writes DOT, a statement at a time. A statement or a label ends where the next begins. Formats and
 * what they print must be our own; users' text goes through the functions that say so. */
#ifndef ODDRANK_RENDER_DOT_H
#define ODDRANK_RENDER_DOT_H

#include <glib.h>
#include <stdio.h>

typedef struct dot_writer dot_writer;

enum dot_layout {
    DOT_SPACES,  /* a [b=1 c=2]; */
    DOT_COMMAS,  /* a [b=1, c=2]; */
    DOT_CLASSIC, /* "a" [b=1] [c=2], as the original tools wrote it */
};

/* With a `stream` the text goes there as it grows; with NULL, dot_finish() has it all. */
dot_writer *dot_new(const char *name, enum dot_layout layout, FILE *stream);

/* Frees the writer. Returns the text for g_free(), or NULL if it went to a stream. */
char *dot_finish(dot_writer *dot);

/* Each of these begins a statement. `kind` is "graph", "node" or "edge". Names may be users'. */
void dot_defaults(dot_writer *dot, const char *kind, const char *attributes);
void dot_node(dot_writer *dot, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Makes an edge of the node that was just begun. */
void dot_to(dot_writer *dot, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Adds attributes to the statement: "penwidth=2". */
void dot_set(dot_writer *dot, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Adds an attribute that Graphviz reads back as the same text, which may be a user's. */
void dot_set_text(dot_writer *dot, const char *name, const char *text);

/* Begins the statement's label: "...", or the HTML-like <...>. */
enum dot_label { DOT_PLAIN = '"', DOT_HTML = '>' };
void dot_label(dot_writer *dot, enum dot_label kind);

/* Add to the label: our own words and markup, or at most so many characters of a user's text. */
void dot_markup(dot_writer *dot, const char *format, ...) G_GNUC_PRINTF(2, 3);
void dot_text(dot_writer *dot, const char *text, size_t most);

#endif
