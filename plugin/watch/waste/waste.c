/* Finds dead stores, silent stores and silent loads. docs/waste.md has the method. */
#include <errno.h>
#include <pthread.h>
#include <string.h>

#include "plugin/runtime/signals.h"
#include "plugin/sample/accounts.h"
#include "plugin/support/files.h"
#include "plugin/support/peek.h"
#include "plugin/watch/handover.h"
#include "plugin/watch/waste/arrays.h"
#include "plugin/watch/waste/comparison.h"
#include "plugin/watch/waste/reservoir.h"
#include "plugin/watch/waste/timing.h"
#include "plugin/watch/x86/culprit.h"

/* PICKS bytes are judged for each sample. Other work may hold a register for a while, so all are
 * tried again after RETRY_SAMPLES. */
enum { PICKS = 8, RETRY_SAMPLES = 256, STORES_BETWEEN_LOADS = 16, PATIENCE_SAMPLES = 100 };

/* Where samples take longer than this, some are left out at random, and the rest count for more. */
enum { SAMPLE_BUDGET_NS = 90000, COST_MEMORY = 32 };

/* This share of the samples in loops with a stride times the loop, and judges nothing. */
#define TIMING_SHARE 0.25

/* A thread that has gone to sleep must not keep a register for what it has foreseen. */
#define FORESIGHT_NS (20 * NS_PER_MS)

_Static_assert(SAMPLED_LIMIT *WATCHPOINT_LIMIT <= CLAIM_LIMIT, "each watch needs a claim");

/* Never freed: a new thread takes over the state of one that has exited. */
struct watcher {
    int tid;
    uint64_t sample_count;
    double cost_ns; /* of the latest samples */
    uint64_t random;
    struct member *member;
    struct reservoir *reservoir; /* its own, or the team's */
    struct reservoir own;
    struct timing timing;
    struct lookahead look;
};

/* A byte of a sampled access. */
struct pick {
    const struct access *access;
    uintptr_t address;
    struct weight weight;
};

struct trap {
    struct sampled_thread *thread;
    struct watcher *watcher;
    ucontext_t *context;
    const siginfo_t *info; /* NULL in a sample, which may have overtaken a trap's signal */
    uint64_t arrival_ns;
};

static struct watcher *watchers[SAMPLED_LIMIT];
/* Another thread's load makes a store useful, so dead stores are watched for in all at once. */
static struct reservoir of_team;
static enum watch_kind kind;
static bool is_by_clock;
static uint64_t period_ns = 10 * NS_PER_MS; /* a guess, unless the event is a clock */
static unsigned sampled_direction;          /* ACCESS_LOADS or ACCESS_STORES */
static unsigned deciding_directions;

#define SAY_ONCE(text)                                                                             \
    do {                                                                                           \
        static bool is_said;                                                                       \
        if (!EXCHANGE(is_said, true))                                                              \
            file_write(STDERR_FILENO, "oddrank: " text "\n", sizeof "oddrank: " text);             \
    } while (0)

/* ---- Watches, and their traps ---- */

static struct watchpoint *owners_point(const struct watch *watch)
{
    return &watch->point.owner->points[watch->point.number];
}

/* The processor cannot watch for loads alone. */
static bool arm(struct watch *watch)
{
    unsigned awaited = watch->state == WATCH_EXPECTING ? sampled_direction : deciding_directions;
    return watchpoint_arm(owners_point(watch), watch->address, 1, awaited & ACCESS_LOADS);
}

/* The first access has happened. The next call at its frame's depth writes the guarded slot. */
static bool begin_waiting(struct watch *watch)
{
    struct element *element = &watch->element;
    watch->state = WATCH_WAITING;
    watch->traps_to_ignore = STORES_BETWEEN_LOADS;
    if (kind != WATCH_DEAD_STORES) {
        uint8_t now[ACCESS_WORD];
        if (!peek(now, element->address, element->size))
            return false;
        /* An instruction that loads may store too. */
        bool is_foreseen = kind == WATCH_SILENT_LOADS && watch->first.flags & ACCESS_HAS_VALUE;
        if (!is_foreseen)
            memcpy(element->value, now, sizeof now);
        memcpy(watch->latest, now, sizeof now);
    }
    return arm(watch) &&
           (!watch->partner ||
            watchpoint_arm(owners_point(watch->partner), watch->return_slot, ACCESS_WORD, false));
}

