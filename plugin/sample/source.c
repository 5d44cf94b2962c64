#include "plugin/sample/source.h"

#include <errno.h>
#include <sys/ioctl.h>
#include <sys/resource.h>

#include "plugin/runtime/signals.h"
#include "plugin/runtime/tasks.h"
#include "plugin/support/files.h"

enum { TIMER_COOKIE = 0x6f646472, MOST_PRECISE = 2, MOST_CREDIT = 2048, QUEUE_SHARE = 16 };

/* A page of bookkeeping, and one of samples. */
static size_t ring_size(void)
{
    return 2 * (size_t)getpagesize();
}

static int open_event(struct perf_event_attr *attributes, int tid)
{
    return (int)syscall(SYS_perf_event_open, attributes, tid, -1, -1, PERF_FLAG_FD_CLOEXEC);
}

/* As precisely as the processor can count the event. */
static int open_precise(struct perf_event_attr *attributes, int tid)
{
    bool is_chosen = attributes->precise_ip || attributes->type == PERF_TYPE_SOFTWARE;
    for (unsigned level = is_chosen ? attributes->precise_ip : MOST_PRECISE;; level--) {
        attributes->precise_ip = level & 3U;
        int descriptor = open_event(attributes, tid);
        if (descriptor >= 0 || is_chosen || level == 0)
            return descriptor;
    }
}

bool sample_source_open_perf(struct sample_source *source, const struct sample_event *event,
                             uint64_t first_period, int tid)
{
    struct rlimit queue = {0};
    getrlimit(RLIMIT_SIGPENDING, &queue);
    int credit = (int)MINIMUM(queue.rlim_cur / QUEUE_SHARE, MOST_CREDIT);
    errno = EAGAIN;
    if (!credit)
        return false;
    struct perf_event_attr attributes = event->attributes;
    attributes.size = PERF_ATTR_SIZE_VER5;
    attributes.disabled = attributes.exclude_kernel = attributes.exclude_hv = 1;
    attributes.wakeup_events = 1;
    if (first_period)
        attributes.sample_period = first_period;
    attributes.sample_type = event->is_clock ? 0 : PERF_SAMPLE_IP | PERF_SAMPLE_ADDR;
    int descriptor = open_precise(&attributes, tid);
    if (descriptor < 0)
        return false;
    if (!event->is_clock) {
        /* A ring that is mapped read-only is overwritten, so nobody has to empty it. */
        void *ring = pages_map(source->ring, ring_size(), PROT_READ,
                               MAP_SHARED | (source->ring ? MAP_FIXED : 0), descriptor);
        source->ring = ring == MAP_FAILED ? NULL : ring;
    }
    source->credit = first_period ? 1 : credit;
    source->spent = 0;
    source->has_run_out = false;
    source->handle = descriptor;
    STORE(source->kind, SOURCE_PERF);
    if (fcntl(descriptor, F_SETOWN_EX, &(struct f_owner_ex){F_OWNER_TID, tid}) == 0 &&
        fcntl(descriptor, F_SETSIG, RECORDER_SIGNAL) == 0 &&
        fcntl(descriptor, F_SETFL, O_ASYNC) == 0)
        return true;
    int cause = errno;
    sample_source_close(source);
    errno = cause;
    return false;
}

static struct timespec duration_of(uint64_t ns)
{
    return (struct timespec){(time_t)(ns / NS_PER_SECOND), (long)(ns % NS_PER_SECOND)};
}

bool sample_source_open_timer(struct sample_source *source, uint64_t period_ns, uint64_t first_ns,
                              int tid)
{
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID,
                             .sigev_signo = RECORDER_SIGNAL,
                             .sigev_value.sival_int = TIMER_COOKIE,
                             ._sigev_un._tid = tid};
    source->times = (struct itimerspec){duration_of(period_ns), duration_of(first_ns)};
    if (syscall(SYS_timer_create, task_clock(tid, TASK_USER_TIME), &event, &source->handle) != 0)
        return false;
    STORE(source->kind, SOURCE_TIMER);
    return true;
}

void sample_source_start(struct sample_source *source)
{
    long result = 0;
    if (source->kind == SOURCE_TIMER)
        result = syscall(SYS_timer_settime, source->handle, 0, &source->times, NULL);
    else if (source->kind == SOURCE_PERF)
        result = ioctl(source->handle, PERF_EVENT_IOC_REFRESH, source->credit);
    if (result != 0)
        sample_source_close(source);
}

void sample_source_repeat(struct sample_source *source, uint64_t period)
{
    if (ioctl(source->handle, PERF_EVENT_IOC_PERIOD, &period) == 0)
        sample_source_start(source);
    else
        sample_source_close(source);
}

bool sample_source_renew(struct sample_source *source)
{
    if (source->kind != SOURCE_PERF)
        return true;
    if (LOAD(source->has_run_out))
        return false;
    if (2 * LOAD(source->spent) >= source->credit)
        ioctl(source->handle, PERF_EVENT_IOC_REFRESH, EXCHANGE(source->spent, 0));
    return true;
}

void sample_source_close(struct sample_source *source)
{
    if (source->kind == SOURCE_NONE)
        return;
    if (source->kind == SOURCE_PERF) {
        ioctl(source->handle, PERF_EVENT_IOC_DISABLE, 0);
        file_close(source->handle);
    } else {
        syscall(SYS_timer_delete, source->handle);
    }
    STORE(source->kind, SOURCE_NONE);
    /* The thread's handler may still be reading it. */
    if (source->ring)
        pages_map(source->ring, ring_size(), PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED,
                  -1);
}

static bool is_from_descriptor(const siginfo_t *info)
{
    return info->si_code == POLL_IN || info->si_code == POLL_HUP;
}

unsigned sample_source_periods(const struct sample_source *source, const siginfo_t *info)
{
    if (LOAD(source->kind) == SOURCE_PERF)
        return is_from_descriptor(info) && info->si_fd == source->handle;
    /* A timer is looked at only on the kernel's tick. */
    bool is_ours = source->kind == SOURCE_TIMER && info->si_code == SI_TIMER &&
                   info->si_value.sival_int == TIMER_COOKIE;
    return is_ours ? 1 + (unsigned)info->si_overrun : 0;
}

bool sample_source_spend(struct sample_source *source, const siginfo_t *info)
{
    if (info->si_code == POLL_HUP)
        STORE(source->has_run_out, true);
    return info->si_code == POLL_HUP ||
           (info->si_code == POLL_IN && FETCH_ADD(source->spent, 1) == source->credit / 2);
}

struct sample_access sample_source_access(struct sample_source *source)
{
    union {
        struct {
            struct perf_event_header header;
            uint64_t instruction;
            uint64_t address;
        };
        uint64_t words[3];
    } sample;
    const struct perf_event_mmap_page *ring = source->ring;
    uint64_t head = ring ? LOAD(ring->data_head) : 0;
    if (head < sizeof sample)
        return (struct sample_access){0};
    /* Words never straddle the ring's end, though a sample may. */
    const char *data = (const char *)ring + getpagesize();
    for (size_t i = 0; i < COUNT_OF(sample.words); i++) {
        uint64_t offset = (head - sizeof sample + i * sizeof(uint64_t)) % (size_t)getpagesize();
        sample.words[i] = *(const uint64_t *)(data + offset);
    }
    if (sample.header.type != PERF_RECORD_SAMPLE || sample.header.size != sizeof sample)
        return (struct sample_access){0};
    return (struct sample_access){sample.instruction, sample.address,
                                  sample.header.misc & PERF_RECORD_MISC_EXACT_IP};
}
