/* What the commands of `oddrank` share. Each lives in a file of its own. */
#ifndef ODDRANK_TOOLS_COMMON_COMMAND_H
#define ODDRANK_TOOLS_COMMON_COMMAND_H

#include "graphs/model/profile.h"

enum { EXIT_NOTHING_FOUND = 0, EXIT_FINDING = 1, EXIT_ERROR = 2 };

/* Returns the exit status. If it sets `error`, that is printed and the status is EXIT_ERROR.
 * `arguments` starts with the command's name, and is the command's to change. */
typedef int command_function(char ***arguments, GError **error);

command_function command_run;
command_function command_doctor;
command_function command_report;
command_function command_diff;
command_function command_exact;
command_function command_partition;
command_function command_export;
command_function command_merge;

struct command_usage {
    const char *operands;
    const char *summary;
    const GOptionEntry *options;
    guint least_operands;
    guint most_operands;
    gboolean operands_end_options; /* for a command line within the command line */
};

/* Takes the options, and leaves only the operands in `arguments`. */
gboolean command_parse(char ***arguments, const struct command_usage *usage, GError **error);

/* Reads a SOURCE, and says what is to be noted of it. `ranks` is the text of --ranks, or NULL. */
profile *command_load(const char *source, const char *ranks, GError **error);

/* The same for all ranks, with the logs of message contents. */
profile *command_load_whole(const char *source, GError **error);

/* One line on stderr, safe for a terminal: "oddrank: ...". */
void command_say(const char *format, ...) G_GNUC_PRINTF(1, 2);

#endif
