/* Reads files as the watchdog does, and prints what it finds. */
#include <fcntl.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include "plugin/support/kept_files.h"

static int count_descriptors(void)
{
    int count = 0;
    for (int descriptor = 0; descriptor < 1024; descriptor++)
        count += fcntl(descriptor, F_GETFD) >= 0;
    return count;
}

static void show_name(const char *name, const char *path)
{
    char text[32];
    int before = count_descriptors();
    prctl(PR_SET_NAME, name);
    kept_file_read(path, text, sizeof text);
    printf("%d more open for %s", count_descriptors() - before, text);
}

int main(void)
{
    show_name("another thread", "/proc/self/comm");
    kept_files_start();
    show_name("the first", "/proc/self/comm");
    show_name("the second", "/proc/self/comm");
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){64, 64});
    show_name("a low limit", "/proc/thread-self/comm");
    return 0;
}
