/* What programs do with signals, stacks, descriptors and the loader. Each scenario checks that it
 * sees what it would see alone. */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <iconv.h>
#include <link.h>
#include <poll.h>
#include <setjmp.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/select.h>
#include <sys/signalfd.h>
#include <sys/time.h>
#include <sys/timerfd.h>
#include <sys/wait.h>
#include <ucontext.h>

#include "work.h"

#define FOR_CPU_MS(ms) for (double end = cpu_ms() + (ms); cpu_ms() < end;)

static volatile sig_atomic_t received[NSIG];

static void count(int number)
{
    received[number]++;
}

static void handle(int number, void (*handler)(int), int flags)
{
    struct sigaction action = {.sa_handler = handler, .sa_flags = flags};
    REQUIRE(sigaction(number, &action, NULL) == 0);
}

static sigset_t only(int number)
{
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, number);
    return set;
}

static void wait_often(void)
{
    const struct timespec moment = {0, 1000};
    int timer = timerfd_create(CLOCK_MONOTONIC, 0);
    sigset_t none;
    sigemptyset(&none);
    for (int i = 0; i < 500; i++) {
        uint64_t expiries;
        errno = EDOM;
        spin(30000 + 97 * i);
        REQUIRE(errno == EDOM && nanosleep(&moment, NULL) == 0);
        spin(10000);
        REQUIRE(ppoll(NULL, 0, &moment, &none) == 0);
        timerfd_settime(timer, 0, &(struct itimerspec){.it_value = {0, 50000}}, NULL);
        REQUIRE(i % 2 || poll(&(struct pollfd){timer, POLLIN, 0}, 1, -1) == 1);
        REQUIRE(read(timer, &expiries, sizeof expiries) > 0);
    }
}

/* Without SA_RESTART, a sample that fell into read would end it. */
static void wait_with_own_handler(void)
{
    handle(SIGURG, count, 0);
    wait_often();
    REQUIRE(received[SIGURG] == 0);
}

static sigjmp_buf before_fault;

static void jump_back(int number)
{
    count(number);
    siglongjmp(before_fault, 1);
}

static void handle_signals(void)
{
    struct sigaction before;
    REQUIRE(sigaction(SIGURG, NULL, &before) == 0 && before.sa_handler == SIG_DFL);
    REQUIRE(signal(SIGURG, count) == SIG_DFL);
    handle(SIGTRAP, count, 0);
    handle(SIGPROF, count, SA_RESTART);
    handle(SIGSEGV, jump_back, 0);
    setitimer(ITIMER_PROF, &(struct itimerval){{0, 4000}, {0, 4000}}, NULL);
    volatile char *forbidden = mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    for (volatile int i = 0; i < 50; i++) {
        compute(2);
        raise(SIGURG);
        raise(SIGTRAP);
        if (!sigsetjmp(before_fault, 1))
            *forbidden = 1;
    }
    REQUIRE(received[SIGURG] == 50 && received[SIGTRAP] == 50 && received[SIGSEGV] == 50);
    REQUIRE(received[SIGPROF] > 0);
    handle(SIGURG, count, (int)SA_RESETHAND);
    compute(10);
    raise(SIGURG);
    raise(SIGURG);
    REQUIRE(received[SIGURG] == 51 && signal(SIGURG, SIG_IGN) == SIG_DFL);
}

static void compute_in_handler(int number)
{
    compute(40);
    count(number);
}

