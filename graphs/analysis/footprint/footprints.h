/* The footprints of the ranks that a report shows. */
#ifndef ODDRANK_FOOTPRINT_FOOTPRINTS_H
#define ODDRANK_FOOTPRINT_FOOTPRINTS_H

#include "graphs/analysis/footprint/footprint.h"

struct rank_footprint {
    const struct profile_rank *rank;
    const struct record_footprint *whole;
    bool is_odd[FOOTPRINT_COUNTS];
};

typedef struct {
    GArray *ranks; /* of struct rank_footprint; at least one */
    int64_t usual[FOOTPRINT_COUNTS];
} footprints;

/* NULL if no shown rank has one. Ranks are odd only if `compares`. */
footprints *footprints_new(const profile *job, const rankset *shown, bool compares);
void footprints_free(footprints *found);

void footprints_write(page *out, const report *found, const void *result);

#endif
