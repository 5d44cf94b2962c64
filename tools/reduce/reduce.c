/* Each process merges its share of the records. The results meet along a tree, in process 0. */
#include "config.h"

#include <locale.h>
#include <mpi.h>

#include "tools/common/command.h"
#include "tools/common/merge_tool.h"
#include "tools/common/progress_line.h"
#include "tools/reduce/sources.h"

/* Every level repacks all that passes through it, so the tree is wide. */
enum { FAN_IN = 16, PIECE_SIZE = 1 << 30, NAP_US = 2000 };

/* A part of no bytes stands for a failure, which its process has reported. */
static void send_part(GBytes *part, int parent)
{
    gsize size = 0;
    const char *data = part ? g_bytes_get_data(part, &size) : NULL;
    uint64_t announced = size;
    MPI_Send(&announced, 1, MPI_UINT64_T, parent, 0, MPI_COMM_WORLD);
    for (gsize at = 0; at < size; at += PIECE_SIZE)
        MPI_Send(data + at, (int)MIN(size - at, PIECE_SIZE), MPI_BYTE, parent, 0, MPI_COMM_WORLD);
}

static GBytes *receive_part(int child)
{
    /* MPI would spin, on a core that the threads of a process that still reads could use. */
    for (int has_come = 0;
         MPI_Iprobe(child, 0, MPI_COMM_WORLD, &has_come, MPI_STATUS_IGNORE), !has_come;)
        g_usleep(NAP_US);
    uint64_t size;
    MPI_Recv(&size, 1, MPI_UINT64_T, child, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    char *data = g_malloc(size);
    for (gsize at = 0; at < size; at += PIECE_SIZE)
        MPI_Recv(data + at, (int)MIN(size - at, PIECE_SIZE), MPI_BYTE, child, 0, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
    return size ? g_bytes_new_take(data, size) : NULL;
}

/* Returns the parent, or -1 for the root. */
static int find_relatives(GArray *children)
{
    int place, size;
    MPI_Comm_rank(MPI_COMM_WORLD, &place);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    for (int64_t step = 1; step < size; step *= FAN_IN) {
        if (place % (step * FAN_IN))
            return (int)(place - place % (step * FAN_IN));
        for (int64_t i = 1; i < FAN_IN && place + i * step < size; i++)
            g_array_append_val(children, (int){(int)(place + i * step)});
    }
    return -1;
}

/* Replaces the feed by one of this process's merged share and its children's parts. Every part is
 * received whatever fails, or its sender would wait for ever. */
static gboolean gather(struct merge *merge, const GArray *children, const char *name,
                       GError **error)
{
    g_autoptr(GBytes) own = merge_to_bytes(merge, error);
    feed_free(merge->ranks);
    g_ptr_array_set_size(merge->notes, 0);
    merge->ranks = feed_new(merge->only, merge->notes);
    gboolean is_whole = own && feed_add_bytes(merge->ranks, name, own, error);
    for (guint i = 0; i < children->len; i++) {
        g_autoptr(GBytes) part = receive_part(g_array_index(children, int, i));
        is_whole = is_whole && part && feed_add_bytes(merge->ranks, name, part, error);
    }
    return is_whole;
}

static void report(GError **error)
{
    if (*error)
        command_say("%s", (*error)->message);
    g_clear_error(error);
}

static gboolean reduce(struct merge_tool *tool, const char *name, GError **error)
{
    g_autoptr(GArray) children = g_array_new(FALSE, FALSE, sizeof(int));
    int parent = find_relatives(children);
    if (parent < 0)
        progress_line_enable();
    gboolean is_whole = children->len == 0 || gather(&tool->merge, children, name, error);
    if (parent < 0)
        return is_whole && merge_tool_write(tool, error);
    g_autoptr(GBytes) part = is_whole ? merge_to_bytes(&tool->merge, error) : NULL;
    report(error);
    send_part(part, parent);
    return part != NULL;
}

/* MPI_Finalize may spin likewise. */
static void await_all(void)
{
    MPI_Request request;
    MPI_Ibarrier(MPI_COMM_WORLD, &request);
    for (int is_done = 0; MPI_Test(&request, &is_done, MPI_STATUS_IGNORE), !is_done;)
        g_usleep(NAP_US);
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
    gboolean reduced = reduce_all_are_well(&error) &&
                       reduce_choose_share(tool.merge.ranks, arguments, &error) &&
                       reduce(&tool, arguments[0], &error);
    report(&error);
    merge_tool_clear(&tool);
    await_all();
    MPI_Finalize();
    return reduced ? 0 : EXIT_ERROR;
}
