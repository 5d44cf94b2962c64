#include "tools/common/command.h"

#include <stdio.h>
#include <string.h>

#include "graphs/base/error.h"
#include "graphs/base/text.h"

const char *command_speaker = "oddrank";

static void remove_argument(char **place)
{
    g_free(*place);
    memmove(place, place + 1, g_strv_length(place + 1) * sizeof *place + sizeof *place);
}

gboolean command_take_options(char ***arguments, const struct command_usage *usage,
                              const GOptionEntry *more, const char *closing, GError **error)
{
    g_autoptr(GOptionContext) context = g_option_context_new(usage->operands);
    g_option_context_set_summary(context, usage->summary);
    g_option_context_set_description(context, closing);
    g_option_context_set_strict_posix(context, usage->operands_end_options);
    if (usage->options)
        g_option_context_add_main_entries(context, usage->options, NULL);
    if (more)
        g_option_context_add_main_entries(context, more, NULL);
    g_autoptr(GError) cause = NULL;
    if (!g_option_context_parse_strv(context, arguments, &cause))
        return graphs_fail(error, GRAPHS_ERROR_USAGE, "%s; see %s --help", cause->message,
                           g_get_prgname());

    remove_argument(*arguments);
    /* GLib leaves the separator in place when an operand after it starts with a dash. */
    for (char **argument = *arguments; *argument; argument++) {
        gboolean is_separator = g_str_equal(*argument, "--");
        if (is_separator)
            remove_argument(argument);
        if (is_separator || usage->operands_end_options)
            break;
    }
    return TRUE;
}

gboolean command_check_operands(char **operands, const struct command_usage *usage, GError **error)
{
    guint count = g_strv_length(operands);
    return (count >= usage->least_operands && count <= usage->most_operands) ||
           graphs_fail(error, GRAPHS_ERROR_USAGE, "usage: %s [OPTION...] %s; see %s --help",
                       g_get_prgname(), usage->operands, g_get_prgname());
}

gboolean command_parse(char ***arguments, const struct command_usage *usage, GError **error)
{
    const char *name = (*arguments)[0];
    gboolean is_program = g_str_has_prefix(name, "oddrank-");
    g_autofree char *title = g_strconcat(is_program ? "" : "oddrank ", name, NULL);
    g_autofree char *closing =
        g_strconcat("See also: man ", is_program ? "" : "oddrank-", name, NULL);
    g_set_prgname(title);
    return command_take_options(arguments, usage, NULL, closing, error) &&
           command_check_operands(*arguments, usage, error);
}

gboolean command_parse_ranks(const char *text, rankset **only, GError **error)
{
    return !text || (*only = rankset_parse(text, error));
}

bool command_parse_number(const char *text, double most, double *number)
{
    char *end;
    *number = g_ascii_strtod(text, &end);
    return end != text && !end[strspn(end, " \t\r\n")] && *number >= 0 && *number <= most;
}

gboolean command_parse_tolerance(const char *option, double *percent, GError **error)
{
    const char *text = option ? option : command_variable("ODDRANK_TOLERANCE", "1");
    return command_parse_number(text, 100, percent) ||
           graphs_fail(error, GRAPHS_ERROR_USAGE,
                       "the tolerance \"%s\" is not a percentage from 0 to 100", text);
}

const char *command_variable(const char *name, const char *fallback)
{
    const char *value = g_getenv(name);
    return value && *value ? value : fallback;
}

void command_say(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *printable = text_printable(message);
    fprintf(stderr, "%s: %s\n", command_speaker, printable);
}

profile *command_say_notes(profile *job)
{
    for (const char *const *note = job ? profile_notes(job) : NULL; note && *note; note++)
        command_say("%s", *note);
    return job;
}
