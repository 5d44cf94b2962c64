/* The command that `oddrank run` starts. It shares our streams, terminal and process group. */
#ifndef ODDRANK_TOOLS_RUN_CHILD_H
#define ODDRANK_TOOLS_RUN_CHILD_H

#include <glib.h>
#include <stdbool.h>

typedef struct child child;

enum { EXIT_CANNOT_RUN = 126, EXIT_NOT_FOUND = 127 };

/* Becomes the command, or exits with one of those. */
G_NORETURN void child_exec(char **command);

/* Sets `pid_variable`, unless it is NULL, to the command's own process id. */
child *child_start(char **command, const char *pid_variable, GError **error);

enum child_news { CHILD_RUNS, CHILD_CALLS /* a SIGCHLD came, but it runs */, CHILD_HAS_ENDED };

/* Passes signals on for at most this long. */
enum child_news child_wait(child *command, int milliseconds);

/* Ends the command and all that it started: with SIGTERM, and soon after with SIGKILL. */
void child_end_all(child *command);

/* Of a command that has ended, as a shell would give it. */
int child_status(const child *command);

/* Its process id if it has exited, and 0 if a signal has ended it. */
int child_pid_if_exited(const child *command);

/* Frees a command that has ended. If `shares_fate`, dies of the signal that it died of. */
void child_finish(child *command, bool shares_fate);

#endif
