#include "plugin/runtime/traffic.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>

#include "plugin/record/region.h"
#include "plugin/runtime/tasks.h"
#include "plugin/support/files.h"
#include "plugin/support/kept_files.h"

enum {
    KIB = 1024,
    TRICKLE_PER_SECOND = 16 * KIB,
    STEP = 64 * KIB, /* so much more than a trickle is progress */
    SMALL_FILE = 64 * KIB,
    SMALL_WRITE = KIB,     /* a log line or a status */
    SMALL_MESSAGE = 64,    /* libraries wake their threads with less */
    EDGE_PAGES = 8 * KIB,  /* a write dirties up to two pages that it does not fill */
    WRITEBACK_SECONDS = 5, /* the kernel cleans a mapped record at most this often */
    FAMILY_LIMIT = 64,
    BUSY_SHARE = 10,
    KNOWN_FILES = 1024,
    DESCRIPTOR_LIMIT = 4096, /* higher ones show only in the counters of the process */
};

struct counters {
    uint64_t read, written, writes; /* by system calls */
    uint64_t fetched, dirtied;      /* from and for storage, through a mapping too */
    uint64_t delegated_ns;          /* the processor time of descendants */
};

bool traffic_is_measured;

static uint64_t noted, discount;
static uint64_t streamed[DESCRIPTOR_LIMIT];

static struct measurement {
    struct counters counters;
    uint64_t resident, resident_growth;
    uint64_t record_allowance;
    uint64_t backlog; /* what a trickle has not yet carried away */
    bool knows_offsets;
} last;

static uint64_t excess(uint64_t amount, uint64_t allowance)
{
    return amount > allowance ? amount - allowance : 0;
}

void traffic_note_message(ssize_t size, int flags)
{
    if (size >= SMALL_MESSAGE && !(flags & MSG_PEEK))
        FETCH_ADD(noted, (uint64_t)size);
}

/* A file's start counts once: many small files are progress, and one that is read again is not. */
static void note_if_new_file(int descriptor)
{
    static uint64_t known[KNOWN_FILES];
    int saved_errno = errno;
    struct stat status;
    if (fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode)) {
        uint64_t file = hash_add(status.st_dev, status.st_ino);
        if (EXCHANGE(known[file % KNOWN_FILES], file) != file)
            FETCH_ADD(noted, (uint64_t)MINIMUM(status.st_size, SMALL_FILE));
    }
    errno = saved_errno;
}

void traffic_note_stream(ssize_t size, int descriptor)
{
    if (size > SMALL_WRITE)
        note_if_new_file(descriptor);
    if (size >= SMALL_MESSAGE && (unsigned)descriptor < DESCRIPTOR_LIMIT)
        FETCH_ADD(streamed[descriptor], (uint64_t)size);
}

void traffic_note_at(ssize_t size, off64_t offset)
{
    static off64_t previous;
    if (size > 0 && offset > SMALL_FILE - size && EXCHANGE(previous, offset) != offset)
        FETCH_ADD(noted, (uint64_t)size);
}

void traffic_discount(uint64_t size)
{
    FETCH_ADD(discount, size);
}

static void add_counters(struct counters *sum, const char *path, int sign)
{
    char text[512];
    kept_file_read(path, text, sizeof text);
    sum->read += sign * number_after(text, "rchar:");
    sum->written += sign * number_after(text, "wchar:");
    sum->writes += sign * number_after(text, "syscw:");
    sum->fetched += sign * number_after(text, "\nread_bytes:");
    sum->dirtied += sign * number_after(text, "\nwrite_bytes:");
}

/* Of all threads but the watchdog. */
static struct counters read_own_counters(void)
{
    struct counters sum = {0};
    add_counters(&sum, "/proc/thread-self/io", -1);
    add_counters(&sum, "/proc/self/io", 1);
    return sum;
}

struct traffic_bytes traffic_count_bytes(void)
{
    struct counters own = read_own_counters();
    return (struct traffic_bytes){own.read, own.written};
}

/* A queue of the descendants of this process. */
static int family[FAMILY_LIMIT];
static size_t family_size;

static void add_children(int tid)
{
    family_size += task_children(tid, family + family_size, FAMILY_LIMIT - family_size);
}

static uint64_t nanoseconds_of(struct timeval time)
{
    return (uint64_t)time.tv_sec * NS_PER_SECOND + (uint64_t)time.tv_usec * 1000;
}

/* With those of descendants. Once a child has been waited for, the kernel
 * adds its counts to its parent's. */
static struct counters read_counters(void)
{
    struct counters sum = read_own_counters();
    struct rusage ended = {0};
    getrusage(RUSAGE_CHILDREN, &ended);
    sum.delegated_ns = nanoseconds_of(ended.ru_utime) + nanoseconds_of(ended.ru_stime);
    family_size = 0;
    tasks_visit(add_children);
    for (size_t i = 0; i < family_size; i++) {
        char path[32];
        snprintf(path, sizeof path, "/proc/%d/io", family[i]);
        add_counters(&sum, path, 1);
        clockid_t clock;
        if (clock_getcpuclockid(family[i], &clock) == 0)
            sum.delegated_ns += clock_ns(clock);
        add_children(family[i]);
    }
    return sum;
}

