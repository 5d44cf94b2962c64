#include "config.h"

#include <errno.h>
#include <locale.h>
#include <stdio.h>

#include "tools/common/command.h"
#include "tools/common/progress_line.h"

static const struct command {
    const char *name;
    command_function *function;
    const char *purpose;
} commands[] = {
    {"run", command_run, "Record the jobs of a command, and print a verdict on each"},
    {"report", command_report, "Say what became of a job, and which rank is to blame"},
    {"diff", command_diff, "Say which ranks and call paths changed between two runs"},
    {"exact", command_exact, "Run a program under Valgrind, and count every memory access"},
    {"merge", command_merge, "Write one profile that needs neither the records nor the binaries"},
    {"export", command_export, "Write what was measured in another tool's format"},
    {"partition", command_partition, "Find the call subtrees that fit a small local memory"},
    {"doctor", command_doctor, "Say what works on this machine, and how to get the rest"},
    {0},
};

static void print_usage(FILE *stream)
{
    fputs("Usage: oddrank COMMAND [OPTION...] [OPERAND...]\n\n"
          "Finds the rank of an MPI job that went wrong, and says where and why.\n\n",
          stream);
    for (const struct command *command = commands; command->name; command++)
        fprintf(stream, "  %-10s %s\n", command->name, command->purpose);
    fputs("\nEach command has --help. See also: man oddrank\n", stream);
}

static int run_command(const struct command *command, char **argv)
{
    g_auto(GStrv) arguments = g_strdupv(argv);
    g_autoptr(GError) error = NULL;
    /* The terminal of `oddrank run` is the job's. */
    if (command->function != command_run)
        progress_line_enable();
    int status = command->function(&arguments, &error);
    if (error)
        command_say("%s", error->message);
    return error ? EXIT_ERROR : status;
}

static int dispatch(char **argv)
{
    if (!argv[0]) {
        print_usage(stderr);
        return EXIT_ERROR;
    }
    if (g_strv_contains((const char *const[]){"--help", "-h", "help", NULL}, argv[0])) {
        print_usage(stdout);
        return 0;
    }
    if (g_str_equal(argv[0], "--version")) {
        puts(PACKAGE_STRING);
        return 0;
    }
    for (const struct command *command = commands; command->name; command++)
        if (g_str_equal(command->name, argv[0]))
            return run_command(command, argv);
    command_say("there is no command \"%s\"; see oddrank --help", argv[0]);
    return EXIT_ERROR;
}

int main(int argc G_GNUC_UNUSED, char **argv)
{
    setlocale(LC_CTYPE, "");
    int status = dispatch(argv + 1);
    if (fflush(stdout) == 0 && !ferror(stdout))
        return status;
    command_say("cannot write the output: %s", g_strerror(errno));
    return EXIT_ERROR;
}
