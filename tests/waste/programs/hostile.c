/* Does what could clash with watchpoints, between dead stores. Prints "ok" if all went as usual. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <mpi.h>
#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>

#include "common.h"
#include "plugin/watch/availability.h"

enum { N = 4096, PAGE = 4096, DESCRIPTORS = 1024, COMMON_WORDS = 1 << 17 };

static volatile sig_atomic_t received[NSIG];
static char *guarded;
static uint64_t common_words[COMMON_WORDS];

FILLER(before)
FILLER(after)

static void waste(void (*fill)(volatile uint64_t *, size_t), double seconds)
{
    static _Thread_local uint64_t words[N];
    FOR_SECONDS(seconds)
    {
        for (int i = 0; i < 20; i++) {
            errno = EDOM;
            fill(words, N);
            KEEP(0);
            CHECK(errno == EDOM);
        }
    }
}

static void count(int number)
{
    received[number]++;
    if (number == SIGSEGV)
        mprotect(guarded, PAGE, PROT_READ | PROT_WRITE);
}

static void handlers(void)
{
    static char stack[32768];
    sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
    const int numbers[] = {SIGTRAP, SIGPROF, SIGSEGV, SIGURG};
    for (size_t i = 0; i < 4; i++)
        sigaction(numbers[i], &(struct sigaction){.sa_handler = count, .sa_flags = SA_ONSTACK},
                  NULL);
    setitimer(ITIMER_PROF, &(struct itimerval){{0, 4000}, {0, 4000}}, NULL);
    char *pages =
        mmap(NULL, 9UL * PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    guarded = pages + 8L * PAGE;
    int rounds = 0;
    FOR_SECONDS(0.3)
    {
        mprotect(guarded, PAGE, PROT_NONE);
        before((uint64_t *)pages, N + 1);
        __asm__ volatile("int3");
        rounds++;
    }
    raise(SIGURG);
    CHECK(received[SIGSEGV] == rounds && received[SIGTRAP] == rounds);
    CHECK(received[SIGURG] == 1 && received[SIGPROF] > 0);
}

static void blocked(void)
{
    sigset_t some, all, usual;
    sigemptyset(&some);
    sigaddset(&some, SIGURG);
    sigaddset(&some, SIGTRAP);
    sigfillset(&all);
    for (int i = 0; i < 20; i++) {
        waste(before, 0.005);
        sigprocmask(SIG_BLOCK, i % 2 ? &some : &all, &usual);
        waste(before, 0.005);
        sigprocmask(SIG_SETMASK, &usual, NULL);
    }
}

static void *fill_words(void *unused)
{
    FOR_SECONDS(0.01)
    {
        before(common_words, COMMON_WORDS);
    }
    return unused;
}

/* The words are too many to be judged by looking ahead, so watchpoints are left on them. */
static void pending(void)
{
    sigset_t urgent, waiting;
    sigemptyset(&urgent);
    sigaddset(&urgent, SIGURG);
    for (int i = 0; i < 12; i++) {
        pthread_t other;
        CHECK(pthread_create(&other, NULL, fill_words, NULL) == 0);
        fill_words(NULL);
        pthread_join(other, NULL);
        waste(before, 0.002);
        sigprocmask(SIG_BLOCK, &urgent, NULL);
        before(common_words, COMMON_WORDS);
        CHECK(sigpending(&waiting) == 0 && !sigismember(&waiting, SIGURG));
        sigprocmask(SIG_UNBLOCK, &urgent, NULL);
    }
}

/* Puts a file in the place of every descriptor; nobody else may read it or close it. */
static void descriptors(void)
{
    int lowest = dup(0);
    close(lowest);
    waste(before, 0.1);
    int file = open("/proc/self/exe", O_RDONLY);
    CHECK(file == lowest);
    struct rlimit limit;
    getrlimit(RLIMIT_NOFILE, &limit);
    const int end = limit.rlim_cur > DESCRIPTORS + 64 ? DESCRIPTORS + 32 : (int)limit.rlim_cur - 32;
    for (int i = file + 1; i < end; i++)
        CHECK(dup2(file, i) == i);
    waste(before, 0.1);
    for (int i = file; i < end; i++)
        CHECK(lseek(i, 0, SEEK_CUR) == 0 && close(i) == 0);
}

