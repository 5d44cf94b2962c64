/* signals SCENARIO: prints what it sees of actions, masks and their effects. */
#include <poll.h>
#include <spawn.h>
#include <sys/epoll.h>
#include <sys/select.h>
#include <sys/signalfd.h>

#include "observe.h"

#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

sighandler_t bsd_signal(int number, sighandler_t handler);

/* Without this flag, as on aarch64, the field holds garbage. */
enum { HAS_RESTORER = 0x04000000 };

static volatile sig_atomic_t received[NSIG];
static volatile uint64_t mask_in_handler;

static void count(int number)
{
    received[number]++;
    mask_in_handler = own_mask();
}

static const char *name_of(sighandler_t handler)
{
    return handler == SIG_DFL    ? "default"
           : handler == SIG_IGN  ? "ignored"
           : handler == SIG_ERR  ? "error"
           : handler == SIG_HOLD ? "held"
           : handler == count    ? "own"
                                 : "foreign";
}

static void show_action(int number)
{
    struct sigaction action = {0};
    int result = sigaction(number, NULL, &action);
    printf("%d: %d %s %x %llx %d\n", number, result, name_of(action.sa_handler), action.sa_flags,
           (unsigned long long)bits_of(&action.sa_mask),
           action.sa_flags & HAS_RESTORER && action.sa_restorer);
}

static void show_actions(void)
{
    for (int number = 0; number <= NSIG; number++)
        show_action(number);
}

static void set_actions(void)
{
    static const unsigned flags[] = {0, SA_ONSTACK, SA_RESTART | SA_NODEFER, SA_RESETHAND,
                                     SA_SIGINFO | SA_ONSTACK | SA_RESETHAND};
    show_actions();
    for (size_t i = 0; i < COUNT_OF(flags); i++) {
        for (int number = 1; number < NSIG; number++) {
            struct sigaction action = {.sa_handler = count, .sa_flags = (int)flags[i]};
            sigaddset(&action.sa_mask, SIGKILL);
            sigaddset(&action.sa_mask, 1 + (number + (int)i) % 31);
            /* The same struct may take the earlier action. */
            int result = sigaction(number, &action, &action);
            printf("%d %s\n", result, result ? "" : name_of(action.sa_handler));
            show_action(number);
            if (result == 0 && raise(number) == 0)
                printf("%d %llx\n", received[number], (unsigned long long)mask_in_handler);
            show_action(number);
        }
    }
    SHOW(status_of_child(show_actions));
}

static void set_by_older_calls(void)
{
    sighandler_t (*const calls[])(int, sighandler_t) = {signal,      bsd_signal,    ssignal,
                                                        sysv_signal, __sysv_signal, sigset};
    static const int numbers[] = {SIGTERM, SIGSEGV, SIGBUS, SIGURG, SIGIO, SIGKILL, 0, NSIG};
    for (size_t call = 0; call < COUNT_OF(calls); call++) {
        for (size_t i = 0; i < COUNT_OF(numbers); i++) {
            sighandler_t before = calls[call](numbers[i], count);
            show_action(numbers[i]);
            siginterrupt(numbers[i], call % 2 != 0);
            show_action(numbers[i]);
            compute(1);
            if (before != SIG_ERR)
                raise(numbers[i]);
            printf("%s %s %d\n", name_of(before), name_of(calls[call](numbers[i], SIG_DFL)),
                   received[numbers[i] % NSIG]);
        }
    }
    sigignore(SIGTERM);
    show_action(SIGTERM);
}

static void show_mask(void)
{
    printf("%llx\n", (unsigned long long)own_mask());
}

static void *show_mask_in_thread(void *unused)
{
    show_mask();
    return unused;
}

static void set_masks(void)
{
    sigset_t all, before;
    sigfillset(&all);
    for (int number = 1; number < 32; number++) {
        sigset_t one = only(number);
        sigprocmask(SIG_BLOCK, &one, &before);
        show_mask();
        sigprocmask(SIG_BLOCK, &all, NULL);
        sigprocmask(SIG_UNBLOCK, &one, NULL);
        show_mask();
        pthread_sigmask(SIG_SETMASK, &before, NULL);
        show_mask();
    }
    static sigjmp_buf unblocked;
    if (!sigsetjmp(unblocked, 1)) {
        block_all_signals();
        pthread_join(start_thread(show_mask_in_thread), NULL);
        SHOW(status_of_child(show_mask));
        siglongjmp(unblocked, 1);
    }
    show_mask();
    block_all_signals();
    if (!sigsetjmp(unblocked, 1)) {
        sigprocmask(SIG_UNBLOCK, &all, NULL);
        siglongjmp(unblocked, 1);
    }
    show_mask();
    pid_t child;
    posix_spawnp(&child, "grep", NULL, NULL,
                 (char *[]){"grep", "SigBlk", "/proc/self/status", NULL}, environ);
    waitpid(child, NULL, 0);
    SHOW(sigprocmask(-1, &all, NULL));
}

