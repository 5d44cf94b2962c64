/* Each call of the program's reaches the C library as it is, and what it has set is adopted
 * afterwards. So an action reads back with all that the library and the kernel make of it. */
#include "plugin/runtime/actions.h"

#include <errno.h>
#include <pthread.h>

#include "plugin/runtime/bus_errors.h"
#include "plugin/runtime/signal_stacks.h"
#include "plugin/runtime/waits.h"
#include "plugin/support/masks.h"
#include "plugin/support/next.h"

DEFINE_NEXT(sigaction)

enum { ACTION_COPIES = 4 };

struct action {
    union {
        void (*handler)(int);
        void (*informed_handler)(int, siginfo_t *, void *);
    };
    void (*restorer)(void);
    uint64_t mask;
    int flags;
};

/* An action is replaced as a whole, since a handler may be reading it. */
static LASTING struct kept {
    signal_observer *observer;
    const struct action *action;
    struct action copies[ACTION_COPIES];
    unsigned copies_used;
} kept[NSIG];

/* A child of vfork has actions of its own, but shares our copies. */
static LASTING pid_t owner;

static void dispatch(int number, siginfo_t *info, void *context);

static bool is_function(void (*handler)(int))
{
    return handler != SIG_DFL && handler != SIG_IGN;
}

static bool is_ours(void (*handler)(int))
{
    return handler == ((struct action){.informed_handler = dispatch}).handler;
}

static void keep(int number, struct action action)
{
    struct action *copy =
        &kept[number].copies[FETCH_ADD(kept[number].copies_used, 1) % ACTION_COPIES];
    *copy = action;
    STORE(kept[number].action, copy);
}

bool actions_is_fault(int number)
{
    return number == SIGSEGV || number == SIGBUS || number == SIGFPE || number == SIGILL ||
           number == SIGABRT;
}

static bool needs_dispatch(int number, const struct sigaction *action)
{
    if (is_ours(action->sa_handler))
        return false;
    /* The kernel does not let a fault be ignored, and that one may be the record's. */
    if (action->sa_handler == SIG_IGN)
        return number == SIGBUS && LOAD(kept[number].observer);
    if (is_function(action->sa_handler) && action->sa_flags & SA_ONSTACK)
        return true;
    return LOAD(kept[number].observer) &&
           (action->sa_handler == SIG_DFL || action->sa_flags & SA_RESETHAND ||
            actions_is_fault(number));
}

static void adopt(int number)
{
    struct sigaction found, replaced;
    while (next_sigaction()(number, NULL, &found) == 0 && needs_dispatch(number, &found) &&
           LOAD(owner) == getpid()) {
        keep(number,
             (struct action){
                 {found.sa_handler}, found.sa_restorer, mask_of(&found.sa_mask), found.sa_flags});
        struct sigaction ours = {.sa_sigaction = dispatch, .sa_flags = SA_SIGINFO | SA_ONSTACK};
        ours.sa_flags |= found.sa_flags & (SA_RESTART | SA_NOCLDSTOP | SA_NOCLDWAIT);
        mask_put(&ours.sa_mask, ALL_SIGNALS);
        if (next_sigaction()(number, &ours, &replaced) != 0 ||
            replaced.sa_handler == found.sa_handler)
            return;
        /* Another thread has set one meanwhile. */
        next_sigaction()(number, &replaced, NULL);
    }
}

/* ---- Delivery ---- */

static void call_handler(const struct action *action, int number, siginfo_t *info, void *context)
{
    if (action->flags & SA_SIGINFO)
        action->informed_handler(number, info, context);
    else
        action->handler(number);
}

static bool observe(const struct signal_frame *frame, enum signal_fate fate)
{
    signal_observer *observer = LOAD(kept[frame->info->si_signo].observer);
    return !observer || observer(frame->info, frame->context, fate);
}

static sighandler_t current_handler(int number)
{
    struct sigaction current = {0};
    next_sigaction()(number, NULL, &current);
    return current.sa_handler;
}

/* The signal arrives again on return, so that a core file shows the program's own stack and cause.
 */
