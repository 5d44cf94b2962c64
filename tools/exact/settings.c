#include "tools/exact/settings.h"

#include <string.h>

#include "graphs/base/error.h"
#include "tools/common/command.h"
#include "tools/common/share_option.h"
#include "tools/run/jobs.h"

#define MICA_CONF "mica.conf"

static const struct {
    const char *name;
    gboolean finds_waste;
} analyses[] = {
    {"footprint", FALSE},    {"functions", FALSE},   {"dead-stores", TRUE},
    {"silent-stores", TRUE}, {"silent-loads", TRUE},
};

enum text_option { ANALYSES, CONFIG, INTERVAL, BLOCK_SIZE, PAGE_SIZE, TOLERANCE, TEXT_OPTIONS };

static gboolean refuse_analysis(const char *name, GError **error)
{
    g_autoptr(GString) known = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(analyses); i++)
        g_string_append_printf(known, "%s%s", i ? ", " : "", analyses[i].name);
    return graphs_fail(error, GRAPHS_ERROR_USAGE, "there is no analysis \"%s\"; choose from %s",
                       name, known->str);
}

static gboolean take_analyses(exact_settings *settings, const char *list, GError **error)
{
    g_auto(GStrv) names = g_strsplit(list, ",", -1);
    if (!*names)
        return refuse_analysis(list, error);
    for (char **name = names; *name; name++) {
        size_t i = 0;
        g_strstrip(*name);
        while (i < G_N_ELEMENTS(analyses) && !g_str_equal(analyses[i].name, *name))
            i++;
        if (i == G_N_ELEMENTS(analyses))
            return refuse_analysis(*name, error);
        settings->finds_waste |= analyses[i].finds_waste;
    }
    g_autofree char *joined = g_strjoinv(",", names);
    settings->analyses = g_strconcat(",", joined, ",", NULL);
    return TRUE;
}

static gboolean take_number(const char *option, const char *text,
                            gboolean (*parse)(const char *, gint64 *, GError **), gint64 *number,
                            GError **error)
{
    if (!text || parse(text, number, error))
        return TRUE;
    g_prefix_error(error, "%s: ", option);
    return FALSE;
}

static gboolean take_footprint(exact_settings *settings, char *const *texts, GError **error)
{
    struct footprint_settings *sizes = &settings->footprint;
    gboolean has_footprint = strstr(settings->analyses, ",footprint,") != NULL;
    if (!has_footprint && (texts[CONFIG] || texts[INTERVAL]))
        return graphs_fail(error, GRAPHS_ERROR_USAGE, "%s needs `footprint` among the analyses",
                           texts[CONFIG] ? "--config" : "--interval");
    const char *config = texts[CONFIG];
    if (!config && has_footprint && g_file_test(MICA_CONF, G_FILE_TEST_EXISTS))
        config = MICA_CONF;
    return (!config || mica_conf_read(config, sizes, error)) &&
           take_number("--interval", texts[INTERVAL], footprint_parse_interval, &sizes->interval,
                       error) &&
           take_number("--block-size", texts[BLOCK_SIZE], footprint_parse_bits, &sizes->block_bits,
                       error) &&
           take_number("--page-size", texts[PAGE_SIZE], footprint_parse_bits, &sizes->page_bits,
                       error);
}

static gboolean check_threads(const exact_settings *settings, GError **error)
{
    enum { LIMIT = 100000 };
    return (settings->most_threads >= 1 && settings->most_threads <= LIMIT) ||
           graphs_fail(error, GRAPHS_ERROR_USAGE, "--max-threads: %d is not from 1 to %d",
                       settings->most_threads, LIMIT);
}

gboolean exact_settings_parse(exact_settings *settings, char ***arguments, GError **error)
{
    *settings =
        (exact_settings){.footprint = {.block_bits = 6, .page_bits = 12}, .most_threads = 500};
    char *texts[TEXT_OPTIONS] = {0};
    gboolean shares = FALSE;
    const GOptionEntry options[] = {
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &settings->folder,
         "The folder for the records (oddrank-out)", "DIR"},
        {"analyses", 'a', 0, G_OPTION_ARG_FILENAME, &texts[ANALYSES],
         "What to find, with commas between (footprint)", "LIST"},
        {"own-code", 0, 0, G_OPTION_ARG_NONE, &settings->own_code,
         "Leave out MPI, the OpenMP runtime and the dynamic loader", NULL},
        {"interval", 0, 0, G_OPTION_ARG_FILENAME, &texts[INTERVAL],
         "Also count the footprint of every N instructions", "N"},
        {"block-size", 0, 0, G_OPTION_ARG_FILENAME, &texts[BLOCK_SIZE],
         "A block has 2 to the power of N bytes (6)", "N"},
        {"page-size", 0, 0, G_OPTION_ARG_FILENAME, &texts[PAGE_SIZE],
         "A page has 2 to the power of N bytes (12)", "N"},
        {"config", 0, 0, G_OPTION_ARG_FILENAME, &texts[CONFIG],
         "Take those three from MICA's file (" MICA_CONF ", if there is one)", "FILE"},
        {"tolerance", 0, 0, G_OPTION_ARG_FILENAME, &texts[TOLERANCE],
         "Floats this close count as approximately silent (1)", "PERCENT"},
        {"max-threads", 0, 0, G_OPTION_ARG_INT, &settings->most_threads,
         "The program may have N threads at once (500)", "N"},
        {SHARE_OPTION(shares)},
        {0}};
    const struct command_usage usage = {
        .operands = "[--] PROGRAM [ARGUMENT...]",
        .summary = "Runs PROGRAM under Valgrind, and records what its memory accesses add up to.\n"
                   "For an MPI job, put the launcher first: mpirun -n 2 oddrank exact ./app",
        .options = options,
        .least_operands = 1,
        .most_operands = G_MAXUINT,
        .operands_end_options = TRUE};
    gboolean is_parsed =
        command_parse(arguments, &usage, error) && share_option_apply(shares, error) &&
        take_analyses(settings, texts[ANALYSES] ? texts[ANALYSES] : "footprint", error) &&
        take_footprint(settings, texts, error) &&
        command_parse_tolerance(texts[TOLERANCE], &settings->tolerance, error) &&
        check_threads(settings, error);
    for (size_t i = 0; i < TEXT_OPTIONS; i++)
        g_free(texts[i]);
    if (!settings->folder)
        settings->folder = g_strdup(run_output_folder());
    return is_parsed;
}

void exact_settings_clear(exact_settings *settings)
{
    g_free(settings->folder);
    g_free(settings->analyses);
}