static struct counters take_counters(void)
{
    struct counters before = last.counters, now = last.counters = read_counters();
#define GROWTH(field) excess(now.field, before.field)
    return (struct counters){GROWTH(read),    GROWTH(written), GROWTH(writes),
                             GROWTH(fetched), GROWTH(dirtied), GROWTH(delegated_ns)};
}

/* Takes as much of `amount` out of the allowance as that holds, and returns the rest. */
static uint64_t beyond(uint64_t amount, uint64_t *allowance)
{
    uint64_t allowed = MINIMUM(amount, LOAD(*allowance));
    FETCH_ADD(*allowance, -allowed);
    return amount - allowed;
}

/* Stores to mapped files, other than the record. */
static uint64_t measure_stores(const struct counters *grown, uint64_t elapsed_ms)
{
    uint64_t size = LOAD(record_header->used);
    last.record_allowance =
        MINIMUM(size, last.record_allowance + size * elapsed_ms / 1000 / WRITEBACK_SECONDS);
    return beyond(excess(grown->dirtied, grown->written + grown->writes * EDGE_PAGES),
                  &last.record_allowance);
}

/* Mapped files that lie in memory. Taking a stack maps pages too, but only in a burst. */
static uint64_t measure_paging(const char *status)
{
    uint64_t resident =
        (number_after(status, "\nRssFile:") + number_after(status, "\nRssShmem:")) * KIB;
    uint64_t before = last.resident_growth;
    last.resident_growth = last.resident ? excess(resident, last.resident) : 0;
    last.resident = resident;
    return MINIMUM(before, last.resident_growth);
}

/* The name decides, since stat() would wait for a file system that hangs. */
static uint64_t measure_descriptor(int descriptor, bool is_open)
{
    static uint64_t offsets[DESCRIPTOR_LIMIT];
    uint64_t moved = LOAD(streamed[descriptor]) ? EXCHANGE(streamed[descriptor], 0) : 0;
    if (!is_open)
        return 0;
    char path[64], text[64] = "";
    snprintf(path, sizeof path, "/proc/self/fd/%d", descriptor);
    if (readlink(path, text, sizeof text - 1) < 0 || strstr(text, "/proc/") == text)
        return 0;
    if (strstr(text, "socket:") == text || strstr(text, "pipe:") == text)
        return moved;
    snprintf(path, sizeof path, "/proc/self/fdinfo/%d", descriptor);
    file_read_start(path, text, sizeof text);
    uint64_t before = offsets[descriptor], offset = number_after(text, "pos:");
    offsets[descriptor] = offset;
    if (offset <= SMALL_FILE)
        return 0;
    return offset >= before ? offset - before : offset;
}

/* Bytes alone do not tell reading a large file from reading a small one again and again. */
static uint64_t measure_descriptors(void)
{
    bool is_open[DESCRIPTOR_LIMIT] = {0};
    tasks_find_descriptors(is_open, DESCRIPTOR_LIMIT);
    uint64_t moved = 0;
    for (int descriptor = 0; descriptor < DESCRIPTOR_LIMIT; descriptor++)
        moved += measure_descriptor(descriptor, is_open[descriptor]);
    return EXCHANGE(last.knows_offsets, true) ? moved : 0;
}

bool traffic_has_flowed(uint64_t elapsed_ns)
{
    if (!traffic_is_measured) {
        last = (struct measurement){read_counters(), .record_allowance = RECORD_SIZE_LIMIT};
        STORE(noted, 0);
        STORE(discount, 0);
        STORE(traffic_is_measured, true);
        return false;
    }
    char status[4096];
    file_read_start("/proc/self/status", status, sizeof status);
    uint64_t elapsed_ms = elapsed_ns / NS_PER_MS, trickle = TRICKLE_PER_SECOND * elapsed_ms / 1000;
    struct counters grown = take_counters();
    uint64_t written = beyond(grown.written, &discount);

    /* Each sees some kinds of traffic, and several may see the same. */
    uint64_t measures[] = {
        EXCHANGE(noted, 0),     excess(written, grown.writes * SMALL_WRITE),
        grown.fetched,          measure_stores(&grown, elapsed_ms),
        measure_paging(status), grown.read + written > trickle ? measure_descriptors() : 0};
    /* An offset also moves by a seek. */
    uint64_t *by_descriptors = &measures[COUNT_OF(measures) - 1];
    *by_descriptors = MINIMUM(*by_descriptors, grown.read + written);
    uint64_t most = 0;
    for (size_t i = 0; i < COUNT_OF(measures); i++)
        most += excess(measures[i], most);

    last.backlog = excess(last.backlog + most, trickle);
    /* Without MPI, a rank that waits for its workers looks like one that waits for a peer. */
    if (last.backlog < STEP)
        return record_is_without_mpi(record_header) && grown.delegated_ns > elapsed_ns / BUSY_SHARE;
    last.backlog = 0;
    return true;
}

void traffic_stop(void)
{
    if (traffic_is_measured)
        STORE(traffic_is_measured, false);
}