static bool on_expected_trap(const struct trap *trap, struct watch *watch)
{
    struct lookahead *look = &trap->watcher->look;
    if (look->has_masks && culprit_was_masked_off(look, trap->context, watch->address))
        return arm(watch);
    if (watch->traps_to_ignore) {
        watch->traps_to_ignore--;
        return arm(watch);
    }
    const struct access *first = &watch->first;
    uintptr_t ip = arch_registers(trap->context).ip;
    bool is_within = first->flags & ACCESS_REPEATS && ip == first->instruction;
    if (!is_within && ip != first->instruction + first->length)
        return false;
    /* The rest of the element is yet to be stored. */
    const struct element foreseen = watch->element;
    bool is_waiting = begin_waiting(watch);
    if (is_within && first->flags & ACCESS_HAS_VALUE)
        watch->element = foreseen;
    return is_waiting;
}

/* Frames that came later may have left the guarded slot alone. */
static bool has_frame(const struct walk *walk, uintptr_t return_slot)
{
    for (size_t i = 0; i < walk->depth; i++)
        if (walk->frames[i].sp == return_slot + ARCH_CALL_PUSHES)
            return true;
    return false;
}

static void conclude(const struct trap *trap, struct watch *watch, enum verdict verdict,
                     uintptr_t instruction)
{
    /* Another thread came first, and what it did is not known. */
    if (!team_disarm(&watch->point) && verdict != VERDICT_USEFUL)
        return;
    bool is_in_own_frame = watch->return_slot && watch->point.owner == trap->watcher->member;
    bool is_mpi = culprit_is_mpi(trap->context);
    record_ref second = 0;
    if ((verdict != VERDICT_USEFUL || is_in_own_frame) &&
        !(second = culprit_path(trap->thread, trap->context, instruction)))
        return;
    if (!is_in_own_frame || (is_mpi ? arch_registers(trap->context).sp < watch->address
                                    : has_frame(&trap->thread->walk, watch->return_slot))) {
        verdict_add(verdict, watch->path, second, watch->weight);
        arrays_add(verdict, watch->path, second, watch->weight, watch->address);
    }
}

/* Whether the watch goes on. */
static bool on_second_trap(const struct trap *trap, struct watch *watch)
{
    struct lookahead *look = &trap->watcher->look;
    struct access second = {0};
    if (!culprit_find(look, trap->context, watch->address, &second) ||
        access_repeats(&watch->first, &second))
        return false;
    if (!second.flags) /* its lane was masked off */
        return watch->traps_to_ignore-- && arm(watch);
    if (kind == WATCH_DEAD_STORES) {
        bool is_dead = !(second.flags & ACCESS_LOADS) && !handover_is_in_stream(watch->address);
        conclude(trap, watch, is_dead ? VERDICT_WASTED : VERDICT_USEFUL, second.instruction);
        return false;
    }
    uint8_t now[ACCESS_WORD];
    const struct element *element = &watch->element;
    if (culprit_is_mpi(trap->context) ||
        shadow_read(&look->memory, element->address, now, element->size) != SHADOW_KNOWN)
        return false;
    if (second.flags & deciding_directions) {
        bool loaded_before_storing = kind == WATCH_SILENT_LOADS && second.flags & ACCESS_STORES;
        conclude(trap, watch,
                 verdict_on_values(element, &second, loaded_before_storing ? watch->latest : now),
                 second.instruction);
        return false;
    }
    memcpy(watch->latest, now, sizeof now);
    return watch->traps_to_ignore-- && arm(watch);
}

static bool attend(const struct trap *trap, struct watch *watch)
{
    enum handover handover = handover_of(watch->claim);
    if (handover == HANDOVER_READ && watch->state == WATCH_WAITING)
        verdict_add(VERDICT_USEFUL, watch->path, 0, watch->weight);
    if (handover != HANDOVER_NONE)
        return false;
    struct watchpoint *point = &trap->watcher->member->points[watch->point.number];
    bool is_own = watch->point.owner == trap->watcher->member;
    if (!point->is_armed || (!is_own && !trap->info))
        return true;
    enum watchpoint_state state = watchpoint_check(point);
    /* Any other signal spoils a timing. */
    if (watch->state == WATCH_TIMING) {
        if (state == WATCHPOINT_TRIGGERED && trap->info && watchpoint_has_sent(point, trap->info))
            timing_end(&trap->watcher->timing, arch_registers(trap->context).ip, trap->arrival_ns);
        return false;
    }
    if (state != WATCHPOINT_TRIGGERED)
        return state == WATCHPOINT_WAITING;
    if (watch->state == WATCH_GUARDING)
        return false;
    return watch->state == WATCH_EXPECTING ? is_own && on_expected_trap(trap, watch)
                                           : on_second_trap(trap, watch);
}

