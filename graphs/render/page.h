/* Lays text out in paragraphs and tables. All that passes through here is made printable. */
#ifndef ODDRANK_RENDER_PAGE_H
#define ODDRANK_RENDER_PAGE_H

#include <glib.h>
#include <stdbool.h>

enum style { STYLE_PLAIN, STYLE_FAINT, STYLE_HEADING, STYLE_GOOD, STYLE_ALARM, STYLE_SUSPECT };

/* How long lists may be, in percent of their usual length. */
enum { PAGE_USUAL_ROOM = 100, PAGE_ENDLESS_ROOM = G_MAXINT };

typedef struct page page;

/* Appends to `text`. */
page *page_new(GString *text, bool colour, int room);
void page_free(page *out);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(page, page_free)

bool page_is_endless(const page *out);

/* How many items to show of a list that usually has room for `usual`; at least 1. */
size_t page_limit(const page *out, size_t usual);

/* Frees `text` with the page, and returns it. */
const char *page_keep(page *out, char *text);
const char *page_format(page *out, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* An empty line, unless one was just written. */
void page_gap(page *out);

/* After a gap. */
void page_heading(page *out, const char *format, ...) G_GNUC_PRINTF(2, 3);

void page_paragraph(page *out, int indent, enum style style, const char *format, ...)
    G_GNUC_PRINTF(4, 5);

/* Adds a row, with tabs between its cells, to the table that page_table() will write. */
void page_row(page *out, enum style style, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* `alignments` has an 'l' or an 'r' for each column. */
void page_table(page *out, int indent, const char *alignments);

/* The same if the table fits the page; else each row becomes a paragraph. */
void page_table_or_sentences(page *out, int indent, const char *alignments);

#endif
