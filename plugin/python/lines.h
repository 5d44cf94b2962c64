/* The line tables of code objects, in their three encodings. */
#ifndef ODDRANK_PYTHON_LINES_H
#define ODDRANK_PYTHON_LINES_H

#include "plugin/python/reader.h"

/* The line of the instruction at that byte of the code. One that has none gets the line of the
 * instruction before it. */
uint32_t python_line_at(struct python_reader *reader, uintptr_t code, int64_t offset);

/* Changes when a line of the code moves. */
uint64_t python_lines_hash(struct python_reader *reader, uintptr_t code);

#endif
