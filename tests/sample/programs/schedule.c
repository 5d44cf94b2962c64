/* Follows the schedule for an hour, beside loops whose first quarter is one function. */
#include "plugin/sample/schedule.h"

#include "tests/recorder/programs/common.h"

#define UNIT (10 * NS_PER_MS)

static double share_of_quarter(uint64_t loop_ns)
{
    uint64_t all = 0, in_quarter = 0;
    for (uint64_t stage = 1; stage < 300; stage++) {
        uint64_t period = schedule_period(UNIT, stage, hash_add(hash_add(0, stage), loop_ns));
        REQUIRE(period >= UNIT && 8 * period <= 9 * UNIT * schedule_weight(stage));
        for (uint64_t at = hash_add(period, stage) % period; at < SCHEDULE_STAGE_NS; at += period) {
            all += period;
            in_quarter += at % loop_ns < loop_ns / 4 ? period : 0;
        }
    }
    return (double)in_quarter / (double)all;
}

int main(void)
{
    REQUIRE(schedule_period(UNIT, 0, 12345) == UNIT && schedule_weight(0) == 1);
    REQUIRE(schedule_weight(59 * NS_PER_SECOND / SCHEDULE_STAGE_NS) == 16);
    REQUIRE(schedule_weight(UINT64_MAX) == 16);
    for (uint64_t loop_ms = 1; loop_ms <= 320; loop_ms++) {
        double share = share_of_quarter(loop_ms * NS_PER_MS);
        REQUIRE(share > 0.22 && share < 0.28);
    }
    return 0;
}
