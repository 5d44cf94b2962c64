#include "plugin/runtime/runtime.h"

#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "plugin/record/mapping.h"
#include "plugin/record/naming.h"
#include "plugin/record/output_folder.h"
#include "plugin/record/roster.h"
#include "plugin/runtime/bus_errors.h"
#include "plugin/runtime/candidates.h"
#include "plugin/runtime/collector.h"
#include "plugin/runtime/endings.h"
#include "plugin/runtime/fork_warning.h"
#include "plugin/runtime/heartbeat.h"
#include "plugin/runtime/settings.h"
#include "plugin/runtime/siblings.h"
#include "plugin/runtime/sites.h"
#include "plugin/runtime/thread_starts.h"
#include "plugin/runtime/watchdog.h"
#include "plugin/stack/rules.h"
#include "plugin/support/files.h"
#include "plugin/support/loader.h"
#include "plugin/support/peek.h"
#include "plugin/support/side_stack.h"
#include "plugin/support/statics.h"

static pthread_once_t start_once = PTHREAD_ONCE_INIT;
static bool is_forbidden;
static bool is_on;
static pid_t candidate; /* this process, if it may be a rank without MPI */
static pid_t recorded;  /* the process that has begun a record */
static bool is_starting_as_rank;
static bool is_before_mpi; /* it is recorded as a launcher's rank, and has not called MPI_Init */
static struct options options;
static uint64_t options_at_start; /* their hash */

static void describe_process(void)
{
    const char *run = getenv("ODDRANK_RUN");
    strncat(record_header->run, run ? run : "", sizeof record_header->run - 1);
    gethostname(record_header->host, sizeof record_header->host - 1);
    record_header->pid = getpid();
    settings_note_command();
}

/* MPI knows nothing of RANK, so a helper that starts MPI must not take its rank's record. */
static struct job_place guess_place(void)
{
    bool is_as_rank =
        (record_header->flags & (RECORD_LAUNCHED | RECORD_USES_MPI)) == RECORD_LAUNCHED;
    return job_is_plain() && !is_as_rank ? (struct job_place){0, 1} : job_guess_place();
}

static bool take_place(struct job_place place)
{
    char job[32];
    job_name(job, sizeof job, place.size, record_header->start_unix_ns);
    record_header->world_size = place.size;
    enum storage_joining joining =
        storage_join_host(job, place, options.snapshot_interval_ns, options.timeout_ns);
    if (joining == STORAGE_FAILED)
        return false;
    watchdog_configure(&options);
    /* The first rank of a host has looked into the folder for all. */
    bool may_have_rival = !roster || roster->has_rivals || rivals_include_ancestor();
    if (!is_starting_as_rank && (!is_on || record_header->flags & RECORD_USES_MPI) &&
        may_have_rival)
        rivals_give_way(output_folder_path(), place, CLAIM_MPI);
    if (record_header->flags & RECORD_USES_MPI || !(record_header->flags & RECORD_LAUNCHED))
        rivals_dismiss_wrapper(option_folder(), place);
    rivals_dismiss_launcher(output_folder_path());
    return joining == STORAGE_JOINED || storage_name(job, place.rank);
}

static void stop_in_child(void)
{
    is_on = false;
    current_thread = NULL;
    storage_disown();
    peek_tid = 0;
    /* The child may be the one that calls MPI. */
    if (is_before_mpi)
        statics_restore();
}

/* It sees our calls to the C library but not our atomics, so it would report races and fail the
 * program. It also holds signals back. */
extern void thread_sanitizer(void) __asm__("__tsan_init") __attribute__((weak));

static void open_record(void *unused)
{
    (void)unused;
    options = options_read();
    options_at_start = options_hash();
    naming_set_contested(is_starting_as_rank);
    int job_size = is_starting_as_rank || job_is_plain() ? 1 : job_guess_place().size;
    if (!storage_open(options.folder, options.storage, options.size_limit, job_size))
        return;
    heartbeat_start();
    describe_process();
    SET_BITS(record_header->flags, is_starting_as_rank ? RECORD_LAUNCHED : 0);
    is_before_mpi = is_starting_as_rank;
    sites_start();
    rules_start();
    settings_note_environment();
    COLLECTORS_CALL(start, &options);
    watchdog_configure(&options);
    heartbeat_take();
    pthread_atfork(NULL, fork_warning_expect, stop_in_child);
    is_on = take_place(guess_place()) && threads_start();
    if (is_on)
        endings_start();
}

static void start(void)
{
    STORE(recorded, getpid());
    if (is_forbidden)
        return;
    if (thread_sanitizer) {
        warn_user("a program built with ThreadSanitizer is not recorded");
        return;
    }
    thread_starts_equip();
    struct loader_error error = loader_take_error();
    side_stack_call(open_record, NULL);
    loader_return_error(error);
}

bool runtime_start(void)
{
    pthread_once(&start_once, start);
    return is_on;
}

bool runtime_is_on(void)
{
    return LOAD(is_on);
}

struct bid {
    enum claim claim;
    bool has_won;
};

