#include "plugin/runtime/heartbeat.h"

#include "plugin/record/process.h"
#include "plugin/runtime/threads.h"
#include "plugin/support/files.h"

enum { READING_TRIES = 3 };

struct reading {
    record_ticks ticks;
    uint64_t ns;
};

static struct reading first;

/* The tightest of a few readings, since the thread may lose the processor within one. */
static struct reading read_both_clocks(clockid_t clock)
{
    struct reading best = {0};
    record_ticks least_gap = UINT64_MAX;
    for (int i = 0; i < READING_TRIES; i++) {
        struct reading reading;
        reading.ticks = arch_ticks();
        reading.ns = clock_ns(clock);
        record_ticks gap = arch_ticks() - reading.ticks;
        if (gap < least_gap) {
            least_gap = gap;
            best = reading;
        }
    }
    return best;
}

void heartbeat_start(void)
{
    struct reading start = read_both_clocks(CLOCK_REALTIME);
    record_header->start = start.ticks;
    record_header->start_unix_ns = start.ns;
    first = read_both_clocks(CLOCK_MONOTONIC);
    char line[PROCESS_LINE_SIZE];
    file_read_start("/proc/self/stat", line, sizeof line);
    record_header->process_start = process_number(line, PROCESS_START);
}

void heartbeat_take(void)
{
    struct reading now = read_both_clocks(CLOCK_MONOTONIC);
    double rate = (double)(now.ticks - first.ticks) / (double)(now.ns - first.ns + 1);
    STORE(record_header->ticks_per_second, (uint64_t)(rate * NS_PER_SECOND));
    STORE(record_header->progress, threads_progress());
    STORE(record_header->heartbeat, now.ticks);
    STORE(record_header->heartbeat_unix_ns, clock_ns(CLOCK_REALTIME));
}

double heartbeat_ns_of(uint64_t ticks)
{
    uint64_t rate = LOAD(record_header->ticks_per_second);
    return rate ? (double)ticks * NS_PER_SECOND / (double)rate : 0;
}
