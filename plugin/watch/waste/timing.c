#include "plugin/watch/waste/timing.h"

#include <string.h>
#include <sys/resource.h>

#include "plugin/record/tallies.h"

enum { CANDIDATES = 40, FEWEST_TURNS = 3 };

/* A short way is lost in the time of the trap, and a long one may lie past the loop's end. */
enum { SHORT_STEPS = 30000, LONG_STEPS = 100000, TIMINGS_PER_OVERHEAD = 6, OVERHEAD_MEMORY = 8 };

/* No processor is faster, and a loop that seems slower has been left meanwhile. */
enum { MOST_STEPS_PER_NS = 32, MOST_NS_PER_STEP = 10, MOST_OVERHEAD_NS = 60000 };

/* The share falls to a half after so many tries, whether they told the speed or were in vain. */
#define FIRST_SHARE 0.25
enum { HALVING_TRIES = 16 };

enum { TIMINGS, STEPS, NANOSECONDS, PARTS_OF_A_TIMING = 1000 };

static struct tallies on_sites;

void timings_start(void)
{
#define COUNT(name)                                                                                \
    {                                                                                              \
        0, RECORD_UNIT_COUNT, RECORD_COMBINE_SUM, RECORD_COMBINE_SUM, true, name                   \
    }
    static const struct record_metric metrics[] = {[TIMINGS] = COUNT("loop_timings"),
                                                   [STEPS] = COUNT("loop_steps"),
                                                   [NANOSECONDS] = COUNT("loop_ns")};
    tallies_declare(&on_sites, metrics, COUNT_OF(metrics));
}

static bool has_stride(const struct lookahead *look, const struct access *first,
                       struct stride *stride)
{
    const struct access *last = first;
    unsigned turns = 0;
    for (const struct access *next = first; next < look->accesses + look->count; next++) {
        if (next->instruction != first->instruction || next->step == last->step)
            continue;
        intptr_t bytes = (intptr_t)(next->address - last->address);
        unsigned steps = next->step - last->step;
        if (!bytes || (turns++ && (bytes != stride->bytes || steps != stride->steps)))
            return false;
        stride->steps = steps;
        stride->bytes = bytes;
        last = next;
    }
    if (turns < FEWEST_TURNS || last->step < LOOKAHEAD_SAMPLED_STEPS)
        return false;
    stride->first = first;
    stride->loop = first->instruction;
    for (const struct access *next = first; next < last; next++)
        stride->loop = MINIMUM(stride->loop, next->instruction);
    return true;
}

bool timing_find_stride(const struct lookahead *look, unsigned direction, struct stride *stride)
{
    bool matters = false;
    for (size_t i = 0; i < look->sampled_count; i++)
        matters |= (look->accesses[i].flags & direction) != 0;
    for (size_t i = 0; matters && i < MINIMUM(look->count, CANDIDATES); i++)
        if (!(look->accesses[i].flags & ACCESS_REPEATS) &&
            has_stride(look, &look->accesses[i], stride))
            return true;
    return false;
}

static uint8_t *tries_of(struct timing *timing, const struct stride *stride)
{
    return &timing->tries[(hash_add(0, stride->loop) >> 32) % COUNT_OF(timing->tries)];
}

double timing_share(struct timing *timing, const struct stride *stride)
{
    return FIRST_SHARE * HALVING_TRIES / (HALVING_TRIES + *tries_of(timing, stride));
}

static void find_paths(struct timing *timing, struct lookahead *look, const struct stride *stride,
                       unsigned direction)
{
    timing->path_count = 0;
    for (const struct access *access = stride->first;
         access < look->accesses + look->count && timing->path_count < TIMING_PATHS &&
         access->step < stride->first->step + stride->steps;
         access++)
        if (access->flags & direction && lookahead_may_watch(look, access))
            timing->paths[timing->path_count++] = lookahead_path(look, access);
}

uintptr_t timing_plan(struct timing *timing, struct lookahead *look, const struct stride *stride,
                      unsigned direction)
{
    bool is_for_overhead = timing->count++ % TIMINGS_PER_OVERHEAD == 0 || timing->overhead_ns == 0;
    double steps = timing->count % 2 ? LONG_STEPS : SHORT_STEPS;
    uintptr_t turns = is_for_overhead ? 1 : (uintptr_t)(steps / stride->steps);
    timing->steps = is_for_overhead ? 0 : turns * stride->steps;
    timing->effort = (double)timing->steps * look->step_effort;
    *tries_of(timing, stride) += *tries_of(timing, stride) < UINT8_MAX;
    timing->invariants = ~(look->machine.written_general | 1U << RSP);
    memcpy(timing->general, look->machine.general, sizeof timing->general);
    timing->trap_ip = stride->first->instruction + stride->first->length;
    find_paths(timing, look, stride, direction);
    return stride->first->address + turns * (uintptr_t)stride->bytes;
}

/* Samples leave out the time in the kernel, so a timing must have none. */
static long count_disturbances(void)
{
    struct rusage usage = {0};
    getrusage(RUSAGE_THREAD, &usage);
    return usage.ru_minflt + usage.ru_majflt + usage.ru_nvcsw + usage.ru_nivcsw;
}

void timing_begin(struct timing *timing)
{
    timing->disturbances = count_disturbances();
    timing->start_ns = clock_ns(CLOCK_MONOTONIC);
}

/* A loop that has been left and entered again has other bounds or pointers. */
static bool is_in_same_loop(const struct timing *timing, const struct machine *machine)
{
    for (size_t i = 0; i < REGISTER_COUNT; i++)
        if (timing->invariants >> i & 1 && machine->general[i] != timing->general[i])
            return false;
    return machine->ip == timing->trap_ip;
}

void timing_end(struct timing *timing, const struct machine *at_trap, uint64_t trap_ns)
{
    if (!is_in_same_loop(timing, at_trap) || count_disturbances() != timing->disturbances)
        return;
    double steps = (double)timing->steps, ns = (double)(trap_ns - timing->start_ns);
    if (!timing->steps) {
        if (ns < MOST_OVERHEAD_NS)
            timing->overhead_ns +=
                (ns - timing->overhead_ns) / (timing->overhead_ns == 0 ? 1 : OVERHEAD_MEMORY);
        return;
    }
    ns -= timing->overhead_ns;
    if (ns < steps / MOST_STEPS_PER_NS)
        ns = steps / MOST_STEPS_PER_NS;
    const int64_t parts = (int64_t)timing->path_count;
    for (size_t i = 0; i < timing->path_count && ns <= steps * MOST_NS_PER_STEP; i++) {
        int64_t *values = tallies_on(&on_sites, timing->paths[i], 0);
        FETCH_ADD(values[TIMINGS], PARTS_OF_A_TIMING / parts);
        FETCH_ADD(values[STEPS], (int64_t)timing->effort / parts);
        FETCH_ADD(values[NANOSECONDS], (int64_t)ns / parts);
    }
}
