/* Stands in front of the C library's functions that hand memory over, or move data unseen
 * by the kernel's counters. While nothing is watched or measured, each only tests and jumps.
 * write() and writev() are in plugin/output. */
#undef _FORTIFY_SOURCE

#include <errno.h>
#include <gnu/libc-version.h>
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>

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
#define STAND_AROUND(...) STAND_AROUND_AS(ssize_t, __VA_ARGS__)
#define STAND_AROUND_AS(type, name, parameters, arguments, telling, noting)                        \
    DEFINE_NEXT(name)                                                                              \
    EXPORTED type name parameters                                                                  \
    {                                                                                              \
        if (UNLIKELY(handover_interest))                                                           \
            (telling);                                                                             \
        if (LIKELY(!LOAD(traffic_is_measured)))                                                    \
            return next_##name()(LIST arguments);                                                  \
        type moved = next_##name()(LIST arguments);                                                \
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

static void (*next_free)(void *);
static void *(*next_realloc)(void *, size_t);
static size_t (*block_size)(void *);

static bool are_in_one_library(const void *a, const void *b)
{
    Dl_info of_a, of_b;
    return dladdr(a, &of_a) && dladdr(b, &of_b) && of_a.dli_fbase == of_b.dli_fbase;
}

/* dlsym passes over libc_malloc_debug, whose symbols have no default version, and dlvsym over
 * allocators whose symbols have none at all. */
static void *find_in_allocator(const char *name)
{
    void *plain = dlsym(RTLD_NEXT, name);
    void *versioned = dlvsym(RTLD_NEXT, name, "GLIBC_2.2.5");
    bool is_passed_over =
        versioned && versioned != plain && are_in_one_library(plain, (void *)gnu_get_libc_version);
    return is_passed_over ? versioned : plain;
}

/* At load time, or on first use before that. dlsym may free: those few blocks are left alone, as
 * the way to free them is yet unknown. */
__attribute__((constructor)) static void find_allocator(void)
{
    static _Thread_local volatile bool is_finding __attribute__((tls_model("initial-exec")));
    if (is_finding)
        return;
    is_finding = true;
    STORE(next_realloc, (void *(*)(void *, size_t))find_in_allocator("realloc"));
    STORE(next_free, (void (*)(void *))find_in_allocator("free"));
    is_finding = false;
}

/* Only the allocator that made a block can be asked for its size. */
void handover_start(unsigned interest)
{
    void *function = find_in_allocator("malloc_usable_size");
    if (are_in_one_library(function, find_in_allocator("free")))
        block_size = (size_t(*)(void *))function;
    STORE(handover_interest, interest);
}

static void tell_of_block(void *block)
{
    if (block && block_size)
        handover_tell(block, block_size(block), HANDOVER_GONE);
}

EXPORTED void free(void *block)
{
    if (UNLIKELY(handover_interest))
        tell_of_block(block);
    if (UNLIKELY(!LOAD(next_free)))
        find_allocator();
    if (LIKELY(next_free))
        next_free(block);
}

EXPORTED void *realloc(void *block, size_t size)
{
    if (UNLIKELY(handover_interest))
        tell_of_block(block);
    if (UNLIKELY(!LOAD(next_realloc)))
        find_allocator();
    return next_realloc(block, size);
}

#define READ handover_tell(bytes, size, HANDOVER_READ)
/* How much will be filled is not known, so what was there gets no verdict. */
#define GONE handover_tell(bytes, size, HANDOVER_GONE)
#define READ_ITEMS handover_tell(bytes, size *count, HANDOVER_READ)
#define GONE_ITEMS handover_tell(bytes, size *count, HANDOVER_GONE)
#define READ_PARTS handover_tell_parts(parts, (size_t)count, HANDOVER_READ)
#define GONE_PARTS handover_tell_parts(parts, (size_t)count, HANDOVER_GONE)
#define STREAM (traffic_note_stream(moved, fd), talk_note(TALK_RECEIVED, fd, bytes, moved))
#define STREAM_PARTS                                                                               \
    (traffic_note_stream(moved, fd), talk_note_parts(TALK_RECEIVED, fd, parts, moved))
#define ITEMS traffic_note_stream((ssize_t)(moved * size), file->_fileno)
#define AT traffic_note_at(moved, at)
/* With MSG_TRUNC, the result is not what the buffer holds. */
#define TAKEN (flags & (MSG_PEEK | MSG_TRUNC) ? 0 : moved)
#define MESSAGE(direction)                                                                         \
    (traffic_note_message(moved, flags), talk_note(direction, fd, bytes, TAKEN))
#define MESSAGE_PARTS(direction)                                                                   \
    (traffic_note_message(moved, flags),                                                           \
     talk_note_parts(direction, fd, moved > 0 ? message->msg_iov : NULL, TAKEN))

// clang-format off
STAND_BEFORE(int, munmap, (void *bytes, size_t size), (bytes, size), GONE)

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
STAND_AROUND_AS(size_t, fread, (void *bytes, size_t size, size_t count, FILE *file), (bytes, size, count, file), GONE_ITEMS, ITEMS)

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
