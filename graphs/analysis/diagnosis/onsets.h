/* The moments from which a job's steps took longer, whatever the reason. */
#ifndef ODDRANK_DIAGNOSIS_ONSETS_H
#define ODDRANK_DIAGNOSIS_ONSETS_H

#include "graphs/model/steps.h"

/* Some windows in a row, which hold enough steps to tell their pace. */
struct lap {
    struct span span;
    double steps;
};

/* Of struct lap, without the start and the end of the stepping. */
GArray *laps_find(const timeline *course, struct steps steps);

/* The laps on one side of an onset. */
struct period {
    size_t first, end;
    size_t span_count;
    struct span *spans; /* without the laps that stand out, as for a checkpoint */
    double ns, steps;   /* of those spans */
};

static inline double period_step_ns(const struct period *period)
{
    return period->ns / period->steps;
}

struct onset {
    struct period before, after;
    bool has_passed;    /* the pace has recovered since */
    bool has_precedent; /* the job had been as slow for a while before */
};

/* Of struct onset, the clearest first. */
GArray *onsets_find(const GArray *laps, double least_ratio);

/* The moment within `laps` from `first` to `end` at which `values`, one for each lap, step up. */
int64_t onset_locate(const GArray *laps, size_t first, size_t end, const double *values);

#endif
