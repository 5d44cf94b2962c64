#include "config.h"

#include <stdio.h>
#include <string.h>

#include "graphs/base/text.h"
#include "graphs/render/layout.h"
#include "plugin/watch/availability.h"
#include "tools/common/command.h"
#include "tools/common/configured.h"
#include "tools/common/installation.h"
#include "tools/doctor/perf.h"
#include "tools/doctor/probe.h"
#include "tools/run/jobs.h"

/* What is ABSENT is an extra, which many sound machines lack. */
enum result { WORKS, UNTRIED, ABSENT, FAILS };

enum { LAYOUT_SECONDS = 30 };

struct machine {
    const char *output_folder;
    char *recorder; /* NULL unless it records */
};

/* Says what it found in `text`, and if that is a failure, how to fix it. */
typedef enum result check_function(struct machine *machine, GString *text);

G_GNUC_PRINTF(3, 4)
static enum result answer(GString *text, enum result result, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_string_append_vprintf(text, format, arguments);
    va_end(arguments);
    return result;
}

static enum result check_recorder(struct machine *machine, GString *text)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *recorder = installation_find_recorder(&error);
    if (!recorder)
        return answer(text, FAILS, "%s", error->message);
    struct probe probe = probe_run(recorder, g_get_tmp_dir(), PROBE_ENDS);
    if (!probe.is_recorded)
        return answer(text, FAILS, "%s recorded nothing (%s); build oddrank on this system",
                      recorder, probe.complaint);
    machine->recorder = g_steal_pointer(&recorder);
    return answer(text, WORKS, "%s", machine->recorder);
}

static enum result check_agent(struct machine *machine G_GNUC_UNUSED, GString *text)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *agent = installation_find_agent(&error);
    int status = 0;
    if (!agent || !g_spawn_sync(NULL, (char *[]){agent, "true", NULL}, NULL, G_SPAWN_DEFAULT, NULL,
                                NULL, NULL, NULL, &status, &error))
        return answer(text, FAILS, "%s", error->message);
    if (status != 0)
        return answer(text, FAILS, "%s does not run; build oddrank on this system", agent);
    return answer(text, WORKS, "%s", agent);
}

static const struct family {
    const char *id; /* as configure has it */
    const char *name;
    const char *marks; /* in a launcher's --version */
} families[] = {
    {"openmpi", "Open MPI", "Open MPI|OpenRTE|open-mpi"},
    {"mpich", "MPICH", "HYDRA|Intel\\(R\\) MPI"},
};

static enum result check_launcher(struct machine *machine G_GNUC_UNUSED, GString *text)
{
    const struct family *ours = &families[g_str_equal(families[0].id, MPI_FAMILY) ? 0 : 1];
    g_autofree char *launcher = g_find_program_in_path("mpirun");
    if (!launcher)
        launcher = g_find_program_in_path("mpiexec");
    if (!launcher)
        return answer(text, UNTRIED, "no mpirun or mpiexec in PATH; the recorder is for %s",
                      ours->name);
    g_autofree char *version = NULL;
    g_spawn_sync(NULL, (char *[]){launcher, "--version", NULL}, NULL, G_SPAWN_STDERR_TO_DEV_NULL,
                 NULL, NULL, &version, NULL, NULL, NULL);
    for (const struct family *its = families; its < families + G_N_ELEMENTS(families); its++) {
        if (!version || !g_regex_match_simple(its->marks, version, G_REGEX_RAW, 0))
            continue;
        if (its == ours)
            return answer(text, WORKS, "%s and the recorder are both for %s", launcher, ours->name);
        return answer(text, FAILS,
                      "%s is for %s, but the recorder for %s; configure oddrank with MPICC set to "
                      "your program's mpicc",
                      launcher, its->name, ours->name);
    }
    return answer(text, UNTRIED, "%s does not say which MPI it is for; the recorder is for %s",
                  launcher, ours->name);
}

static enum result check_unwinding(struct machine *machine, GString *text)
{
    struct probe probe = probe_run(machine->recorder, g_get_tmp_dir(), PROBE_ENDS);
    if (probe.stack_depth < 2)
        return answer(text, FAILS, "no callers were found (%s); install libunwind on every host",
                      probe.complaint);
    return answer(text, WORKS, "a stack of %u frames was unwound", probe.stack_depth);
}

static enum result check_folder(struct machine *machine, GString *text)
{
    g_autofree char *existing = g_canonicalize_filename(machine->output_folder, NULL);
    while (!g_file_test(existing, G_FILE_TEST_EXISTS)) {
        char *parent = g_path_get_dirname(existing);
        g_free(existing);
        existing = parent;
    }
    struct probe probe = probe_run(machine->recorder, existing, PROBE_ENDS);
    if (!probe.is_recorded)
        return answer(text, FAILS, "%s; choose another folder with -o or ODDRANK_DIR",
                      probe.complaint);
    return answer(text, WORKS, "%s takes %s", machine->output_folder,
                  probe.is_snapshot ? "snapshots, which are written now and then and on a stall"
                                    : "mapped records, which are always current");
}