/* The stack has room for one signal, and a guard page below it. */
static void *use_small_signal_stack(void *unused)
{
    const size_t page = (size_t)getpagesize();
    const size_t size = (getauxval(AT_MINSIGSTKSZ) ? getauxval(AT_MINSIGSTKSZ) : 4096) + 1024;
    char *pages = mmap(NULL, page + size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    mprotect(pages + page, size, PROT_READ | PROT_WRITE);
    stack_t stack = {.ss_sp = pages + page, .ss_size = size}, seen;
    REQUIRE(sigaltstack(&stack, NULL) == 0);
    compute(20);
    handle(SIGUSR1, compute_in_handler, SA_ONSTACK);
    raise(SIGUSR1);
    REQUIRE(sigaltstack(NULL, &seen) == 0 && seen.ss_sp == stack.ss_sp && seen.ss_size == size);
    return unused;
}

static void use_small_signal_stacks(void)
{
    use_small_signal_stack(NULL);
    pthread_join(start_thread(use_small_signal_stack), NULL);
    REQUIRE(received[SIGUSR1] == 2);
}

static void *expect_no_signal(void *unused)
{
    sigset_t all, none, pending;
    sigfillset(&all);
    sigemptyset(&none);
    compute(30);
    struct pollfd signals = {signalfd(-1, &all, 0), POLLIN, 0};
    REQUIRE(poll(&signals, 1, 0) == 0);
    REQUIRE(sigpending(&pending) == 0 && !sigismember(&pending, SIGURG));
    REQUIRE(sigtimedwait(&all, NULL, &(struct timespec){0}) < 0 && errno == EAGAIN);
    REQUIRE(pselect(0, NULL, NULL, NULL, &(struct timespec){0, 1000}, &none) == 0);
    return unused;
}

static void block_all_and_wait(void)
{
    sigset_t mask;
    int number;
    block_all_signals();
    REQUIRE(sigprocmask(SIG_BLOCK, NULL, &mask) == 0 && sigismember(&mask, SIGURG));
    expect_no_signal(NULL);
    pthread_join(start_thread(expect_no_signal), NULL);
    kill(getpid(), SIGTERM);
    REQUIRE(sigwait(&mask, &number) == 0 && number == SIGTERM);
}

static void *block_amid_samples(void *unused)
{
    sigset_t urgent = only(SIGURG), pending;
    compute(4);
    sigprocmask(SIG_BLOCK, &urgent, NULL);
    compute(1);
    REQUIRE(sigpending(&pending) == 0 && !sigismember(&pending, SIGURG));
    return unused;
}

static void block_by_name(void)
{
    sigset_t urgent = only(SIGURG);
    int number;
    /* A sample is seldom due in the very instant of the change. */
    for (int round = 0; round < 60; round++)
        pthread_join(start_thread(block_amid_samples), NULL);
    compute(30);
    sigprocmask(SIG_BLOCK, &urgent, NULL);
    expect_no_signal(NULL);
    pthread_join(start_thread(expect_no_signal), NULL);
    kill(getpid(), SIGURG);
    usleep(20000);
    REQUIRE(sigwait(&urgent, &number) == 0 && number == SIGURG);
}

static void block_all_then_handle(void)
{
    sigset_t urgent = only(SIGURG);
    block_all_signals();
    compute(30);
    handle(SIGURG, count, 0);
    expect_no_signal(NULL);
    kill(getpid(), SIGURG);
    usleep(20000);
    REQUIRE(received[SIGURG] == 0);
    sigprocmask(SIG_UNBLOCK, &urgent, NULL);
    REQUIRE(received[SIGURG] == 1);
}

static void use_own_libunwind(void)
{
    void *library = dlopen("libunwind.so.8", RTLD_NOW | RTLD_GLOBAL);
    REQUIRE(library);
    int (*trace)(void **, int) = (int (*)(void **, int))dlsym(library, "unw_backtrace");
    void *frames[32];
    int depth = trace(frames, 32);
    FOR_CPU_MS(100)
    for (int i = 0; i < 100; i++)
        REQUIRE(depth > 2 && trace(frames, 32) == depth);
}

static ucontext_t scheduler, coroutines[200];
static size_t running, turns;

static void take_turns(void)
{
    for (;; turns++) {
        spin(20000);
        swapcontext(&coroutines[running], &scheduler);
    }
}

/* Their stacks come and go, each beside a guard page. */
static void use_coroutines(void)
{
    const size_t size = 32768, page = (size_t)getpagesize();
    size_t expected = 0;
    FOR_CPU_MS(150)
    {
        for (size_t i = 0; i < COUNT_OF(coroutines); i++) {
            char *stack = mmap(NULL, page + size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
            mprotect(stack + page, size, PROT_READ | PROT_WRITE);
            getcontext(&coroutines[i]);
            coroutines[i].uc_stack = (stack_t){.ss_sp = stack + page, .ss_size = size};
            makecontext(&coroutines[i], take_turns, 0);
        }
        for (size_t i = 0; i < 3 * COUNT_OF(coroutines); i++)
            swapcontext(&scheduler, &coroutines[running = i % COUNT_OF(coroutines)]);
        for (size_t i = 0; i < COUNT_OF(coroutines); i++)
            munmap((char *)coroutines[i].uc_stack.ss_sp - page, page + size);
        expected += 2 * COUNT_OF(coroutines);
    }
    REQUIRE(turns == expected);
}

static void fork_and_exec(void)
{
    for (int i = 0; i < 10; i++) {
        int status;
        compute(5);
        pid_t child = fork();
        if (child == 0) {
            block_by_name();
            execlp("sh", "sh", "-c", "exit 7", NULL);
        }
        REQUIRE(waitpid(child, &status, 0) == child && WEXITSTATUS(status) == 7);
    }
    unsetenv("ODDRANK_COMMAND_PID");
    execlp("sh", "sh", "-c", "i=0; while [ $i -lt 9000 ]; do i=$((i + 1)); done", NULL);
    REQUIRE(!"exec works");
}

WORKER(after_closing, 100)

static void close_all_descriptors(void)
{
    compute(20);
    for (int descriptor = 3; descriptor < 1024; descriptor++)
        close(descriptor);
    for (int descriptor = 3; descriptor < 20; descriptor++)
        REQUIRE(open("/dev/null", O_RDONLY) == descriptor);
    after_closing(NULL);
    pthread_join(start_thread(after_closing), NULL);
    for (int descriptor = 3; descriptor < 20; descriptor++)
        REQUIRE(close(descriptor) == 0);
}

static int linger(struct dl_phdr_info *object, size_t size, void *unused)
{
    (void)object, (void)size, (void)unused;
    spin(1000);
    return 0;
}

/* iconv's plugins are unloaded by the C library itself. */
static void *hold_locks(void *unused)
{
    static const char *const charsets[] = {"EUC-JP", "KOI8-R", "BIG5", "ISO-8859-2", "GBK"};
    size_t round = 0;
    FOR_CPU_MS(200)
    {
        for (size_t i = 0; i < 300; i++) {
            void *volatile block = malloc(2000 + 100 * i);
            free(block);
        }
        dl_iterate_phdr(linger, NULL);
        void *library = dlopen("libresolv.so.2", RTLD_NOW);
        REQUIRE(library && dlclose(library) == 0);
        char text[500] = "", converted[sizeof text], *from = text, *to = converted;
        size_t left = sizeof text, room = sizeof converted;
        iconv_t converter = iconv_open(charsets[round++ % COUNT_OF(charsets)], "UTF-8");
        if ((intptr_t)converter != -1)
            REQUIRE(iconv(converter, &from, &left, &to, &room) == 0 && !iconv_close(converter));
    }
    return unused;
}

static void use_heap_and_loader(void)
{
    pthread_t other = start_thread(hold_locks);
    hold_locks(NULL);
    pthread_join(other, NULL);
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {{"waits", wait_often},
                                                {"waits-with-handler", wait_with_own_handler},
                                                {"handlers", handle_signals},
                                                {"signal-stacks", use_small_signal_stacks},
                                                {"block-all", block_all_and_wait},
                                                {"block-by-name", block_by_name},
                                                {"block-then-handle", block_all_then_handle},
                                                {"libunwind", use_own_libunwind},
                                                {"coroutines", use_coroutines},
                                                {"exec", fork_and_exec},
                                                {"descriptors", close_all_descriptors},
                                                {"locks", use_heap_and_loader}};
    /* Until the first samples come. */
    usleep(100000);
    compute(20);
    play_scenario(scenarios, COUNT_OF(scenarios), argv[argc - 1]);
    return 0;
}
