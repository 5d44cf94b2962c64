/* mix SEED: threads that each take a random course through signals, masks, faults, fibres, forks,
 * libraries and threads of their own. It prints a digest of all that each has seen. */
#include <dlfcn.h>

#include "observe.h"
#include "plugin/oddrank.h"

enum { THREADS = 3, STEPS = 60, ALTERNATE = 64 * 1024 };

static _Thread_local struct {
    unsigned seed;
    uint64_t digest;
    char *guarded, *alternate;
    sigjmp_buf back;
    bool jumps;
} self;

/* A fork copies the loader's locks as they are. */
static pthread_mutex_t loader = PTHREAD_MUTEX_INITIALIZER;

static unsigned pick(unsigned count)
{
    return (unsigned)rand_r(&self.seed) % count;
}

static void see(uint64_t value)
{
    self.digest = (self.digest ^ value) * UINT64_C(0x100000001b3);
}

static void on_signal(int number)
{
    char *here = __builtin_frame_address(0);
    see((uint64_t)number);
    see(own_mask());
    see(here > self.alternate && here < self.alternate + ALTERNATE);
    spin(100000);
    if (number == SIGSEGV && self.jumps)
        siglongjmp(self.back, 1);
    if (number == SIGSEGV)
        mprotect(self.guarded, PAGE, PROT_READ | PROT_WRITE);
}

static const int handled[] = {SIGUSR1, SIGURG, SIGTERM, SIGBUS, SIGFPE, SIGIO, SIGPROF, SIGTRAP};

static void raise_one(void)
{
    int number = handled[pick(COUNT_OF(handled))];
    if (!(own_mask() >> (number - 1) & 1)) {
        raise(number);
        return;
    }
    sigset_t awaited = only(number);
    raise(number);
    see((uint64_t)sigwaitinfo(&awaited, NULL));
}

static void change_mask(void)
{
    static const int ways[] = {SIG_BLOCK, SIG_UNBLOCK, SIG_SETMASK};
    sigset_t set = only(handled[pick(COUNT_OF(handled))]), before;
    if (pick(3) == 0)
        sigfillset(&set);
    sigdelset(&set, SIGSEGV);
    pthread_sigmask(ways[pick(3)], &set, &before);
    see(bits_of(&before));
}

static void change_signal_stack(void)
{
    stack_t stack = {.ss_sp = self.alternate, .ss_size = ALTERNATE}, before;
    stack.ss_flags = pick(2) ? SS_DISABLE : 0;
    see((uint64_t)sigaltstack(&stack, &before));
    see(before.ss_size);
}

static void fault(void)
{
    self.jumps = pick(2);
    mprotect(self.guarded, PAGE, PROT_NONE);
    if (!sigsetjmp(self.back, 1))
        *(volatile char *)self.guarded = 1;
}

static void spin_a_while(void)
{
    spin(1000000);
}

static void use_fibre(void)
{
    see(pick(2) ? run_fibre(spin_a_while, 512) : run_fibre(raise_one, ALTERNATE));
}

static void mark(void)
{
    oddrank_mark("step");
}

static void go_on_in_child(void)
{
    raise_one();
    fault();
    _exit((int)(self.digest % 100));
}

static void use_fork(void)
{
    pthread_mutex_lock(&loader);
    see((uint64_t)status_of_child(go_on_in_child));
    pthread_mutex_unlock(&loader);
}

static void use_loader(void)
{
    pthread_mutex_lock(&loader);
    void *library = dlopen(pick(2) ? "libresolv.so.2" : "libmissing.so", RTLD_NOW);
    mark();
    const char *error = dlerror();
    see(error ? strlen(error) : 0);
    see(library && dlclose(library) == 0);
    pthread_mutex_unlock(&loader);
}

static void sleep_a_while(void)
{
    spin_a_while();
    see((uint64_t)nanosleep(&(struct timespec){0, 200000}, NULL));
}

static void *take_course(void *course);

struct course {
    unsigned seed;
    int steps;
    uint64_t digest;
};

static void use_thread(void)
{
    pthread_t thread;
    struct course course = {pick(1000000), 3, 0};
    REQUIRE(pthread_create(&thread, NULL, take_course, &course) == 0);
    pthread_join(thread, NULL);
    see(course.digest);
}

static void *take_course(void *argument)
{
    static void (*const steps[])(void) = {raise_one,  raise_one, change_mask,  change_signal_stack,
                                          fault,      use_fibre, use_fork,     use_loader,
                                          use_thread, mark,      sleep_a_while};
    struct course *course = argument;
    self.seed = course->seed;
    self.guarded = new_pages(PAGE, PROT_NONE);
    self.alternate = painted(ALTERNATE);
    for (int i = 0; i < course->steps; i++)
        steps[pick(COUNT_OF(steps))]();
    course->digest = self.digest;
    return NULL;
}

int main(int argc, char **argv)
{
    static const int flags[] = {0, SA_ONSTACK, SA_ONSTACK | SA_NODEFER, SA_RESTART};
    REQUIRE(argc == 2);
    self.seed = (unsigned)strtoul(argv[1], NULL, 10);
    for (size_t i = 0; i < COUNT_OF(handled); i++)
        handle(handled[i], on_signal, flags[pick(COUNT_OF(flags))]);
    handle(SIGSEGV, on_signal, flags[pick(COUNT_OF(flags))]);
    /* Its first call looks the recorder up, which clears dlerror. */
    mark();
    struct course courses[THREADS];
    pthread_t threads[THREADS];
    for (size_t i = 0; i < THREADS; i++)
        courses[i] = (struct course){pick(1000000), STEPS, 0};
    for (size_t i = 1; i < THREADS; i++)
        REQUIRE(pthread_create(&threads[i], NULL, take_course, &courses[i]) == 0);
    take_course(&courses[0]);
    for (size_t i = 1; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    for (size_t i = 0; i < THREADS; i++)
        SHOW(courses[i].digest);
    return 0;
}
