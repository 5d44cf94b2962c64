/* What the commands of `oddrank`, each in a file of its own, and the other programs share. */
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

/* Its two steps, for the program that g_get_prgname() names. `more` may be NULL, and `closing` ends
 * the help. */
gboolean command_take_options(char ***arguments, const struct command_usage *usage,
                              const GOptionEntry *more, const char *closing, GError **error);
gboolean command_check_operands(char **operands, const struct command_usage *usage, GError **error);

/* The text of --ranks. Without one, *only stays NULL. */
gboolean command_parse_ranks(const char *text, rankset **only, GError **error);

/* False unless the text is a number from 0 to `most`. */
bool command_parse_number(const char *text, double most, double *number);

/* Within which floats count as the same: `option`, or else ODDRANK_TOLERANCE, or else 1. */
gboolean command_parse_tolerance(const char *option, double *percent, GError **error);

/* `fallback` if the variable is unset or empty. */
const char *command_variable(const char *name, const char *fallback);

/* One line on stderr, safe for a terminal, after `command_speaker`, which starts as "oddrank". */
extern const char *command_speaker;
void command_say(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* Says what is to be noted of a job that was read, and returns it. Passes NULL on. */
profile *command_say_notes(profile *job);

#endif