static enum result check_blocked(struct machine *machine, GString *text)
{
    struct probe probe = probe_run(machine->recorder, g_get_tmp_dir(), PROBE_BLOCKS);
    if (!probe.was_seen_blocked || !probe.stack_depth)
        return answer(text, FAILS,
                      "no stack of a blocked thread; /proc/self/task/*/syscall must be readable, "
                      "which some sandboxes prevent");
    return answer(text, WORKS, "their stacks are found through /proc");
}

static enum result check_spinning(struct machine *machine, GString *text)
{
    if (!probe_run(machine->recorder, g_get_tmp_dir(), PROBE_SPINS).stack_depth)
        return answer(text, FAILS,
                      "no stack of a running thread; it takes a CPU timer, so ulimit -i "
                      "must be above 0");
    return answer(text, WORKS, "their stacks are taken with a CPU timer");
}

static enum result check_perf(struct machine *machine G_GNUC_UNUSED, GString *text)
{
    const char *obstacle = perf_clock_obstacle();
    if (obstacle)
        return answer(text, ABSENT, "%s. A POSIX timer samples in its place", obstacle);
    return answer(text, WORKS, "its CPU clock takes the samples");
}

static enum result check_counters(struct machine *machine G_GNUC_UNUSED, GString *text)
{
    const char *obstacle = perf_counter_obstacle();
    if (obstacle)
        return answer(text, ABSENT, "%s", obstacle);
    return answer(text, WORKS, "name one as in --sample perf::CYCLES@5M");
}

static enum result check_precision(struct machine *machine G_GNUC_UNUSED, GString *text)
{
    const char *event;
    const char *obstacle = perf_precise_obstacle(&event);
    if (obstacle)
        return answer(text, ABSENT, "%s", obstacle);
    return answer(text, WORKS, "with --sample %s, --watch weighs waste by bytes", event);
}

static enum result check_watchpoints(struct machine *machine G_GNUC_UNUSED, GString *text)
{
    const char *obstacle = watch_obstacle();
    if (obstacle)
        return answer(text, ABSENT, "%s", obstacle);
    return answer(text, WORKS, "--watch can use the debug registers");
}

static enum result check_exact(struct machine *machine G_GNUC_UNUSED, GString *text)
{
    if (*EXACT_OBSTACLE)
        return answer(text, ABSENT, "it was not built (%s); configure and build again",
                      EXACT_OBSTACLE);
    g_autofree char *complaint = probe_exact_engine();
    if (complaint)
        return answer(text, FAILS,
                      "it measured nothing (%s); install Valgrind here, and build oddrank with it",
                      complaint);
    return answer(text, WORKS, "oddrank exact measured a program under Valgrind");
}

static enum result check_graphviz(struct machine *machine G_GNUC_UNUSED, GString *text)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) pictures =
        layout_render("digraph { a -> b }", layout_formats, LAYOUT_SECONDS, &error);
    if (!pictures)
        return answer(text, FAILS, "%s; install the graphviz package, which has the plugins",
                      error->message);
    g_autofree char *formats = g_strjoinv(", ", (char **)layout_formats);
    return answer(text, WORKS, "draws %s", formats);
}

static const struct check {
    const char *name;
    check_function *function;
    bool needs_recorder;
} checks[] = {
    {"recorder", check_recorder, false},
    {"rank agent", check_agent, false},
    {"MPI", check_launcher, false},
    {"libunwind", check_unwinding, true},
    {"output folder", check_folder, true},
    {"blocked threads", check_blocked, true},
    {"running threads", check_spinning, true},
    {"perf", check_perf, false},
    {"hardware events", check_counters, false},
    {"precise events", check_precision, false},
    {"watchpoints", check_watchpoints, false},
    {"exact engine", check_exact, false},
    {"Graphviz", check_graphviz, false},
};

int command_doctor(char ***arguments, GError **error)
{
    g_autofree char *folder = NULL;
    const GOptionEntry options[] = {{"output", 'o', 0, G_OPTION_ARG_FILENAME, &folder,
                                     "The folder for the records (oddrank-out)", "DIR"},
                                    {0}};
    const struct command_usage usage = {
        .operands = "",
        .summary = "Tries each thing that oddrank needs of this machine, and says how to get what "
                   "is missing.",
        .options = options};
    if (!command_parse(arguments, &usage, error))
        return EXIT_ERROR;

    static const char *const words[] = {
        [WORKS] = "ok", [UNTRIED] = "untried", [ABSENT] = "absent", [FAILS] = "FAILED"};
    struct machine machine = {.output_folder = folder ? folder : run_output_folder()};
    int status = EXIT_NOTHING_FOUND;
    for (const struct check *check = checks; check < checks + G_N_ELEMENTS(checks); check++) {
        g_autoptr(GString) text = g_string_new(NULL);
        enum result result = check->needs_recorder && !machine.recorder
                                 ? answer(text, UNTRIED, "it needs the recorder")
                                 : check->function(&machine, text);
        g_autofree char *printable = text_printable(text->str);
        printf("%-8s %-16s %s\n", words[result], check->name, printable);
        fflush(stdout);
        if (result == FAILS)
            status = EXIT_FINDING;
    }
    g_free(machine.recorder);
    return status;
}
