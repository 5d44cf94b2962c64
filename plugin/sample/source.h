/* What interrupts one thread for its samples: a perf event, or else a POSIX timer. Either fires
 * only in user code, so that no system call of the program's is cut short. */
#ifndef ODDRANK_SAMPLE_SOURCE_H
#define ODDRANK_SAMPLE_SOURCE_H

#include <signal.h>
#include <stdint.h>
#include <time.h>

#include "plugin/sample/event.h"

enum sample_source_kind { SOURCE_NONE, SOURCE_PERF, SOURCE_TIMER };

struct sample_source {
    uint32_t kind;
    int handle;                        /* a descriptor of the opener's, or a timer */
    struct perf_event_mmap_page *ring; /* for events that tell an address; its place is reused */
    /* Signals of perf that a thread has blocked pile up, so it may send only so many. */
    int credit;
    int spent; /* since the last renewal */
    bool has_run_out;
    struct itimerspec times; /* of a timer */
};

/* The access that an event counted. `instruction` is exact only if `is_precise`. */
struct sample_access {
    uintptr_t instruction;
    uintptr_t address; /* 0 if the event tells none */
    bool is_precise;
};

/* False sets errno. A `first_period` that is not 0 makes a source that fires once, after that. */
bool sample_source_open_perf(struct sample_source *source, const struct sample_event *event,
                             uint64_t first_period, int tid);

/* It fires after `first_ns`, and then at each period. */
bool sample_source_open_timer(struct sample_source *source, uint64_t period_ns, uint64_t first_ns,
                              int tid);

/* An opened source is silent until then. One that cannot start is closed. */
void sample_source_start(struct sample_source *source);

/* Has one that fires once, and has, do so again. */
void sample_source_repeat(struct sample_source *source, uint64_t period);

/* False if it has run out, so that it takes a new one. */
bool sample_source_renew(struct sample_source *source);

void sample_source_close(struct sample_source *source);

/* The rest is for the thread's signal handler. */

/* How many periods the signal stands for; 0 if it is not from this source. */
unsigned sample_source_periods(const struct sample_source *source, const siginfo_t *info);

/* Counts such a signal. True if the source is due for renewal. */
bool sample_source_spend(struct sample_source *source, const siginfo_t *info);

struct sample_access sample_source_access(struct sample_source *source);

#endif
