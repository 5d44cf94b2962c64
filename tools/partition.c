#include <stdio.h>
#include <unistd.h>

#include "graphs/analysis/functions/partitions.h"
#include "graphs/analysis/functions/views.h"
#include "graphs/base/error.h"
#include "graphs/io/load.h"
#include "graphs/report/text.h"
#include "tools/common/command.h"

static struct {
    char *budget;
    gboolean json;
    gboolean full;
    char *ranks;
} given;

static const GOptionEntry options[] = {
    {"budget", 0, 0, G_OPTION_ARG_FILENAME, &given.budget,
     "The size of the local memory, such as 65536 or 64KiB (256KiB)", "BYTES"},
    {"json", 0, 0, G_OPTION_ARG_NONE, &given.json, "Write JSON in place of text", NULL},
    {"full", 0, 0, G_OPTION_ARG_NONE, &given.full, "Show everything, not just a screenful", NULL},
    {"ranks", 0, 0, G_OPTION_ARG_FILENAME, &given.ranks, "Only these ranks, such as 0-3,8", "LIST"},
    {0},
};

static const struct command_usage usage = {
    .operands = "SOURCE",
    .summary = "Finds the largest call subtrees whose code, stack and data fit a local memory.\n"
               "SOURCE holds the records of `oddrank exact -a functions`.",
    .options = options,
    .least_operands = 1,
    .most_operands = 1,
};

static gboolean parse_budget(const char *text, uint64_t *budget, GError **error)
{
    static const struct {
        const char *name;
        unsigned bits;
    } units[] = {{"", 0},   {"B", 0},    {"K", 10}, {"KiB", 10},
                 {"M", 20}, {"MiB", 20}, {"G", 30}, {"GiB", 30}};
    g_autofree char *word = g_strstrip(g_strdup(text));
    char *unit;
    uint64_t number = g_ascii_strtoull(word, &unit, 10);
    g_strchug(unit);
    for (size_t i = 0; g_ascii_isdigit(*word) && i < G_N_ELEMENTS(units); i++) {
        *budget = number << units[i].bits;
        if (g_ascii_strcasecmp(unit, units[i].name) == 0 && number > 0 &&
            number <= (uint64_t)INT64_MAX >> units[i].bits)
            return TRUE;
    }
    return graphs_fail(error, GRAPHS_ERROR_USAGE,
                       "--budget: \"%s\" is not a size; give a whole number above 0 of bytes, KiB, "
                       "MiB or GiB",
                       text);
}

int command_partition(char ***arguments, GError **error)
{
    uint64_t budget;
    g_autoptr(rankset) only = NULL;
    if (!command_parse(arguments, &usage, error) ||
        !parse_budget(given.budget ? given.budget : "256KiB", &budget, error) ||
        !command_parse_ranks(given.ranks, &only, error))
        return EXIT_ERROR;
    g_autoptr(profile) job = command_say_notes(profile_load_totals((*arguments)[0], only, error));
    g_autoptr(function_table) table = job ? function_table_require(job, NULL, error) : NULL;
    if (!table)
        return EXIT_ERROR;

    g_autoptr(GPtrArray) partitions = partitions_find(table, budget);
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(page) out = page_new(text, report_wants_colour(STDOUT_FILENO),
                                   given.full ? PAGE_ENDLESS_ROOM : PAGE_USUAL_ROOM);
    if (given.json)
        render_json_append(text, partitions_json(table, partitions, budget));
    else
        partitions_write(out, table, partitions, budget);
    fputs(text->str, stdout);
    return 0;
}
