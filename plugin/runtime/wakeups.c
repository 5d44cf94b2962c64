#include "plugin/runtime/wakeups.h"

#include <fnmatch.h>
#include <limits.h>
#include <linux/futex.h>
#include <stdio.h>

#include "plugin/record/region.h"
#include "plugin/runtime/blockers.h"
#include "plugin/runtime/segments.h"
#include "plugin/runtime/tasks.h"
#include "plugin/support/peek.h"

#define NEVER UINT64_MAX

enum { DESCRIPTOR_LIMIT = 4096 };

static bool find_device(void)
{
    static const char devices[] = "*/dev/@(nvidia*|kfd|dri/*|dxg|accel*|neuron*|vfio/*|"
                                  "infiniband/*|cxi*|hfi1*)";
    char path[64], name[PATH_MAX];
    bool is_open[DESCRIPTOR_LIMIT] = {0};
    tasks_find_descriptors(is_open, DESCRIPTOR_LIMIT);
    for (int descriptor = 0; descriptor < DESCRIPTOR_LIMIT; descriptor++) {
        if (!is_open[descriptor])
            continue;
        snprintf(path, sizeof path, "/proc/self/fd/%d", descriptor);
        ssize_t size = readlink(path, name, sizeof name - 1);
        name[size > 0 ? size : 0] = '\0';
        if (fnmatch(devices, name, FNM_EXTMATCH) == 0)
            return true;
    }
    return false;
}

static uint64_t after_milliseconds(uint64_t start_ns, uintptr_t limit)
{
    return (int)limit < 0 ? NEVER : start_ns + (uint64_t)(int)limit * NS_PER_MS;
}

/* A timeval is read as a timespec, and so ends a little early. */
static uint64_t after_time(uint64_t start_ns, uintptr_t limit)
{
    struct timespec time;
    if (!limit || !peek(&time, limit, sizeof time) || time.tv_sec > UINT32_MAX)
        return NEVER;
    return start_ns + (uint64_t)time.tv_sec * NS_PER_SECOND + (uint64_t)time.tv_nsec;
}

static uint64_t futex_due_ns(const uintptr_t *arguments, uint64_t start_ns)
{
    if (((int)arguments[1] & FUTEX_CMD_MASK) == FUTEX_WAIT)
        return after_time(start_ns, arguments[3]);
    bool is_real = arguments[1] & FUTEX_CLOCK_REALTIME;
    return after_time(is_real ? clock_ns(CLOCK_MONOTONIC) - clock_ns(CLOCK_REALTIME) : 0,
                      arguments[3]);
}

/* The earliest time at which the clock can end a wait that began after `start_ns`. It is 0 if the
 * thread is in no wait whose end would tell something. */
static uint64_t find_due_ns(int tid, uint64_t start_ns)
{
    struct task_call call;
    struct record_blocker blocker = {.tid = tid};
    if (!task_read_call(tid, &call))
        return 0;
    blocker_read(&blocker, &call);
    if (blocker.kind == RECORD_BLOCKER_SLEEP || blocker.object == RECORD_OBJECT_SOCKET ||
        (blocker.kind == RECORD_BLOCKER_READ && blocker.holder))
        return 0;
    switch (call.number) {
#ifdef SYS_poll /* Newer processors lack these. */
    case SYS_poll:
        return after_milliseconds(start_ns, call.arguments[2]);
    case SYS_select:
        return after_time(start_ns, call.arguments[4]);
    case SYS_epoll_wait:
#endif
    case SYS_epoll_pwait:
        return after_milliseconds(start_ns, call.arguments[3]);
    case SYS_ppoll:
        return after_time(start_ns, call.arguments[2]);
    case SYS_pselect6:
        return after_time(start_ns, call.arguments[4]);
    case SYS_semtimedop:
        return after_time(start_ns, call.arguments[3]);
    case SYS_futex:
        return futex_due_ns(call.arguments, start_ns);
    case SYS_semop:
    case SYS_msgrcv:
    case SYS_read:
        return NEVER;
    default:
        return 0;
    }
}

bool wakeups_have_come(uint64_t now_ns, uint64_t gap_ns)
{
    static uint64_t run_ns, looked_ns, due_ns, sought_ns;
    static bool has_device;
    int tid = record_header->pid;
    uint64_t before_ns = EXCHANGE(looked_ns, now_ns), ran_ns = task_time_ns(tid, TASK_EXACT_TIME);
    if (EXCHANGE(run_ns, ran_ns) == ran_ns)
        return false;
    bool was_woken = clock_ns(CLOCK_MONOTONIC) < due_ns;
    due_ns = find_due_ns(tid, before_ns);
    if (!was_woken && now_ns - sought_ns >= gap_ns) {
        sought_ns = now_ns;
        has_device = find_device();
        was_woken = segments_have_changed_outside_mpi();
    }
    return was_woken || has_device;
}
