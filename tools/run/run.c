#include <unistd.h>

#include "graphs/base/error.h"
#include "plugin/sample/event.h"
#include "plugin/values/setting.h"
#include "plugin/watch/kind.h"
#include "tools/common/command.h"
#include "tools/common/installation.h"
#include "tools/common/launchers.h"
#include "tools/common/preload.h"
#include "tools/common/share_option.h"
#include "tools/run/supervise.h"
#include "tools/run/verdicts.h"

enum { EXIT_TIMED_OUT = 124, LONGEST_TIMEOUT = 365 * 24 * 60 * 60 };

/* Each option sets a variable of the recorder, and a variable that is already set is its default.
 */
static const struct setting {
    const char *variable;
    const char *option;
    char letter;
    const char *argument;
    const char *description;
} settings[] = {
    {"ODDRANK_DIR", "output", 'o', "DIR", "The folder for the records (oddrank-out)"},
    {"ODDRANK_TIMEOUT", "timeout", 0, "SECONDS",
     "End the job when no rank has made progress for this long (never)"},
    {"ODDRANK_LOOP_TIMEOUT", "loop-timeout", 0, "SECONDS",
     "End the job when it has been in a loop that seems endless for this long (never)"},
    {"ODDRANK_SAMPLE", "sample", 0, "off|HZ|EVENT@PERIOD",
     "How often to sample call stacks, by CPU time or by a libpfm4 event (100, falling to 6)"},
    {"ODDRANK_OUTPUT", "last-words", 0, "on|off",
     "Keep the last lines that each rank printed, for the verdict to quote (on)"},
    {"ODDRANK_WATCH", "watch", 0, "KIND", "Look for " WATCH_KIND_CHOICES " (off)"},
    {"ODDRANK_TOLERANCE", "tolerance", 0, "PERCENT",
     "Floats that differ by at most this count as nearly the same, for --watch (1)"},
    {"ODDRANK_VALUES", "values-range", 0, "FIRST-LAST",
     "As --values, but log only these calls, which `oddrank diff` has named"},
};

enum { SETTING_COUNT = G_N_ELEMENTS(settings) };

static gboolean take_options(char ***arguments, GError **error)
{
    char *values[SETTING_COUNT] = {0};
    gboolean wants_values = FALSE, shares = FALSE;
    GOptionEntry options[SETTING_COUNT + 3] = {
        [SETTING_COUNT] = {"values", 0, 0, G_OPTION_ARG_NONE, &wants_values,
                           "Fingerprint the data in messages, and watch for NaN (off)", NULL},
        {SHARE_OPTION(shares)}};
    for (size_t i = 0; i < SETTING_COUNT; i++)
        options[i] = (GOptionEntry){.long_name = settings[i].option,
                                    .short_name = settings[i].letter,
                                    .arg = G_OPTION_ARG_FILENAME,
                                    .arg_data = &values[i],
                                    .description = settings[i].description,
                                    .arg_description = settings[i].argument};
    const struct command_usage usage = {
        .operands = "[--] COMMAND...",
        .summary = "Records the MPI jobs that COMMAND starts, and prints a verdict on each.\n"
                   "COMMAND is a launcher, a job script, or inside a launcher the program.",
        .options = options,
        .least_operands = 1,
        .most_operands = G_MAXUINT,
        .operands_end_options = TRUE};
    gboolean is_parsed = command_parse(arguments, &usage, error);
    if (wants_values)
        g_setenv("ODDRANK_VALUES", "on", TRUE);
    for (size_t i = 0; i < SETTING_COUNT; i++) {
        if (values[i])
            g_setenv(settings[i].variable, values[i], TRUE);
        g_free(values[i]);
    }
    return is_parsed && share_option_apply(shares, error);
}

static gboolean read_timeout(const char *variable, const char *name, uint64_t *timeout_ns,
                             GError **error)
{
    const char *text = command_variable(variable, "0");
    double seconds;
    if (!command_parse_number(text, LONGEST_TIMEOUT, &seconds))
        return graphs_fail(error, GRAPHS_ERROR_USAGE,
                           "the %s \"%s\" is not a number of seconds from 0 to %d", name, text,
                           LONGEST_TIMEOUT);
    *timeout_ns = (uint64_t)(seconds * 1e9);
    return TRUE;
}

