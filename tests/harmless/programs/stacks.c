/* stacks SCENARIO: prints whether anything has written below its stacks, and where handlers run. */
#include <execinfo.h>
#include <fenv.h>
#include <limits.h>
#include <threads.h>

#include "observe.h"
#include "plugin/oddrank.h"

enum { TINY = 512, ALTERNATE = 64 * 1024 };

static void spin_for_long(void)
{
    spin(30000000);
}

static void *use_tiny_fibre(void *unused)
{
    SHOW(run_fibre(spin_for_long, TINY));
    return unused;
}

static int use_tiny_fibre_iso(void *unused)
{
    use_tiny_fibre(unused);
    return 42;
}

static sigset_t notified;

/* The C library starts this thread out of sight. */
static void on_notice(union sigval unused)
{
    use_tiny_fibre(unused.sival_ptr);
    kill(getpid(), SIGUSR1);
}

static void use_fibres(void)
{
    use_tiny_fibre(NULL);
    pthread_join(start_thread(use_tiny_fibre), NULL);
    thrd_t iso;
    int result;
    REQUIRE(thrd_create(&iso, use_tiny_fibre_iso, NULL) == thrd_success);
    thrd_join(iso, &result);
    SHOW(result);

    timer_t timer;
    notified = only(SIGUSR1);
    sigprocmask(SIG_BLOCK, &notified, NULL);
    struct sigevent notice = {.sigev_notify = SIGEV_THREAD, .sigev_notify_function = on_notice};
    REQUIRE(timer_create(CLOCK_MONOTONIC, &notice, &timer) == 0);
    timer_settime(timer, 0, &(struct itimerspec){.it_value = {0, 1}}, NULL);
    sigwait(&notified, &result);
#pragma omp parallel num_threads(2)
    use_tiny_fibre(NULL);
}

static void mark(void)
{
    oddrank_mark("on a fibre");
}

/* A new call path is unwound, and its libraries are looked up. */
static void mark_on_fibre(void)
{
    mark();
    SHOW(run_fibre(mark, 2048));
}

static char *lowest_sp;

static void *spin_at_top(void *unused)
{
    lowest_sp = __builtin_frame_address(0);
    spin_for_long();
    return unused;
}

static void use_small_thread(void)
{
    const size_t size = 4 * (size_t)PTHREAD_STACK_MIN;
    char *stack = painted(size);
    pthread_attr_t attributes;
    pthread_t thread;
    pthread_attr_init(&attributes);
    pthread_attr_setstack(&attributes, stack, size);
    REQUIRE(pthread_create(&thread, &attributes, spin_at_top, NULL) == 0);
    pthread_join(thread, NULL);
    SHOW(is_untouched(stack, (size_t)(lowest_sp - stack) - 1024));
}

static void *wait_at(void *barrier)
{
    pthread_barrier_wait(barrier);
    return NULL;
}

/* More than there are side stacks, and then one that must get a used one. */
static void use_many_threads(void)
{
    static pthread_t threads[1100];
    pthread_barrier_t barrier;
    pthread_attr_t small;
    pthread_attr_init(&small);
    pthread_attr_setstacksize(&small, PTHREAD_STACK_MIN);
    pthread_barrier_init(&barrier, NULL, COUNT_OF(threads) + 1);
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        REQUIRE(pthread_create(&threads[i], &small, wait_at, &barrier) == 0);
    pthread_join(start_thread(use_tiny_fibre), NULL);
    wait_at(&barrier);
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        pthread_join(threads[i], NULL);
}

WORKER(after_many, 50)

static void use_many_then_one(void)
{
    use_many_threads();
    pthread_join(start_thread(after_many), NULL);
}

static char *alternate, *interrupted;

static void show_signal_stack(void)
{
    stack_t stack;
    sigaltstack(NULL, &stack);
    printf("flags %d, size %zu, %s\n", stack.ss_flags, stack.ss_size,
           stack.ss_sp == alternate ? "own"
           : stack.ss_sp            ? "foreign"
                                    : "none");
}

