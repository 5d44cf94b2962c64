/* Decides what is sound, for records and merged profiles alike. */
#ifndef ODDRANK_MODEL_VALIDATE_H
#define ODDRANK_MODEL_VALIDATE_H

#include "graphs/model/evidence.h"

enum { VALIDATE_SETTING_LIMIT = 1024 };

/* Makes a rank that was just read keep the promises of rank.h, with no call path beyond
 * `last_path`, and raises `highest_path` to those that it has. Returns how many of its repairs were
 * a sign of damage. */
size_t validate_rank(struct rank_evidence *rank, uint32_t last_path, bool is_merged,
                     uint32_t *highest_path);

/* Repairs its name, and replaces a unit or a way to combine that is unknown. */
void validate_metric(struct record_metric *metric);

#endif
