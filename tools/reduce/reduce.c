/* Each process reads its share of the records, gets whole blocks of ranks in return, agrees with
 * the others on the numbers of call paths, and encodes its blocks. Process 0 only joins the pieces.
 */
#include "config.h"

#include <locale.h>
#include <mpi.h>

#include "graphs/base/inputs.h"
#include "graphs/io/merged/format.h"
#include "graphs/io/record/file.h"
#include "tools/common/command.h"
#include "tools/common/progress_line.h"
#include "tools/reduce/paths.h"
#include "tools/reduce/result.h"
#include "tools/reduce/sources.h"
#include "tools/reduce/team.h"

static gboolean encode(struct merge *merge, const char *name, struct merge_piece *piece,
                       GPtrArray *failures, GError **error)
{
    g_autoptr(GArray) parts = blocks_deal(merge, error);
    if (!parts || !result_gather_facts(merge, name, error))
        return FALSE;
    g_autoptr(merged_writer) writer = paths_agree(parts, name, error);
    if (!writer)
        return FALSE;
    struct merge blocks = {.notes = failures};
    if (blocks_write(parts, name, &blocks, writer, error))
        *piece = (struct merge_piece){merged_writer_take_bytes(writer, error), blocks.tally};
    return team_is_well(error);
}

/* Each looks after the records of its own share. A profile is none, and process 0 may replace it.
 */
static gboolean spares_records(const char *output, GError **error)
{
    g_autoptr(GPtrArray) paths = g_ptr_array_new();
    g_ptr_array_add(paths, (char *)output);
    if (team_place() != 0 && !file_has_magic(output, MERGED_MAGIC))
        inputs_check(paths, error);
    return team_is_well(error);
}

static gboolean reduce(struct merge_tool *tool, const char *name, GError **error)
{
    if (team_place() == 0)
        progress_line_enable();
    if (team_size() == 1)
        return merge_tool_write(tool, error);
    struct merge_piece piece = {.chunks = NULL};
    g_autoptr(GPtrArray) failures = g_ptr_array_new_with_free_func(g_free);
    gboolean is_written = spares_records(tool->output, error) &&
                          encode(&tool->merge, name, &piece, failures, error) &&
                          result_write(tool, &piece, failures, error);
    g_bytes_unref(piece.chunks);
    return is_written;
}

int main(int argc, char **argv)
{
    setlocale(LC_CTYPE, "");
    if (argc == 2 && g_str_equal(argv[1], "--version"))
        return puts(PACKAGE_STRING) < 0 ? EXIT_ERROR : 0;
    g_auto(GStrv) arguments = g_strdupv(argv);
    g_free(arguments[0]);
    arguments[0] = g_strdup("oddrank-reduce");
    g_autoptr(GError) error = NULL;
    struct merge_tool tool = {.output = NULL};
    merge_tool_start(&tool, &arguments,
                     "\nRun it as an MPI job. Its processes divide among them the records that "
                     "they see,\nin a shared folder or each on its own node.",
                     &error);

    int support;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &support);
    gboolean reduced = team_is_well(&error) &&
                       reduce_choose_share(tool.merge.ranks, arguments, &error) &&
                       reduce(&tool, arguments[0], &error);
    merge_tool_clear(&tool);
    if (error)
        command_say("%s", error->message);
    /* The launcher ends all when one fails, and MPI_Finalize may spin. */
    team_await_all();
    MPI_Finalize();
    return reduced ? 0 : EXIT_ERROR;
}
