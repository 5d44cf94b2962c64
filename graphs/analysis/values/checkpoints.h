/* Compares the checkpoints of the calls that the logs lack. */
#ifndef ODDRANK_VALUES_CHECKPOINTS_H
#define ODDRANK_VALUES_CHECKPOINTS_H

#include "graphs/analysis/values/pairs.h"

/* The calls in which a rank first differs. */
struct call_range {
    uint64_t first; /* 0 if there are none */
    uint64_t last;
    bool began_here;  /* all that it received in them was the same */
    double progress;  /* the share of its calls that came before */
    bool reaches_end; /* of the run */
    bool lasts; /* the end of the log agrees, and from here on all differ, not just the last few */
    bool is_amid_noise; /* the good runs differ here and there too, long after their start */
};

/* Looks before the logs too, unless `skips_earlier`. Passes over those that differ in any of the
 * `variations` of further good runs. */
struct call_range checkpoints_compare(const struct pairs *pairs, const GPtrArray *variations,
                                      bool skips_earlier);

/* What a second run should log, given an array of struct call_range that is not empty. */
struct call_range checkpoints_choose(const GArray *ranges, uint32_t capacity);

#endif
