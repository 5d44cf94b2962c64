/* faults SCENARIO: faults that the program survives, and those that end it in its handler. */
#include "observe.h"

static volatile char *guarded;
static sigjmp_buf back;

FRAME static void fault(void)
{
    *guarded = 1;
}

static void protect_and_fault(void)
{
    mprotect((void *)guarded, PAGE, PROT_NONE);
    fault();
}

static void open_page(int number)
{
    (void)number;
    mprotect((void *)guarded, PAGE, PROT_READ | PROT_WRITE);
}

static void open_page_and_rearm(int number)
{
    handle(number, open_page_and_rearm, (int)SA_RESETHAND);
    open_page(number);
}

static void jump_back(int number)
{
    siglongjmp(back, number);
}

static void *probe(void *unused)
{
    if (!sigsetjmp(back, 1))
        protect_and_fault();
    return unused;
}

static void survive(void)
{
    handle(SIGSEGV, open_page, 0);
    for (int i = 0; i < 1000; i++)
        protect_and_fault();
    handle(SIGSEGV, open_page_and_rearm, (int)SA_RESETHAND);
    for (int i = 0; i < 1000; i++)
        protect_and_fault();
    handle(SIGSEGV, jump_back, 0);
    pthread_join(start_thread(probe), NULL);
    probe(NULL);
}

static void survive_and_vanish(void)
{
    survive();
    syscall(SYS_exit_group, 0);
}

static void survive_and_leave_quickly(void)
{
    survive();
    quick_exit(3);
}

static void survive_and_abort(void)
{
    survive();
    abort();
}

static void survive_abort(void)
{
    handle(SIGABRT, jump_back, 0);
    if (!sigsetjmp(back, 1))
        abort();
}

static void survive_abort_and_vanish(void)
{
    survive_abort();
    usleep(900000);
    syscall(SYS_exit_group, 0);
}

static void do_nothing(int number)
{
    (void)number;
}

static void abort_past_handler(void)
{
    handle(SIGABRT, do_nothing, 0);
    abort();
}

static void raise_again(int number)
{
    signal(number, SIG_DFL);
    raise(number);
}

static void leave(int number)
{
    _exit(60 + number);
}

static void abort_now(int number)
{
    (void)number;
    abort();
}

static void hang_until_killed(int number)
{
    usleep(100000 * (unsigned)number);
    raise(SIGKILL);
}

#define DIE_IN(name, handler, flags)                                                               \
    static void name(void)                                                                         \
    {                                                                                              \
        handle(SIGSEGV, handler, (int)(flags));                                                    \
        protect_and_fault();                                                                       \
    }

DIE_IN(die_by_raising, raise_again, 0)
DIE_IN(die_by_leaving, leave, 0)
DIE_IN(die_by_aborting, abort_now, 0)
DIE_IN(die_by_returning, do_nothing, SA_RESETHAND)
DIE_IN(die_by_hanging, hang_until_killed, SA_RESETHAND)

FRAME static void *overflow(void *unused)
{
    volatile char frame[256];
    frame[0] = 1;
    if (frame[0])
        overflow(unused);
    NO_TAIL_CALL();
    return unused;
}

/* The handler has no stack to run on. */
static void overflow_in_worker(void)
{
    handle(SIGSEGV, leave, 0);
    pthread_join(start_thread(overflow), NULL);
}

static void overflow_with_signal_stack(void)
{
    static char stack[65536];
    setrlimit(RLIMIT_STACK, &(struct rlimit){8 << 20, 8 << 20});
    sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
    handle(SIGSEGV, leave, SA_ONSTACK);
    overflow(NULL);
}

static void read_past_file(void)
{
    guarded = mmap(NULL, PAGE, PROT_WRITE, MAP_SHARED, memfd_create("empty", 0), 0);
    fault();
}

static void fault_while_blocked(void)
{
    handle(SIGBUS, leave, 0);
    block_all_signals();
    read_past_file();
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {{"survive", survive},
                                                {"survive-vanish", survive_and_vanish},
                                                {"survive-quick", survive_and_leave_quickly},
                                                {"survive-abort", survive_and_abort},
                                                {"abort-survived", survive_abort},
                                                {"abort-vanish", survive_abort_and_vanish},
                                                {"abort-handled", abort_past_handler},
                                                {"raise", die_by_raising},
                                                {"leave", die_by_leaving},
                                                {"abort", die_by_aborting},
                                                {"return", die_by_returning},
                                                {"hang", die_by_hanging},
                                                {"overflow", overflow_in_worker},
                                                {"overflow-handled", overflow_with_signal_stack},
                                                {"bus", read_past_file},
                                                {"bus-blocked", fault_while_blocked}};
    guarded = new_pages(PAGE, PROT_NONE);
    return play_sampled(scenarios, COUNT_OF(scenarios), argv[argc - 1]);
}
