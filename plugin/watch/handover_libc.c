/* Stands in front of the C library's functions that hand memory over, or move data unseen
 * by the kernel's counters. While nothing is watched or measured, each only tests and jumps.
 * write() and writev() are in plugin/output. */
#undef _FORTIFY_SOURCE

#include <errno.h>
#include <stdio.h>
#include <sys/socket.h>

#include "plugin/runtime/fork_warning.h"
#include "plugin/runtime/talk.h"
#include "plugin/runtime/traffic.h"
#include "plugin/support/next.h"
#include "plugin/support/peek.h"
#include "plugin/watch/handover.h"

#undef fread_unlocked
#undef fwrite_unlocked

#define STAND_BEFORE(type, name, parameters, arguments, telling)                                   \
    DEFINE_NEXT(name)                                                                              \
    EXPORTED type name parameters                                                                  \
    {                                                                                              \
        if (UNLIKELY(handover_interest))                                                           \
            (telling);                                                                             \
        return next_##name()(LIST arguments);                                                      \
    }

/* The same for a function whose result, `moved`, is traffic. */
#define STAND_AROUND(name, parameters, arguments, telling, noting)                                 \
    DEFINE_NEXT(name)                                                                              \
    EXPORTED ssize_t name parameters                                                               \
    {                                                                                              \
        if (UNLIKELY(handover_interest))                                                           \
            (telling);                                                                             \
        if (LIKELY(!LOAD(traffic_is_measured)))                                                    \
            return next_##name()(LIST arguments);                                                  \
        ssize_t moved = next_##name()(LIST arguments);                                             \
        (noting);                                                                                  \
        return moved;                                                                              \
    }

static void tell_of_message(const struct msghdr *message, enum handover how)
{
    int saved_errno = errno;
    struct msghdr copy;
    if (peek(&copy, (uintptr_t)message, sizeof copy))
        handover_tell_parts(copy.msg_iov, copy.msg_iovlen, how);
    errno = saved_errno;
}

#define READ handover_tell(bytes, size, HANDOVER_READ)
/* How much will be filled is not known, so what was there gets no verdict. */
#define GONE handover_tell(bytes, size, HANDOVER_GONE)
#define READ_ITEMS handover_tell(bytes, size *count, HANDOVER_READ)
#define READ_PARTS handover_tell_parts(parts, (size_t)count, HANDOVER_READ)
#define GONE_PARTS handover_tell_parts(parts, (size_t)count, HANDOVER_GONE)
#define STREAM (traffic_note_stream(moved, fd), talk_note(TALK_RECEIVED, fd, bytes, moved))
#define STREAM_PARTS                                                                               \
    (traffic_note_stream(moved, fd), talk_note_parts(TALK_RECEIVED, fd, parts, moved))
#define AT traffic_note_at(moved, at)
/* With MSG_TRUNC, the result is not what the buffer holds. */
#define TAKEN (flags & (MSG_PEEK | MSG_TRUNC) ? 0 : moved)
#define MESSAGE(direction)                                                                         \
    (traffic_note_message(moved, flags), talk_note(direction, fd, bytes, TAKEN))
#define MESSAGE_PARTS(direction)                                                                   \
    (traffic_note_message(moved, flags),                                                           \
     talk_note_parts(direction, fd, moved > 0 ? message->msg_iov : NULL, TAKEN))

// clang-format off
STAND_BEFORE(int, munmap, (void *bytes, size_t size), (bytes, size), handover_mark_claims((uintptr_t)bytes, size, HANDOVER_GONE))