static void ask_rivals(void *argument)
{
    struct bid *bid = argument;
    bid->has_won = rivals_give_way(LOAD(is_on) ? output_folder_path() : option_folder(),
                                   job_guess_place(), bid->claim);
    /* A program may yet change its folder or its settings, so it is too early to complain. */
    if (bid->has_won && bid->claim == CLAIM_STARTED)
        bid->has_won = output_folder_can_open(option_folder());
}

static bool outbids_rivals(enum claim claim)
{
    struct bid bid = {claim, false};
    side_stack_call(ask_rivals, &bid);
    return bid.has_won;
}

static void start_as_rank(enum claim claim)
{
    if (thread_sanitizer || !outbids_rivals(claim) || !statics_save())
        return;
    is_starting_as_rank = true;
    thread_attach();
    is_starting_as_rank = false;
}

/* The command that `oddrank run` started is recorded even if it never calls MPI, and so is a
 * process that a launcher gave a rank. */
__attribute__((constructor)) static void start_without_mpi(void)
{
    int saved_errno = errno;
    enum candidacy candidacy = candidacy_find();
    candidate = candidacy == CANDIDATE_NEVER ? 0 : getpid();
    if (candidacy == CANDIDATE_AT_ONCE && !LOAD(recorded))
        start_as_rank(CLAIM_STARTED);
    else if (job_is_command())
        thread_attach();
    errno = saved_errno;
}

static void move_record(const char *folder)
{
    if (storage_renew(folder, options.storage, options.size_limit) && take_place(guess_place()))
        watchdog_start();
}

static void take_place_again(void *unused)
{
    (void)unused;
    char folder[PATH_MAX];
    snprintf(folder, sizeof folder, "%s", output_folder_path());
    watchdog_stop();
    move_record(folder);
}

bool runtime_may_claim(void)
{
    return LOAD(is_on) || (candidate && !LOAD(recorded));
}

void runtime_claim(uint32_t flags)
{
    enum claim claim = flags & RECORD_LISTENS ? CLAIM_LISTENS : CLAIM_TALKS;
    static enum claim best_bid;
    /* The watchdog lasts only as long as the thread that starts it. */
    bool may_bid = claim > best_bid && current_tid() == candidate;
    if (may_bid)
        best_bid = claim;
    if (may_bid && !LOAD(recorded))
        start_as_rank(claim);
    if (!LOAD(is_on) || recorded != getpid())
        return;
    OPEN_BUS_ERRORS(bus_errors_open());
    bool is_new = (LOAD(record_header->flags) & flags) != flags;
    SET_BITS(record_header->flags, flags);
    /* A launcher's record has gone with none in its place, and must stay away. */
    if (may_bid && naming_is_displaced() && access(mapping_path(), F_OK) == 0 &&
        outbids_rivals(claim))
        side_stack_call(take_place_again, NULL);
    else if (is_new && record_header->flags & RECORD_LAUNCHED)
        runtime_flush();
}

/* The settings of an MPI rank are those that it has at MPI_Init. */
static void become_mpi_rank(void *unused)
{
    (void)unused;
    SET_BITS(record_header->flags, RECORD_USES_MPI);
    settings_note_environment();
    if (options_hash() != options_at_start) {
        watchdog_stop();
        options = options_read();
        struct loader_error error = loader_take_error();
        COLLECTORS_CALL(start, &options);
        loader_return_error(error);
        move_record(options.folder);
    } else if (naming_is_displaced() || storage_wants_host(guess_place().size)) {
        take_place_again(NULL);
    }
    naming_set_contested(false);
    if (!roster)
        runtime_flush();
}

static void claim_for_mpi(void)
{
    int saved_errno = errno;
    if (EXCHANGE(is_before_mpi, false))
        side_stack_call(become_mpi_rank, NULL);
    SET_BITS(record_header->flags, RECORD_USES_MPI);
    errno = saved_errno;
}

/* Libraries import mpi4py in a worker of torchrun, whose MPI then has no peers. */
static bool is_in_job_without_mpi(void)
{
    struct record_header header;
    int neighbour = record_header->rank ? record_header->rank - 1 : 1;
    return LOAD(is_before_mpi) && job_is_plain() && !naming_is_displaced() &&
           (job_has_plain_launcher() || sibling_read(neighbour, &header));
}

void runtime_begin_mpi(void)
{
    if (!is_in_job_without_mpi())
        claim_for_mpi();
}

void runtime_forbid(void)
{
    is_forbidden = true;
    if (EXCHANGE(is_on, false)) {
        watchdog_stop();
        naming_remove();
    }
}

bool runtime_set_place(struct job_place place)
{
    if (place.size == 1 && LOAD(is_before_mpi))
        return false;
    claim_for_mpi();
    SET_BITS(record_header->flags, RECORD_INITIALIZED);
    if (place.rank != record_header->rank || place.size != record_header->world_size) {
        watchdog_stop();
        take_place(place);
        watchdog_start();
    }
    if (record_header->flags & RECORD_LAUNCHED)
        naming_tidy();
    return true;
}

static void flush(void *unused)
{
    (void)unused;
    heartbeat_take();
    storage_flush(STORAGE_URGENT);
}

void runtime_flush(void)
{
    OPEN_BUS_ERRORS(bus_errors_open());
    side_stack_call(flush, NULL);
}