static void await_each(void)
{
    sigset_t all, pending;
    sigfillset(&all);
    block_all_signals();
    int descriptor = signalfd(-1, &all, SFD_NONBLOCK);
    for (int number = 1; number < NSIG; number++) {
        if (number == SIGKILL || number == SIGSTOP || sigismember(&all, number) != 1)
            continue;
        struct signalfd_siginfo got = {0};
        siginfo_t info;
        kill(getpid(), number);
        compute(1);
        sigpending(&pending);
        SHOW(bits_of(&pending));
        SHOW(sigtimedwait(&all, &info, &(struct timespec){1, 0}));
        SHOW(info.si_code);
        raise(number);
        SHOW(read(descriptor, &got, sizeof got));
        SHOW(got.ssi_signo);
    }
    SHOW(sigtimedwait(&all, NULL, &(struct timespec){0}));
}

static pthread_t sleeper;

static void *send_what_is_ignored(void *unused)
{
    static const int numbers[] = {SIGURG, SIGWINCH, SIGCHLD, SIGCONT, SIGPIPE, SIGTERM};
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        compute(10);
        pthread_kill(sleeper, numbers[i]);
    }
    return unused;
}

static void sleep_amid_signals(void)
{
    signal(SIGPIPE, SIG_IGN);
    signal(SIGTERM, SIG_IGN);
    sleeper = pthread_self();
    pthread_t sender = start_thread(send_what_is_ignored);
    SHOW(nanosleep(&(struct timespec){0, 300000000}, NULL));
    pthread_join(sender, NULL);
}

/* The mask that pselect puts back blocks the signal that has just arrived. */
static void terminate_in_pselect(void)
{
    sigset_t none;
    sigemptyset(&none);
    block_all_signals();
    raise(SIGTERM);
    SHOW(pselect(0, NULL, NULL, NULL, NULL, &none));
}

int __ppoll_chk(struct pollfd *set, nfds_t count, const struct timespec *limit,
                const sigset_t *mask, size_t room);

/* Both signals are pending, and the wait's own mask blocks a third. */
static void wait_under_own_mask(void)
{
    sigset_t both = only(SIGUSR1), during = only(SIGALRM);
    sigaddset(&both, SIGUSR2);
    handle(SIGUSR1, count, SA_ONSTACK);
    handle(SIGUSR2, count, SA_ONSTACK);
    sigprocmask(SIG_BLOCK, &both, NULL);
    struct epoll_event event;
    int events = epoll_create1(0);
    for (int way = 0; way < 6; way++) {
        raise(SIGUSR1);
        raise(SIGUSR2);
        int result = way == 0   ? sigsuspend(&during)
                     : way == 1 ? pselect(0, NULL, NULL, NULL, NULL, &during)
                     : way == 2 ? ppoll(NULL, 0, NULL, &during)
                     : way == 3 ? __ppoll_chk(NULL, 0, NULL, &during, 0)
                     : way == 4 ? epoll_pwait(events, &event, 1, -1, &during)
                                : epoll_pwait2(events, &event, 1, NULL, &during);
        printf("%d %d %d %llx\n", result, received[SIGUSR1], received[SIGUSR2],
               (unsigned long long)mask_in_handler);
        show_mask();
    }
}

static void checkpoint_if_default(void)
{
    struct sigaction action;
    sigaction(SIGTERM, NULL, &action);
    if (action.sa_handler == SIG_DFL)
        handle(SIGTERM, count, (int)SA_RESETHAND);
    raise(SIGTERM);
    SHOW(received[SIGTERM]);
    raise(SIGTERM);
}

static void set_in_vfork_child(void)
{
    handle(SIGTERM, count, SA_ONSTACK);
    // NOLINTBEGIN(clang-analyzer-unix.Vfork): as CPython's subprocess does.
    pid_t child = vfork();
    if (child == 0) {
        signal(SIGTERM, SIG_DFL);
        _exit(0);
    }
    // NOLINTEND(clang-analyzer-unix.Vfork)
    waitpid(child, NULL, 0);
    raise(SIGTERM);
    show_action(SIGTERM);
}

/* Then a sample finds no room in the queue. */
static void fill_queue(void)
{
    sigset_t queued = only(SIGRTMIN);
    sigprocmask(SIG_BLOCK, &queued, NULL);
    setrlimit(RLIMIT_SIGPENDING, &(struct rlimit){64, 64});
    while (sigqueue(getpid(), SIGRTMIN, (union sigval){0}) == 0)
        continue;
    SHOW(errno);
    compute(30);
}

WORKER(compute_on, 100)

/* The C library sends the recorder's signal to each thread. */
static void change_user_amid_samples(void)
{
    pthread_t other = start_thread(compute_on);
    int failures = 0;
    for (int i = 0; i < 200; i++) {
        failures += setuid(getuid()) != 0;
        spin(50000);
    }
    pthread_join(other, NULL);
    SHOW(failures);
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {{"actions", set_actions},
                                                {"older-calls", set_by_older_calls},
                                                {"masks", set_masks},
                                                {"await", await_each},
                                                {"sleep", sleep_amid_signals},
                                                {"pselect", terminate_in_pselect},
                                                {"waits", wait_under_own_mask},
                                                {"checkpoint", checkpoint_if_default},
                                                {"vfork", set_in_vfork_child},
                                                {"queue", fill_queue},
                                                {"setuid", change_user_amid_samples}};
    return play_sampled(scenarios, COUNT_OF(scenarios), argv[argc - 1]);
}