/* The recorder would only warn, and the job would be spent on something else. */
static gboolean check_sampling(GError **error)
{
    struct sample_event event;
    enum watch_kind kind;
    double tolerance;
    if (!sample_event_parse(&event, g_getenv("ODDRANK_SAMPLE")))
        return graphs_fail(error, GRAPHS_ERROR_USAGE, "cannot sample \"%s\": %s",
                           g_getenv("ODDRANK_SAMPLE"), event.problem);
    if (!watch_kind_parse(g_getenv("ODDRANK_WATCH"), &kind))
        return graphs_fail(error, GRAPHS_ERROR_USAGE,
                           "cannot watch \"%s\": it takes " WATCH_KIND_CHOICES,
                           g_getenv("ODDRANK_WATCH"));
    if (kind != WATCH_NOTHING && event.is_off)
        return graphs_fail(error, GRAPHS_ERROR_USAGE,
                           "--watch needs samples; give --sample a rate in place of off");
    return command_parse_tolerance(NULL, &tolerance, error);
}

static gboolean check_values(GError **error)
{
    struct values_setting values;
    return values_setting_parse(g_getenv("ODDRANK_VALUES"), &values) ||
           graphs_fail(error, GRAPHS_ERROR_USAGE,
                       "cannot fingerprint \"%s\": it takes " VALUES_CHOICES,
                       g_getenv("ODDRANK_VALUES"));
}

static gboolean check_last_words(GError **error)
{
    const char *text = command_variable("ODDRANK_OUTPUT", "on");
    return g_str_equal(text, "on") || g_str_equal(text, "off") ||
           graphs_fail(error, GRAPHS_ERROR_USAGE,
                       "--last-words and ODDRANK_OUTPUT take on or off, not \"%s\"", text);
}

static gboolean prepare_environment(const struct run_jobs *jobs, GError **error)
{
    g_autofree char *recorder = installation_find_recorder(error);
    if (!recorder)
        return FALSE;
    g_autofree char *folder = run_absolute_folder(jobs->folder);
    g_setenv("ODDRANK_DIR", folder, TRUE);
    g_setenv("ODDRANK_RUN", jobs->id, TRUE);
    g_unsetenv("ODDRANK_COMMAND_PID");
    g_unsetenv("ODDRANK_SUPERVISOR_PID");
    preload_add(recorder);
    if (!launcher_forward_settings(recorder, error))
        return FALSE;
    g_autofree char *pid = g_strdup_printf("%d", getpid());
    if (jobs->place.size > 1)
        g_setenv("ODDRANK_SUPERVISOR_PID", pid, TRUE);
    return TRUE;
}

int command_run(char ***arguments, GError **error)
{
    g_autofree char *outer_folder =
        g_strdup(g_getenv("ODDRANK_RUN") ? g_getenv("ODDRANK_DIR") : NULL);
    uint64_t timeout_ns = 0, loop_timeout_ns = 0;
    if (!take_options(arguments, error) ||
        !read_timeout("ODDRANK_TIMEOUT", "timeout", &timeout_ns, error) ||
        !read_timeout("ODDRANK_LOOP_TIMEOUT", "loop timeout", &loop_timeout_ns, error) ||
        !check_sampling(error) || !check_values(error) || !check_last_words(error))
        return EXIT_ERROR;
    /* Another `oddrank run`, further out, watches this folder and will speak. */
    if (outer_folder && g_strcmp0(outer_folder, g_getenv("ODDRANK_DIR")) == 0 && job_is_launched())
        child_exec(*arguments);

    g_auto(run_job_list) jobs = {0};
    if (!run_jobs_init(&jobs, run_output_folder(), timeout_ns, error)) {
        if (command_variable("ODDRANK_DIR", NULL))
            return EXIT_ERROR;
        command_say("%s; the command runs unrecorded%s (-o sets the folder)", (*error)->message,
                    timeout_ns || loop_timeout_ns ? ", with no timeout" : "");
        child_exec(*arguments);
    }
    jobs.loop_timeout_ns = loop_timeout_ns;
    if (!prepare_environment(&jobs, error))
        return EXIT_ERROR;
    bool is_launcher = launcher_is_known(**arguments);
    bool may_be_serial = !is_launcher && jobs.place.size <= 1;
    child *command = child_start(*arguments, may_be_serial ? "ODDRANK_COMMAND_PID" : NULL, error);
    if (!command)
        return EXIT_ERROR;
    bool has_timed_out = supervise(command, is_launcher, &jobs);
    int status = has_timed_out ? EXIT_TIMED_OUT : child_status(command);
    if (!has_timed_out)
        run_jobs_note_exit(&jobs, child_pid_if_exited(command), status);
    verdicts_tell(&jobs, status);
    child_finish(command, !has_timed_out);
    return status;
}
