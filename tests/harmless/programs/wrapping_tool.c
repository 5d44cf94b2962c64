/* A preloaded tool that puts a handler of its own around each one with SA_SIGINFO. */
#include <dlfcn.h>
#include <signal.h>
#include <stddef.h>

static void (*wrapped[NSIG])(int, siginfo_t *, void *);
static volatile int calls;

static void wrapper(int number, siginfo_t *info, void *context)
{
    wrapped[number](number, info, context);
    calls++;
}

int sigaction(int number, const struct sigaction *action, struct sigaction *previous)
{
    __typeof__(&sigaction) next = (__typeof__(&sigaction))dlsym(RTLD_NEXT, "sigaction");
    void (*before)(int, siginfo_t *, void *) = wrapped[number];
    struct sigaction changed;
    if (action && action->sa_flags & SA_SIGINFO) {
        changed = *action;
        wrapped[number] = action->sa_sigaction;
        changed.sa_sigaction = wrapper;
        action = &changed;
    }
    int result = next(number, action, previous);
    if (result == 0 && previous && previous->sa_sigaction == wrapper)
        previous->sa_sigaction = before;
    return result;
}
