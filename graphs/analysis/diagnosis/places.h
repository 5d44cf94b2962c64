/* Ranks grouped by where they are. */
#ifndef ODDRANK_DIAGNOSIS_PLACES_H
#define ODDRANK_DIAGNOSIS_PLACES_H

#include "graphs/analysis/diagnosis/verdict.h"
#include "graphs/render/json.h"

/* Compares two struct place. */
gboolean place_equal(const void *first, const void *second);

struct stack_group {
    struct place place;
    rankset *ranks;
    bool has_suspect; /* the first suspect */
};

/* The groups of the `shown` ranks: the suspect's, then the others from the largest down. */
GPtrArray *stack_groups_find(const profile *job, const struct verdict *verdict,
                             const rankset *shown);

/* Sets "state", "stack" and perhaps "last_call_only", and returns `object`. */
json_t *place_json(json_t *object, const profile *job, const struct place *place);

#endif
