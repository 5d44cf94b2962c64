/* watch_cost_turns SCRIPT SCRIPT: runs two shell commands by turns, each for a moment while the
 * other is stopped, and prints the CPU seconds and the peak kilobytes of each. Whatever slows the
 * machine slows both, yet the threads of each run side by side as they would alone. */
#include <err.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

/* Long enough that refilling the caches does not count. */
enum { RUNS = 2, TURN_US = 20000 };

struct run {
    pid_t pid; /* 0 once it has ended */
    const char *script;
    struct rusage usage;
};

static void await_stop(struct run *run)
{
    int status;
    if (wait4(run->pid, &status, WUNTRACED, &run->usage) < 0)
        err(1, "wait");
    if (WIFSTOPPED(status))
        return;
    if (status)
        errx(1, "wait status %#x from: %s", (unsigned)status, run->script);
    run->pid = 0;
}

static void start(struct run *run, const char *script)
{
    run->script = script;
    if ((run->pid = fork()) < 0)
        err(1, "fork");
    if (!run->pid) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        raise(SIGSTOP);
        execlp("bash", "bash", "-c", script, (char *)NULL);
        err(1, "bash");
    }
    await_stop(run);
}

static void give_turn(struct run *run)
{
    kill(run->pid, SIGCONT);
    usleep(TURN_US);
    kill(run->pid, SIGSTOP);
    await_stop(run);
}

static double seconds(struct timeval time)
{
    return (double)time.tv_sec + (double)time.tv_usec / 1e6;
}

int main(int count, char **arguments)
{
    if (count != RUNS + 1)
        errx(2, "takes two shell commands");
    struct run runs[RUNS];
    for (int i = 0; i < RUNS; i++)
        start(&runs[i], arguments[i + 1]);
    for (int i = 0; runs[0].pid || runs[1].pid; i = (i + 1) % RUNS)
        if (runs[i].pid)
            give_turn(&runs[i]);
    for (const struct run *run = runs; run < runs + RUNS; run++)
        printf("%.6f %ld%c", seconds(run->usage.ru_utime) + seconds(run->usage.ru_stime),
               run->usage.ru_maxrss, run == runs ? ' ' : '\n');
    return 0;
}
