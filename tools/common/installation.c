#include "tools/common/installation.h"

#include <string.h>

#include "graphs/base/error.h"
#include "tools/common/configured.h"

/* The way from the configured folder of programs to another configured path. */
static char *way_from_programs(const char *path)
{
    g_autofree char *origin = g_canonicalize_filename(BINDIR, "/");
    g_autofree char *goal = g_canonicalize_filename(path, "/");
    g_auto(GStrv) from = g_strsplit(origin, "/", -1);
    g_auto(GStrv) to = g_strsplit(goal, "/", -1);
    size_t shared = 0;
    while (from[shared] && g_strcmp0(from[shared], to[shared]) == 0)
        shared++;
    GString *way = g_string_new(".");
    for (size_t i = shared; from[i]; i++)
        g_string_append(way, "/..");
    for (size_t i = shared; to[i]; i++)
        g_string_append_printf(way, "/%s", to[i]);
    return g_string_free(way, FALSE);
}

static char *find(const char *when_built, const char *when_installed, GError **error)
{
    g_autofree char *program = g_file_read_link("/proc/self/exe", error);
    if (!program)
        return NULL;
    g_autofree char *folder = g_path_get_dirname(program);
    g_autofree char *way = way_from_programs(when_installed);
    g_autofree char *built = g_canonicalize_filename(when_built, folder);
    g_autofree char *installed = g_canonicalize_filename(way, folder);
    const char *const candidates[] = {built, installed, when_installed};
    for (size_t i = 0; i < G_N_ELEMENTS(candidates); i++) {
        if (!g_file_test(candidates[i], G_FILE_TEST_IS_REGULAR))
            continue;
        if (!strpbrk(candidates[i], " :$`\"\\"))
            return g_strdup(candidates[i]);
        g_set_error(error, GRAPHS_ERROR, GRAPHS_ERROR_USAGE,
                    "%s: LD_PRELOAD and launchers cannot take a path with a space or one of "
                    ":$`\"\\ in it; install oddrank elsewhere",
                    candidates[i]);
        return NULL;
    }
    g_set_error(error, GRAPHS_ERROR, GRAPHS_ERROR_SYSTEM, "%s is missing; install oddrank again",
                installed);
    return NULL;
}

char *installation_find_recorder(GError **error)
{
    return find("../pmpi/.libs/liboddrank.so", LIBDIR "/liboddrank.so", error);
}

char *installation_find_agent(GError **error)
{
    return find("oddrank-agent", PKGLIBEXECDIR "/oddrank-agent", error);
}

char *installation_find_exact_engine(GError **error)
{
    return find("../plugin/exact/oddrank-exact", PKGLIBEXECDIR "/oddrank-exact", error);
}
