#include "plugin/runtime/candidates.h"

#include <fnmatch.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

#include "plugin/record/job.h"
#include "plugin/support/dynamic.h"
#include "plugin/support/files.h"
#include "plugin/support/next.h"

/* Data loaders, pools and the resource tracker all start as `python -c "from multiprocessing.`. */
static bool is_python_worker(void)
{
    static const char start[] = "-c\0from multiprocessing.";
    char command[4096];
    size_t size = file_read_start("/proc/self/cmdline", command, sizeof command);
    return memmem(command, size, start, sizeof start - 1) != NULL;
}

static bool is_shell(const struct process *process)
{
    return fnmatch("?(ba|da|k|z|c|tc|fi)sh", process->name, FNM_EXTMATCH) == 0;
}

/* Such a command is a program of its own if it runs the user's script, or if it is all that the
 * launcher started. */
static bool may_command_be_rank(const char *path)
{
    struct process first = job_first_process();
    return fnmatch("*/@(perl|ruby|node|lua|php|tclsh|julia|octave)*", path, FNM_EXTMATCH) == 0 ||
           (first.pid == getpid() && !is_shell(&first));
}

/* As from `srun --pty bash`, or a login with RANK set: what is typed there is no rank. */
static bool is_from_interactive_shell(void)
{
    struct process first = job_first_process();
    if (!is_shell(&first))
        return false;
    char path[64], command[256];
    snprintf(path, sizeof path, "/proc/%d/cmdline", first.pid);
    const char *end = command + file_read_start(path, command, sizeof command);
    /* A script or a command would be a word that is no option. */
    for (const char *word = command; (word += strlen(word) + 1) < end;)
        if (*word != '-')
            return false;
    snprintf(path, sizeof path, "/proc/%d/fd/0", first.pid);
    ssize_t size = readlink(path, command, sizeof command - 1);
    command[size > 0 ? size : 0] = '\0';
    return fnmatch("/dev/@(pts/|tty)*", command, FNM_EXTMATCH) == 0;
}

static bool starts_programs(void)
{
    static const char *const names[] = {"execl",  "execle",  "execlp",      "execv",       "execve",
                                        "execvp", "execvpe", "posix_spawn", "posix_spawnp"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (dynamic_imports(_r_debug.r_map, names[i]))
            return true;
    return false;
}

static enum candidacy judge_program(void)
{
    if (dynamic_function(_r_debug.r_map, "Py_Initialize") || next_find("Py_Initialize"))
        return is_python_worker()       ? CANDIDATE_NEVER
               : next_find("PMPI_Init") ? CANDIDATE_IF_IT_TALKS
                                        : CANDIDATE_AT_ONCE;
    char path[PATH_MAX] = "";
    if (readlink("/proc/self/exe", path, sizeof path - 1) < 0)
        return CANDIDATE_NEVER;
    /* Shells, env, time, hostname, cp, curl and their like. */
    if (fnmatch("?(/usr)/?(s)bin/*", path, FNM_EXTMATCH) == 0)
        return may_command_be_rank(path) ? CANDIDATE_IF_IT_TALKS : CANDIDATE_NEVER;
    return starts_programs() || next_find("PMPI_Init") ? CANDIDATE_IF_IT_TALKS : CANDIDATE_AT_ONCE;
}

enum candidacy candidacy_find(void)
{
    enum candidacy found =
        job_is_launched() && !job_is_launcher() ? judge_program() : CANDIDATE_NEVER;
    return found == CANDIDATE_NEVER || is_from_interactive_shell() ? CANDIDATE_NEVER : found;
}
