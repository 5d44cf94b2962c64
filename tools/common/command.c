#include "tools/common/command.h"

#include <stdio.h>
#include <string.h>

#include "graphs/base/error.h"
#include "graphs/base/text.h"
#include "graphs/io/load.h"

static void remove_argument(char **place)
{
    g_free(*place);
    memmove(place, place + 1, g_strv_length(place + 1) * sizeof *place + sizeof *place);
}

gboolean command_parse(char ***arguments, const struct command_usage *usage, GError **error)
{
    g_autofree char *name = g_strdup((*arguments)[0]);
    gboolean is_program = g_str_has_prefix(name, "oddrank-");
    g_autofree char *title = g_strconcat(is_program ? "" : "oddrank ", name, NULL);
    g_autofree char *closing =
        g_strconcat("See also: man ", is_program ? "" : "oddrank-", name, NULL);
    g_set_prgname(title);
    g_autoptr(GOptionContext) context = g_option_context_new(usage->operands);
    g_option_context_set_summary(context, usage->summary);
    g_option_context_set_description(context, closing);
    g_option_context_set_strict_posix(context, usage->operands_end_options);
    if (usage->options)
        g_option_context_add_main_entries(context, usage->options, NULL);
    g_autoptr(GError) cause = NULL;
    if (!g_option_context_parse_strv(context, arguments, &cause))
        return graphs_fail(error, GRAPHS_ERROR_USAGE, "%s; see %s --help", cause->message, title);

    remove_argument(*arguments);
    /* GLib leaves the separator in place when an operand after it starts with a dash. */
    for (char **argument = *arguments; *argument; argument++) {
        gboolean is_separator = g_str_equal(*argument, "--");
        if (is_separator)
            remove_argument(argument);
        if (is_separator || usage->operands_end_options)
            break;
    }
    guint count = g_strv_length(*arguments);
    if (count < usage->least_operands || count > usage->most_operands)
        return graphs_fail(error, GRAPHS_ERROR_USAGE, "usage: %s [OPTION...] %s; see %s --help",
                           title, usage->operands, title);
    return TRUE;
}

static profile *say_notes(profile *job)
{
    for (const char *const *note = job ? profile_notes(job) : NULL; note && *note; note++)
        command_say("%s", *note);
    return job;
}

profile *command_load(const char *source, const char *ranks, GError **error)
{
    g_autoptr(rankset) only = ranks ? rankset_parse(ranks, error) : NULL;
    return only || !ranks ? say_notes(profile_load(source, only, error)) : NULL;
}

profile *command_load_whole(const char *source, GError **error)
{
    return say_notes(profile_load_whole(source, NULL, error));
}

void command_say(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *printable = text_printable(message);
    fprintf(stderr, "oddrank: %s\n", printable);
}
