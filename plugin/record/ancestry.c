#include "plugin/record/ancestry.h"

#include <ctype.h>
#include <limits.h>
#include <stdio.h>

#include "plugin/record/process.h"
#include "plugin/support/basics.h"
#include "plugin/support/files.h"

struct process process_look_at(int pid)
{
    char path[64], line[PROCESS_LINE_SIZE];
    snprintf(path, sizeof path, "/proc/%d/stat", pid);
    file_read_start(path, line, sizeof line);
    const char *name = strchr(line, '('), *end = strrchr(line, ')');
    if (!name || !end)
        return (struct process){0};
    struct process process = {pid, (int)process_number(line, PROCESS_PARENT),
                              (int)process_number(line, PROCESS_THREADS),
                              process_number(line, PROCESS_START), ""};
    snprintf(process.name, sizeof process.name, "%.*s", (int)(end - name - 1), name + 1);
    return process;
}

bool process_is_within(int pid, int ancestor)
{
    for (int i = 0; pid > 0 && pid != ancestor && i < ANCESTOR_LIMIT; i++)
        pid = process_look_at(pid).parent;
    return pid > 0 && pid == ancestor;
}

/* An environment may be far larger than any buffer of ours, so it is matched byte by byte. */
int process_variable(int pid, const char *name)
{
    char path[64], wanted[64], bytes[4096];
    snprintf(path, sizeof path, "/proc/%d/environ", pid);
    int length = snprintf(wanted, sizeof wanted, "%s=", name), matched = 0, number = -1;
    int descriptor = file_open(path, O_RDONLY);
    if (descriptor < 0)
        return -1;
    bool is_read = false;
    for (ssize_t size; !is_read && (size = file_read(descriptor, bytes, sizeof bytes)) > 0;)
        for (const char *at = bytes; !is_read && at < bytes + size; at++) {
            if (matched < length)
                matched = !*at ? 0 : matched >= 0 && *at == wanted[matched] ? matched + 1 : -1;
            else if (isdigit((unsigned char)*at) && number < INT_MAX / 10)
                number = (number < 0 ? 0 : 10 * number) + (*at - '0');
            else
                is_read = true;
        }
    file_close(descriptor);
    return number;
}

struct process process_first_with(const char *name, int number)
{
    struct process first = process_look_at(getpid());
    for (int i = 0; i < ANCESTOR_LIMIT && process_variable(first.parent, name) == number; i++)
        first = process_look_at(first.parent);
    return first;
}
