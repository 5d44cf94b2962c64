/* Reads a rank's evidence out of its record. */
#ifndef ODDRANK_IO_RECORD_EVIDENCE_H
#define ODDRANK_IO_RECORD_EVIDENCE_H

#include "graphs/io/record/entries.h"
#include "graphs/model/rank.h"

enum { EVIDENCE_SETTING_LIMIT = 1024, EVIDENCE_MOST_SIZE_BITS = 62 };

/* Fills `rank` as rank.h describes it, except that a call path is a frame's index plus 1. */
void evidence_read(struct profile_rank *rank, struct entries *entries);

/* Mends its strings, and sets its clock to nanoseconds from 0. */
void evidence_mend_header(struct record_header *header);

/* In its command and settings, which an earlier release stored as they were. */
void evidence_hide_secrets(struct profile_rank *rank);

/* Replaces every reference to a call path, but for 0, by what `translate` makes of it. */
typedef uint32_t path_translator(void *context, uint32_t path);
void evidence_translate_paths(struct profile_rank *rank, path_translator *translate, void *context);

void evidence_clear(struct profile_rank *rank);

#endif
