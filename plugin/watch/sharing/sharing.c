/* Finds true and false sharing between threads. docs/sharing.md has the method. */
#include <pthread.h>

#include "plugin/runtime/signals.h"
#include "plugin/sample/accounts.h"
#include "plugin/support/files.h"
#include "plugin/watch/sharing/atomics.h"
#include "plugin/watch/sharing/board.h"
#include "plugin/watch/sharing/data.h"
#include "plugin/watch/sharing/findings.h"
#include "plugin/watch/sharing/line_watch.h"
#include "plugin/watch/sharing/parts.h"
#include "plugin/watch/watch.h"

/* PICKS accesses are judged for each sample. A line is hot for a thread that was sampled on it
 * within its last HOT_SAMPLES, or when a CROWD of threads has pushed its visits off the board. */
enum { PICKS = 16, HOT_SAMPLES = 64, CROWD = 6, LINE_WATCH_SAMPLES = 4 };

/* Where samples take longer than this, some are left out at random, and the next counts for them.
 */
enum { SAMPLE_BUDGET_NS = 75000, COST_MEMORY = 16 };

/* A new thread takes over the state of one that has exited. */
static struct watcher {
    struct sharer self;
    uint32_t sample_count;
    uint64_t next_offer;
    uint64_t random;
    double cost_ns; /* of the latest samples */
    unsigned owed_periods;
    record_ref long_loop; /* its conflict, and for how many more samples it holds */
    unsigned long_loop_samples;
    struct line_watch line_watch;
} watchers[SAMPLED_LIMIT];

/* Look aheads are large, so there are only as many as have been needed at once. */
static struct desk {
    bool is_busy;
    struct lookahead *look;
} desks[SAMPLED_LIMIT];

static struct desk *take_desk(void)
{
    struct desk *desk = desks;
    while (desk < desks + SAMPLED_LIMIT && (LOAD(desk->is_busy) || EXCHANGE(desk->is_busy, true)))
        desk++;
    if (desk == desks + SAMPLED_LIMIT)
        return NULL;
    if (!desk->look && !(desk->look = pages_new(sizeof *desk->look))) {
        STORE(desk->is_busy, false);
        return NULL;
    }
    desk->look->step = atomics_step;
    return desk;
}

/* ---- Lines that several threads are sampled on ---- */

/* A sample's picks on one line. */
struct group {
    const struct access *picks[PICKS];
    size_t count;
    double pick_weight;
    double loop_scale; /* all the sample's picks, for each that stores */
    struct part part;
};

static bool is_own(const struct watcher *watcher, const struct visit *visit)
{
    return visit->store.by.tid == watcher->self.tid;
}

static bool is_recent(const struct visit *visit)
{
    const struct watcher *visitor = &watchers[visit->store.by.index];
    return sharer_is_alive(visit->store.by) &&
           LOAD(visitor->sample_count) - visit->sample <= HOT_SAMPLES;
}

static size_t count_recent_threads(const struct history *history)
{
    size_t threads = 0;
    for (size_t i = 0; i < history->count; i++) {
        size_t first = 0;
        while (history->visits[first].store.by.tid != history->visits[i].store.by.tid)
            first++;
        threads += first == i && is_recent(&history->visits[i]);
    }
    return threads;
}

/* How many of the newest visits lie in a time in which this thread used the line too. Threads that
 * use a line one after the other pass it on just once. */
static size_t count_concurrent(const struct watcher *watcher, const struct history *history)
{
    size_t count = history->count;
    while (count && !(is_own(watcher, &history->visits[count - 1]) &&
                      is_recent(&history->visits[count - 1])))
        count--;
    return count;
}

static uint64_t bytes_stored_by(int tid, const struct history *history)
{
    uint64_t bytes = 0;
    for (size_t i = 0; i < history->count; i++)
        if (history->visits[i].store.by.tid == tid)
            bytes |= history->visits[i].store.bytes;
    return bytes;
}

static struct touch touch_of(const struct watcher *watcher, struct lookahead *look,
                             const struct group *group, const struct access *access)
{
    return (struct touch){watcher->self,
                          access->address,
                          line_bytes(access->address, access->size),
                          lookahead_path(look, access),
                          access->flags & ACCESS_STORES,
                          group->part,
                          (float)group->loop_scale};
}

/* A line cannot arrive more often than others store to it, so their weight limits this thread's. */
static void meet(struct watcher *watcher, struct lookahead *look, const struct group *group,
                 const struct history *history)
{
    double own = 0, others = 0, stores[BOARD_VISITS];
    for (size_t i = 0; i < history->count; i++) {
        const struct visit *visit = &history->visits[i];
        stores[i] = is_own(watcher, visit) ? 0 : visit->store_weight;
        own += is_own(watcher, visit) ? visit->weight : 0;
        others += stores[i];
    }
    for (size_t pick = 0; others > 0 && pick < group->count; pick++) {
        const struct visit *met = history->visits;
        double total = 0;
        for (size_t i = 0; i < history->count; i++)
            if (random_prefers(&watcher->random, stores[i], &total))
                met = &history->visits[i];
        struct touch store = met->store,
                     access = touch_of(watcher, look, group, group->picks[pick]);
        store.bytes = bytes_stored_by(store.by.tid, history);
        double weight = group->pick_weight * (others < own ? others / own : 1);
        board_mark(line_of(access.address), findings_add(&store, &access, weight));
    }
}

