#include "plugin/runtime/supervisor.h"

#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "plugin/record/storage.h"
#include "plugin/support/files.h"

enum { GLANCES = 250 };
static const struct timespec glance = {0, 20 * NS_PER_MS};

void supervisor_await_verdict(void)
{
    const char *text = getenv("ODDRANK_SUPERVISOR_PID");
    pid_t supervisor = text ? (pid_t)strtol(text, NULL, 10) : 0;
    if (supervisor <= 0 || kill(supervisor, SIGCHLD) != 0)
        return;
    /* It is empty until the verdict has been printed. */
    char path[PATH_MAX + 512];
    snprintf(path, sizeof path, "%s/.verdict", storage_job_folder());
    struct stat status;
    for (int i = 0; i < GLANCES && (stat(path, &status) != 0 || status.st_size == 0); i++)
        nanosleep(&glance, NULL);
}