static int count_events(void)
{
    int events = 0;
    DIR *folder = opendir("/proc/self/fd");
    CHECK(folder);
    for (const struct dirent *entry; (entry = readdir(folder));) {
        char target[64] = "";
        events += readlinkat(dirfd(folder), entry->d_name, target, sizeof target - 1) > 0 &&
                  strstr(target, "perf_event");
    }
    closedir(folder);
    return events;
}

static void children(void)
{
    for (int i = 0; i < 10; i++) {
        waste(before, 0.02);
        int status;
        pid_t child = fork();
        if (!child) {
            waste(before, 0.005);
            if (count_events() == 0)
                execlp("true", "true", NULL);
            _exit(1);
        }
        CHECK(waitpid(child, &status, 0) == child && status == 0);
    }
    CHECK(count_events() > 0);
}

static void *work(void *unused)
{
    waste(before, 0.01);
    return unused;
}

static void start_and_join(void)
{
    for (int round = 0; round < 20; round++) {
        pthread_t ids[3];
        for (int i = 0; i < 3; i++)
            CHECK(pthread_create(&ids[i], NULL, work, NULL) == 0);
        for (int i = 0; i < 3; i++)
            pthread_join(ids[i], NULL);
    }
}

static void threads(void)
{
    start_and_join();
    CHECK(count_events() <= 40);
}

static int is_replacing = 1;

static void *start_threads(void *unused)
{
    start_and_join();
    __atomic_store_n(&is_replacing, 0, __ATOMIC_RELAXED);
    return unused;
}

/* Each new thread opens watchpoints, at first under the number that was just closed. */
static void replacing(void)
{
    const int file = open("/dev/null", O_WRONLY), target = dup(file);
    CHECK(dup2(-1, target) == -1 && errno == EBADF);
    CHECK(dup3(file, file, 0) == -1 && errno == EINVAL);
    pthread_t starter;
    CHECK(pthread_create(&starter, NULL, start_threads, NULL) == 0);
    for (unsigned i = 0; __atomic_load_n(&is_replacing, __ATOMIC_RELAXED); i++) {
        CHECK(close(target) == 0);
        errno = 0;
        CHECK((i % 2 ? dup3(file, target, O_CLOEXEC) : dup2(file, target)) == target && !errno);
        CHECK(fcntl(target, F_GETFD) == (i % 2 ? FD_CLOEXEC : 0) && write(target, "", 1) == 1);
    }
    pthread_join(starter, NULL);
}

static void *sleep_on(void *unused)
{
    pause();
    return unused;
}

static void idle_threads(void)
{
    enum { LIMIT = 2000 };
    CHECK(setrlimit(RLIMIT_NOFILE, &(struct rlimit){LIMIT, LIMIT}) == 0);
    pthread_t ids[300];
    for (size_t i = 0; i < sizeof ids / sizeof *ids; i++)
        CHECK(pthread_create(&ids[i], NULL, sleep_on, NULL) == 0);
    waste(before, 0.3);
    CHECK(count_events() <= LIMIT / 4);
}

static void take_registers(void)
{
    static char places[4];
    for (int i = 0; i < 4; i++) {
        struct perf_event_attr attributes = watchpoint_attributes((uintptr_t)&places[i], 1, true);
        syscall(SYS_perf_event_open, &attributes, 0, -1, -1, 0);
    }
}

/* As a container does. */
static void forbid(void)
{
    struct sock_filter rules[] = {BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0),
                                  BPF_JUMP(BPF_JMP | BPF_JEQ, SYS_perf_event_open, 0, 1),
                                  BPF_STMT(BPF_RET, SECCOMP_RET_ERRNO | EPERM),
                                  BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW)};
    CHECK(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
    CHECK(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){4, rules}) == 0);
}

int main(int argc, char **argv)
{
    const char *name = argc > 1 ? argv[1] : "";
#define CASE(function)                                                                             \
    if (strcmp(name, #function) == 0)                                                              \
    function()
    CASE(handlers);
    CASE(blocked);
    CASE(pending);
    CASE(descriptors);
    CASE(children);
    CASE(threads);
    CASE(replacing);
    CASE(idle_threads);
    CASE(take_registers);
    CASE(forbid);
    if (strcmp(name, "exec") == 0) {
        waste(before, 0.1);
        execlp("env", "env", "-u", "LD_PRELOAD", argv[0], "no-events", NULL);
    }
    if (strcmp(name, "no-events") == 0)
        CHECK(count_events() == 0);
    if (argc > 2)
        MPI_Init(NULL, NULL);
    waste(after, 0.1);
    if (argc > 2)
        MPI_Finalize();
    puts("ok");
    return 0;
}
