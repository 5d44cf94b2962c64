/* Finds dead stores, silent stores and silent loads. docs/waste.md has the method. */
#include <pthread.h>

#include "plugin/runtime/signals.h"
#include "plugin/sample/accounts.h"
#include "plugin/watch/handover.h"
#include "plugin/watch/waste/arrays.h"
#include "plugin/watch/waste/picks.h"
#include "plugin/watch/waste/traps.h"

enum { PATIENCE_SAMPLES = 100 };

/* Where samples take longer than this, some are left out at random, and the rest count for more. */
enum { SAMPLE_BUDGET_NS = 90000, COST_MEMORY = 32 };

static void check_event(const struct sample *sample, struct watcher *watcher)
{
    static bool has_had_address;
    has_had_address |= sample->access.address != 0;
    if (!has_had_address && ++watcher->sample_count == PATIENCE_SAMPLES)
        SAY_ONCE("the event of ODDRANK_SAMPLE tells no addresses, so no waste is found; name one "
                 "that counts loads or stores, or unset it");
}

static void on_sample(const struct sample *sample)
{
    struct watcher *watcher = watcher_for(sample->thread);
    if (!watcher || !watcher_enter(watcher))
        return;
    bool is_users = sample->path && !sample->is_in_mpi &&
                    accounts_activity(&sample->thread->walk) == RECORD_IN_PROGRAM;
    bool has_registers = traps_tidy_up(sample, watcher);
    watcher_leave();
    if (!waste_mode.is_by_clock)
        check_event(sample, watcher);
    /* Without a register only close pairs would be judged. */
    if (!is_users || !has_registers)
        return;
    double chance = SAMPLE_BUDGET_NS / (watcher->cost_ns + 1);
    if (random_next(&watcher->random) >= chance)
        return;
    uint64_t start_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID);
    (waste_mode.is_by_clock ? lookahead_run : lookahead_take_reported)(&watcher->look, sample);
    if (watcher_enter(watcher)) {
        picks_use_sample(watcher, sample->periods / MINIMUM(chance, 1));
        watcher_leave();
    }
    uint64_t cost_ns = MINIMUM(clock_ns(CLOCK_THREAD_CPUTIME_ID) - start_ns, NS_PER_MS);
    watcher->cost_ns += ((double)cost_ns - watcher->cost_ns) / COST_MEMORY;
}

/* The descriptors are the parent's watchpoints: the child must not switch them off. */
static void stop_in_child(void)
{
    handover_interest = 0;
    team_close();
}

/* Whether the event's samples tell an instruction and its address. */
static bool reports_accesses(const struct sample_event *event)
{
    struct perf_event_attr attributes = event->attributes;
    if (attributes.type == PERF_TYPE_SOFTWARE)
        return attributes.config == PERF_COUNT_SW_PAGE_FAULTS;
    attributes.size = PERF_ATTR_SIZE_VER5;
    attributes.disabled = attributes.exclude_kernel = attributes.exclude_hv = 1;
    attributes.precise_ip = 2;
    attributes.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_ADDR;
    int descriptor =
        (int)syscall(SYS_perf_event_open, &attributes, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
    return descriptor >= 0 && file_close(descriptor);
}

static void start(const struct options *options)
{
    (void)options;
    const enum watch_kind kind = watch_settings.kind;
    if (kind == WATCH_NOTHING || kind == WATCH_SHARING || sampler_has_client())
        return;
    struct sample_event *event = sampler_event();
    if (!event->is_clock && !reports_accesses(event)) {
        warn_user("this machine has no precise addresses for the event of ODDRANK_SAMPLE, so the "
                  "CPU clock is sampled, and waste is weighted by time");
        sample_event_parse(event, NULL);
    }
    watchers_start(kind, event);
    verdicts_start(&watch_settings, event);
    if (event->is_clock)
        timings_start();
    handover_remembers = kind == WATCH_SILENT_STORES && event->is_clock;
    handover_start(HANDOVER_GONE | (kind == WATCH_DEAD_STORES ? HANDOVER_READ : HANDOVER_FILLED));
    arrays_start(kind);
    pthread_atfork(NULL, NULL, stop_in_child);
    signals_listen(traps_on_signal);
    sampler_set_client(on_sample);
}

const struct collector waste_collector = {.start = start};