static uint64_t bytes_stored_ahead(const struct lookahead *look, uintptr_t line)
{
    uint64_t bytes = 0;
    for (const struct access *access = look->accesses; access < look->accesses + look->count;
         access++)
        if (access->flags & ACCESS_STORES && line_of(access->address) == line)
            bytes |= line_bytes(access->address, access->size);
    return bytes;
}

static void visit_line(struct watcher *watcher, struct lookahead *look, const struct group *group)
{
    struct visit visit = {.store = {.by = watcher->self, .address = group->picks[0]->address},
                          .sample = watcher->sample_count,
                          .weight = (float)(group->pick_weight * (double)group->count)};
    const struct access *chosen = NULL;
    double stores = 0;
    for (size_t i = 0; i < group->count; i++)
        if (group->picks[i]->flags & ACCESS_STORES && random_prefers(&watcher->random, 1, &stores))
            chosen = group->picks[i];
    if (chosen) {
        visit.store = touch_of(watcher, look, group, chosen);
        visit.store.bytes |= bytes_stored_ahead(look, line_of(chosen->address));
        visit.store_weight = (float)(group->pick_weight * stores);
    }
    struct history history;
    board_visit(&visit, &history);
    size_t threads = count_recent_threads(&history);
    if (threads < CROWD)
        history.count = count_concurrent(watcher, &history);
    if (history.count)
        meet(watcher, look, group, &history);
    else if (chosen && threads < 2)
        board_offer(&visit.store, visit.store_weight);
}

/* ---- Samples ---- */

/* An update of memory is a load and a store to the model, and one store here. */
static bool is_candidate(const struct lookahead *look, size_t index)
{
    const struct access *access = &look->accesses[index], *next = access + 1;
    bool is_half = index + 1 < look->count && next->step == access->step &&
                   next->address == access->address && next->flags & ACCESS_STORES;
    return !is_half && lookahead_may_watch(look, access);
}

/* One from each of PICKS equal parts of the sampled accesses; none if there are none. */
static size_t pick_accesses(struct watcher *watcher, const struct lookahead *look,
                            const struct access **picks)
{
    uint16_t candidates[COUNT_OF(look->accesses)];
    size_t count = 0;
    for (size_t i = 0; i < look->sampled_count; i++)
        if (is_candidate(look, i))
            candidates[count++] = (uint16_t)i;
    size_t parts = MINIMUM(count, PICKS);
    for (size_t part = 0; part < parts; part++) {
        double place =
            ((double)part + random_next(&watcher->random)) * (double)count / (double)parts;
        picks[part] = &look->accesses[candidates[MINIMUM((size_t)place, count - 1)]];
    }
    return parts;
}

/* Fetching a line takes about as long as the instructions of so many samples' look aheads. */
enum { FETCH_SAMPLES = 4 };

static bool comes_again(const struct lookahead *look, const struct access *access)
{
    for (const struct access *other = look->accesses; other < look->accesses + look->count; other++)
        if (other->instruction == access->instruction && other->step != access->step)
            return true;
    return false;
}

/* A line that has to be fetched holds up its whole loop, however few of the accesses go to it. Most
 * samples of a loop that is longer than the look ahead miss it, so one that does not stands for the
 * next few too. */
static void charge_loop(struct watcher *watcher, const struct lookahead *look,
                        const struct access *behind, double weight)
{
    record_ref conflict = behind ? board_use_mark(line_of(behind->address)) : 0;
    size_t count = behind ? 0 : look->sampled_count;
    size_t first = (size_t)(random_next(&watcher->random) * (double)count);
    for (size_t i = 0; i < count && !conflict; i++) {
        const struct access *access = &look->accesses[(first + i) % count];
        if ((conflict = board_use_mark(line_of(access->address)))) {
            watcher->long_loop = conflict;
            watcher->long_loop_samples = comes_again(look, access) ? 0 : FETCH_SAMPLES - 1;
        }
    }
    if (!conflict && watcher->long_loop_samples) {
        watcher->long_loop_samples--;
        conflict = watcher->long_loop;
    }
    findings_add_loop(conflict, weight);
}

