#include <inttypes.h>

#include "graphs/analysis/sharing/sharing.h"
#include "graphs/analysis/traffic/traffic.h"
#include "graphs/base/outputs.h"

/* A full matrix grows with the square of the job, so a larger job gets only the list of pairs. */
enum { MOST_RANKS_IN_FULL = 2048 };

static FILE *open_in(outputs *files, const char *folder, const char *name, GError **error)
{
    g_autofree char *path = g_strdup_printf("%s/%s.csv", folder, name);
    return outputs_open(files, path, error);
}

static gboolean write_pairs(FILE *stream, const GArray *cells)
{
    if (stream)
        fputs("from,to,messages,bytes\n", stream);
    for (guint i = 0; stream && i < cells->len; i++) {
        const struct traffic_cell *cell = &g_array_index(cells, struct traffic_cell, i);
        fprintf(stream, "%d,%d,%" PRId64 ",%" PRId64 "\n", cell->from, cell->to, cell->messages,
                cell->bytes);
    }
    return stream != NULL;
}

static gboolean write_ranks(FILE *stream, const GArray *cells, int32_t size, bool in_bytes)
{
    if (!stream)
        return FALSE;
    fputs(in_bytes ? "bytes" : "messages", stream);
    for (int32_t to = 0; to < size; to++)
        fprintf(stream, ",to rank %d", to);
    guint next = 0;
    for (int32_t from = 0; from < size; from++) {
        fprintf(stream, "\nfrom rank %d", from);
        for (int32_t to = 0; to < size; to++) {
            const struct traffic_cell *cell =
                next < cells->len ? &g_array_index(cells, struct traffic_cell, next) : NULL;
            if (cell && cell->from == from && cell->to == to) {
                fprintf(stream, ",%" PRId64, in_bytes ? cell->bytes : cell->messages);
                next++;
            } else {
                fputs(",0", stream);
            }
        }
    }
    fputc('\n', stream);
    return TRUE;
}

static void write_label(FILE *stream, char before, const struct rank_sharing *own, size_t place)
{
    if (g_array_index(own->threads, struct record_sharer, place).tid)
        fprintf(stream, "%cthread %zu", before, place);
    else
        fprintf(stream, "%cother threads", before);
}

static gboolean write_threads(FILE *stream, const struct rank_sharing *own, enum sharing_view view)
{
    if (!stream)
        return FALSE;
    g_autofree int64_t *cells = sharing_matrix(own, view);
    size_t size = own->threads->len;
    fputs("ns", stream);
    for (size_t column = 0; column < size; column++)
        write_label(stream, ',', own, column);
    for (size_t row = 0; row < size; row++) {
        write_label(stream, '\n', own, row);
        for (size_t column = 0; column < size; column++)
            fprintf(stream, ",%" PRId64, cells[row * size + column]);
    }
    fputc('\n', stream);
    return TRUE;
}

static gboolean write_sharing(outputs *files, const char *folder, const profile *job,
                              GError **error)
{
    g_autoptr(sharing) found = sharing_new(job, NULL);
    for (guint i = 0; found && i < found->ranks->len; i++) {
        const struct rank_sharing *own = &g_array_index(found->ranks, struct rank_sharing, i);
        for (size_t view = 0; view < SHARING_VIEWS; view++) {
            g_autofree char *name = g_strdup_printf("rank-%d-threads-%s", own->rank->header.rank,
                                                    sharing_view_name(view));
            if (!write_threads(open_in(files, folder, name, error), own, view))
                return FALSE;
        }
    }
    return TRUE;
}

gboolean matrices_write(const profile *job, const char *function G_GNUC_UNUSED, const char *folder,
                        GError **error)
{
    g_autoptr(outputs) files = outputs_new();
    if (!outputs_make_folder(files, folder, error))
        return FALSE;
    g_autoptr(GArray) cells = traffic_find(job, NULL);
    int32_t size = profile_world_size(job);
    return write_pairs(open_in(files, folder, "rank-pairs", error), cells) &&
           (size > MOST_RANKS_IN_FULL ||
            (write_ranks(open_in(files, folder, "ranks-messages", error), cells, size, false) &&
             write_ranks(open_in(files, folder, "ranks-bytes", error), cells, size, true))) &&
           write_sharing(files, folder, job, error) && outputs_commit(files, error);
}
