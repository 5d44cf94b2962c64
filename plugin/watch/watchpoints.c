#include "plugin/watch/watchpoints.h"

#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/select.h>

#include "plugin/runtime/signals.h"
#include "plugin/support/basics.h"
#include "plugin/support/files.h"
#include "plugin/watch/availability.h"

/* Only perf events answer this request, so it does nothing to a file of the program's. */
static bool is_open(struct watchpoint *point)
{
    uint64_t id = 0;
    if (point->id && (ioctl(point->descriptor, PERF_EVENT_IOC_ID, &id) != 0 || id != point->id))
        *point = (struct watchpoint){.descriptor = point->descriptor};
    return point->id != 0;
}

static bool is_event(int descriptor)
{
    return ioctl(descriptor, PERF_EVENT_IOC_ID, &(uint64_t){0}) == 0;
}

/* The program keeps the low numbers, and three quarters of all. Another of its threads may have put
 * a file of its own at the low one meanwhile. */
static int move_aside(int descriptor)
{
    struct rlimit limit = {0};
    getrlimit(RLIMIT_NOFILE, &limit);
    int lowest = (int)MINIMUM(limit.rlim_cur / 4 * 3, FD_SETSIZE);
    int moved = fcntl(descriptor, F_DUPFD_CLOEXEC, lowest);
    if (is_event(descriptor))
        file_close(descriptor);
    if (moved < 0 || is_event(moved))
        return moved;
    file_close(moved);
    return -1;
}

static bool open_point(struct watchpoint *point, const struct perf_event_attr *attributes, int tid)
{
    int descriptor =
        (int)syscall(SYS_perf_event_open, attributes, tid, -1, -1, PERF_FLAG_FD_CLOEXEC);
    if (descriptor < 0 || (descriptor = move_aside(descriptor)) < 0)
        return false;
    *point = (struct watchpoint){.descriptor = descriptor};
    if (fcntl(descriptor, F_SETOWN_EX,
              &(struct f_owner_ex){F_OWNER_TID, tid ? tid : current_tid()}) == 0 &&
        fcntl(descriptor, F_SETSIG, RECORDER_SIGNAL) == 0 &&
        ioctl(descriptor, PERF_EVENT_IOC_ID, &point->id) == 0)
        return true;
    file_close(descriptor);
    return false;
}

static bool arm(struct watchpoint *point, struct perf_event_attr attributes, int tid, bool signals)
{
    watchpoint_disarm(point);
    if (is_open(point)
            ? ioctl(point->descriptor, PERF_EVENT_IOC_MODIFY_ATTRIBUTES, &attributes) != 0
            : !open_point(point, &attributes, tid))
        return false;
    if (point->signals != signals && fcntl(point->descriptor, F_SETFL, signals ? O_ASYNC : 0) != 0)
        return false;
    point->signals = signals;
    /* Refreshes add up, so one that has not been used must serve again. */
    if (ioctl(point->descriptor, point->is_loaded ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_REFRESH,
              !point->is_loaded) != 0)
        return false;
    /* Newer kernels leave an event stopped once it has run out, until its period is set. */
    if (!point->is_loaded)
        ioctl(point->descriptor, PERF_EVENT_IOC_PERIOD, &(uint64_t){1});
    point->is_armed = point->is_loaded = true;
    return true;
}

bool watchpoint_arm(struct watchpoint *point, uintptr_t address, unsigned size, bool sees_loads)
{
    return arm(point, watchpoint_attributes(address, size, sees_loads), 0, true);
}

bool watchpoint_arm_other(struct watchpoint *point, int tid, bool signals, uintptr_t address)
{
    /* One that has run out can be started again only while its thread runs. */
    watchpoint_disarm(point);
    if (!point->is_loaded)
        watchpoint_close(point);
    return arm(point, watchpoint_attributes(address, 1, true), tid, signals);
}

static bool has_triggered(struct watchpoint *point)
{
    uint64_t hits = point->hits;
    file_read(point->descriptor, &hits, sizeof hits);
    if (hits == point->hits)
        return false;
    point->hits = hits;
    point->is_armed = point->is_loaded = false;
    return true;
}

bool watchpoint_disarm(struct watchpoint *point)
{
    if (!point->is_armed)
        return true;
    if (!is_open(point))
        return false;
    ioctl(point->descriptor, PERF_EVENT_IOC_DISABLE, 0);
    point->is_armed = false;
    return !has_triggered(point);
}

enum watchpoint_state watchpoint_check(struct watchpoint *point)
{
    if (!is_open(point))
        return WATCHPOINT_LOST;
    return has_triggered(point) ? WATCHPOINT_TRIGGERED : WATCHPOINT_WAITING;
}

bool watchpoint_has_sent(const struct watchpoint *point, const siginfo_t *info)
{
    return info->si_code == POLL_HUP && point->descriptor && info->si_fd == point->descriptor;
}

void watchpoint_close(struct watchpoint *point)
{
    if (is_open(point))
        file_close(point->descriptor);
    *point = (struct watchpoint){0};
}
