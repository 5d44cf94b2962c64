#include "plugin/support/descriptors.h"

#include <errno.h>
#include <linux/futex.h>
#include <sched.h>
#include <stdlib.h>

#include "plugin/support/files.h"
#include "plugin/support/masks.h"

enum { STACK_SIZE = 128 * 1024 };

static THREAD_LOCAL bool has_own_table;
static int latest_helper;

static bool keep_only_stderr(void)
{
#ifdef SYS_close_range
    const unsigned unshare_first = 1U << 1;
    if (syscall(SYS_close_range, STDERR_FILENO + 1, ~0U, unshare_first) == 0)
        return syscall(SYS_close_range, STDIN_FILENO, STDOUT_FILENO, 0) == 0;
#endif
    /* Linux before 5.9. */
    char status[4096];
    if (syscall(SYS_unshare, CLONE_FILES) != 0)
        return false;
    file_close(STDIN_FILENO);
    file_read_start("/proc/thread-self/status", status, sizeof status);
    const char *line = strstr(status, "FDSize:");
    for (long count = line ? strtol(strchr(line, ':') + 1, NULL, 10) : 0; count-- > 0;)
        if (count != STDERR_FILENO)
            file_close((int)count);
    return true;
}

bool descriptors_make_own(void)
{
    has_own_table = keep_only_stderr();
    return has_own_table;
}

struct attempt {
    bool (*job)(void *argument);
    void *argument;
    bool has_succeeded;
    int cause;
};

/* It shares the thread-local variables of the thread that waits for it. */
static int help(void *argument)
{
    struct attempt *attempt = argument;
    descriptors_make_own();
    attempt->has_succeeded = attempt->job(attempt->argument);
    attempt->cause = errno;
    has_own_table = false;
    return 0;
}

static bool run_in_helper(struct attempt *attempt)
{
    /* Valgrind and QEMU know only the kind of thread that the C library makes. */
    const int kind = CLONE_VM | CLONE_FS | CLONE_FILES | CLONE_SIGHAND | CLONE_THREAD |
                     CLONE_SYSVSEM | CLONE_PARENT_SETTID | CLONE_CHILD_CLEARTID;
    char *stack = pages_new(STACK_SIZE);
    if (!stack)
        return false;
    int is_running = 1;
    uint64_t mask = mask_change(SIG_BLOCK, UINT64_MAX);
    bool has_started =
        clone(help, stack + STACK_SIZE, kind, attempt, &latest_helper, NULL, &is_running) > 0;
    while (has_started && LOAD(is_running))
        syscall(SYS_futex, &is_running, FUTEX_WAIT, 1, NULL, NULL, 0);
    mask_change(SIG_SETMASK, mask);
    pages_free(stack, STACK_SIZE);
    return has_started;
}

bool with_descriptor(bool (*job)(void *argument), void *argument)
{
    struct attempt attempt = {.job = job, .argument = argument};
    if (has_own_table || !run_in_helper(&attempt))
        return job(argument);
    errno = attempt.cause;
    return attempt.has_succeeded;
}

bool descriptors_is_helper(int tid)
{
    return tid == LOAD(latest_helper);
}