STAND_AROUND(pwrite, (int fd, const void *bytes, size_t size, off_t at), (fd, bytes, size, at), READ, AT)
STAND_AROUND(pwrite64, (int fd, const void *bytes, size_t size, off64_t at), (fd, bytes, size, at), READ, AT)
STAND_AROUND(pwritev, (int fd, const struct iovec *parts, int count, off_t at), (fd, parts, count, at), READ_PARTS, AT)
STAND_AROUND(pwritev64, (int fd, const struct iovec *parts, int count, off64_t at), (fd, parts, count, at), READ_PARTS, AT)
STAND_AROUND(send, (int fd, const void *bytes, size_t size, int flags), (fd, bytes, size, flags), READ, MESSAGE(TALK_SENT))
STAND_AROUND(sendto, (int fd, const void *bytes, size_t size, int flags, __CONST_SOCKADDR_ARG to, socklen_t length), (fd, bytes, size, flags, to, length), READ, MESSAGE(TALK_SENT))
STAND_AROUND(sendmsg, (int fd, const struct msghdr *message, int flags), (fd, message, flags), tell_of_message(message, HANDOVER_READ), MESSAGE_PARTS(TALK_SENT))
STAND_BEFORE(size_t, fwrite, (const void *bytes, size_t size, size_t count, FILE *file), (bytes, size, count, file), READ_ITEMS)
STAND_BEFORE(size_t, fwrite_unlocked, (const void *bytes, size_t size, size_t count, FILE *file), (bytes, size, count, file), READ_ITEMS)

STAND_AROUND(read, (int fd, void *bytes, size_t size), (fd, bytes, size), GONE, STREAM)
STAND_AROUND(pread, (int fd, void *bytes, size_t size, off_t at), (fd, bytes, size, at), GONE, AT)
STAND_AROUND(pread64, (int fd, void *bytes, size_t size, off64_t at), (fd, bytes, size, at), GONE, AT)
STAND_AROUND(readv, (int fd, const struct iovec *parts, int count), (fd, parts, count), GONE_PARTS, STREAM_PARTS)
STAND_AROUND(recv, (int fd, void *bytes, size_t size, int flags), (fd, bytes, size, flags), GONE, MESSAGE(TALK_RECEIVED))
STAND_AROUND(recvfrom, (int fd, void *bytes, size_t size, int flags, __SOCKADDR_ARG from, socklen_t *length), (fd, bytes, size, flags, from, length), GONE, MESSAGE(TALK_RECEIVED))
STAND_AROUND(recvmsg, (int fd, struct msghdr *message, int flags), (fd, message, flags), tell_of_message(message, HANDOVER_GONE), MESSAGE_PARTS(TALK_RECEIVED))

/* What _FORTIFY_SOURCE makes of them. The C library declares these only then. */
#define FORTIFIED(name, parameters, arguments, noting) \
    ssize_t name parameters; \
    STAND_AROUND(name, parameters, arguments, GONE, noting)
FORTIFIED(__read_chk, (int fd, void *bytes, size_t size, size_t room), (fd, bytes, size, room), STREAM)
FORTIFIED(__pread_chk, (int fd, void *bytes, size_t size, off_t at, size_t room), (fd, bytes, size, at, room), AT)
FORTIFIED(__pread64_chk, (int fd, void *bytes, size_t size, off64_t at, size_t room), (fd, bytes, size, at, room), AT)
FORTIFIED(__recv_chk, (int fd, void *bytes, size_t size, size_t room, int flags), (fd, bytes, size, room, flags), MESSAGE(TALK_RECEIVED))
FORTIFIED(__recvfrom_chk, (int fd, void *bytes, size_t size, size_t room, int flags, __SOCKADDR_ARG from, socklen_t *length), (fd, bytes, size, room, flags, from, length), MESSAGE(TALK_RECEIVED))
// clang-format on

DEFINE_NEXT(fread)
EXPORTED size_t fread(void *bytes, size_t size, size_t count, FILE *file)
{
    handover_tell(bytes, size * count, HANDOVER_GONE);
    if (LIKELY(!LOAD(traffic_is_measured) && !fork_warning_is_due))
        return next_fread()(bytes, size, count, file);
    size_t moved = next_fread()(bytes, size, count, file);
    if (fork_warning_is_due)
        fork_warning_avert(bytes, moved * size);
    else
        traffic_note_stream((ssize_t)(moved * size), file->_fileno);
    return moved;
}