/* One access may trigger several watchpoints. */
static void attend_all(const struct trap *trap)
{
    struct watch *watches = trap->watcher->reservoir->watches;
    for (int guards = 1; guards >= 0; guards--)
        for (struct watch *watch = watches; watch < watches + WATCHPOINT_LIMIT; watch++)
            if ((watch->state == WATCH_GUARDING) == guards && watch->state != WATCH_FREE &&
                !attend(trap, watch))
                reservoir_release(watch);
}

/* False if another thread is at the reservoir. Whoever comes next finds this one's trap unattended,
 * and gives no verdict. */
static bool enter(struct watcher *watcher)
{
    if (watcher->reservoir != &of_team)
        return true;
    if (!team_enter())
        return false;
    for (size_t i = team_refresh() ? 0 : WATCHPOINT_LIMIT; i < WATCHPOINT_LIMIT; i++)
        reservoir_release(&of_team.watches[i]);
    return true;
}

static void leave(const struct watcher *watcher)
{
    if (watcher->reservoir == &of_team)
        team_leave();
}

static bool on_signal(const siginfo_t *info, ucontext_t *context)
{
    struct sampled_thread *thread = info->si_code == POLL_HUP ? sampled_self() : NULL;
    struct trap trap = {thread, thread ? watchers[thread->index] : NULL, context, info,
                        clock_ns(CLOCK_MONOTONIC)};
    for (size_t i = 0; trap.watcher && trap.watcher->tid == thread->tid && i < WATCHPOINT_LIMIT;
         i++) {
        if (watchpoint_has_sent(&trap.watcher->member->points[i], info)) {
            if (enter(trap.watcher)) {
                attend_all(&trap);
                leave(trap.watcher);
            }
            return true;
        }
    }
    return false;
}

/* ---- Samples ---- */

static unsigned traps_before(const struct lookahead *look, const struct pick *pick)
{
    unsigned count = 0;
    const struct access *counted = NULL;
    for (const struct access *access = look->accesses; access->step < pick->access->step;
         access++) {
        if (access->flags & (sampled_direction | ACCESS_STORES) &&
            access_covers(access, pick->address) && (!counted || counted->step != access->step)) {
            counted = access;
            count++;
        }
    }
    return count;
}

static void start_watching(struct watcher *watcher, struct pick pick)
{
    struct lookahead *look = &watcher->look;
    struct reservoir *reservoir = watcher->reservoir;
    /* Each earlier access costs a trap. A watch that is dear for its weight is set less often, and
     * counts for more. */
    unsigned earlier = traps_before(look, &pick);
    double chance = is_by_clock ? 2 * pick.weight.own / pick.weight.sample / (earlier + 1) : 1;
    chance = MINIMUM(chance, 1) * (reservoir == &of_team ? team_chance(period_ns) : 1);
    if (random_next(&watcher->random) >= chance)
        return;
    pick.weight.own /= chance;
    uintptr_t return_slot = lookahead_return_slot(look, pick.access, pick.address);
    record_ref path = lookahead_path(look, pick.access);
    struct watch *watch =
        path ? reservoir_take(reservoir, pick.weight, return_slot, watcher->member) : NULL;
    if (!watch)
        return;
    watch->address = pick.address;
    watch->return_slot = return_slot;
    watch->first = *pick.access;
    watch->path = path;
    watch->element = element_of(pick.access, pick.address);
    watch->traps_to_ignore = earlier;
    handover_claim(watch->claim, pick.address);
    bool is_everywhere = reservoir != &of_team || team_spread(&watch->point, pick.address);
    if (is_everywhere && (look->has_happened ? begin_waiting(watch) : arm(watch)))
        return;
    bool lacks_register = errno != EAGAIN && (!is_everywhere || !owners_point(watch)->id);
    reservoir_release(watch);
    if (lacks_register && !(reservoir->usable = (size_t)(watch - reservoir->watches)))
        SAY_ONCE("a thread has no watchpoint, so some of its waste is missed; raise `ulimit -n`, "
                 "or end the debugger or profiler that holds the debug registers");
}

static bool has_returned(const struct pick *pick, const struct access *later)
{
    return later->flags & ACCESS_RETURNS && pick->address < later->address &&
           pick->address >= pick->access->sp - RED_ZONE;
}

