#include "plugin/watch/high_descriptors.h"

#include <errno.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/select.h>

#include "plugin/support/files.h"
#include "plugin/support/next.h"

enum { NAP_NS = 20000 };

static int openings, replacements; /* in progress */
static pid_t opening_process;      /* a child may inherit a count that nobody lowers */
static rlim_t held_count;

DEFINE_NEXT(dup2)
DEFINE_NEXT(dup3)

/* Each side counts itself before it looks at the other, so they never both go on. */
static int add(int *count, int change)
{
    return __atomic_add_fetch(count, change, __ATOMIC_SEQ_CST);
}

static void begin_replacing(void)
{
    add(&replacements, 1);
    const int saved_errno = errno;
    while (add(&openings, 0) && LOAD(opening_process) == getpid())
        syscall(SYS_nanosleep, &(struct timespec){.tv_nsec = NAP_NS}, NULL);
    errno = saved_errno;
}

static int end_replacing(int result)
{
    add(&replacements, -1);
    return result;
}

EXPORTED int dup2(int from, int to)
{
    begin_replacing();
    return end_replacing(next_dup2()(from, to));
}

EXPORTED int dup3(int from, int to, int flags)
{
    begin_replacing();
    return end_replacing(next_dup3()(from, to, flags));
}

/* Only perf events answer this request, so it does nothing to a file of the program's. */
static bool is_event(int descriptor)
{
    return ioctl(descriptor, PERF_EVENT_IOC_ID, &(uint64_t){0}) == 0;
}

static int open_from(int lowest, const struct perf_event_attr *attributes, int tid)
{
    int low = (int)syscall(SYS_perf_event_open, attributes, tid, -1, -1, PERF_FLAG_FD_CLOEXEC);
    if (low < 0)
        return -1;
    int high = fcntl(low, F_DUPFD_CLOEXEC, lowest);
    /* Some programs close every number, open or not. */
    if (is_event(low)) {
        file_close(low);
        return high;
    }
    if (high >= 0)
        file_close(high);
    errno = EAGAIN;
    return -1;
}

/* The program keeps the low numbers, and three quarters of all. */
int high_descriptor_open(const struct perf_event_attr *attributes, int tid)
{
    struct rlimit limit = {0};
    getrlimit(RLIMIT_NOFILE, &limit);
    const rlim_t quarter = limit.rlim_cur / 4;
    int descriptor = -1;
    STORE(opening_process, getpid());
    add(&openings, 1);
    if (FETCH_ADD(held_count, 1) >= quarter)
        errno = EMFILE;
    else if (add(&replacements, 0))
        errno = EAGAIN;
    else
        descriptor = open_from((int)MINIMUM(3 * quarter, FD_SETSIZE), attributes, tid);
    add(&openings, -1);
    if (descriptor < 0)
        FETCH_ADD(held_count, -1);
    return descriptor;
}

void high_descriptor_close(int descriptor, bool is_ours)
{
    if (is_ours)
        file_close(descriptor);
    FETCH_ADD(held_count, -1);
}
