#include <sys/resource.h>
#include <unistd.h>

#include "plugin/record/secrets.h"
#include "plugin/support/files.h"
#include "plugin/watch/kind.h"
#include "tools/common/command.h"
#include "tools/common/installation.h"
#include "tools/exact/program.h"
#include "tools/exact/record.h"
#include "tools/exact/settings.h"
#include "tools/run/child.h"

#define VALGRINDS_LARGEST_STACK ((rlim_t)16 << 20)
#define LARGEST_STACK ((rlim_t)4 << 30)

enum { COMMAND_LIMIT = 32768 };

#define ADD(words, ...) g_ptr_array_add(words, g_strdup_printf(__VA_ARGS__))

static void add_valgrind_options(GPtrArray *words, const exact_settings *settings)
{
    /* With fair scheduling, a thread that spins cannot starve the one that it waits for. */
    static const char *const always[] = {"--tool=oddrank", "--command-line-only=yes", "--quiet",
                                         "--vgdb=no", "--fair-sched=try"};
    for (size_t i = 0; i < G_N_ELEMENTS(always); i++)
        ADD(words, "%s", always[i]);
    ADD(words, "--max-threads=%d", settings->most_threads + 1); /* it leaves one unused */
    struct rlimit stack;
    if (getrlimit(RLIMIT_STACK, &stack) == 0 && stack.rlim_cur > VALGRINDS_LARGEST_STACK)
        ADD(words, "--main-stacksize=%lu", MIN(stack.rlim_cur, LARGEST_STACK));
}

static void add_engine_options(GPtrArray *words, const exact_settings *settings, const char *record,
                               struct job_place place)
{
    g_autofree char *job_folder = g_path_get_dirname(record);
    g_autofree char *job = g_path_get_basename(job_folder);
    ADD(words, "--analyses=%s", settings->analyses);
    ADD(words, "--record=%s", record);
    ADD(words, "--permissions=%u", file_permissions() & 0666);
    ADD(words, "--job=%s", job);
    ADD(words, "--host=%s", g_get_host_name());
    ADD(words, "--rank=%d", place.rank);
    ADD(words, "--ranks=%d", place.size);
    ADD(words, "--interval=%" G_GINT64_FORMAT, settings->footprint.interval);
    ADD(words, "--block-bits=%" G_GINT64_FORMAT, settings->footprint.block_bits);
    ADD(words, "--page-bits=%" G_GINT64_FORMAT, settings->footprint.page_bits);
    ADD(words, "--tolerance=%.15f", settings->tolerance);
    ADD(words, "--own-code=%s", settings->own_code ? "yes" : "no");
}

static void add_command(GPtrArray *words, char **command)
{
    g_autoptr(GString) line = g_string_new(NULL);
    for (char **argument = command; *argument; argument++)
        g_string_append_len(line, *argument, (gssize)strlen(*argument) + 1);
    char shown[COMMAND_LIMIT];
    secrets_hide(shown, sizeof shown, line->str, line->len);
    ADD(words, "--command=%s", shown);
    ADD(words, "--");
    for (char **argument = command; *argument; argument++)
        g_ptr_array_add(words, *argument);
}

/* When another rank or a network card fetches a message, the engine sees no load, and the stores
 * that filled it would look dead. These make each rank copy its own messages. */
static void make_messages_visible(void)
{
    static const char *const variables[][2] = {
        {"OMPI_MCA_btl_vader_single_copy_mechanism", "none"},
        {"OMPI_MCA_smsc", "^cma,knem,xpmem"},
        {"MPIR_CVAR_CH4_CMA_ENABLE", "0"},
        {"MPIR_CVAR_CH4_XPMEM_ENABLE", "0"},
        {"UCX_RNDV_THRESH", "inf"},
        {"UCX_ZCOPY_THRESH", "inf"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(variables); i++)
        g_setenv(variables[i][0], variables[i][1], FALSE);
}

/* Valgrind runs them a byte at a time, where a comparison of values needs whole words. */
static void avoid_string_instructions(void)
{
    const char *earlier = g_getenv("GLIBC_TUNABLES");
    g_autofree char *tunables = g_strjoin(":", WATCH_TUNABLES, earlier, NULL);
    g_setenv("GLIBC_TUNABLES", tunables, TRUE);
}

int command_exact(char ***arguments, GError **error)
{
    g_auto(exact_settings) settings = {0};
    if (!exact_settings_parse(&settings, arguments, error) ||
        !exact_program_check(**arguments, error))
        return EXIT_ERROR;
    struct job_place place = job_guess_place();
    g_autofree char *engine = installation_find_exact_engine(error);
    g_autofree char *record = engine ? exact_record_claim(settings.folder, place, error) : NULL;
    if (!record)
        return EXIT_ERROR;

    GPtrArray *words = g_ptr_array_new();
    g_ptr_array_add(words, engine);
    add_valgrind_options(words, &settings);
    add_engine_options(words, &settings, record, place);
    add_command(words, *arguments);
    g_ptr_array_add(words, NULL);

    /* The engine holds Valgrind's core, which insists on this and hides it from the program. */
    g_setenv("VALGRIND_LAUNCHER", engine, TRUE);
    g_unsetenv("VALGRIND_LIB");
    if (settings.finds_waste)
        avoid_string_instructions();
    if (settings.finds_waste && place.size > 1)
        make_messages_visible();
    child_exec((char **)words->pdata);
}
