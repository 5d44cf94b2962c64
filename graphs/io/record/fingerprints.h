/* Reads what ODDRANK_VALUES recorded. */
#ifndef ODDRANK_IO_RECORD_FINGERPRINTS_H
#define ODDRANK_IO_RECORD_FINGERPRINTS_H

#include "graphs/io/record/entries.h"
#include "graphs/model/rank.h"

/* Call paths are left as references. */
void fingerprints_read(struct profile_fingerprints *prints, struct entries *entries);

/* Frees what only a comparison of two runs needs. */
void fingerprints_drop_log(struct profile_fingerprints *prints);

void fingerprints_clear(struct profile_fingerprints *prints);

#endif
