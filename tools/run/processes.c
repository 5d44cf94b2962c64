#include "tools/run/processes.h"

#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* 0 if the process is gone. */
static guint64 read_status(int pid, const char *label, guint base)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/status", pid);
    g_autofree char *status = NULL;
    const char *line =
        g_file_get_contents(path, &status, NULL, NULL) ? strstr(status, label) : NULL;
    return line ? g_ascii_strtoull(line + strlen(label), NULL, base) : 0;
}

bool process_has_pending(int pid, int signal_number)
{
    return read_status(pid, "\nShdPnd:", 16) >> (signal_number - 1) & 1;
}

static bool is_below(int pid, GHashTable *spared)
{
    while (pid > 1 && !(spared && g_hash_table_contains(spared, GINT_TO_POINTER(pid)))) {
        pid = (int)read_status(pid, "\nPPid:", 10);
        if (pid == getpid())
            return true;
    }
    return false;
}

GHashTable *processes_below(GHashTable *spared)
{
    GHashTable *found = g_hash_table_new(NULL, NULL);
    siginfo_t unused;
    bool has_children = waitid(P_ALL, 0, &unused, WEXITED | WNOHANG | WNOWAIT) == 0;
    g_autoptr(GDir) listing = has_children ? g_dir_open("/proc", 0, NULL) : NULL;
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        int pid = (int)strtol(name, NULL, 10);
        if (is_below(pid, spared))
            g_hash_table_add(found, GINT_TO_POINTER(pid));
    }
    return found;
}
