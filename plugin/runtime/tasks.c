#include "plugin/runtime/tasks.h"

#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>

#include "plugin/support/descriptors.h"
#include "plugin/support/files.h"
#include "plugin/support/kept_files.h"
#include "plugin/support/valgrind.h"

/* A folder of numbers. opendir would use the heap, whose lock a hung program may hold. */
struct listing {
    int folder;
    long at, size;
    _Alignas(struct dirent64) char entries[4096];
};

/* -1 at the end, which closes it. */
static int next_number(struct listing *listing)
{
    while (listing->folder >= 0) {
        if (listing->at == listing->size) {
            listing->at = 0;
            listing->size =
                syscall(SYS_getdents64, listing->folder, listing->entries, sizeof listing->entries);
        }
        if (listing->size <= 0) {
            file_close(listing->folder);
            break;
        }
        const struct dirent64 *entry = (const struct dirent64 *)(listing->entries + listing->at);
        listing->at += entry->d_reclen;
        if (entry->d_name[0] != '.')
            return (int)strtol(entry->d_name, NULL, 10);
    }
    return -1;
}

void tasks_visit(void (*visit)(int tid))
{
    struct listing listing = {.folder = file_open("/proc/self/task", O_RDONLY | O_DIRECTORY)};
    for (int own = current_tid(), tid; (tid = next_number(&listing)) >= 0;)
        if (tid != own && !descriptors_is_helper(tid))
            visit(tid);
}

void tasks_find_descriptors(bool *is_open, int limit)
{
    struct listing listing = {.folder = file_open("/proc/self/fd", O_RDONLY | O_DIRECTORY)};
    for (int descriptor; (descriptor = next_number(&listing)) >= 0;)
        if (descriptor < limit)
            is_open[descriptor] = true;
}

static void read_file(int tid, const char *name, char *text, size_t size)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/self/task/%d/%s", tid, name);
    kept_file_read(path, text, size);
}

bool task_read_call(int tid, struct task_call *call)
{
    char line[256]; /* "running", or the call's number, its arguments if it is one, sp and ip */
    read_file(tid, "syscall", line, sizeof line);
    *call = (struct task_call){.number = strtol(line, NULL, 10)};
    size_t count = 0;
    for (const char *space = strchr(line, ' '); space; space = strchr(space + 1, ' ')) {
        call->registers.sp = call->registers.ip;
        call->registers.ip = strtoul(space, NULL, 16);
        if (count < COUNT_OF(call->arguments))
            call->arguments[count++] = call->registers.ip;
    }
    return call->registers.sp != 0 && !is_under_valgrind();
}

bool task_is_blocked(int tid, struct registers *registers)
{
    struct task_call call;
    bool is_blocked = task_read_call(tid, &call);
    *registers = call.registers;
    return is_blocked;
}

bool task_blocks_signal(int tid, int number)
{
    char status[8192];
    read_file(tid, "status", status, sizeof status);
    const char *line = strstr(status, "\nSigBlk:");
    return !line || strtoull(strchr(line, ':') + 1, NULL, 16) >> (number - 1) & 1;
}

void task_read_name(int tid, char *name, size_t size)
{
    read_file(tid, "comm", name, size);
    name[strcspn(name, "\n")] = '\0';
}

void task_read_wait_channel(int tid, char *name, size_t size)
{
    read_file(tid, "wchan", name, size);
}

void task_read_process_name(int pid, char *name, size_t size)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/comm", pid);
    file_read_start(path, name, size);
    name[strcspn(name, "\n")] = '\0';
}

size_t task_children(int tid, int *children, size_t most)
{
    char path[64], text[1024], *rest = text;
    snprintf(path, sizeof path, "/proc/%d/task/%d/children", tid, tid);
    file_read_start(path, text, sizeof text);
    size_t count = 0;
    for (long child; count < most && (child = strtol(rest, &rest, 10)) > 0;)
        children[count++] = (int)child;
    return count;
}

clockid_t task_clock(int tid, enum task_time time)
{
    enum { OF_THREAD = 4 };
    return (clockid_t)(~(unsigned)tid << 3 | OF_THREAD | time);
}

bool task_exists(int tid)
{
    return clock_getres(task_clock(tid, TASK_EXACT_TIME), NULL) == 0;
}

uint64_t task_time_ns(int tid, enum task_time time)
{
    return clock_ns(task_clock(tid, time));
}

uint64_t task_runnable_ns(int tid)
{
    char line[128]; /* time on a core, time waiting for one, turns */
    read_file(tid, "schedstat", line, sizeof line);
    return strtoull(line + strcspn(line, " "), NULL, 10);
}

uint64_t task_involuntary_switches(int tid)
{
    char status[8192];
    read_file(tid, "status", status, sizeof status);
    const char *line = strstr(status, "\nnonvoluntary_ctxt_switches:");
    return line ? strtoull(strchr(line, ':') + 1, NULL, 10) : 0;
}
