#include "plugin/output/transcript.h"

#include <errno.h>
#include <pthread.h>
#include <string.h>

#include "plugin/record/format_output.h"
#include "plugin/record/secrets.h"
#include "plugin/runtime/bus_errors.h"
#include "plugin/runtime/threads.h"
#include "plugin/support/peek.h"
#include "plugin/support/side_stack.h"

/* A program that names the frames of its backtrace with addr2line takes a second for some. */
enum { PAUSE_SECONDS = 2 };

/* In a page that a child gets zeroed, however it was forked. */
static struct transcript {
    bool is_on;
    bool is_closing;
    struct stream {
        struct record_output *entry;
        bool is_claimed;
        struct span buffered;
        uint64_t blotted; /* the size when secrets were last looked for */
    } streams[2];
} off, *transcript = &off;

static void stop_in_child(void)
{
    transcript = &off;
}

bool transcript_start(void)
{
    enum { WIPE_ON_FORK = 18 }; /* since Linux 4.14 */
    struct transcript *made = pages_new(sizeof *made);
    if (!made)
        return false;
    syscall(SYS_madvise, made, sizeof *made, WIPE_ON_FORK);
    pthread_atfork(NULL, NULL, stop_in_child);
    made->is_on = true;
    STORE(transcript, made);
    return true;
}

void transcript_erase(void)
{
    struct transcript *ended = EXCHANGE(transcript, &off);
    for (size_t i = 0; i < COUNT_OF(ended->streams); i++)
        if (ended->streams[i].entry)
            memset(ended->streams[i].entry, 0, sizeof(struct record_output));
}

static bool has_failed(void)
{
    uint32_t kind = LOAD(record_header->ending.kind);
    return kind != RECORD_ENDING_NONE && kind != RECORD_ENDING_EXIT;
}

static struct stream *stream_of(int descriptor)
{
    return &transcript->streams[descriptor - STDOUT_FILENO];
}

__attribute__((cold)) static struct record_output *add_entry(int descriptor)
{
    static struct region_table table = {RECORD_OUTPUT, sizeof(struct record_output),
                                        REGION_ESSENTIAL, 0};
    struct stream *stream = stream_of(descriptor);
    if (EXCHANGE(stream->is_claimed, true))
        return LOAD(stream->entry);
    int saved_errno = errno;
    struct record_output *entry = region_add(&table);
    if (entry)
        region_publish(entry, descriptor == STDOUT_FILENO ? RECORD_STDOUT : RECORD_STDERR);
    STORE(stream->entry, entry);
    errno = saved_errno;
    return entry;
}

static struct record_output *entry_of(int descriptor)
{
    struct record_output *entry = LOAD(stream_of(descriptor)->entry);
    return LIKELY(entry) ? entry : add_entry(descriptor);
}

/* Reading a clock would cost too much. Threads that race here may spoil a stamp, and no more.
 * Returns whether a burst starts. */
static inline bool stamp(struct record_output *entry, uint64_t end)
{
    uint64_t progress = threads_progress();
    record_ticks now = LOAD(record_header->heartbeat);
    uint32_t count = entry->stamp_count;
    struct record_stamp *last = &entry->stamps[(count - 1) % RECORD_OUTPUT_STAMPS];
    if (LIKELY(count && last->progress == progress &&
               now - last->when <= PAUSE_SECONDS * record_header->ticks_per_second)) {
        last->end = end;
        last->when = now;
        return false;
    }
    entry->stamps[count % RECORD_OUTPUT_STAMPS] = (struct record_stamp){end, progress, now};
    entry->stamp_count = count + 1;
    return true;
}

enum { PAGE_BITS = 12, KNOWN_PAGES = 64 };
static uintptr_t known_pages[KNOWN_PAGES]; /* each is one more than a page's number */

__attribute__((cold)) static bool try_page(uintptr_t page)
{
    int saved_errno = errno;
    bool is_there = peek(&(char){0}, page << PAGE_BITS, 1) || errno != EFAULT;
    errno = saved_errno;
    if (is_there)
        STORE(known_pages[page % KNOWN_PAGES], page + 1);
    return is_there;
}

/* /dev/null takes bytes at any address. The kernel is asked about each page only once. */
static inline bool is_readable(const char *byte)
{
    uintptr_t page = (uintptr_t)byte >> PAGE_BITS;
    return LIKELY(LOAD(known_pages[page % KNOWN_PAGES]) == page + 1) || try_page(page);
}

/* No more is read than a tail's worth at each end, which lies in at most two pages. */
static inline bool are_ends_readable(const char *bytes, size_t size)
{
    _Static_assert(RECORD_OUTPUT_TAIL <= 1 << PAGE_BITS, "a tail is no longer than a page");
    return is_readable(bytes) && is_readable(bytes + size - 1) &&
           (LIKELY(size <= RECORD_OUTPUT_TAIL) || (is_readable(bytes + RECORD_OUTPUT_TAIL - 1) &&
                                                   is_readable(bytes + size - RECORD_OUTPUT_TAIL)));
}

