#include "tools/common/merge_tool.h"

#include "graphs/base/error.h"
#include "tools/common/command.h"
#include "tools/common/progress_line.h"

static volatile sig_atomic_t interruption;

static void interrupt(int signal_number)
{
    interruption = signal_number;
}

gboolean merge_tool_start(struct merge_tool *tool, char ***arguments, const char *more_help,
                          GError **error)
{
    g_autofree char *ranks = NULL;
    gboolean omits_binaries = FALSE;
    const GOptionEntry options[] = {
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &tool->output, "Where to write it", "FILE"},
        {"ranks", 0, 0, G_OPTION_ARG_FILENAME, &ranks, "Only these ranks, such as 0-3,8", "LIST"},
        {"no-binaries", 0, 0, G_OPTION_ARG_NONE, &omits_binaries,
         "Leave out the program, which a function profile takes along", NULL},
        {0},
    };
    g_autofree char *summary = g_strconcat(
        "Writes one profile of a job that needs neither its records nor its binaries.\n"
        "Each SOURCE is an output folder, a job's folder, a record or a merged profile.",
        more_help, NULL);
    const struct command_usage usage = {.operands = "SOURCE...",
                                        .summary = summary,
                                        .options = options,
                                        .least_operands = 1,
                                        .most_operands = G_MAXUINT};
    if (!command_parse(arguments, &usage, error) || !command_parse_ranks(ranks, &tool->only, error))
        return FALSE;
    if (!tool->output)
        return graphs_fail(error, GRAPHS_ERROR_USAGE, "give -o FILE; see %s --help",
                           g_get_prgname());
    GPtrArray *notes = g_ptr_array_new_with_free_func(g_free);
    tool->merge = (struct merge){.ranks = feed_new(tool->only, notes),
                                 .only = tool->only,
                                 .notes = notes,
                                 .now_unix_ns = (uint64_t)g_get_real_time() * 1000,
                                 .is_interrupted = &interruption,
                                 .omits_binaries = omits_binaries};
    return TRUE;
}

/* The first signal lets the unfinished file be removed. A second one ends the tool at once. */
static void catch_interruptions(void)
{
    const int signals[] = {SIGINT, SIGTERM, SIGHUP};
    const struct sigaction action = {.sa_handler = interrupt,
                                     .sa_flags = (int)SA_RESETHAND | SA_RESTART};
    for (size_t i = 0; i < G_N_ELEMENTS(signals); i++)
        if (signal(signals[i], SIG_IGN) != SIG_IGN)
            sigaction(signals[i], &action, NULL);
}

gboolean merge_tool_write(struct merge_tool *tool, GError **error)
{
    struct merge *merge = &tool->merge;
    const struct merge_tally *tally = &merge->tally;
    catch_interruptions();
    gboolean written = merge_to_file(merge, tool->output, error);
    progress_line_erase();
    if (interruption)
        raise(interruption);
    for (guint i = 0; written && i < merge->notes->len; i++)
        command_say("%s", (char *)merge->notes->pdata[i]);
    if (written && (merge->missing_count || tally->damaged_count))
        command_say("%s: has %zu of %zu ranks; %zu had no record, and %zu could not be read",
                    tool->output, tally->rank_count,
                    tally->rank_count + merge->missing_count + tally->damaged_count,
                    merge->missing_count, tally->damaged_count);
    return written;
}

void merge_tool_clear(struct merge_tool *tool)
{
    feed_free(tool->merge.ranks);
    g_clear_pointer(&tool->merge.notes, g_ptr_array_unref);
    rankset_free(tool->only);
    g_free(tool->output);
}
