/* Notes the call paths in which resident memory grows. While it does, a few page faults are
 * sampled. Memory that is freed and touched again faults too, so a sample counts only once its page
 * has stayed, and its place does not look like that of a temporary array. */
#include <string.h>
#include <sys/resource.h>

#include "plugin/record/region.h"
#include "plugin/runtime/collector.h"
#include "plugin/sample/first_touches.h"
#include "plugin/timeline/notes.h"

enum {
    START_UP_BEATS = 3,
    RISE_BYTES = 128 * 1024,
    /* Growth has stopped after a pause this many times the one before, and of so many beats. */
    PAUSE_FACTOR = 4,
    LEAST_PAUSE = 8,

    /* A draw takes tens of microseconds. One is earned in so many beats, and some can be saved. */
    BEATS_PER_DRAW = 12,
    SAVED_DRAWS = 16,
    THREADS_PER_DRAW = 8,

    /* Samples are few, so amounts must differ by this factor to tell anything. */
    FAR_MORE = 2,
    /* A sample waits so many beats where memory comes and goes, and at most so many for another of
     * its place. */
    LOOKS_IN_CHURN = 3,
    MOST_LOOKS = 8,

    READINGS = 16,
    SAMPLES = 64,
    HUGE_PAGE = 2 * 1024 * 1024,
};

/* In bytes faulted for each byte of growth. Above the first, some memory comes and goes. Above the
 * second, samples would hardly ever meet the growth. */
#define LEAST_CHURN 1.15
#define HOPELESS_CHURN 16

struct reading {
    double resident, faulted; /* bytes */
};

/* One for each draw since the growth began, and the latest at the end. */
static struct reading readings[READINGS];
static uint64_t reading_count;

static struct sample {
    struct first_touch touch;
    uint64_t reading; /* the number of the one before it */
    unsigned looks;   /* that have found its page */
    bool is_pending, was_freed;
} samples[SAMPLES];
static uint64_t sample_count;

static uint64_t beats, rose_at, patience, level;
static int64_t savings = (int64_t)SAVED_DRAWS * BEATS_PER_DRAW;

/* ---- Which samples count ---- */

static uint64_t oldest_reading(void)
{
    return reading_count - MINIMUM(reading_count, READINGS);
}

static struct reading change_since(uint64_t number)
{
    struct reading from = readings[number % READINGS];
    struct reading to = readings[(reading_count - 1) % READINGS];
    return (struct reading){to.resident - from.resident, to.faulted - from.faulted};
}

static bool is_resident(uintptr_t address, size_t size)
{
    unsigned char pages[HUGE_PAGE / SMALLEST_PAGE];
    bool is_whole = syscall(SYS_mincore, address - address % size, size, pages) == 0;
    for (size_t i = 0; is_whole && i < size / (size_t)getpagesize(); i++)
        is_whole = pages[i] & 1;
    return is_whole;
}

static double bytes_of(const struct sample *sample)
{
    return (double)sample->touch.among * getpagesize();
}

enum nature { UNKNOWN, GROWTH, TEMPORARY };

/* A temporary array may be there whenever we look. But growth moves on to other addresses, by about
 * what a sample stands for, and faults no more than the process gains. */
static enum nature nature_of(const struct sample *sample, double grown)
{
    double faulted = bytes_of(sample);
    enum nature nature = UNKNOWN;
    for (const struct sample *other = samples; other < samples + SAMPLES; other++) {
        if (other == sample || other->touch.place != sample->touch.place ||
            other->reading < oldest_reading())
            continue;
        uintptr_t distance = MINIMUM(other->touch.address - sample->touch.address,
                                     sample->touch.address - other->touch.address);
        if (other->was_freed || (double)distance < MINIMUM(bytes_of(sample), bytes_of(other)) / 3)
            return TEMPORARY;
        faulted += bytes_of(other);
        nature = GROWTH;
    }
    return faulted > FAR_MORE * grown ? TEMPORARY : nature;
}

static void look_at(struct sample *sample)
{
    struct reading change = change_since(oldest_reading());
    bool has_churn = change.faulted > LEAST_CHURN * change.resident;
    sample->was_freed = !is_resident(sample->touch.address, (size_t)getpagesize());
    enum nature nature = sample->was_freed ? TEMPORARY
                         : has_churn       ? nature_of(sample, change.resident)
                                           : GROWTH;
    unsigned looks = nature == UNKNOWN ? MOST_LOOKS : has_churn ? LOOKS_IN_CHURN : 1;
    sample->is_pending = nature != TEMPORARY && ++sample->looks < looks;
    if (sample->is_pending || nature != GROWTH || !sample->touch.path)
        return;
    /* Where pages are huge, a fault brings more than its own. */
    bool is_huge = change.faulted > 0 && change.resident > FAR_MORE * change.faulted &&
                   is_resident(sample->touch.address, HUGE_PAGE);
    double scale = is_huge ? change.resident / change.faulted : 1;
    notes_add(NOTE_GROWING, sample->touch.path, (float)(scale * bytes_of(sample)));
}

static void take(struct first_touch touch)
{
    samples[sample_count++ % SAMPLES] =
        (struct sample){.touch = touch, .reading = reading_count - 1, .is_pending = true};
}

static void review_samples(void)
{
    first_touches_collect(take);
    for (size_t i = 0; i < MINIMUM(sample_count, SAMPLES); i++)
        if (samples[i].is_pending)
            look_at(&samples[i]);
}

/* ---- When to sample ---- */

static void stop(void)
{
    first_touches_stop();
    reading_count = 0;
    memset(samples, 0, MINIMUM(sample_count, SAMPLES) * sizeof *samples);
    sample_count = 0;
}

static void read_and_draw(uint64_t resident)
{
    struct rusage usage = {0};
    getrusage(RUSAGE_SELF, &usage);
    readings[reading_count++ % READINGS] = (struct reading){
        (double)resident, (double)(usage.ru_minflt + usage.ru_majflt) * getpagesize()};
    if (reading_count < 2)
        return;
    struct reading change = change_since(oldest_reading());
    uint64_t faults = (uint64_t)change_since(reading_count - 2).faulted / (uint64_t)getpagesize();
    unsigned threads = 0;
    if (change.faulted <= HOPELESS_CHURN * change.resident)
        threads = first_touches_draw(faults ? faults : 1);
    savings -= (int64_t)BEATS_PER_DRAW * (1 + threads / THREADS_PER_DRAW);
}

static void beat(void)
{
    uint64_t resident = record_header->resident_bytes;
    savings += savings < (int64_t)SAVED_DRAWS * BEATS_PER_DRAW;
    if (++beats <= START_UP_BEATS || resident < level)
        level = resident;
    if (reading_count)
        review_samples();
    if (reading_count && beats - rose_at > patience)
        stop();
    if (resident < level + RISE_BYTES)
        return;
    /* The pause before the first rise tells only how slow the growth may be. */
    patience = LEAST_PAUSE + PAUSE_FACTOR * (beats - rose_at);
    rose_at = beats;
    level = resident;
    if (savings > 0)
        read_and_draw(resident);
}

const struct collector growth_collector = {.beat = beat, .leave_watchdog = stop};
