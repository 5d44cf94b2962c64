#include <inttypes.h>
#include <string.h>

#include "graphs/base/text.h"
#include "graphs/export/rows.h"

/* A spreadsheet runs a cell that starts like a formula, quoted or not, unless "'" comes first. */
static void append_cell(GString *line, const char *text)
{
    char first = text[strspn(text, " ")];
    g_string_append(line, first && strchr("=+-@", first) ? "\"'" : "\"");
    for (const char *quote; (quote = strchr(text, '"')); text = quote + 1)
        g_string_append_c(g_string_append_len(line, text, quote + 1 - text), '"');
    g_string_append(line, text);
    g_string_append(line, "\",");
}

/* The cells before the numbers. */
static char *describe(stack_names *stacks, const struct profile_metric *metric,
                      const struct export_row *row)
{
    static const char *const units[] = {[RECORD_UNIT_COUNT] = "count",
                                        [RECORD_UNIT_BYTES] = "bytes",
                                        [RECORD_UNIT_DURATION] = "ns",
                                        [RECORD_UNIT_MOMENT] = "ns since start"};
    g_autofree char *name = text_printable(metric->name);
    const char *stack = stack_names_spell(stacks, row->path), *last = strrchr(stack, ';');
    GString *cells = g_string_sized_new(2 * strlen(stack));
    append_cell(cells, name);
    append_cell(cells, units[metric->unit]);
    append_cell(cells, last ? last + 1 : stack);
    append_cell(cells, stack);
    append_cell(cells, stack_names_spell(stacks, row->second_path));
    return g_string_free(cells, FALSE);
}

static void write_row(FILE *stream, const char *cells, const struct tally *values, bool per_rank)
{
    size_t count;
    const struct profile_run *runs = tally_runs(values, &count);
    int64_t ranks = 0;
    for (size_t i = 0; i < count; i++) {
        ranks += (int64_t)runs[i].last - runs[i].first + 1;
        for (int32_t rank = runs[i].first; per_rank && rank <= runs[i].last; rank++)
            fprintf(stream, "%s%d,%" PRId64 "\r\n", cells, rank, runs[i].value);
    }
    if (!per_rank)
        fprintf(stream, "%s%" PRId64 ",%" PRId64 "\r\n", cells, ranks, values->total);
}

gboolean export_csv(const struct export_request *request, FILE *stream, GError **error)
{
    fprintf(stream, "metric,unit,function,stack,second_stack,%s,value\r\n",
            request->per_rank ? "rank" : "ranks");
    g_autoptr(stack_names) stacks = stack_names_new(request->job, request->nodes);
    for (size_t m = 0; m < profile_metric_count(request->job); m++) {
        const struct profile_metric *metric = profile_metric_at(request->job, m);
        if (request->metric && request->metric != metric)
            continue;
        g_autoptr(GPtrArray) rows = export_rows(request, stacks, metric, true, error);
        if (!rows)
            return FALSE;
        for (guint i = 0; i < rows->len; i++) {
            const struct export_row *row = rows->pdata[i];
            g_autofree char *cells = describe(stacks, metric, row);
            write_row(stream, cells, &row->values, request->per_rank);
        }
    }
    return TRUE;
}
