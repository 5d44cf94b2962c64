/* Turns a named record into the sections of a rank, and back. */
#ifndef ODDRANK_IO_MERGED_RANK_H
#define ODDRANK_IO_MERGED_RANK_H

#include "graphs/io/merged/sections.h"
#include "graphs/io/record/record.h"

void merged_rank_write(GString *bytes, const record *named);

/* Validated, but for its call paths. NULL if the sections do not fit together. Any thread may. */
record *merged_rank_read(struct section_cursor cursor, uint32_t version);

/* Repairs evidence that refers to a path beyond `last_path`. False if a value does. */
bool merged_rank_check_paths(record *named, uint32_t last_path);

#endif