__attribute__((noinline)) static void add_around(struct record_output *entry, uint64_t end,
                                                 const char *bytes, size_t size)
{
    size_t kept = MINIMUM(size, sizeof entry->tail), at = (end - kept) % sizeof entry->tail;
    size_t first = MINIMUM(kept, sizeof entry->tail - at);
    memmove(entry->tail + at, bytes + size - kept, first);
    memmove(entry->tail, bytes + size - kept + first, kept - first);
}

/* Of a memcpy whose size has a known bound, GCC makes a string instruction that is slow to start.
 */
static inline void add_to_tail(struct record_output *entry, uint64_t start, const char *bytes,
                               size_t size)
{
    size_t at = start % sizeof entry->tail;
    if (LIKELY(size <= sizeof entry->tail - at))
        memmove(entry->tail + at, bytes, size);
    else
        add_around(entry, start + size, bytes, size);
}

/* Too slow for each write. The program may go on meanwhile. */
__attribute__((noinline)) static void blot_secrets(void *argument)
{
    struct record_output *entry = argument;
    char text[sizeof entry->tail];
    uint64_t end = LOAD(entry->size), start = end - MINIMUM(end, sizeof text);
    for (uint64_t at = start; at < end; at++)
        text[at - start] = entry->tail[at % sizeof text];
    secrets_blot(text, end - start);
    for (uint64_t at = start; at < end; at++)
        if (text[at - start] == '*' && LOAD(entry->size) - at <= sizeof text)
            entry->tail[at % sizeof text] = '*';
    secrets_blot(entry->opening, sizeof entry->opening);
}

__attribute__((always_inline)) static inline void add(int descriptor, const char *bytes,
                                                      size_t size)
{
    struct record_output *entry = UNLIKELY(has_failed()) ? NULL : entry_of(descriptor);
    if (UNLIKELY(!entry))
        return;
    /* Runtimes lock their streams. Bare writes of two threads at once may cost us one of them. */
    uint64_t start = LOAD(entry->size);
    add_to_tail(entry, start, bytes, size);
    STORE(entry->size, start + size);
    if (stamp(entry, start + size))
        entry->burst = start;
    uint64_t into = start - LOAD(entry->burst);
    if (UNLIKELY(into < sizeof entry->opening))
        memmove(entry->opening + into, bytes, MINIMUM(size, sizeof entry->opening - into));
    if (UNLIKELY(transcript->is_closing))
        side_stack_call(blot_secrets, entry);
}

__attribute__((noinline, cold)) static void add_with_bus_errors(int descriptor, const char *bytes,
                                                                size_t size)
{
    OPEN_BUS_ERRORS(bus_errors_open());
    add(descriptor, bytes, size);
}

void transcript_add(int descriptor, const char *bytes, size_t size)
{
    if (UNLIKELY(!LOAD(transcript)->is_on || !are_ends_readable(bytes, size)))
        return;
    if (LIKELY(bus_errors_are_open))
        add(descriptor, bytes, size);
    else
        add_with_bus_errors(descriptor, bytes, size);
}

/* Exit handlers print after the last glance, and stdio flushes later still. */
__attribute__((destructor)) static void close_transcript(void)
{
    if (!LOAD(transcript)->is_on)
        return;
    OPEN_BUS_ERRORS(bus_errors_open());
    STORE(transcript->is_closing, true);
    for (size_t i = 0; i < COUNT_OF(transcript->streams); i++)
        if (LOAD(transcript->streams[i].entry))
            side_stack_call(blot_secrets, transcript->streams[i].entry);
}

void transcript_hold(int descriptor, struct span buffered)
{
    if (!LOAD(transcript)->is_on || has_failed())
        return;
    struct stream *stream = stream_of(descriptor);
    struct record_output *entry = buffered.size ? entry_of(descriptor) : LOAD(stream->entry);
    if (!entry)
        return;
    uint64_t size = LOAD(entry->size);
    if (EXCHANGE(stream->blotted, size) != size)
        side_stack_call(blot_secrets, entry);
    if (buffered.size == stream->buffered.size &&
        (!buffered.size || (buffered.start == stream->buffered.start && entry->held_at == size)))
        return;
    stream->buffered = buffered;
    size_t kept = MINIMUM(buffered.size, sizeof entry->held);
    STORE(entry->held_size, 0);
    if (!kept || !peek(entry->held, buffered.start + buffered.size - kept, kept))
        return;
    secrets_blot(entry->held, kept);
    entry->held_at = size;
    STORE(entry->held_size, (uint32_t)MINIMUM(buffered.size, UINT32_MAX));
    /* A stamp of ours must not hide the start of a burst from the next write. */
    if (stamp(entry, size + buffered.size))
        entry->burst = size;
}

void transcript_note_abort(const char *message)
{
    struct record_output *entry =
        LOAD(transcript)->is_on && !has_failed() ? entry_of(STDERR_FILENO) : NULL;
    if (entry && !LOAD(entry->abort_message))
        STORE(entry->abort_message, region_add_text(message, strlen(message), REGION_ESSENTIAL));
}
