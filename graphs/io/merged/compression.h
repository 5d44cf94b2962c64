/* Turns the sections of one chunk into the bytes that are stored, and back. Any thread may. */
#ifndef ODDRANK_IO_MERGED_COMPRESSION_H
#define ODDRANK_IO_MERGED_COMPRESSION_H

#include "graphs/io/merged/squeeze.h"

/* In today's format. */
GBytes *chunk_compress(struct section_cursor sections);

/* Hands the sections to `take`. Returns NULL, or what is wrong. */
const char *chunk_expand(uint32_t version, struct merged_chunk head, const char *stored,
                         section_taker *take, void *context);

#endif
