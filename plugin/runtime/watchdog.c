#include "plugin/runtime/watchdog.h"

#include <linux/futex.h>
#include <pthread.h>
#include <sched.h>

#include "plugin/runtime/bus_errors.h"
#include "plugin/runtime/collector.h"
#include "plugin/runtime/endings.h"
#include "plugin/runtime/heartbeat.h"
#include "plugin/runtime/memory_use.h"
#include "plugin/runtime/progress.h"
#include "plugin/runtime/sightings.h"
#include "plugin/runtime/snapshots.h"
#include "plugin/runtime/tasks.h"
#include "plugin/runtime/thread_starts.h"
#include "plugin/runtime/threads.h"
#include "plugin/runtime/timeout.h"
#include "plugin/support/descriptors.h"
#include "plugin/support/files.h"
#include "plugin/support/kept_files.h"
#include "plugin/support/masks.h"

#define TICK_NS (250 * NS_PER_MS)
#define PATIENCE_NS (900 * NS_PER_MS)

enum { SEARCH_REPEAT_LIMIT = 16 };

static const struct timespec search_gap = {0, 2 * NS_PER_MS};

/* Looking at the threads is most of a heartbeat's cost, and only a short run needs it so often. */
static bool are_accounts_due(uint64_t beats, bool has_progressed)
{
    enum { EAGER_BEATS = 8, USUAL_GAP = 4, FIRST_MINUTE = 240, LATE_GAP = 12 };
    return beats <= EAGER_BEATS ||
           beats % (beats > FIRST_MINUTE && has_progressed ? LATE_GAP : USUAL_GAP) == 0;
}

static struct options settings;
static pthread_t watchdog;
static bool is_running;
static pid_t owner, watchdog_tid;

enum errand {
    ERRAND_STOP = 1U << 0,
    ERRAND_FIND_THREADS = 1U << 1,
    ERRAND_SETTLE = 1U << 2,
    ERRAND_LOOK = 1U << 3
};
static uint32_t errands;
static uint32_t is_settling;

void watchdog_configure(const struct options *options)
{
    settings = *options;
    uint64_t gap =
        TICK_NS + (record_header->flags & RECORD_SNAPSHOT ? options->snapshot_interval_ns : 0);
    record_header->heartbeat_interval_ms = (uint32_t)(gap / NS_PER_MS);
}

static void sleep_on(uint32_t *word, uint32_t value, uint64_t ns)
{
    const struct timespec limit = {.tv_nsec = (long)ns};
    syscall(SYS_futex, word, FUTEX_WAIT_PRIVATE, value, &limit, NULL, 0);
}

static void wake(uint32_t *word)
{
    syscall(SYS_futex, word, FUTEX_WAKE_PRIVATE, 1, NULL, NULL, 0);
}

static void ask(enum errand errand)
{
    if (!(__atomic_fetch_or(&errands, errand, __ATOMIC_ACQ_REL) & errand))
        wake(&errands);
}

static bool attend_threads(void)
{
    bool is_due_again = false;
    for (const struct collector *const *each = collectors; *each; each++)
        is_due_again |= (*each)->attend_threads && (*each)->attend_threads();
    return is_due_again;
}

/* A thread that is busy just now is looked at again, but not for ever. */
static void find_threads(void)
{
    static unsigned repeats;
    if (attend_threads() && repeats++ < SEARCH_REPEAT_LIMIT)
        SET_BITS(errands, ERRAND_FIND_THREADS);
    else
        repeats = 0;
}

/* Runs errands until the next heartbeat is due. False if it must stop. */
static bool wait_a_tick(void)
{
    uint64_t due = clock_ns(CLOCK_MONOTONIC) + TICK_NS;
    for (uint64_t now; (now = clock_ns(CLOCK_MONOTONIC)) < due;) {
        sleep_on(&errands, 0, due - now);
        uint32_t asked = EXCHANGE(errands, 0);
        if (asked & ERRAND_STOP)
            return false;
        if (asked & ERRAND_LOOK)
            sightings_look_at_main();
        if (asked & ERRAND_SETTLE)
            COLLECTORS_CALL(update, true);
        if (asked & (ERRAND_LOOK | ERRAND_SETTLE)) {
            STORE(is_settling, 0);
            wake(&is_settling);
        }
        if (asked & ERRAND_FIND_THREADS) {
            find_threads();
            /* A program that keeps making threads must not keep us busy. */
            nanosleep(&search_gap, NULL);
        }
    }
    return true;
}

