#include "config.h"

#include "graphs/html/data.h"

#include "graphs/html/metrics.h"
#include "graphs/render/rank_column.h"
#include "graphs/report/json.h"

enum { HOST, PID, RESIDENT_KIB, COLUMNS };

static int64_t host_number(GHashTable *numbers, json_t *hosts, const char *host)
{
    if (!g_hash_table_contains(numbers, host)) {
        g_hash_table_insert(numbers, (void *)host, GSIZE_TO_POINTER(json_array_size(hosts)));
        json_array_append_new(hosts, render_json_text(host));
    }
    return (int64_t)GPOINTER_TO_SIZE(g_hash_table_lookup(numbers, host));
}

static json_t *columns_json(const report *found)
{
    struct rank_column columns[COLUMNS] = {0};
    g_autoptr(GHashTable) numbers = g_hash_table_new(g_str_hash, g_str_equal);
    json_t *hosts = json_array();
    for (guint i = 0; i < found->records->len; i++) {
        const struct profile_rank *record = found->records->pdata[i];
        int32_t rank = record->header.rank;
        int64_t values[COLUMNS] = {[HOST] = host_number(numbers, hosts, record->header.host),
                                   [PID] = record->header.pid,
                                   [RESIDENT_KIB] = (int64_t)(record->header.resident_bytes >> 10)};
        for (size_t c = 0; c < COLUMNS; c++)
            rank_column_put(&columns[c], (struct profile_run){rank, rank, values[c]});
    }
    return json_pack("{so so so so}", "hosts", hosts, "host", rank_column_finish(&columns[HOST]),
                     "pid", rank_column_finish(&columns[PID]), "resident_kib",
                     rank_column_finish(&columns[RESIDENT_KIB]));
}

static json_t *run_json(const report *found, html_paths *paths, size_t run_count, bool with_source)
{
    const struct profile_rank *first = profile_rank_at(found->job, 0);
    struct page_data data = {json_object(), NULL, run_count, with_source};
    data.run = json_pack("{so so so so sI so so}", "report", data.report, "command",
                         render_json_text(first->common->command), "mpi_library",
                         render_json_text(first->common->mpi_library), "job",
                         render_json_text(first->header.job), "start_ms",
                         (json_int_t)(first->header.start_unix_ns / 1000000), "shown",
                         render_json_ranks(found->shown), "columns", columns_json(found));
    report_add_page_data(found, &data);
    html_paths_replace_stacks(paths, data.report);
    return data.run;
}

json_t *html_data(const report *const *runs, size_t count, const comparison *compared,
                  bool with_source)
{
    g_autoptr(html_paths) paths = html_paths_new();
    for (size_t i = 0; i < count; i++)
        html_paths_learn(paths, runs[i]->job);
    /* The findings' frames come first, and so have the first claim to source. */
    json_t *diff = compared ? comparison_page_data(compared) : NULL, *list = json_array();
    html_paths_replace_stacks(paths, diff);
    for (size_t i = 0; i < count; i++)
        json_array_append_new(list, run_json(runs[i], paths, count, with_source));
    for (size_t i = 0; i < count; i++)
        json_object_set_new(json_array_get(list, i), "metrics",
                            html_metrics(runs[i], paths, count));
    json_t *data = html_paths_json(paths, with_source);
    json_object_update_new(data, json_pack("{ss sb so so so*}", "version", PACKAGE_VERSION,
                                           "with_source", with_source, "noise", html_noise(),
                                           "runs", list, "diff", diff));
    return data;
}
