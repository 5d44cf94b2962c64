#include "graphs/render/graph_files.h"

#include "graphs/base/error.h"
#include "graphs/cstg/combine.h"
#include "graphs/render/cstg_dot.h"
#include "graphs/render/gexf.h"
#include "graphs/render/layout.h"

static const struct text_format {
    const char *name;
    void (*write)(const cstg *graph, FILE *stream);
} text_formats[] = {{"dot", cstg_dot_write}, {"gexf", gexf_write}};

bool graph_files_knows_format(const char *format)
{
    for (size_t i = 0; i < G_N_ELEMENTS(text_formats); i++)
        if (g_str_equal(format, text_formats[i].name))
            return true;
    return g_strv_contains(layout_formats, format);
}

static gboolean add_texts(outputs *files, const cstg *graph, const struct graph_files *request,
                          GError **error)
{
    for (size_t i = 0; i < G_N_ELEMENTS(text_formats); i++) {
        if (!g_strv_contains(request->formats, text_formats[i].name))
            continue;
        g_autofree char *path = g_strconcat(request->prefix, ".", text_formats[i].name, NULL);
        FILE *stream = outputs_open(files, path, error);
        if (!stream)
            return FALSE;
        text_formats[i].write(graph, stream);
    }
    return TRUE;
}

static gboolean add_rank(outputs *files, const cstg *graph, const char *prefix, int rank,
                         GError **error)
{
    g_autofree char *path = g_strdup_printf("%s.%d.dot", prefix, rank);
    g_autoptr(rankset) only = rankset_new();
    rankset_add(only, rank);
    g_autoptr(cstg) part = cstg_narrow(graph, only, path, error);
    FILE *stream = part ? outputs_open(files, path, error) : NULL;
    if (stream)
        cstg_dot_write(part, stream);
    return stream != NULL;
}

static gboolean add_ranks(outputs *files, const cstg *graph, const char *prefix, GError **error)
{
    for (int rank = -1; (rank = rankset_next(graph->ranks, rank)) >= 0;)
        if (!add_rank(files, graph, prefix, rank, error))
            return FALSE;
    return TRUE;
}

static GPtrArray *draw(const cstg *graph, const struct graph_files *request,
                       const char *const *formats, char **pruning, GError **error)
{
    g_autoptr(selection) chosen = selection_new(graph, request->most_edges);
    g_autofree char *dot = picture_dot(graph, chosen, &request->captions);
    GPtrArray *pictures = layout_render(dot, formats, request->layout_seconds, error);
    if (pictures)
        *pruning = picture_describe_pruning(graph, chosen);
    return pictures;
}

gboolean graph_files_write(const cstg *graph, const struct graph_files *request, char **pruning,
                           GError **error)
{
    g_return_val_if_fail(graph->ranks || !request->per_rank, FALSE);
    *pruning = NULL;
    g_autofree const char **drawn = layout_formats_among(request->formats);

    /* The slow part comes first, so that an interrupt leaves no unfinished file behind. */
    g_autoptr(GError) failure = NULL;
    g_autoptr(GPtrArray) pictures = *drawn ? draw(graph, request, drawn, pruning, &failure) : NULL;

    g_autoptr(outputs) files = outputs_new();
    if (!add_texts(files, graph, request, error) ||
        (request->per_rank && !add_ranks(files, graph, request->prefix, error)) ||
        (pictures && !layout_add_files(files, request->prefix, drawn, pictures, error)) ||
        !outputs_commit(files, error))
        return FALSE;
    return !failure || graphs_fail(error, GRAPHS_ERROR_LAYOUT,
                                   "%s.%s: not drawn, nor any other picture: %s; try a smaller "
                                   "--max-edges or a longer --layout-timeout",
                                   request->prefix, *drawn, failure->message);
}
