/* The ranks' memory footprints, and which of them differ from their peers'. */
#ifndef ODDRANK_FOOTPRINT_FOOTPRINT_H
#define ODDRANK_FOOTPRINT_FOOTPRINT_H

#include "graphs/analysis/analysis.h"

enum footprint_count { DATA_BLOCKS, DATA_PAGES, CODE_BLOCKS, CODE_PAGES, FOOTPRINT_COUNTS };

extern const struct owned_metric footprint_metrics[]; /* by count; the names are keys in JSON */

int64_t footprint_value(const struct record_footprint *footprint, enum footprint_count count);

/* Of the rank's whole run; NULL if it was not measured. */
const struct record_footprint *footprint_of(const struct profile_rank *rank);

struct rank_footprint {
    const struct profile_rank *rank;
    const struct record_footprint *whole;
    bool is_odd[FOOTPRINT_COUNTS];
};

typedef struct {
    GArray *ranks; /* of struct rank_footprint; at least one */
    int64_t usual[FOOTPRINT_COUNTS];
} footprints;

/* The footprints of the shown ranks; NULL if none has one. */
void *footprints_new(const report *found);
void footprints_free(footprints *all);
void footprints_write(page *out, const report *found, const void *result);

/* As MICA does: into `folder`, which is made if need be; for several ranks, into rank-N there. */
gboolean mica_write(const profile *job, const char *function, const char *folder, GError **error);

extern const struct analysis footprint_analysis;
void *footprint_compare(const struct comparison *compared);

#endif
