#include "graphs/html/html.h"

#include <string.h>

#include "graphs/base/error.h"
#include "graphs/base/outputs.h"
#include "graphs/html/assets.h"
#include "graphs/html/data.h"
#include "graphs/io/load.h"

gboolean html_check(const struct html_request *request, GError **error)
{
    if (request->no_source && !request->path)
        return graphs_fail(error, GRAPHS_ERROR_USAGE, "--no-source needs --html FILE");
    if (request->path && (!*request->path || g_str_has_prefix(request->path, "--")))
        return graphs_fail(error, GRAPHS_ERROR_USAGE, "--html needs the name of a file");
    return !request->path || profile_check_output(request->path, error);
}

/* Without a "<", nothing in the data can end its element or start a comment. */
static int write_piece(const char *piece, size_t size, void *stream)
{
    for (size_t i = 0; i < size; i++) {
        if (piece[i] == '<' || piece[i] == '\177')
            fprintf(stream, "\\u%04X", (unsigned)piece[i]);
        else
            putc_unlocked(piece[i], (FILE *)stream);
    }
    return 0;
}

/* The page's security policy lets only the script with this digest run. */
static char *script_digest(void)
{
    guint8 digest[32];
    gsize size = sizeof digest;
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
    g_checksum_update(sum, html_script, -1);
    g_checksum_get_digest(sum, digest, &size);
    return g_base64_encode(digest, size);
}

/* Copies the skeleton from `at` up to `marker`, and returns what follows that. */
static const char *copy_until(FILE *stream, const char *at, const char *marker)
{
    const char *found = strstr(at, marker);
    fwrite(at, 1, (size_t)(found - at), stream);
    return found + strlen(marker);
}

static gboolean write_page(const char *path, json_t *taken, GError **error)
{
    json_auto_t *data = taken;
    g_autoptr(outputs) files = outputs_new();
    FILE *stream = outputs_open(files, path, error);
    if (!stream)
        return FALSE;
    g_autofree char *digest = script_digest();
    const char *at = copy_until(stream, (const char *)html_skeleton, "@DIGEST@");
    fputs(digest, stream);
    at = copy_until(stream, at, "@STYLE@");
    fputs((const char *)html_style, stream);
    at = copy_until(stream, at, "@DATA@");
    json_dump_callback(data, write_piece, stream,
                       JSON_COMPACT | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(10));
    at = copy_until(stream, at, "@SCRIPT@");
    fputs((const char *)html_script, stream);
    fputs(at, stream);
    return outputs_commit(files, error);
}

gboolean html_write_report(const report *found, const struct html_request *request, GError **error)
{
    return write_page(request->path, html_data(&found, 1, NULL, !request->no_source), error);
}

gboolean html_write_comparison(const comparison *compared, const rankset *only,
                               uint64_t now_unix_ns, const struct html_request *request,
                               GError **error)
{
    const profile *const *jobs = compared->sites->jobs;
    g_autoptr(report) bad =
        report_new(jobs[BAD], compared->verdicts[BAD], now_unix_ns, only, error);
    if (!bad)
        return FALSE;
    /* The good run may lack the ranks that were asked for. */
    g_autoptr(report) good =
        report_new(jobs[GOOD], compared->verdicts[GOOD], now_unix_ns, only, NULL);
    if (!good)
        good = report_new(jobs[GOOD], compared->verdicts[GOOD], now_unix_ns, NULL, NULL);
    const report *runs[] = {bad, good};
    return write_page(request->path, html_data(runs, SIDES, compared, !request->no_source), error);
}
