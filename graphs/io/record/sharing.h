/* Reads what a rank's threads shared out of its record. */
#ifndef ODDRANK_IO_RECORD_SHARING_H
#define ODDRANK_IO_RECORD_SHARING_H

#include "graphs/io/record/entries.h"
#include "graphs/io/record/evidence.h"
#include "graphs/io/record/record.h"
#include "graphs/symbols/namer.h"

/* Call paths are still references afterwards. */
void sharing_read(struct profile_rank *rank, const struct entries *entries);

/* Its part of evidence_translate_paths(). */
void sharing_translate_paths(struct profile_rank *rank, path_translator *translate, void *context);

/* Makes the offsets of globals count from the start of their variables. */
void sharing_place_globals(record *stored, namer *names);

#endif
