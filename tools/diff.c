#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "graphs/base/error.h"
#include "graphs/compare/compare.h"
#include "graphs/io/load.h"
#include "graphs/report/text.h"
#include "tools/common/command.h"
#include "tools/common/html_option.h"

enum { MOST_RUNS = 100 }; /* all are in memory at once */

static struct {
    gboolean json;
    gboolean full;
    char *ranks;
    struct html_request html;
    char *tolerance;
    struct value_options values;
} given;

static const GOptionEntry options[] = {
    {"json", 0, 0, G_OPTION_ARG_NONE, &given.json, "Write JSON in place of text", NULL},
    {HTML_OPTION(given.html)},
    {NO_SOURCE_OPTION(given.html)},
    {"full", 0, 0, G_OPTION_ARG_NONE, &given.full, "Show everything, not just a screenful", NULL},
    {"ranks", 0, 0, G_OPTION_ARG_FILENAME, &given.ranks,
     "Show only the changes of these ranks, such as 0-3,8", "LIST"},
    {"tolerance", 0, 0, G_OPTION_ARG_FILENAME, &given.tolerance,
     "With --values: pass over relative differences up to this, such as 1e-12 (0)", "FRACTION"},
    {"ignore", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &given.values.ignored,
     "With --values: pass over the data of the calls in this function", "FUNCTION"},
    {"compare-timings", 0, 0, G_OPTION_ARG_NONE, &given.values.compares_timings,
     "With --values: do not pass over numbers that look like timings", NULL},
    {0},
};

static const struct command_usage usage = {
    .operands = "GOOD... BAD",
    .summary =
        "Says which ranks and call paths changed between two runs, the cause first.\n"
        "GOOD and BAD are each an output folder, a job's folder, a record or a merged profile.\n"
        "With several good runs, it passes over whatever differs among them.",
    .options = options,
    .least_operands = 2,
    .most_operands = MOST_RUNS,
};

static gboolean read_tolerance(double *tolerance, GError **error)
{
    if (!given.tolerance)
        return TRUE;
    char *end;
    *tolerance = g_ascii_strtod(given.tolerance, &end);
    if (end != given.tolerance && *end == '%') {
        *tolerance /= 100;
        end++;
    }
    return (end != given.tolerance && !end[strspn(end, " \t\r\n")] && *tolerance >= 0 &&
            *tolerance < 1) ||
           graphs_fail(
               error, GRAPHS_ERROR_USAGE,
               "the tolerance \"%s\" is not a fraction from 0 to below 1, such as 1e-12 or 0.1%%",
               given.tolerance);
}

static void print_comparison(const comparison *compared)
{
    g_autoptr(GString) text = g_string_new(NULL);
    if (given.json)
        render_json_append(text, comparison_json(compared));
    else
        comparison_write_text(compared, text, report_wants_colour(STDOUT_FILENO), given.full);
    fputs(text->str, stdout);
}

int command_diff(char ***arguments, GError **error)
{
    g_autoptr(rankset) only = NULL;
    if (!command_parse(arguments, &usage, error) || !html_check(&given.html, error) ||
        !command_parse_ranks(given.ranks, &only, error) ||
        !read_tolerance(&given.values.tolerance, error))
        return EXIT_ERROR;

    /* Taken first, so that slow reading makes no heartbeat look stale. */
    uint64_t now_unix_ns = (uint64_t)g_get_real_time() * 1000;
    g_autoptr(GPtrArray) runs = g_ptr_array_new_with_free_func((GDestroyNotify)profile_free);
    profile *bad = NULL;
    for (char **source = *arguments; *source; source++) {
        if (!(bad = command_say_notes(profile_load_whole(*source, NULL, error))))
            return EXIT_ERROR;
        g_ptr_array_add(runs, bad);
    }
    g_autoptr(comparison) compared = comparison_new((const profile *const *)runs->pdata, runs->len,
                                                    only, &given.values, now_unix_ns);
    if (rankset_count(compared->ranks) == 0) {
        g_set_error(error, GRAPHS_ERROR, GRAPHS_ERROR_USAGE,
                    "--ranks %s: no such rank has records to compare; %s has %d ranks", given.ranks,
                    profile_folder(bad), profile_world_size(bad));
        return EXIT_ERROR;
    }
    print_comparison(compared);
    if (given.html.path && !html_write_comparison(compared, only, now_unix_ns, &given.html, error))
        return EXIT_ERROR;
    return compared->differs ? EXIT_FINDING : EXIT_NOTHING_FOUND;
}
