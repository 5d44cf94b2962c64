/* Makes what a merged profile held as trustworthy as what the reader of records hands out. */
#ifndef ODDRANK_IO_MERGED_MEND_H
#define ODDRANK_IO_MERGED_MEND_H

#include "graphs/io/record/record.h"

/* Mends texts. False if a number breaks a promise of rank.h or record.h, or refers to a call path
 * beyond `last_path`. */
bool mend_record(record *named, uint32_t last_path);

#endif