static void note_polling(void)
{
    for (struct thread *thread = threads_first(); thread; thread = thread->next) {
        uint64_t polls = LOAD(thread->entry->failed_polls);
        if (polls != thread->polls_at_heartbeat) {
            thread->polls_at_heartbeat = polls;
            STORE(thread->entry->polled_at, record_header->heartbeat);
            STORE(thread->quiet_poll_limit, 0);
        }
    }
}

/* A thread inherits the floating-point traps of the one that starts it. */
static void mask_traps(void)
{
#ifdef __x86_64__
    enum { ALL_MASKED = 0x1f80 };
    __builtin_ia32_ldmxcsr(ALL_MASKED);
#endif
}

static void *watch(void *unused)
{
    mask_traps();
    STORE(watchdog_tid, current_tid());
    pthread_setname_np(pthread_self(), "oddrank");
    OPEN_BUS_ERRORS(bus_errors_open());
    bool has_own_descriptors = descriptors_make_own();
    if (has_own_descriptors)
        kept_files_start();
    COLLECTORS_CALL(enter_watchdog, has_own_descriptors);
    find_threads();
    memory_use_start();
    uint64_t beats = 0;
    uint64_t progress = 0;
    uint64_t since_call_ns = 0;
    for (uint64_t then = clock_ns(CLOCK_MONOTONIC); wait_a_tick();) {
        uint64_t now = clock_ns(CLOCK_MONOTONIC);
        heartbeat_take();
        /* The time for which a job was suspended is no sign of a hang. */
        since_call_ns = record_header->progress == progress
                            ? since_call_ns + MINIMUM(now - then, 4 * TICK_NS)
                            : 0;
        progress = record_header->progress;
        then = now;
        uint64_t idle_ns = progress_idle_ns(since_call_ns, settings.timeout_ns);
        STORE(record_header->idle_ns, idle_ns);
        note_polling();
        if (are_accounts_due(++beats, !since_call_ns)) {
            attend_threads();
            COLLECTORS_CALL(update, false);
        }
        COLLECTORS_CALL(glance, );
        memory_use_note();
        COLLECTORS_CALL(beat, );
        endings_review();
        sightings_tick(since_call_ns);
        snapshots_tick(&settings, now, idle_ns);
        storage_warn_of_losses();
        timeout_tick(settings.timeout_ns, now, idle_ns);
    }
    COLLECTORS_CALL(leave_watchdog, );
    return unused;
}

/* Returns 0 or the cause. */
static int start(void)
{
    /* It must never be the thread that a signal for the program is given to. */
    uint64_t mask = mask_change(SIG_BLOCK, PROGRAM_SIGNALS | SIGNAL_BIT(SIGBUS));
    STORE(errands, 0);
    owner = getpid();
    int error = thread_start_plainly(&watchdog, watch);
    mask_change(SIG_SETMASK, mask);
    is_running = error == 0;
    return error;
}

void watchdog_start(void)
{
    int error = start();
    if (error)
        warn_user("cannot start a thread: %s; this rank has no heartbeat or timeout",
                  strerror(error));
}

void watchdog_stop(void)
{
    if (!is_running)
        return;
    ask(ERRAND_STOP);
    pthread_join(watchdog, NULL);
    is_running = false;
}

bool watchdog_pause(void)
{
    if (!is_running || owner != getpid())
        return false;
    watchdog_stop();
    /* The kernel lists a thread for a moment after it was joined. */
    uint64_t due = clock_ns(CLOCK_MONOTONIC) + PATIENCE_NS;
    while (task_exists(watchdog_tid) && clock_ns(CLOCK_MONOTONIC) < due)
        sched_yield();
    return true;
}

/* A process whose children get a new PID namespace can make no thread, and will soon fork. */
void watchdog_resume(void)
{
    start();
}

void watchdog_tell_of_thread(void)
{
    if (LOAD(is_running))
        ask(ERRAND_FIND_THREADS);
}

static void await_errand(enum errand errand)
{
    if (!LOAD(is_running) || owner != getpid())
        return;
    heartbeat_take();
    STORE(is_settling, 1);
    ask(errand);
    uint64_t due = clock_ns(CLOCK_MONOTONIC) + PATIENCE_NS;
    for (uint64_t now; LOAD(is_settling) && (now = clock_ns(CLOCK_MONOTONIC)) < due;)
        sleep_on(&is_settling, 1, due - now);
}

void watchdog_settle_accounts(void)
{
    await_errand(ERRAND_SETTLE);
}

void watchdog_look_at_main(void)
{
    await_errand(ERRAND_LOOK);
}
