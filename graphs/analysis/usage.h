/* The comparing that the exact engine's analyses share: which footprints or functions grew or
 * shrank by much, on which ranks. None of it is a finding. */
#ifndef ODDRANK_ANALYSIS_USAGE_H
#define ODDRANK_ANALYSIS_USAGE_H

#include "graphs/analysis/comparison.h"

enum { USAGE_FIGURES = 5, USAGE_UNTOLD = -1 };

struct usage_figure {
    const char *key;
    const char *title;
    enum record_unit unit;
    int64_t least_gap; /* USAGE_UNTOLD if it is only shown beside others */
};

/* How a rank was measured. Ranks are compared only where this is the same. */
struct usage_method {
    bool is_measured, own_code;
    unsigned block_bits, page_bits;
};

/* A function or a whole rank that grew on some ranks, or shrank. */
struct usage_change {
    const struct profile_frame *frame; /* NULL for a whole rank */
    rankset *ranks;
    int32_t rank; /* the one that changed most; the values are its own */
    int64_t values[SIDES][USAGE_FIGURES];
};

struct usage_search;

struct usage_subject {
    const char *key;     /* in JSON */
    const char *noun;    /* "footprint" */
    const char *heading; /* of its table */
    struct usage_figure figures[USAGE_FIGURES];
    struct usage_method (*method)(const struct profile_rank *rank);
    /* Calls usage_consider(). `rebuilt` has the names of modules in which offsets mean nothing. */
    void (*compare_rank)(struct usage_search *search, const profile *const jobs[SIDES],
                         const struct profile_rank *const ranks[SIDES], GHashTable *rebuilt);
};

/* Keeps one rank's values if they changed by much. `least_first` is a further bar for the first. */
void usage_consider(struct usage_search *search, struct usage_change *found, double least_first);

/* The result for the hooks below; never NULL. */
void *usage_compare(const comparison *compared, const struct usage_subject *subject);
bool usage_was_compared(const void *result);

void usage_free(void *result);
void usage_conclude(struct conclusion *own, const comparison *compared, const void *result);
void usage_write(page *out, const comparison *compared, const void *result);
void usage_add_json(json_t *whole, const comparison *compared, const void *result);

#endif
