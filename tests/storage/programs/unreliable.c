/* Preloaded, it makes the file system act as $FAULT says, in ways that network file systems do. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <oddrank.h>

enum { GLANCE_US = 1000 };

static atomic_bool is_held, is_exiting;

static bool is_fault(const char *name)
{
    const char *fault = getenv("FAULT");
    return fault && strcmp(fault, name) == 0;
}

static int fail(int cause)
{
    errno = cause;
    return -1;
}

int link(const char *from, const char *to)
{
    if (is_fault("no-links"))
        return fail(EPERM);
    int result = linkat(AT_FDCWD, from, AT_FDCWD, to, 0);
    if (is_fault("killed-at-naming"))
        raise(SIGKILL);
    return is_fault("repeated-link") ? fail(EEXIST) : result;
}

/* "slow-rename" holds the watchdog's first rename back until the process has written its last. */
int rename(const char *old, const char *new)
{
    if (is_fault("killed-at-naming"))
        raise(SIGKILL);
    bool is_slow = is_fault("slow-rename") && gettid() != getpid();
    if (is_slow) {
        is_held = true;
        close(creat("held", 0666));
        while (!is_exiting)
            usleep(GLANCE_US);
    }
    int result = renameat(AT_FDCWD, old, AT_FDCWD, new);
    if (is_slow)
        is_held = false;
    return result;
}

__attribute__((destructor)) static void let_rename_through(void)
{
    is_exiting = true;
    while (is_held)
        usleep(GLANCE_US);
}

/* "slow-copy": once strain.c has done its work, the record grows during each try at a copy. */
off_t lseek(int fd, off_t offset, int whence)
{
    static int count;
    if (is_fault("slow-copy") && gettid() == getpid() && access("growth", F_OK) == 0) {
        char tag[32];
        snprintf(tag, sizeof tag, "mark %d", count++);
        oddrank_mark(tag);
    }
    return syscall(SYS_lseek, fd, offset, whence);
}

/* "stale": every third read finds that another host has replaced the file. */
ssize_t pread(int fd, void *buf, size_t nbytes, off_t offset)
{
    static atomic_int count;
    char link_path[64], path[4096] = "";
    snprintf(link_path, sizeof link_path, "/proc/self/fd/%d", fd);
    if (is_fault("stale") && readlink(link_path, path, sizeof path - 1) > 0 &&
        strstr(path, ".rec") && count++ % 3 == 0)
        return fail(ESTALE);
    return syscall(SYS_pread64, fd, buf, nbytes, offset);
}