static void judge_sample(struct watcher *watcher, struct lookahead *look,
                         const struct sample *sample, double weight)
{
    struct access behind;
    const struct access *picks[PICKS] = {&behind};
    lookahead_run(look, sample);
    /* A sample that follows an atomic operation is nearly always that operation's time. */
    bool is_atomic = atomics_find_behind(look, sample->context, &behind);
    size_t count = is_atomic ? 1 : pick_accesses(watcher, look, picks), stores = 0;
    for (size_t i = 0; i < count; i++)
        stores += (picks[i]->flags & ACCESS_STORES) != 0;
    for (size_t first = 0; first < count; first++) {
        if (!picks[first])
            continue;
        uintptr_t line = line_of(picks[first]->address);
        struct group group = {.pick_weight = weight / (double)count,
                              .loop_scale = stores ? (double)count / (double)stores : 0,
                              .part = part_near(look, line)};
        for (size_t i = first; i < count; i++)
            if (picks[i] && line_of(picks[i]->address) == line)
                group.picks[group.count++] = EXCHANGE(picks[i], NULL);
        visit_line(watcher, look, &group);
    }
    charge_loop(watcher, look, is_atomic ? &behind : NULL, weight);
}

static void renew_line_watch(struct watcher *watcher)
{
    static const char complaint[] =
        "oddrank: a thread has no watchpoint, so sharing on lines that are seldom used is missed; "
        "raise `ulimit -n`, or end the debugger or profiler that holds the debug registers\n";
    static bool has_complained;
    struct touch store;
    line_watch_end(&watcher->line_watch);
    uint64_t first = EXCHANGE(watcher->next_offer, board_offer_count());
    double weight = board_take_offer(first, watcher->self, &watcher->random, &store);
    if (weight > 0 && !line_watch_begin(&watcher->line_watch, &store, weight, &watcher->random) &&
        !EXCHANGE(has_complained, true))
        file_write(STDERR_FILENO, complaint, sizeof complaint - 1);
}

static struct watcher *watcher_for(const struct sampled_thread *thread)
{
    struct watcher *watcher = &watchers[thread->index];
    if (watcher->self.tid != thread->tid) {
        line_watch_close(&watcher->line_watch);
        watcher->self = (struct sharer){.tid = thread->tid,
                                        .index = (uint16_t)thread->index,
                                        .number = findings_number_thread(thread->tid)};
        watcher->sample_count = watcher->long_loop_samples = 0;
        watcher->cost_ns = watcher->owed_periods = 0;
        watcher->next_offer = board_offer_count();
        watcher->random = hash_add(arch_ticks(), (uint64_t)thread->tid);
    }
    return watcher;
}

static void on_sample(const struct sample *sample)
{
    if (!sample->path || sample->is_in_mpi || accounts_is_mpi_helper(&sample->thread->walk) ||
        accounts_activity(&sample->thread->walk) != RECORD_IN_PROGRAM)
        return;
    struct watcher *watcher = watcher_for(sample->thread);
    /* Samples that follow each other meet the same visits, so they go to one batch. */
    if (watcher->sample_count % LINE_WATCH_SAMPLES == 0)
        watcher->self.batch = (uint8_t)(random_next(&watcher->random) * RECORD_SHARING_BATCHES);
    findings_add_judged(watcher->self, sample->path, sample->periods);
    watcher->owed_periods += sample->periods;
    double chance = SAMPLE_BUDGET_NS / (watcher->cost_ns + 1);
    struct desk *desk = random_next(&watcher->random) < chance ? take_desk() : NULL;
    if (!desk)
        return;
    uint64_t start_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID);
    judge_sample(watcher, desk->look, sample, EXCHANGE(watcher->owed_periods, 0));
    uint64_t cost_ns = MINIMUM(clock_ns(CLOCK_THREAD_CPUTIME_ID) - start_ns, NS_PER_MS / 2);
    watcher->cost_ns += ((double)cost_ns - watcher->cost_ns) / COST_MEMORY;
    STORE(desk->is_busy, false);
    if (++watcher->sample_count % LINE_WATCH_SAMPLES == 0)
        renew_line_watch(watcher);
}

/* ---- Traps ---- */

static bool on_signal(const siginfo_t *info, ucontext_t *context)
{
    struct sampled_thread *thread = info->si_code == POLL_HUP ? sampled_self() : NULL;
    if (!thread || watchers[thread->index].self.tid != thread->tid ||
        !line_watch_has_sent(&watchers[thread->index].line_watch, info))
        return false;
    struct watcher *watcher = &watchers[thread->index];
    struct desk *desk = take_desk();
    if (desk) {
        line_watch_attend(&watcher->line_watch, watcher->self, thread, desk->look, context);
        STORE(desk->is_busy, false);
    }
    return true;
}

/* The descriptors are the parent's watchpoints: the child must not switch them off. */
static void stop_in_child(void)
{
    for (size_t i = 0; sampled_at(i); i++)
        line_watch_close(&watchers[i].line_watch);
}

static void start(const struct options *options)
{
    (void)options;
    if (watch_settings.kind != WATCH_SHARING || sampler_has_client())
        return;
    struct sample_event *event = sampler_event();
    if (!event->is_clock) {
        warn_user(
            "sharing is weighted by time, so the CPU clock is sampled instead of the event of "
            "ODDRANK_SAMPLE");
        sample_event_parse(event, NULL);
    }
    findings_start(event->attributes.sample_period);
    data_start();
    pthread_atfork(NULL, NULL, stop_in_child);
    signals_listen(on_signal);
    sampler_set_client(on_sample);
}

const struct collector sharing_collector = {.start = start};
