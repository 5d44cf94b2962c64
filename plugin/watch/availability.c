#include "config.h"

#include "plugin/watch/availability.h"

#include <errno.h>
#include <sys/ioctl.h>

#include "plugin/support/peek.h"

#ifdef HAVE_WATCH

/* A variable on the stack takes two. */
enum { REGISTERS_NEEDED = 2 };

static const char *explain(int cause)
{
    if (cause == ENOSPC || cause == EBUSY)
        return "the debug registers are taken; end the debugger or profiler that holds them";
    if (cause == EMFILE || cause == ENFILE)
        return "no file descriptor is left for watchpoints; raise `ulimit -n`";
    if (cause == EACCES || cause == EPERM || cause == ENOSYS)
        return "watchpoints are forbidden; set kernel.perf_event_paranoid to 2 or less, and in a "
               "container allow perf_event_open";
    return "this kernel has no watchpoints that can be moved; Linux 4.17 and later have";
}

/* Some hypervisors accept watchpoints and never trigger them. */
static const char *try_out(int descriptor)
{
    static volatile char target;
    struct perf_event_attr attributes = watchpoint_attributes((uintptr_t)&target, 1, true);
    /* Before Linux 4.19, this request refuses a change to `disabled`. */
    if (ioctl(descriptor, PERF_EVENT_IOC_MODIFY_ATTRIBUTES, &attributes) != 0 ||
        ioctl(descriptor, PERF_EVENT_IOC_ENABLE, 0) != 0)
        return explain(errno);
    target = 1;
    uint64_t hits = 0;
    syscall(SYS_read, descriptor, &hits, sizeof hits);
    return hits ? NULL : "watchpoints never trigger here; use a machine that has debug registers";
}

const char *watch_obstacle(void)
{
    char byte;
    if (!peek(&byte, (uintptr_t) "", 1))
        return "process_vm_readv is forbidden; allow it in the container";
    struct perf_event_attr attributes = watchpoint_attributes(0, 1, true);
    int descriptors[REGISTERS_NEEDED];
    size_t count = 0;
    while (count < REGISTERS_NEEDED &&
           (descriptors[count] = (int)syscall(SYS_perf_event_open, &attributes, 0, -1, -1,
                                              PERF_FLAG_FD_CLOEXEC)) >= 0)
        count++;
    const char *obstacle = count < REGISTERS_NEEDED ? explain(errno) : try_out(descriptors[0]);
    while (count)
        close(descriptors[--count]);
    return obstacle;
}

#else

const char *watch_obstacle(void)
{
    return "this build has no watchpoints; they need x86_64, and Zydis 4 at configure";
}

#endif
