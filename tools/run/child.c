#include "tools/run/child.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "graphs/base/error.h"
#include "tools/common/command.h"
#include "tools/run/processes.h"

enum { TIDYING_US = 3000000, KILLING_US = 5000000, GLANCE_MS = 50 };

static const int passed_signals[] = {SIGHUP,  SIGINT,  SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2,
                                     SIGALRM, SIGXCPU, SIGURG,  SIGTSTP, SIGCONT};

struct child {
    pid_t pid;
    bool has_ended;
    int status;
    sigset_t awaited;
    GHashTable *strangers; /* children that we had before the command, such as a shell's tee */
    pid_t witness;
    int witness_input;
};

void child_exec(char **command)
{
    execvp(command[0], command);
    int cause = errno;
    command_say("%s: cannot run: %s", command[0], g_strerror(cause));
    _exit(cause == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN);
}

/* A signal does not tell whether it was sent to us or to our whole group, which the command is in,
 * and a launcher takes a second SIGINT as an order to quit without tidying up. The witness is an
 * idle member of the group that keeps its signals pending. It ends when its input closes. */
static void replace_witness(child *command)
{
    if (command->witness_input > 0)
        close(command->witness_input);
    command->witness = command->witness_input = 0;
    g_spawn_async_with_pipes(
        NULL, (char *[]){"cat", NULL}, (char *[]){NULL},
        G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_STDOUT_TO_DEV_NULL |
            G_SPAWN_STDERR_TO_DEV_NULL | G_SPAWN_CLOEXEC_PIPES,
        NULL, NULL, &command->witness, &command->witness_input, NULL, NULL, NULL);
}

static bool has_reached_group(child *command, int number)
{
    /* Some, such as timeout(1), signal us first and then the group. */
    g_usleep(GLANCE_MS * 1000UL);
    if (!process_has_pending(command->witness, number))
        return false;
    sigset_t repeated;
    sigemptyset(&repeated);
    sigaddset(&repeated, number);
    sigtimedwait(&repeated, NULL, &(struct timespec){0});
    /* Other signals that it has seen are still to be asked about. */
    sigset_t pending;
    sigpending(&pending);
    sigdelset(&pending, SIGCHLD);
    if (sigisemptyset(&pending))
        replace_witness(command);
    return true;
}

static void pass_on(child *command, int number)
{
    if (!has_reached_group(command, number) || getpgid(command->pid) != getpgrp())
        kill(command->pid, number);
    if (number == SIGTSTP)
        raise(SIGSTOP);
}

/* Whoever reads the command's output, or writes its input, must see it close them. */
static void let_go_of_streams(void)
{
    int nothing = open("/dev/null", O_RDWR | O_CLOEXEC);
    dup2(nothing, STDIN_FILENO);
    dup2(nothing, STDOUT_FILENO);
    if (nothing > STDERR_FILENO)
        close(nothing);
    signal(SIGPIPE, SIG_IGN);
}

child *child_start(char **command, const char *pid_variable, GError **error)
{
    child started = {.strangers = processes_below(NULL)};
    sigemptyset(&started.awaited);
    sigaddset(&started.awaited, SIGCHLD);
    for (size_t i = 0; i < G_N_ELEMENTS(passed_signals); i++)
        sigaddset(&started.awaited, passed_signals[i]);
    sigset_t mask;
    sigprocmask(SIG_BLOCK, &started.awaited, &mask);
    sighandler_t on_child = signal(SIGCHLD, SIG_DFL);
    /* Orphans stay below us, where child_end_all() finds them. */
    prctl(PR_SET_CHILD_SUBREAPER, 1);

    started.pid = fork();
    if (started.pid == 0) {
        /* The one signal that cannot be passed on. */
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        if (pid_variable)
            g_setenv(pid_variable, g_strdup_printf("%d", getpid()), TRUE);
        signal(SIGCHLD, on_child);
        sigprocmask(SIG_SETMASK, &mask, NULL);
        child_exec(command);
    }
    if (started.pid < 0) {
        graphs_set_errno(error, command[0], "start");
        g_hash_table_unref(started.strangers);
        return NULL;
    }
    let_go_of_streams();
    replace_witness(&started);
    return g_memdup2(&started, sizeof started);
}

static void reap(child *command)
{
    int status;
    for (pid_t pid; (pid = waitpid(-1, &status, WNOHANG)) > 0;) {
        if (pid == command->pid) {
            command->has_ended = true;
            command->status = status;
        }
    }
}

enum child_news child_wait(child *command, int milliseconds)
{
    const struct timespec limit = {milliseconds / 1000, milliseconds % 1000 * 1000000L};
    int number = sigtimedwait(&command->awaited, NULL, &limit);
    reap(command);
    if (number > 0 && number != SIGCHLD && !command->has_ended)
        pass_on(command, number);
    return command->has_ended ? CHILD_HAS_ENDED : number == SIGCHLD ? CHILD_CALLS : CHILD_RUNS;
}

/* Returns how many there were. */
static guint signal_all(child *command, int number)
{
    reap(command);
    g_autoptr(GHashTable) found = processes_below(command->strangers);
    GHashTableIter each;
    g_hash_table_iter_init(&each, found);
    for (void *pid; g_hash_table_iter_next(&each, &pid, NULL);)
        kill(GPOINTER_TO_INT(pid), number);
    return g_hash_table_size(found);
}

static bool signal_until_gone(child *command, int number, gint64 patience_us)
{
    gint64 deadline = g_get_monotonic_time() + patience_us;
    while (signal_all(command, number) > 0) {
        if (g_get_monotonic_time() > deadline)
            return false;
        g_usleep(GLANCE_MS * 1000UL);
    }
    return true;
}

void child_end_all(child *command)
{
    if (command->witness_input > 0)
        close(command->witness_input);
    command->witness_input = 0;
    /* A launcher needs a moment to end its ranks on other hosts. */
    signal_all(command, SIGTERM);
    signal_all(command, SIGCONT);
    if (!signal_until_gone(command, 0, TIDYING_US) &&
        !signal_until_gone(command, SIGKILL, KILLING_US))
        command_say("some processes of the job do not die; they may be stuck in a file system");
}

int child_status(const child *command)
{
    int status = command->status;
    return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

int child_pid_if_exited(const child *command)
{
    return command->has_ended && WIFEXITED(command->status) ? command->pid : 0;
}

static void die_of(int number)
{
    /* The command's core file is the one to keep. */
    prctl(PR_SET_DUMPABLE, 0);
    signal(number, SIG_DFL);
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, number);
    sigprocmask(SIG_UNBLOCK, &only, NULL);
    raise(number);
}

void child_finish(child *command, bool shares_fate)
{
    int status = command->status;
    if (command->witness_input > 0) {
        close(command->witness_input);
        waitpid(command->witness, NULL, 0);
    }
    g_hash_table_unref(command->strangers);
    g_free(command);
    if (WIFSIGNALED(status) && shares_fate)
        die_of(WTERMSIG(status));
}
