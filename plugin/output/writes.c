#undef _FORTIFY_SOURCE

#include "plugin/output/writes.h"

#include <stdio.h>
#include <sys/uio.h>

#include "plugin/output/transcript.h"
#include "plugin/runtime/collector.h"
#include "plugin/runtime/talk.h"
#include "plugin/runtime/traffic.h"
#include "plugin/support/next.h"
#include "plugin/support/slots.h"
#include "plugin/watch/handover.h"

DEFINE_NEXT(write)
DEFINE_NEXT(writev)

EXPORTED ssize_t write(int descriptor, const void *bytes, size_t size)
{
    handover_tell(bytes, size, HANDOVER_READ);
    if (!transcript_takes(descriptor) && LIKELY(!LOAD(traffic_is_measured)))
        return next_write()(descriptor, bytes, size);
    ssize_t moved = next_write()(descriptor, bytes, size);
    if (UNLIKELY(LOAD(traffic_is_measured))) {
        traffic_note_stream(moved, descriptor);
        talk_note(TALK_SENT, descriptor, bytes, moved);
    }
    if (moved > 0 && transcript_takes(descriptor))
        transcript_add(descriptor, bytes, (size_t)moved);
    if (descriptor == STDERR_FILENO)
        COLLECTORS_CALL(look, );
    return moved;
}

EXPORTED ssize_t writev(int descriptor, const struct iovec *parts, int count)
{
    if (UNLIKELY(handover_interest))
        handover_tell_parts(parts, (size_t)count, HANDOVER_READ);
    if (!transcript_takes(descriptor) && LIKELY(!LOAD(traffic_is_measured)))
        return next_writev()(descriptor, parts, count);
    ssize_t moved = next_writev()(descriptor, parts, count);
    if (UNLIKELY(LOAD(traffic_is_measured))) {
        traffic_note_stream(moved, descriptor);
        talk_note_parts(TALK_SENT, descriptor, parts, moved);
    }
    size_t rest = moved > 0 && transcript_takes(descriptor) ? (size_t)moved : 0;
    for (int i = 0; i < count && rest; i++) {
        size_t size = MINIMUM(parts[i].iov_len, rest);
        if (size)
            transcript_add(descriptor, parts[i].iov_base, size);
        rest -= size;
    }
    return moved;
}

/* The C library's own calls of write() cannot be stood in front of. But all of stdio writes through
 * one method of its streams. Since 2.24 it accepts only its own tables of methods, and freopen()
 * goes back to them, so the method is replaced in those. */

enum { METHOD_COUNT = 21 };

extern void *narrow_methods[METHOD_COUNT] __asm__("_IO_file_jumps") __attribute__((weak));
extern void *wide_methods[METHOD_COUNT] __asm__("_IO_wfile_jumps") __attribute__((weak));
ssize_t write_file(FILE *file, const void *bytes, ssize_t size) __asm__("_IO_file_write")
    __attribute__((weak));

static ssize_t overhear(FILE *file, const void *bytes, ssize_t size)
{
    /* A program may assign to `stdout`. */
    int descriptor = LIKELY(file == stdout) ? STDOUT_FILENO
                     : file == stderr       ? STDERR_FILENO
                                            : file->_fileno;
    /* First, since the method retries by itself, and a return after a system call is dear. */
    if (LIKELY(transcript_takes(descriptor) && size > 0))
        transcript_add(descriptor, bytes, (size_t)size);
    if (transcript_takes(descriptor) || LIKELY(!LOAD(traffic_is_measured)))
        return write_file(file, bytes, size);
    ssize_t moved = write_file(file, bytes, size);
    talk_note(TALK_SENT, descriptor, bytes, moved);
    return moved;
}

static void step_in(void **methods)
{
    for (size_t i = 0; methods && write_file && i < METHOD_COUNT; i++)
        if (methods[i] == (void *)write_file)
            slot_set(&methods[i], (void *)overhear);
}

void writes_overhear_stdio(void)
{
    step_in(narrow_methods);
    step_in(wide_methods);
}
