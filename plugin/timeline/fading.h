/* Once the sampling rate has fallen, a heartbeat has too few samples to tell how much of its time
 * was computing. The beats before it then help, as many as make up for the rate. */
#ifndef ODDRANK_TIMELINE_FADING_H
#define ODDRANK_TIMELINE_FADING_H

#include <stdint.h>

struct fading {
    double sampled, active;
};

/* Returns how much of `active` the samples stand for: just `sampled` at the full rate. */
static inline double fading_add(struct fading *sums, double sampled, double active, uint32_t weight)
{
    double kept = weight ? 1 - 1.0 / weight : 0;
    sums->sampled = kept * sums->sampled + sampled;
    sums->active = kept * sums->active + active;
    return sums->active > 0 ? active * sums->sampled / sums->active : 0;
}

#endif
