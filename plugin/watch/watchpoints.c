#include "plugin/watch/watchpoints.h"

#include <sys/ioctl.h>

#include "plugin/runtime/signals.h"
#include "plugin/support/basics.h"
#include "plugin/support/files.h"
#include "plugin/watch/availability.h"
#include "plugin/watch/high_descriptors.h"

/* Only perf events answer this request, so it does nothing to a file of the program's. */
static bool is_open(struct watchpoint *point)
{
    uint64_t id = 0;
    if (point->id && (ioctl(point->descriptor, PERF_EVENT_IOC_ID, &id) != 0 || id != point->id)) {
        high_descriptor_close(point->descriptor, false);
        *point = (struct watchpoint){.descriptor = point->descriptor};
    }
    return point->id != 0;
}

static bool open_point(struct watchpoint *point, const struct perf_event_attr *attributes, int tid)
{
    int descriptor = high_descriptor_open(attributes, tid);
    if (descriptor < 0)
        return false;
    *point = (struct watchpoint){.descriptor = descriptor};
    if (fcntl(descriptor, F_SETOWN_EX,
              &(struct f_owner_ex){F_OWNER_TID, tid ? tid : current_tid()}) == 0 &&
        fcntl(descriptor, F_SETSIG, RECORDER_SIGNAL) == 0 &&
        ioctl(descriptor, PERF_EVENT_IOC_ID, &point->id) == 0)
        return true;
    high_descriptor_close(descriptor, true);
    return false;
}

static bool enable(struct watchpoint *point)
{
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
    return enable(point);
}

bool watchpoint_arm(struct watchpoint *point, uintptr_t address, unsigned size, bool sees_loads)
{
    return arm(point, watchpoint_attributes(address, size, sees_loads), 0, true);
}

bool watchpoint_arm_other(struct watchpoint *point, int tid, bool signals, uintptr_t address,
                          bool sees_loads)
{
    /* One that has run out can be started again only while its thread runs. */
    watchpoint_disarm(point);
    if (!point->is_loaded)
        watchpoint_close(point);
    return arm(point, watchpoint_attributes(address, 1, sees_loads), tid, signals);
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

void watchpoint_reload(struct watchpoint *point)
{
    if (!point->is_loaded && is_open(point) && enable(point))
        watchpoint_disarm(point);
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
        high_descriptor_close(point->descriptor, true);
    *point = (struct watchpoint){0};
}
