/* Dead stores, silent stores and silent loads, from either engine's metrics. */
#ifndef ODDRANK_WASTE_WASTE_H
#define ODDRANK_WASTE_WASTE_H

#include "graphs/analysis/analysis.h"

enum waste_kind { WASTE_DEAD_STORES, WASTE_SILENT_STORES, WASTE_SILENT_LOADS, WASTE_KINDS };

extern const struct owned_metric waste_metrics[];

/* Fractions of the accesses that got a verdict. They are too rough to show unless `is_known`. */
struct waste_estimate {
    bool is_known;
    double fraction;
    double approximate; /* apart from `fraction`: floats that are equal within the tolerance */
    double margin;      /* of `fraction`, at 95% */
    double samples;     /* their effective number; 0 if every access was seen */
};

struct waste_pair {
    profile_path_id first;
    profile_path_id second;     /* PROFILE_ROOT if the record was full */
    double share;               /* of all exact waste */
    double approximate_share;   /* of all approximate waste */
    double weight;              /* its share of both together */
    struct waste_estimate site; /* of all accesses at `first` */
};

typedef struct waste {
    const char *weight; /* "time" or "bytes" */
    bool is_sampled;
    bool has_speeds;  /* so time is counted by the speed of the code */
    bool is_compared; /* stores with memory, so a pair's `first` is the later store, and alone */
    int better_rate;  /* of samples, if `whole` is unknown or rough and that would help; else 0 */
    bool has_approximate;
    struct waste_estimate whole;
    double
        doubtful;  /* the fraction of the watched stores that another thread may have met unseen */
    GArray *pairs; /* of struct waste_pair, by falling weight; empty unless `whole` is known */
    rankset *odd_ranks; /* those that waste more than their peers; often none */
    struct waste_estimate odd;
    double usual_fraction;       /* the median rank's */
    struct waste_groups *groups; /* see groups.h */
} waste;

/* Of the `shown` ranks, or of all if that is NULL. NULL if the analysis did not run. */
waste *waste_new(const profile *job, enum waste_kind kind, const rankset *shown);
void waste_free(waste *found);

#endif
