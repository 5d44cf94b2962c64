/* Shortens a function's name for a picture or a report. */
#ifndef ODDRANK_RENDER_SHORT_NAME_H
#define ODDRANK_RENDER_SHORT_NAME_H

/* Drops the return type, parameters, template arguments and all but the innermost scope:
 * "void ns::Grid<double>::fill(int) const" becomes "Grid::fill". The text may be cut short.
 * The result is printable, has at most 48 characters, and is the caller's to free. Different
 * functions may get the same one. */
char *short_name(const char *function);

#endif
