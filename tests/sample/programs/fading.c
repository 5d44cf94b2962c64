/* A thread has a fifth of a core, and a sample of 160 ms in every third or fourth heartbeat. */
#include "plugin/timeline/fading.h"

#include "tests/recorder/programs/common.h"

enum { BEAT_MS = 250, CPU_MS = 50, WEIGHT = 16, SAMPLE_MS = 160 };

int main(void)
{
    struct fading sums = {0};
    REQUIRE(fading_add(&sums, 0, 0, 0) == 0);
    REQUIRE(fading_add(&sums, 70, BEAT_MS, 0) == 70 && fading_add(&sums, 50, BEAT_MS, 1) == 50);
    for (int beat = 0; beat < 200; beat++) {
        int samples = (beat + 1) * CPU_MS / SAMPLE_MS - beat * CPU_MS / SAMPLE_MS;
        double share = fading_add(&sums, samples * SAMPLE_MS, BEAT_MS, WEIGHT) / BEAT_MS;
        REQUIRE(beat < WEIGHT || (share > 0.16 && share < 0.24));
    }
    /* More work shows at once, before any sample of it. */
    REQUIRE(fading_add(&sums, 0, 2 * BEAT_MS, WEIGHT) > 1.5 * CPU_MS);
    return 0;
}
