#include "plugin/runtime/thread_starts.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <sys/resource.h>

#include "plugin/record/job.h"
#include "plugin/runtime/actions.h"
#include "plugin/runtime/bus_errors.h"
#include "plugin/runtime/signal_stacks.h"
#include "plugin/runtime/watchdog.h"
#include "plugin/support/masks.h"
#include "plugin/support/next.h"
#include "plugin/support/side_stack.h"

/* C11's, whose header older C libraries lack. It returns 0 on success. */
typedef int iso_function(void *argument);
EXPORTED int thrd_create(pthread_t *thread, iso_function *function, void *argument);

DEFINE_NEXT(pthread_create)
DEFINE_NEXT(thrd_create)

enum { LARGEST_MAIN_STACK = 1 << 30 };

/* By the number of the side stack. */
static struct start {
    union {
        void *(*posix)(void *);
        iso_function *iso;
    } function;
    void *argument;
    size_t stack_size;
} starts[SIDE_STACK_LIMIT];

static pthread_once_t decision_once = PTHREAD_ONCE_INIT;
static bool is_equipping;

/* Shells and launchers inherit the preload too, and are left alone. A rank makes threads long
 * before MPI_Init, some even before our constructors. */
static void decide(void)
{
    if (next_find("PMPI_Init") || job_is_launched() || getenv("ODDRANK_COMMAND_PID")) {
        actions_adopt();
        STORE(is_equipping, true);
    }
}

static bool may_be_rank(void)
{
    pthread_once(&decision_once, decide);
    return LOAD(is_equipping);
}

static stack_t stack_below(const void *end, size_t size)
{
    return (stack_t){.ss_sp = (char *)end - size, .ss_size = size};
}

/* The program's name lies at the top of the main thread's stack. */
static stack_t own_stack_if_main(void)
{
    struct rlimit limit;
    if (current_tid() != getpid() || getrlimit(RLIMIT_STACK, &limit) != 0)
        return (stack_t){0};
    return stack_below((void *)getauxval(AT_EXECFN), MINIMUM(limit.rlim_cur, LARGEST_MAIN_STACK));
}

void thread_starts_equip(void)
{
    if (!EXCHANGE(is_equipping, true))
        actions_adopt();
    int number = side_stack ? -1 : side_stack_reserve();
    if (number >= 0)
        signal_stack_equip(number, own_stack_if_main());
}

__attribute__((constructor)) static void equip_main_thread(void)
{
    int saved_errno = errno;
    if (may_be_rank())
        thread_starts_equip();
    errno = saved_errno;
}

/* Returns the thread's argument. */
__attribute__((noinline)) static void *arrive(const struct start *start)
{
    void *argument = start->argument;
    signal_stack_equip((int)(start - starts),
                       stack_below(__builtin_dwarf_cfa(), start->stack_size));
    watchdog_tell_of_thread();
    errno = 0;
    return argument;
}

/* These end in tail calls, so that they are in no call path. */
static void *start_posix(void *place)
{
    void *(*function)(void *) = ((struct start *)place)->function.posix;
    return function(arrive(place));
}

static int start_iso(void *place)
{
    iso_function *function = ((struct start *)place)->function.iso;
    return function(arrive(place));
}

static size_t stack_size_of(const pthread_attr_t *attributes)
{
    pthread_attr_t usual;
    size_t size = 0;
    pthread_attr_init(&usual);
    pthread_attr_getstacksize(attributes ? attributes : &usual, &size);
    pthread_attr_destroy(&usual);
    return size;
}

struct launch {
    struct start *place; /* NULL if the thread gets no side stack */
    bool hides_bus_errors;
};

static struct launch prepare(struct start start, const pthread_attr_t *attributes)
{
    int saved_errno = errno;
    int number = may_be_rank() ? side_stack_reserve() : -1;
    struct launch launch = {number < 0 ? NULL : &starts[number], bus_errors_are_hidden()};
    start.stack_size = stack_size_of(attributes);
    if (launch.place)
        *launch.place = start;
    /* The new thread inherits the mask that the program has asked for. */
    if (launch.hides_bus_errors)
        mask_change(SIG_BLOCK, SIGNAL_BIT(SIGBUS));
    errno = saved_errno;
    return launch;
}

static void conclude(struct launch launch, bool has_started)
{
    if (launch.hides_bus_errors)
        mask_change(SIG_UNBLOCK, SIGNAL_BIT(SIGBUS));
    if (launch.place && !has_started)
        side_stack_give_back((int)(launch.place - starts));
}

EXPORTED int pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
                            void *(*function)(void *), void *argument)
{
    struct launch launch =
        prepare((struct start){.function.posix = function, .argument = argument}, attributes);
    int result = launch.place ? next_pthread_create()(thread, attributes, start_posix, launch.place)
                              : next_pthread_create()(thread, attributes, function, argument);
    conclude(launch, result == 0);
    return result;
}

int thrd_create(pthread_t *thread, iso_function *function, void *argument)
{
    struct launch launch =
        prepare((struct start){.function.iso = function, .argument = argument}, NULL);
    int result = launch.place ? next_thrd_create()(thread, start_iso, launch.place)
                              : next_thrd_create()(thread, function, argument);
    conclude(launch, result == 0);
    return result;
}

int thread_start_plainly(pthread_t *thread, void *(*function)(void *))
{
    return next_pthread_create()(thread, NULL, function, NULL);
}
