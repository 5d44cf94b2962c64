#include "plugin/support/files.h"

#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

#include "plugin/support/basics.h"

static mode_t permissions = 0700;

bool file_set_sharing(const char *setting)
{
    bool is_on = setting && strcmp(setting, "on") == 0;
    permissions = is_on ? 0777 : 0700;
    return is_on || !setting || !*setting || strcmp(setting, "off") == 0;
}

mode_t file_permissions(void)
{
    return permissions;
}

int file_open(const char *path, int flags)
{
    if ((flags & O_ACCMODE) != O_RDONLY)
        flags |= O_NOFOLLOW;
    return (int)syscall(SYS_openat, AT_FDCWD, path, flags | O_CLOEXEC, permissions & 0666);
}

bool file_close(int descriptor)
{
    return syscall(SYS_close, descriptor) == 0;
}

ssize_t file_read(int descriptor, void *buffer, size_t size)
{
    ssize_t count;
    do
        count = syscall(SYS_read, descriptor, buffer, size);
    while (count < 0 && errno == EINTR);
    return count;
}

bool file_write(int descriptor, const void *bytes, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t count = syscall(SYS_write, descriptor, (const char *)bytes + done, size - done);
        if (count > 0)
            done += (size_t)count;
        else if (count == 0 || errno != EINTR)
            return false;
    }
    return true;
}

static bool is_within_limit(uint64_t size)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && size > limit.rlim_cur) {
        errno = EFBIG;
        return false;
    }
    return true;
}

bool file_may_reach(uint32_t size)
{
    return is_within_limit(size);
}

bool file_read_at(int descriptor, void *buffer, size_t size, uint64_t offset)
{
    errno = ENODATA;
    return syscall(SYS_pread64, descriptor, buffer, size, offset) == (ssize_t)size;
}

bool file_write_at(int descriptor, const void *bytes, size_t size, uint64_t offset)
{
    return is_within_limit(offset + size) &&
           syscall(SYS_lseek, descriptor, offset, SEEK_SET) >= 0 &&
           file_write(descriptor, bytes, size);
}

size_t file_read_start(const char *path, char *buffer, size_t size)
{
    ssize_t count = 0;
    int descriptor = file_open(path, O_RDONLY);
    if (descriptor >= 0) {
        count = file_read(descriptor, buffer, size - 1);
        file_close(descriptor);
    }
    size_t length = count > 0 ? (size_t)count : 0;
    buffer[length] = '\0';
    return length;
}

uint64_t number_after(const char *text, const char *label)
{
    const char *found = strstr(text, label);
    return found ? strtoull(found + strlen(label), NULL, 10) : 0;
}

/* stderr may be a closed pipe or a file at its size limit, whose signal would end the program. */
static void write_to_stderr(const char *line, size_t length)
{
    uint64_t raised = 1U << (SIGPIPE - 1) | 1U << (SIGXFSZ - 1), before, pending;
    syscall(SYS_rt_sigprocmask, SIG_BLOCK, &raised, &before, sizeof raised);
    syscall(SYS_rt_sigpending, &pending, sizeof pending);
    raised &= ~pending;
    if (!file_write(STDERR_FILENO, line, length))
        syscall(SYS_rt_sigtimedwait, &raised, NULL, &(struct timespec){0}, sizeof raised);
    syscall(SYS_rt_sigprocmask, SIG_SETMASK, &before, NULL, sizeof before);
}

void warn_user(const char *format, ...)
{
    char line[PIPE_BUF] = "oddrank: ";
    const size_t prefix = sizeof "oddrank: " - 1;
    va_list arguments;
    va_start(arguments, format);
    int wanted = vsnprintf(line + prefix, sizeof line - prefix, format, arguments);
    va_end(arguments);
    size_t length = MINIMUM(prefix + (size_t)wanted, sizeof line - 1);
    line[length] = '\n';
    write_to_stderr(line, length + 1);
}
