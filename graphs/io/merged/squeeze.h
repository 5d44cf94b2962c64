/* What format 2 does to a chunk's sections before zstd sees them: each section of a rank is told as
 * its difference from the like section of the rank before. docs/formats.md has the layout. */
#ifndef ODDRANK_IO_MERGED_SQUEEZE_H
#define ODDRANK_IO_MERGED_SQUEEZE_H

#include "graphs/base/difference.h"
#include "graphs/io/merged/sections.h"

/* Appends to the streams. The sections must be whole. */
void squeeze_sections(GString *streams[DIFFERENCE_STREAMS], struct section_cursor sections);

/* Gives back the sections one by one, each valid during its call. False if the streams make no
 * sense, or do not come to `size` bytes. */
typedef void section_taker(void *context, const struct section *section);
bool unsqueeze_sections(struct byte_cursor streams[DIFFERENCE_STREAMS], size_t size,
                        section_taker *take, void *context);

#endif