/* False if it takes a watchpoint to tell. */
static bool judge_ahead(struct lookahead *look, const struct pick *pick)
{
    const struct access *first = pick->access, *second = first + 1;
    const struct access *end = look->accesses + look->count;
    for (; second < end; second++) {
        if (second->flags & deciding_directions && access_covers(second, pick->address))
            break;
        if (has_returned(pick, second))
            return true;
    }
    if (second == end)
        return false;
    if (access_repeats(first, second))
        return true;
    enum verdict verdict = second->flags & ACCESS_LOADS ? VERDICT_USEFUL : VERDICT_WASTED;
    if (kind != WATCH_DEAD_STORES) {
        if (!(first->flags & second->flags & ACCESS_HAS_VALUE))
            return false;
        struct element element = element_of(first, pick->address);
        uint8_t later[ACCESS_WORD] = {0};
        for (size_t i = 0; i < element.size; i++)
            if (access_covers(second, element.address + i))
                later[i] = second->value[element.address + i - second->address];
        verdict = verdict_on_values(&element, second, later);
    }
    record_ref first_path = lookahead_path(look, first);
    record_ref second_path = verdict == VERDICT_USEFUL ? 0 : lookahead_path(look, second);
    verdict_add(verdict, first_path, second_path, pick->weight);
    arrays_add(verdict, first_path, second_path, pick->weight, pick->address);
    return true;
}

static size_t sampled_size(const struct lookahead *look, const struct access *access)
{
    return access->flags & sampled_direction && lookahead_may_watch(look, access) ? access->size
                                                                                  : 0;
}

/* Picks one byte from each of PICKS equal parts of the sampled bytes. One of those that the look
 * ahead cannot judge is watched for them all. */
static void judge_sample(struct watcher *watcher, double periods)
{
    struct lookahead *look = &watcher->look;
    size_t total = 0, passed = 0;
    for (size_t i = 0; i < look->sampled_count; i++)
        total += sampled_size(look, &look->accesses[i]);
    /* A clock sample's time is that of all its instructions, however few of them access memory. */
    size_t steps = is_by_clock && total ? look->sampled_steps : 1;
    double weight = periods * (double)total / (double)(ACCESS_WORD * steps);
    const struct access *access = look->accesses;
    struct pick watched = {.weight.sample = weight};
    for (int part = 0; total && part < PICKS; part++) {
        double place = (part + random_next(&watcher->random)) / PICKS;
        size_t byte = MINIMUM((size_t)(place * (double)total), total - 1);
        while (byte >= passed + sampled_size(look, access))
            passed += sampled_size(look, access++);
        struct pick pick = {access, access->address + byte - passed, {weight / PICKS, weight}};
        if (handover_remembers)
            compare_with_memory(look, access, pick.address, pick.weight);
        if (judge_ahead(look, &pick))
            continue;
        watched.weight.own += pick.weight.own;
        if (random_next(&watcher->random) * watched.weight.own < pick.weight.own)
            watched = (struct pick){pick.access, pick.address, watched.weight};
    }
    if (total)
        verdicts_count_try();
    if (watched.access)
        start_watching(watcher, watched);
}

static bool is_timing(const struct reservoir *reservoir)
{
    for (size_t i = 0; i < WATCHPOINT_LIMIT; i++)
        if (reservoir->watches[i].state == WATCH_TIMING)
            return true;
    return false;
}

static void start_timing(struct watcher *watcher, const struct stride *stride)
{
    struct watch *watch =
        reservoir_take(watcher->reservoir, (struct weight){0}, false, watcher->member);
    if (!watch)
        return;
    watch->state = WATCH_TIMING;
    uintptr_t address = timing_plan(&watcher->timing, &watcher->look, stride, sampled_direction);
    if (watchpoint_arm(owners_point(watch), address, 1, true))
        timing_begin(&watcher->timing);
    else
        reservoir_release(watch);
}

static void use_sample(struct watcher *watcher, double periods)
{
    struct stride stride;
    if (!is_by_clock || is_timing(watcher->reservoir) ||
        !timing_find_stride(&watcher->look, sampled_direction, &stride))
        judge_sample(watcher, periods);
    else if (random_next(&watcher->random) >= TIMING_SHARE)
        judge_sample(watcher, periods / (1 - TIMING_SHARE));
    else
        start_timing(watcher, &stride);
}

