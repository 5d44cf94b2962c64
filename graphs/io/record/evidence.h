/* Reads a rank's evidence out of its record. */
#ifndef ODDRANK_IO_RECORD_EVIDENCE_H
#define ODDRANK_IO_RECORD_EVIDENCE_H

#include "graphs/io/record/entries.h"
#include "graphs/model/evidence.h"

/* Fills a zeroed `rank`, which validate_rank() must see next. A call path is a frame's index
 * plus 1. `texts` are those of struct record. */
void evidence_read(struct rank_evidence *rank, struct entries *entries, char **texts);

#endif