static void take_default_action(const struct signal_frame *frame)
{
    int number = frame->info->si_signo;
    sighandler_t current = current_handler(number);
    /* A handler that was set out of sight has jumped to the one that it found. */
    if (is_function(current) && !is_ours(current))
        return;
    if (!observe(frame, FATE_FATAL))
        return;
    next_sigaction()(number, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
    /* After sigsuspend or pselect, the mask to come may block it. */
    sigdelset(&frame->context->uc_sigmask, number);
    if (syscall(SYS_rt_tgsigqueueinfo, getpid(), current_tid(), number, frame->info) != 0)
        raise(number);
}

/* The kernel writes there for us, or says that it cannot. */
static bool has_room(uintptr_t start, uintptr_t end)
{
    for (uintptr_t place = start; place < end; place = (place | (SMALLEST_PAGE - 1)) + 1)
        if (syscall(SYS_rt_sigpending, place, 1) != 0)
            return false;
    return true;
}

static void reset(int number, struct action action)
{
    action.handler = SIG_DFL;
    keep(number, action);
    if (LOAD(kept[number].observer))
        return;
    struct sigaction plain = {.sa_handler = SIG_DFL, .sa_flags = action.flags};
    mask_put(&plain.sa_mask, action.mask);
    next_sigaction()(number, &plain, NULL);
}

/* Go finds our signal stack by a bare system call, and sets none, though its own stacks are tiny.
 * Its runtime is known by the action with which it preempts them. */
static bool has_go_runtime(void)
{
    const int flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART;
    const struct action *action = LOAD(kept[SIGURG].action);
    return action && (action->flags & flags) == flags &&
           (action->mask | SIGNAL_BIT(SIGKILL) | SIGNAL_BIT(SIGSTOP) | ~PROGRAM_SIGNALS) ==
               UINT64_MAX;
}

static void deliver(const struct signal_frame *frame, struct action action, int saved_errno)
{
    int number = frame->info->si_signo;
    uintptr_t end = signal_stack_place_for(frame, action.flags & SA_ONSTACK, has_go_runtime());
    /* After a stack overflow, the kernel would not have run the handler either. */
    if (end && number == SIGSEGV && !has_room(signal_frame_start_below(frame, end), end)) {
        take_default_action(frame);
        return;
    }
    bool is_once = action.flags & SA_RESETHAND;
    if (is_once)
        reset(number, action);
    observe(frame, is_once ? FATE_HANDLED_ONCE : FATE_HANDLED);
    uint64_t mask = waits_mask_at(frame->context) | action.mask |
                    (action.flags & SA_NODEFER ? 0 : SIGNAL_BIT(number));
    errno = saved_errno;
    if (end)
        signal_frame_move(frame, end, action.handler, mask);
    mask_change(SIG_SETMASK, mask);
    call_handler(&action, number, frame->info, frame->context);
}

static void dispatch(int number, siginfo_t *info, void *context)
{
    const struct signal_frame frame = SIGNAL_FRAME(info, context);
    struct action action = *LOAD(kept[number].action);
    /* Such a handler may also call it, even without `info`. Another tool that stands between us and
     * the kernel calls it too, but then the action is ours. */
    if (!signal_frame_is_genuine(&frame) && !is_ours(current_handler(number))) {
        if (is_function(action.handler))
            call_handler(&action, number, info, context);
        return;
    }
    int saved_errno = errno;
    enum bus_error bus = number == SIGBUS ? bus_errors_judge(info, context) : BUS_ERROR_PROGRAMS;
    if (bus == BUS_ERROR_PROGRAMS && is_function(action.handler)) {
        deliver(&frame, action, saved_errno);
        return;
    }
    if (bus != BUS_ERROR_SETTLED && (action.handler != SIG_IGN || info->si_code > 0))
        take_default_action(&frame);
    errno = saved_errno;
}

/* ---- Setting and seeing ---- */

static void own_in_child(void)
{
    owner = getpid();
}

void actions_adopt(void)
{
    pid_t nobody = 0;
    if (COMPARE_SWAP(owner, nobody, getpid()))
        pthread_atfork(NULL, NULL, own_in_child);
    for (int number = 1; number < NSIG; number++)
        adopt(number);
}

void actions_watch(int number, signal_observer *observer)
{
    STORE(kept[number].observer, observer);
    adopt(number);
}

bool actions_is_default(int number)
{
    struct sigaction action;
    return sigaction(number, NULL, &action) == 0 && action.sa_handler == SIG_DFL;
}

static void adopt_if_started(int number)
{
    if (!LOAD(owner))
        return;
    int saved_errno = errno;
    adopt(number);
    errno = saved_errno;
}

EXPORTED int sigaction(int number, const struct sigaction *action, struct sigaction *previous)
{
    int result = next_sigaction()(number, action, previous);
    if (result == 0 && previous && is_ours(previous->sa_handler)) {
        const struct action *programs = LOAD(kept[number].action);
        previous->sa_handler = programs->handler;
        previous->sa_restorer = programs->restorer;
        /* siginterrupt changes that flag out of sight. */
        previous->sa_flags = (programs->flags & ~SA_RESTART) | (previous->sa_flags & SA_RESTART);
        mask_put(&previous->sa_mask, programs->mask);
    }
    if (result == 0 && action)
        adopt_if_started(number);
    return result;
}

static sighandler_t after_setting(int number, sighandler_t previous)
{
    if (is_ours(previous))
        previous = LOAD(kept[number].action)->handler;
    if (previous != SIG_ERR)
        adopt_if_started(number);
    return previous;
}

/* By their symbols, since headers hide some of these, rename one and deprecate another. */
#define STAND_BEFORE_SIGNAL(name)                                                                  \
    EXPORTED sighandler_t name##_wrapper(int number, sighandler_t handler) __asm__(#name);         \
    DEFINE_NEXT_AS(name, __typeof__(&name##_wrapper))                                              \
    sighandler_t name##_wrapper(int number, sighandler_t handler)                                  \
    {                                                                                              \
        return after_setting(number, next_##name()(number, handler));                              \
    }

STAND_BEFORE_SIGNAL(signal)
STAND_BEFORE_SIGNAL(bsd_signal)
STAND_BEFORE_SIGNAL(ssignal)
STAND_BEFORE_SIGNAL(sysv_signal)
STAND_BEFORE_SIGNAL(__sysv_signal)
STAND_BEFORE_SIGNAL(sigset)
