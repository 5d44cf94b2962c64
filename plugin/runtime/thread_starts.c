#include "plugin/runtime/thread_starts.h"

#include <errno.h>
#include <stdlib.h>

#include "plugin/record/job.h"
#include "plugin/runtime/actions.h"
#include "plugin/runtime/signal_stacks.h"
#include "plugin/runtime/watchdog.h"
#include "plugin/support/next.h"
#include "plugin/support/side_stack.h"

/* C11's, whose header older C libraries lack. It returns 0 on success. */
typedef int iso_function(void *argument);
EXPORTED int thrd_create(pthread_t *thread, iso_function *function, void *argument);

DEFINE_NEXT(pthread_create)
DEFINE_NEXT(thrd_create)

/* By the number of the side stack. */
static struct start {
    union {
        void *(*posix)(void *);
        iso_function *iso;
    } function;
    void *argument;
} starts[SIDE_STACK_LIMIT];

static LASTING pthread_once_t decision_once = PTHREAD_ONCE_INIT;
static LASTING bool is_equipping;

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

void thread_starts_equip(void)
{
    if (!EXCHANGE(is_equipping, true))
        actions_adopt();
    int number = side_stack ? -1 : side_stack_reserve();
    if (number >= 0)
        signal_stack_equip(number);
}

__attribute__((constructor)) static void equip_main_thread(void)
{
    int saved_errno = errno;
    if (may_be_rank())
        thread_starts_equip();
    errno = saved_errno;
}

/* Returns the thread's argument. */
static void *arrive(const struct start *start)
{
    void *argument = start->argument;
    signal_stack_equip((int)(start - starts));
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

/* NULL if the thread gets no side stack. */
static struct start *prepare(struct start start)
{
    int saved_errno = errno;
    int number = may_be_rank() ? side_stack_reserve() : -1;
    errno = saved_errno;
    if (number < 0)
        return NULL;
    starts[number] = start;
    return &starts[number];
}

static int conclude(const struct start *start, int result)
{
    if (result != 0)
        side_stack_give_back((int)(start - starts));
    return result;
}

EXPORTED int pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
                            void *(*function)(void *), void *argument)
{
    struct start *start = prepare((struct start){{.posix = function}, argument});
    return start ? conclude(start, next_pthread_create()(thread, attributes, start_posix, start))
                 : next_pthread_create()(thread, attributes, function, argument);
}

int thrd_create(pthread_t *thread, iso_function *function, void *argument)
{
    struct start *start = prepare((struct start){{.iso = function}, argument});
    return start ? conclude(start, next_thrd_create()(thread, start_iso, start))
                 : next_thrd_create()(thread, function, argument);
}

int thread_start_plainly(pthread_t *thread, void *(*function)(void *))
{
    return next_pthread_create()(thread, NULL, function, NULL);
}
