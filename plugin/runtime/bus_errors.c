#include "plugin/runtime/bus_errors.h"

#include "plugin/record/storage.h"
#include "plugin/runtime/signals.h"
#include "plugin/stack/rules.h"
#include "plugin/support/next.h"

DEFINE_NEXT(sigprocmask)
DEFINE_NEXT(pthread_sigmask)

#define BUS SIGNAL_BIT(SIGBUS)

static THREAD_LOCAL bool is_kept_open;
static THREAD_LOCAL struct bus_state state;

/* siglongjmp and the end of a handler change the mask out of sight, which the rest of it shows. */
static bool is_hidden_in(uint64_t mask)
{
    return state.is_hidden && !(state.rest_of_mask & ~mask);
}

static void hide(uint64_t mask)
{
    state = (struct bus_state){true, mask & PROGRAM_SIGNALS};
    mask_change(SIG_UNBLOCK, BUS);
}

enum bus_error bus_errors_judge(const siginfo_t *info, ucontext_t *context)
{
    bool is_fault = info->si_code > 0;
    if (is_fault && storage_abandon((uintptr_t)info->si_addr))
        return BUS_ERROR_SETTLED;
    if (!is_hidden_in(mask_of(&context->uc_sigmask)))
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

void bus_errors_open(void)
{
    is_kept_open = storage_is_mapped();
    uint64_t mask = is_kept_open ? mask_change(SIG_BLOCK, 0) : 0;
    if (mask & BUS)
        hide(mask);
}

bool bus_errors_are_hidden(void)
{
    return state.is_hidden && is_hidden_in(mask_change(SIG_BLOCK, 0));
}

void bus_errors_close(void)
{
    if (bus_errors_are_hidden())
        mask_change(SIG_BLOCK, BUS);
    is_kept_open = state.is_hidden = false;
}

struct bus_state bus_errors_open_in_handler(const ucontext_t *context)
{
    struct bus_state before = state;
    if (mask_of(&context->uc_sigmask) & BUS && storage_is_mapped())
        hide(0);
    return before;
}

void bus_errors_leave_handler(struct bus_state before)
{
    state = before;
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
    if (!is_kept_open)
        return next(how, set, previous);
    const uint64_t named = set ? mask_of(set) : 0;
    if (!state.is_hidden && !(named & BUS))
        return next(how, set, previous);

    uint64_t before = mask_change(SIG_BLOCK, 0);
    bool was_hidden = is_hidden_in(before);
    if (was_hidden)
        mask_change(SIG_BLOCK, BUS);
    state.is_hidden = false;
    int result = next(how, set, previous);
    uint64_t after = mask_change(SIG_BLOCK, 0);
    /* Where it was blocked already, as in its own handler, it stays so. */
    if (after & BUS && !(before & BUS))
        hide(was_hidden ? after & state.rest_of_mask : after);
    return result;
}

EXPORTED int sigprocmask(int how, const sigset_t *set, sigset_t *previous)
{
    return change_mask(next_sigprocmask(), how, set, previous, __builtin_return_address(0));
}

EXPORTED int pthread_sigmask(int how, const sigset_t *set, sigset_t *previous)
{
    return change_mask(next_pthread_sigmask(), how, set, previous, __builtin_return_address(0));
}
