#include "plugin/sample/sampler.h"

#include <errno.h>
#include <string.h>

#include "plugin/record/tallies.h"
#include "plugin/runtime/collector.h"
#include "plugin/runtime/heartbeat.h"
#include "plugin/runtime/settings.h"
#include "plugin/runtime/signals.h"
#include "plugin/runtime/sites.h"
#include "plugin/runtime/tasks.h"
#include "plugin/runtime/watchdog.h"
#include "plugin/sample/accounts.h"
#include "plugin/sample/schedule.h"
#include "plugin/support/files.h"
#include "plugin/support/side_stack.h"
#include "plugin/timeline/notes.h"

/* After unwinding, a thread runs this many times as long before it is unwound again. */
enum { REST_FACTOR = 9 };

/* A thread keeps its period for at least so much CPU time. An idle one then costs nothing, and a
 * brief one has the full rate, which its account needs: that ends at its last sample. */
#define SHORTEST_STAGE_NS NS_PER_SECOND

static struct sample_event chosen;
static sample_client *client_of_samples;
static struct tallies samples;
static bool uses_timers, has_opened;

record_ref sampler_path(struct sampled_thread *thread, const struct registers *registers)
{
    thread->walk.depth = 0;
    if (modules_are_changing())
        return 0;
    walk_stack(&thread->walk, registers, WALK_FROM_INTERRUPT);
    return walk_to_path_along(&thread->walk, &thread->trail, REGION_SAMPLES);
}

/* The wall clock is the cheaper to read, and tells when there is no need. */
static void rest_if_slow(struct sampled_thread *thread)
{
    const uint64_t factor = REST_FACTOR + 1;
    if (factor * (clock_ns(CLOCK_MONOTONIC) - thread->sampled_wall_ns) > thread->period)
        thread->rests_until_ns =
            thread->sampled_at_ns +
            factor * (clock_ns(CLOCK_THREAD_CPUTIME_ID) - thread->sampled_at_ns);
}

static void take_sample(struct sample *sample)
{
    struct record_task *entry = sample->thread->entry;
    struct registers registers = arch_registers(sample->context);
    struct thread *caller = current_thread;
    /* The library's own frames would only crowd the record. */
    sample->is_in_mpi = caller && registers.sp < caller->call_sp;
    sample->path = sample->is_in_mpi ? caller->call_path : sampler_path(sample->thread, &registers);
    if (chosen.is_clock)
        rest_if_slow(sample->thread);
    sample->access = sample_source_access(&sample->thread->source);
    FETCH_ADD(*tallies_on(&samples, sample->path, 0), sample->periods);
    if (chosen.is_clock && !sample->is_in_mpi) {
        uint64_t ns = sample->periods * chosen.attributes.sample_period;
        notes_add(NOTE_SAMPLED, sample->path, (float)ns);
        if (caller)
            STORE(caller->sampled_outside_ns, caller->sampled_outside_ns + ns);
    }
    if (entry) {
        enum record_activity activity =
            sample->is_in_mpi ? RECORD_IN_MPI : accounts_activity(&sample->thread->walk);
        entry->samples[activity] += sample->periods;
        entry->spared_samples += sample->thread->stage ? sample->periods - 1 : 0;
    }
    if (client_of_samples)
        client_of_samples(sample);
}

/* Periods that pass while the thread rests go to its next sample. */
static void take_or_skip(struct sampled_thread *thread, ucontext_t *context, unsigned periods)
{
    uint64_t unit = chosen.attributes.sample_period;
    thread->sampled_at_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID);
    thread->sampled_wall_ns = clock_ns(CLOCK_MONOTONIC);
    thread->owed += periods * LOAD(thread->period);
    if (thread->sampled_at_ns >= thread->rests_until_ns && thread->owed >= unit) {
        struct sample sample = {
            .thread = thread, .context = context, .periods = (unsigned)(thread->owed / unit)};
        thread->owed %= unit;
        take_sample(&sample);
    }
}

static bool on_signal(const siginfo_t *info, ucontext_t *context)
{
    struct sampled_thread *thread = sampled_self();
    unsigned periods = thread ? sample_source_periods(&thread->source, info) : 0;
    if (periods && !LOAD(sites_paused))
        take_or_skip(thread, context, periods);
    if (periods && sample_source_spend(&thread->source, info))
        watchdog_tell_of_thread();
    return periods;
}

struct sample_event *sampler_event(void)
{
    static uint64_t read_hash;
    const char *text = option_text("ODDRANK_SAMPLE");
    uint64_t hash = hash_add_bytes(0, text ? text : "", text ? strlen(text) : 0) | 1;
    if (client_of_samples || EXCHANGE(read_hash, hash) == hash)
        return &chosen;
    if (!sample_event_parse(&chosen, text))
        warn_user("ODDRANK_SAMPLE=%s is ignored: %s", text, chosen.problem);
    /* Those of another event would not add up. */
    if (EXCHANGE(has_opened, false)) {
        tallies_clear(&samples);
        settings_note_sampling(RECORD_SAMPLES_NONE, 0);
        uses_timers = false;
    }
    return &chosen;
}

bool sampler_has_client(void)
{
    return client_of_samples != NULL;
}

void sampler_set_client(sample_client *client)
{
    client_of_samples = client;
}

static void start(const struct options *options)
{
    (void)options;
    static const struct record_metric metric = {
        0, RECORD_UNIT_COUNT, RECORD_COMBINE_SUM, RECORD_COMBINE_SUM, true, "samples"};
    if (sampler_event()->is_off || samples.first_metric)
        return;
    tallies_declare(&samples, &metric, 1);
    signals_listen(on_signal);
}

