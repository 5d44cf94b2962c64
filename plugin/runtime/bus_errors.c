#include "plugin/runtime/bus_errors.h"

#include "plugin/record/mapping.h"
#include "plugin/record/storage.h"
#include "plugin/runtime/signals.h"
#include "plugin/stack/rules.h"
#include "plugin/support/next.h"

DEFINE_NEXT(sigprocmask)
DEFINE_NEXT(pthread_sigmask)

#define BUS SIGNAL_BIT(SIGBUS)

THREAD_LOCAL bool bus_errors_are_open;

static THREAD_LOCAL bool is_lent; /* open only for us */
static THREAD_LOCAL bool was_found_blocked;

enum bus_error bus_errors_judge(const siginfo_t *info, ucontext_t *context)
{
    bool is_fault = info->si_code > 0;
    if (is_fault && storage_abandon((uintptr_t)info->si_addr))
        return BUS_ERROR_SETTLED;
    if (!is_lent)
        return BUS_ERROR_PROGRAMS;
    if (is_fault)
        return BUS_ERROR_FATAL;
    sigaddset(&context->uc_sigmask, SIGBUS);
    if (info->si_code == SI_TKILL)
        raise(SIGBUS);
    else if (syscall(SYS_rt_sigqueueinfo, getpid(), SIGBUS, info) != 0)
        kill(getpid(), SIGBUS);
    return BUS_ERROR_SETTLED;
}

static struct bus_guard lend(void)
{
    struct bus_guard guard = {true, is_lent};
    is_lent = true;
    mask_change(SIG_UNBLOCK, BUS);
    return guard;
}

struct bus_guard bus_errors_open(void)
{
    if (bus_errors_are_open)
        return (struct bus_guard){false};
    bool is_blocked = mapping_is_file() && mask_change(SIG_BLOCK, 0) & BUS;
    /* A jump may bring that mask back, out of sight. */
    was_found_blocked |= is_blocked;
    bus_errors_are_open = !was_found_blocked;
    return is_blocked ? lend() : (struct bus_guard){false};
}

struct bus_guard bus_errors_open_in_handler(const ucontext_t *context)
{
    return mask_of(&context->uc_sigmask) & BUS && mapping_is_file() ? lend()
                                                                    : (struct bus_guard){false};
}

void bus_errors_close(const struct bus_guard *guard)
{
    if (guard->has_opened) {
        mask_change(SIG_BLOCK, BUS);
        is_lent = guard->was_lent;
    }
}

typedef int mask_function(int how, const sigset_t *set, sigset_t *previous);

/* libunwind blocks all signals around its locks, which a sample would need too. */
static int change_unwinders_mask(int how, const sigset_t *set, sigset_t *previous)
{
    uint64_t mask = set ? mask_of(set) : 0;
    if (set && previous)
        mask |= SIGNAL_BIT(RECORDER_SIGNAL);
    uint64_t before = mask_change(set ? how : SIG_BLOCK, mask);
    if (previous)
        mask_put(previous, before);
    return 0;
}

static int change_mask(mask_function *next, int how, const sigset_t *set, sigset_t *previous,
                       const void *caller)
{
    if (rules_is_unwinder((uintptr_t)caller))
        return change_unwinders_mask(how, set, previous);
    if (set && how != SIG_UNBLOCK && mask_of(set) & BUS)
        bus_errors_are_open = false;
    return next(how, set, previous);
}

EXPORTED int sigprocmask(int how, const sigset_t *set, sigset_t *previous)
{
    return change_mask(next_sigprocmask(), how, set, previous, __builtin_return_address(0));
}

EXPORTED int pthread_sigmask(int how, const sigset_t *set, sigset_t *previous)
{
    return change_mask(next_pthread_sigmask(), how, set, previous, __builtin_return_address(0));
}
