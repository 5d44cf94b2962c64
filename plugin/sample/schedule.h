/* How the default rate falls as a run goes on. A run has stages of equal length. In the first the
 * rate is full, and a sample has the weight 1. */
#ifndef ODDRANK_SAMPLE_SCHEDULE_H
#define ODDRANK_SAMPLE_SCHEDULE_H

#include "plugin/support/basics.h"

/* So the lowest rate, a sixteenth, is reached within the first minute. */
#define SCHEDULE_STAGE_NS (12 * NS_PER_SECOND)
enum { SCHEDULE_HALVINGS = 4 };

static inline unsigned schedule_weight(uint64_t stage)
{
    return 1U << MINIMUM(stage, SCHEDULE_HALVINGS);
}

/* Within an eighth of the weight's worth of units. It is drawn anew for each stage, so that no loop
 * of the program keeps step with it. */
static inline uint64_t schedule_period(uint64_t unit, uint64_t stage, uint64_t random)
{
    uint64_t mean = unit * schedule_weight(stage);
    return stage ? mean - mean / 8 + random % (mean / 4) : unit;
}

#endif
