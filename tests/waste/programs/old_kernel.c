/* Probes for watchpoints under the rule of Linux 4.17 and 4.18: only the address, the length and
 * the type of one can be changed. */
#include <errno.h>
#include <stdarg.h>
#include <sys/syscall.h>

#include "common.h"
#include "plugin/watch/availability.h"

int ioctl(int descriptor, unsigned long request, ...);
int ioctl(int descriptor, unsigned long request, ...)
{
    va_list rest;
    va_start(rest, request);
    const struct perf_event_attr *wanted = va_arg(rest, const struct perf_event_attr *);
    va_end(rest);
    if (request == PERF_EVENT_IOC_MODIFY_ATTRIBUTES) {
        struct perf_event_attr allowed = watchpoint_attributes(
            wanted->bp_addr, (unsigned)wanted->bp_len, wanted->bp_type == HW_BREAKPOINT_RW);
        if (memcmp(&allowed, wanted, sizeof allowed) != 0)
            return errno = EINVAL, -1;
    }
    return (int)syscall(SYS_ioctl, descriptor, request, wanted);
}

int main(void)
{
    const char *obstacle = watch_obstacle();
    puts(obstacle ? obstacle : "available");
    return 0;
}
