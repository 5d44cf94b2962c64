#include "plugin/runtime/signals.h"

#include <errno.h>

#include "plugin/runtime/actions.h"
#include "plugin/runtime/bus_errors.h"
#include "plugin/runtime/signal_stacks.h"
#include "plugin/runtime/tasks.h"
#include "plugin/support/side_stack.h"

enum { CLIENT_LIMIT = 5 };

/* The C library's sigaction refuses this signal. */
struct kernel_action {
    void (*handler)(int number, siginfo_t *info, void *context);
    unsigned long flags;
    void (*restorer)(void);
    uint64_t mask;
};

static signal_client *clients[CLIENT_LIMIT];
static LASTING void (*library_handler)(int number, siginfo_t *info, void *context);

struct arrival {
    const siginfo_t *info;
    ucontext_t *context;
};

static void offer(void *argument)
{
    const struct arrival *arrival = argument;
    for (size_t i = 0; i < CLIENT_LIMIT && LOAD(clients[i]); i++)
        if (clients[i](arrival->info, arrival->context))
            return;
}

static void on_signal(int number, siginfo_t *info, void *argument)
{
    ucontext_t *context = argument;
    if (info->si_code == SI_TKILL) {
        LOAD(library_handler)(number, info, context);
        return;
    }
    int saved_errno = errno;
    OPEN_BUS_ERRORS(bus_errors_open_in_handler(context));
    signal_stack_regain(context);
    side_stack_call(offer, &(struct arrival){info, context});
    errno = saved_errno;
}

void signals_listen(signal_client *client)
{
    for (size_t i = 0; i < CLIENT_LIMIT; i++) {
        signal_client *found = NULL;
        if (COMPARE_SWAP(clients[i], found, client) || found == client)
            break;
    }
}

/* In place of a signal that the queue has no room for, the kernel sends SIGIO. */
static bool is_programs_io(const siginfo_t *info, const ucontext_t *context, enum signal_fate fate)
{
    (void)context;
    return fate != FATE_FATAL || info->si_code != SI_KERNEL;
}

bool signals_claim(void)
{
    struct kernel_action action;
    if (syscall(SYS_rt_sigaction, RECORDER_SIGNAL, NULL, &action, sizeof action.mask) != 0 ||
        !(action.flags & SA_SIGINFO))
        return false;
    if (action.handler == on_signal)
        return true;
    actions_watch(SIGIO, is_programs_io);
    STORE(library_handler, action.handler);
    action.handler = on_signal;
    action.flags |= SA_ONSTACK | SA_RESTART;
    action.mask = ALL_SIGNALS;
    return syscall(SYS_rt_sigaction, RECORDER_SIGNAL, &action, NULL, sizeof action.mask) == 0;
}

bool signals_may_reach(int tid)
{
    return side_stack_owner(tid) && !task_blocks_signal(tid, RECORDER_SIGNAL);
}