static void tell_place(int number, siginfo_t *info, void *context)
{
    char *here = __builtin_frame_address(0);
    void *frames[64];
    bool is_alternate = alternate && here > alternate && here < alternate + ALTERNATE;
    printf("%d %d, %d frames, on the %s stack\n", number, info->si_signo, backtrace(frames, 64),
           is_alternate                                       ? "signal"
           : here < interrupted && here > interrupted - 65536 ? "ordinary"
                                                              : "wrong");
    show_signal_stack();
    if (is_alternate)
        SHOW(sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL));
    fesetround(FE_UPWARD);
    compute(3);
    if (number == SIGUSR1)
        raise(SIGFPE);
    else
        sigaddset(&((ucontext_t *)context)->uc_sigmask, SIGHUP);
}

static void raise_with_each_flag(void)
{
    for (int flags = 0; flags < 4; flags++) {
        struct sigaction action = {.sa_sigaction = tell_place};
        action.sa_flags = SA_SIGINFO | (flags & 1 ? SA_ONSTACK : 0);
        sigaction(SIGUSR1, &action, NULL);
        action.sa_flags = SA_SIGINFO | (flags & 2 ? SA_ONSTACK : 0);
        sigaction(SIGFPE, &action, NULL);
        interrupted = __builtin_frame_address(0);
        fesetround(FE_DOWNWARD);
        raise(SIGUSR1);
        raise(SIGFPE);
        SHOW(fegetround() == FE_DOWNWARD);
        SHOW(own_mask());
    }
}

static void *place_handlers_here(void *unused)
{
    alternate = NULL;
    show_signal_stack();
    raise_with_each_flag();
    SHOW(sigaltstack(&(stack_t){.ss_sp = &unused, .ss_size = 16}, NULL));
    SHOW(errno);
    alternate = painted(ALTERNATE);
    sigaltstack(&(stack_t){.ss_sp = alternate, .ss_size = ALTERNATE}, NULL);
    compute(20);
    SHOW(is_untouched(alternate, ALTERNATE));
    raise_with_each_flag();
    sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL);
    show_signal_stack();
    return unused;
}

static void place_handlers(void)
{
    place_handlers_here(NULL);
    pthread_join(start_thread(place_handlers_here), NULL);
}

static void use_much_stack(int number)
{
    volatile char locals[1 << 20];
    for (size_t i = 0; i < sizeof locals; i += PAGE)
        locals[i] = (char)number;
}

static void raise_both(void)
{
    SHOW(raise(SIGUSR1) + raise(SIGSEGV));
}

static void handle_with_much_stack(void)
{
    handle(SIGUSR1, use_much_stack, SA_ONSTACK);
    handle(SIGSEGV, use_much_stack, 0);
    raise_both();
    SHOW(run_fibre(raise_both, 2 << 20));
}

static sigjmp_buf back;

static void jump_back(int number)
{
    siglongjmp(back, number);
}

FRAME static void jump_down(void)
{
    if (!sigsetjmp(back, 1))
        raise(SIGUSR1);
    show_signal_stack();
}

/* A fortified longjmp refuses to go to a lower address, unless it leaves the signal stack. */
static void jump_from_signal_stack(void)
{
    char above[ALTERNATE];
    alternate = above;
    sigaltstack(&(stack_t){.ss_sp = above, .ss_size = sizeof above}, NULL);
    handle(SIGUSR1, jump_back, SA_ONSTACK);
    jump_down();
    alternate = NULL;
    sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL);
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {
        {"fibres", use_fibres},          {"mark", mark_on_fibre},
        {"thread", use_small_thread},    {"many", use_many_then_one},
        {"handlers", place_handlers},    {"much", handle_with_much_stack},
        {"jump", jump_from_signal_stack}};
    return play_sampled(scenarios, COUNT_OF(scenarios), argv[argc - 1]);
}