static struct watcher *watcher_for(const struct sampled_thread *thread)
{
    struct watcher **watcher = &watchers[thread->index];
    struct member *member = team_self();
    if (!member || (!*watcher && !(*watcher = pages_new(sizeof **watcher))))
        return NULL;
    if ((*watcher)->tid != thread->tid) {
        (*watcher)->tid = thread->tid;
        (*watcher)->sample_count = 0;
        (*watcher)->random = hash_add(0, arch_ticks());
        (*watcher)->member = member;
        (*watcher)->reservoir = kind == WATCH_DEAD_STORES ? &of_team : &(*watcher)->own;
        if (kind != WATCH_DEAD_STORES) {
            team_join(member);
            reservoir_start(&(*watcher)->own, (size_t)thread->index * WATCHPOINT_LIMIT);
        }
    }
    return *watcher;
}

static void check_event(const struct sample *sample, struct watcher *watcher)
{
    static bool has_had_address;
    has_had_address |= sample->access.address != 0;
    if (!has_had_address && ++watcher->sample_count == PATIENCE_SAMPLES)
        SAY_ONCE("the event of ODDRANK_SAMPLE tells no addresses, so no waste is found; name one "
                 "that counts loads or stores, or unset it");
}

/* Whether any register is to be had. */
static bool tidy_up(const struct sample *sample, struct watcher *watcher)
{
    struct reservoir *reservoir = watcher->reservoir;
    if (reservoir->sample_count++ % RETRY_SAMPLES == 0)
        reservoir->usable = WATCHPOINT_LIMIT;
    const uint64_t now_ns = clock_ns(CLOCK_MONOTONIC);
    attend_all(&(struct trap){sample->thread, watcher, sample->context, NULL, now_ns});
    /* What was foreseen has not come to pass. */
    for (struct watch *watch = reservoir->watches; watch < reservoir->watches + WATCHPOINT_LIMIT;
         watch++)
        if ((watch->state == WATCH_EXPECTING || watch->state == WATCH_TIMING) &&
            (watch->point.owner == watcher->member || now_ns - watch->taken_ns > FORESIGHT_NS))
            reservoir_release(watch);
    return reservoir->usable;
}

static void on_sample(const struct sample *sample)
{
    struct watcher *watcher = watcher_for(sample->thread);
    if (!watcher || !enter(watcher))
        return;
    bool is_users = sample->path && !sample->is_in_mpi &&
                    accounts_activity(&sample->thread->walk) == RECORD_IN_PROGRAM;
    bool has_registers = tidy_up(sample, watcher);
    leave(watcher);
    if (!is_by_clock)
        check_event(sample, watcher);
    /* Without a register only close pairs would be judged. */
    if (!is_users || !has_registers)
        return;
    double chance = SAMPLE_BUDGET_NS / (watcher->cost_ns + 1);
    if (random_next(&watcher->random) >= chance)
        return;
    uint64_t start_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID);
    (is_by_clock ? lookahead_run : lookahead_take_reported)(&watcher->look, sample);
    if (enter(watcher)) {
        use_sample(watcher, sample->periods / MINIMUM(chance, 1));
        leave(watcher);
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
    kind = watch_settings.kind;
    if (kind == WATCH_NOTHING || kind == WATCH_SHARING || sampler_has_client())
        return;
    struct sample_event *event = sampler_event();
    if (!event->is_clock && !reports_accesses(event)) {
        warn_user("this machine has no precise addresses for the event of ODDRANK_SAMPLE, so the "
                  "CPU clock is sampled, and waste is weighted by time");
        sample_event_parse(event, NULL);
    }
    const unsigned both = ACCESS_LOADS | ACCESS_STORES;
    is_by_clock = event->is_clock;
    sampled_direction = kind == WATCH_SILENT_LOADS ? ACCESS_LOADS : ACCESS_STORES;
    deciding_directions = kind == WATCH_DEAD_STORES ? both : sampled_direction;
    reservoir_start(&of_team, 0);
    verdicts_start(&watch_settings, event);
    if (is_by_clock) {
        period_ns = event->attributes.sample_period;
        timings_start();
    }
    handover_remembers = kind == WATCH_SILENT_STORES && is_by_clock;
    handover_start(HANDOVER_GONE | (kind == WATCH_DEAD_STORES ? HANDOVER_READ : HANDOVER_FILLED));
    arrays_start(kind);
    pthread_atfork(NULL, NULL, stop_in_child);
    signals_listen(on_signal);
    sampler_set_client(on_sample);
}

const struct collector waste_collector = {.start = start};
