/* Turns a named record into the sections of a rank, and back. */
#ifndef ODDRANK_IO_MERGED_PARTS_H
#define ODDRANK_IO_MERGED_PARTS_H

#include "graphs/io/merged/sections.h"
#include "graphs/io/record/record.h"

void parts_write(GString *bytes, const record *named);

/* NULL if the sections do not fit together. What they hold is unchecked: see mend.h. */
record *parts_read(struct section_cursor cursor);

#endif
