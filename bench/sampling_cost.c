/* Prints the microseconds for which a sample interrupts a stack 20 frames deep, the samples in a
 * second of CPU time, and the microseconds that the recorder's thread runs in a second. */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum { DEPTH = 20, PAUSE_US = 2, SIGNAL_FRAME_REACH = 16384 };

static stack_t signal_stack; /* the recorder's, which only a bare system call shows */
static double seconds, paused_us;
static long samples, timed_samples;

static double now_us(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec * 1e6 + (double)now.tv_nsec / 1e3;
}

/* A signal leaves its frame at the top of the signal stack. */
static int was_signalled(void)
{
    static const char clean[SIGNAL_FRAME_REACH];
    char *top = (char *)signal_stack.ss_sp + signal_stack.ss_size - sizeof clean;
    if (memcmp(top, clean, sizeof clean) == 0)
        return 0;
    memset(top, 0, sizeof clean);
    return 1;
}

static long switches(void)
{
    struct rusage usage;
    getrusage(RUSAGE_THREAD, &usage);
    return usage.ru_nivcsw;
}

/* Pauses in which another process had the core are not timed. */
static void time_pauses(void)
{
    for (double end = now_us(CLOCK_THREAD_CPUTIME_ID) + seconds * 1e6;
         now_us(CLOCK_THREAD_CPUTIME_ID) < end;) {
        long switches_before = switches();
        samples += was_signalled();
        double then, now = now_us(CLOCK_MONOTONIC);
        do {
            then = now;
            now = now_us(CLOCK_MONOTONIC);
        } while (now - then < PAUSE_US);
        if (!was_signalled())
            continue;
        samples++;
        if (switches() == switches_before) {
            timed_samples++;
            paused_us += now - then;
        }
    }
}

// NOLINTNEXTLINE(misc-no-recursion)
__attribute__((noinline)) static void descend(int depth)
{
    if (depth)
        descend(depth - 1);
    else
        time_pauses();
    __asm__ volatile("" ::: "memory");
}

static double others_us(void)
{
    return now_us(CLOCK_PROCESS_CPUTIME_ID) - now_us(CLOCK_THREAD_CPUTIME_ID);
}

int main(int argc, char **argv)
{
    seconds = argc > 1 ? strtod(argv[1], NULL) : 1;
    if (syscall(SYS_sigaltstack, NULL, &signal_stack) != 0 || !signal_stack.ss_size) {
        fputs("the recorder has given this thread no signal stack\n", stderr);
        return 1;
    }
    usleep(300000);
    double start = now_us(CLOCK_MONOTONIC), others_before = others_us();
    descend(DEPTH);
    if (!timed_samples) {
        fputs("no sample could be timed\n", stderr);
        return 1;
    }
    printf("%.1f %.0f %.0f\n", paused_us / (double)timed_samples, (double)samples / seconds,
           (others_us() - others_before) * 1e6 / (now_us(CLOCK_MONOTONIC) - start));
    return 0;
}
