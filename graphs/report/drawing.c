#include "graphs/report/drawing.h"

#include "graphs/base/error.h"
#include "graphs/render/layout.h"

enum { LAYOUT_SECONDS = 30 };

gboolean drawing_check(const struct drawing_request *request, GError **error)
{
    if (!*request->prefix || g_str_has_suffix(request->prefix, "/"))
        return graphs_fail(error, GRAPHS_ERROR_USAGE,
                           "the prefix \"%s\" names no file; try \"%sjob\"", request->prefix,
                           request->prefix);
    if (!*request->formats)
        return graphs_fail(error, GRAPHS_ERROR_USAGE, "-T needs a list such as dot,svg");
    for (const char *const *format = request->formats; *format; format++)
        if (!g_str_equal(*format, "dot") && !g_strv_contains(layout_formats, *format))
            return graphs_fail(error, GRAPHS_ERROR_USAGE,
                               "-T: no format \"%s\"; there are dot, pdf, ps, svg and png",
                               *format);
    return TRUE;
}

static gboolean add_picture(outputs *files, const char *prefix, const char *dot,
                            const char *const *formats, GError **error)
{
    g_autofree const char **drawn = layout_formats_among(formats);
    g_autoptr(GPtrArray) rendered =
        *drawn ? layout_render(dot, drawn, LAYOUT_SECONDS, error) : g_ptr_array_new();
    if (!rendered) {
        g_prefix_error(error, "%s.%s: not drawn, though -T dot needs no layout: ", prefix, *drawn);
        return FALSE;
    }
    g_autofree char *path = g_strconcat(prefix, ".dot", NULL);
    return (!g_strv_contains(formats, "dot") ||
            outputs_add(files, path, dot, strlen(dot), error)) &&
           layout_add_files(files, prefix, drawn, rendered, error);
}

gboolean drawing_write(const report *found, const struct drawing_request *request, GError **error)
{
    g_autoptr(outputs) files = outputs_new();
    FOR_EACH_ANALYSIS (analysis) {
        if (!analysis->draw || !report_has(found, analysis))
            continue;
        g_autofree char *prefix = g_strconcat(request->prefix, "-", analysis->picture, NULL);
        g_autofree char *dot = analysis->draw(found, report_result(found, analysis), request->full);
        if (!add_picture(files, prefix, dot, request->formats, error))
            return FALSE;
    }
    return outputs_commit(files, error);
}