static bool is_beyond_help(int cause)
{
    return cause == ESRCH || cause == EMFILE || cause == ENFILE || cause == ENOMEM;
}

static uint64_t draw(const struct sampled_thread *thread)
{
    return hash_add(hash_add(0, arch_ticks()), (uint64_t)thread->tid);
}

/* The clients' estimates rest on one period. */
static uint64_t current_stage(void)
{
    record_ticks now = LOAD(record_header->heartbeat), start = record_header->start;
    bool may_fall = chosen.is_default && !client_of_samples && now > start;
    return may_fall ? (uint64_t)heartbeat_ns_of(now - start) / SCHEDULE_STAGE_NS : 0;
}

/* True if it does. That must not depend on its samples, or it would bias them. */
static bool enters_stage(struct sampled_thread *thread, uint64_t stage)
{
    uint64_t cpu_ns = thread->stage == stage ? 0 : task_time_ns(thread->tid, TASK_EXACT_TIME);
    if (cpu_ns < thread->drawn_cpu_ns + SHORTEST_STAGE_NS)
        return false;
    thread->stage = stage;
    thread->drawn_cpu_ns = cpu_ns;
    STORE(record_header->sampling.weight, schedule_weight(stage));
    return true;
}

/* With a first period of random length, even threads that live for less than a period get their
 * share of samples, and what a closed source had counted is made up for on average. */
static uint64_t first_period(const struct sampled_thread *thread)
{
    return 1 + draw(thread) % thread->period;
}

static void open_source(struct sampled_thread *thread, bool is_first)
{
    if (is_first)
        STORE(thread->period,
              schedule_period(chosen.attributes.sample_period, thread->stage, draw(thread)));
    struct sample_event event = chosen;
    event.attributes.sample_period = thread->period;
    uint64_t first = is_first && chosen.is_clock ? first_period(thread) : 0;
    if (!uses_timers && !sample_source_open_perf(&thread->source, &event, first, thread->tid) &&
        !has_opened && !is_beyond_help(errno)) {
        if (!chosen.is_clock) {
            warn_user("cannot count the event of ODDRANK_SAMPLE (%s), so the CPU clock is sampled; "
                      "`oddrank doctor` says what this machine can count",
                      strerror(errno));
            sample_event_parse(&chosen, NULL);
            open_source(thread, is_first);
            return;
        }
        uses_timers = true;
    }
    if (thread->source.kind == SOURCE_NONE && chosen.is_clock)
        sample_source_open_timer(&thread->source, thread->period, first_period(thread),
                                 thread->tid);
    if (thread->source.kind != SOURCE_NONE && !has_opened) {
        has_opened = true;
        settings_note_sampling(!chosen.is_clock ? RECORD_SAMPLES_EVENT
                               : uses_timers    ? RECORD_SAMPLES_TIMER
                                                : RECORD_SAMPLES_CLOCK,
                               chosen.attributes.sample_period);
    }
}

static void forget_source(struct sampled_thread *thread)
{
    sample_source_close(&thread->source);
    thread->stage = thread->drawn_cpu_ns = thread->owed = 0;
}

static void has_gone(struct sampled_thread *thread)
{
    forget_source(thread);
    accounts_close(thread);
    thread->rests_until_ns = thread->sampled_wall_ns = 0;
}

/* The program could close descriptors that the watchdog shares with it. */
static void choose_sources(bool has_own_descriptors)
{
    if (has_own_descriptors)
        return;
    if (!chosen.is_off && !chosen.is_clock) {
        warn_user("the event of ODDRANK_SAMPLE needs close_range or unshare, which are forbidden "
                  "here, so the CPU clock is sampled");
        sample_event_parse(&chosen, NULL);
    }
    uses_timers = true;
}

/* True if it is too early to tell. */
static bool provide_source(struct sampled_thread *thread, uint64_t stage)
{
    bool goes_on = thread->source.kind != SOURCE_NONE;
    bool is_first = !goes_on || enters_stage(thread, stage);
    if (!is_first && sample_source_renew(&thread->source))
        return false;
    /* The C library blocks the signal for a moment, as when the thread starts another. */
    if (!goes_on && !signals_may_reach(thread->tid))
        return side_stack_owner(thread->tid) != 0;
    sample_source_close(&thread->source);
    open_source(thread, is_first);
    sample_source_start(&thread->source);
    return false;
}

static void close_sources(void)
{
    struct sampled_thread *thread;
    for (size_t i = 0; (thread = sampled_at(i)); i++)
        forget_source(thread);
}

/* Gives a source to each thread that the signal may reach. */
static bool provide_sources(void)
{
    sampled_refresh(accounts_open, has_gone);
    if (!chosen.is_off && !signals_claim()) {
        warn_user("signal 33 is not the C library's here, so sampling stops");
        chosen.is_off = true;
        close_sources();
    }
    struct sampled_thread *thread;
    uint64_t stage = current_stage();
    bool is_due_again = false;
    for (size_t i = 0; !chosen.is_off && (thread = sampled_at(i)); i++)
        if (thread->tid)
            is_due_again |= provide_source(thread, stage);
    return is_due_again;
}

const struct collector sample_collector = {.start = start,
                                           .enter_watchdog = choose_sources,
                                           .leave_watchdog = close_sources,
                                           .attend_threads = provide_sources,
                                           .update = accounts_update};
