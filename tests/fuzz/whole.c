/* The slow targets, which go on to reports, comparisons, exports and pictures. */
#include <glib/gstdio.h>
#include <string.h>

#include "graphs/analysis/functions/partitions.h"
#include "graphs/analysis/functions/views.h"
#include "graphs/compare/compare.h"
#include "graphs/cstg/combine.h"
#include "graphs/cstg/read.h"
#include "graphs/export/export.h"
#include "graphs/html/data.h"
#include "graphs/io/load.h"
#include "graphs/io/merge.h"
#include "graphs/io/record/folders.h"
#include "graphs/render/cstg_dot.h"
#include "graphs/render/gexf.h"
#include "graphs/render/picture.h"
#include "graphs/report/drawing.h"
#include "graphs/report/json.h"
#include "graphs/report/text.h"
#include "tests/fuzz/targets.h"

/* A minute after the synthetic jobs of the tests start. */
#define NOW_UNIX_NS UINT64_C(1700000060000000000)

enum { RANK_LIMIT = 8, PICTURE_EDGES = 8, PARTITION_BYTES = 4096 };

static void check_json(json_t *taken)
{
    g_assert_nonnull(taken);
    json_decref(taken);
}

static void use_graph(const cstg *graph)
{
    g_autoptr(FILE) sink = fopen("/dev/null", "w");
    cstg_dot_write(graph, sink);
    gexf_write(graph, sink);
    g_autoptr(selection) chosen = selection_new(graph, PICTURE_EDGES);
    g_free(picture_dot(graph, chosen, &(struct picture_captions){"title", "first", "second"}));
    cstg_free(cstg_fold_sites(graph, "input", NULL));
    g_autoptr(cstg) nothing = cstg_diff(graph, graph, "input", NULL);
    for (guint i = 0; nothing && i < nothing->edges->len; i++)
        g_assert_cmpint(((const struct cstg_edge *)nothing->edges->pdata[i])->weight.total, ==, 0);
}

static void use_metric(const profile *job, const struct profile_metric *metric)
{
    g_autoptr(FILE) sink = fopen("/dev/null", "w");
    struct export_request request = {job, metric, CSTG_NODES_SITES, true};
    export_csv(&request, sink, NULL);
    export_graphml(&request, sink, NULL);
    if (export_adds_up(metric)) {
        export_folded(&request, sink, NULL);
        export_callgrind(&request, sink, NULL);
    }
    g_autoptr(cstg) graph = cstg_from_profile(job, metric->name, CSTG_NODES_SITES, NULL);
    if (graph)
        use_graph(graph);
}

static void use_functions(const function_table *table, GString *text)
{
    g_autoptr(page) out = page_new(text, false, PAGE_ENDLESS_ROOM);
    g_autoptr(GPtrArray) partitions = partitions_find(table, PARTITION_BYTES);
    partitions_write(out, table, partitions, PARTITION_BYTES);
    check_json(partitions_json(table, partitions, PARTITION_BYTES));
    for (guint i = 0; i < table->rows->len; i++) {
        function_write(out, table, table->rows->pdata[i]);
        check_json(function_json(table, table->rows->pdata[i]));
    }
}

static void use_comparison(const profile *good, const profile *bad, GString *text)
{
    g_autoptr(comparison) compared = comparison_new((const profile *[]){good, bad}, 2, NULL,
                                                    &(struct value_options){0}, NOW_UNIX_NS);
    if (rankset_count(compared->ranks) == 0)
        return;
    comparison_write_text(compared, text, false, true);
    check_json(comparison_json(compared));
}

/* `other` may be NULL. */
static void use_profile(const profile *job, const profile *other, size_t choice)
{
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(job_verdict) verdict = verdict_new(job, NOW_UNIX_NS, VERDICT_PATIENCE_NS);
    g_autoptr(report) found = report_new(job, verdict, NOW_UNIX_NS, NULL, NULL);
    report_append_text(text, found, false, false);
    report_append_text(text, found, false, true);
    check_json(report_json(found));
    check_json(html_data((const report *[]){found}, 1, NULL, false));
    FOR_EACH_ANALYSIS (analysis)
        if (analysis->draw && report_has(found, analysis))
            g_free(analysis->draw(found, report_result(found, analysis), false));
    if (report_has(found, &functions_analysis))
        use_functions(report_result(found, &functions_analysis), text);
    if (profile_metric_count(job))
        use_metric(job, profile_metric_at(job, choice % profile_metric_count(job)));
    use_comparison(other ? other : job, job, text);
    if (other)
        use_comparison(job, other, text);
    fuzz_check_text(text->str, text->len);
}

static void merge_source(const char *path)
{
    g_autoptr(GPtrArray) notes = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(feed) ranks = feed_new(NULL, notes);
    struct merge merge = {.ranks = ranks, .notes = notes, .now_unix_ns = NOW_UNIX_NS};
    if (feed_add_source(ranks, path, NULL))
        g_bytes_unref(merge_to_bytes(&merge, NULL));
}

static bool use_source(const char *path, const profile *other, const char *bytes, size_t size)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(profile) job = profile_load(path, NULL, &error);
    if (fuzz_is_refused(job, error))
        return false;
    g_autoptr(GBytes) input = g_bytes_new_static(bytes, size);
    use_profile(job, other, g_bytes_hash(input));
    merge_source(path);
    return true;
}

static const char *find_record(const char *from, const char *end)
{
    const char *found = memmem(from, end - from, RECORD_MAGIC, RECORD_MAGIC_SIZE);
    return found ? found : end;
}

/* names.json, which may be left out, and then the records. A second rank 0 starts another job, with
 * which the first is compared. */
static bool run_job(const char *bytes, size_t size)
{
    static const char *const folders[] = {"first", "second"};
    const char *end = bytes + size, *at = find_record(bytes, end);
    for (size_t i = 0; i < G_N_ELEMENTS(folders); i++) {
        g_autofree char *names = g_build_filename(folders[i], NAME_TABLE_FILE, NULL);
        g_mkdir(folders[i], 0777);
        g_unlink(names);
        if (at > bytes)
            fuzz_put(names, bytes, at - bytes);
        for (int rank = 0; rank < RANK_LIMIT; rank++) {
            g_autofree char *path = folder_record_path(folders[i], rank);
            g_unlink(path);
        }
    }
    for (int job = 0, rank = 0; at < end && rank < RANK_LIMIT; rank++) {
        const char *next = find_record(at + 1, end);
        struct record_header header = {.rank = rank};
        memcpy(&header, at, MIN(sizeof header, (size_t)(next - at)));
        if (rank > 0 && header.rank == 0 && job == 0)
            job = 1, rank = 0;
        g_autofree char *path = folder_record_path(folders[job], rank);
        fuzz_put(path, at, next - at);
        at = next;
    }
    g_autoptr(profile) second = profile_load(folders[1], NULL, NULL);
    return use_source(folders[0], second, bytes, size);
}

static bool run_profile(const char *bytes, size_t size)
{
    fuzz_put("input", bytes, size);
    return use_source("input", NULL, bytes, size);
}

static bool run_names(const char *bytes, size_t size)
{
    g_autoptr(GError) error = NULL;
    fuzz_put(NAME_TABLE_FILE, bytes, size);
    g_autoptr(name_table) table = name_table_load(".", &error);
    if (fuzz_is_refused(table, error))
        return false;
    g_unlink(NAME_TABLE_FILE);
    g_assert_true(name_table_save(table, ".", NULL));
    name_table_free(name_table_load(".", &error));
    g_assert_no_error(error);
    return true;
}

static bool run_graph(cstg *(*read)(const char *, GError **), const char *bytes, size_t size)
{
    g_autoptr(GError) error = NULL;
    fuzz_put("input", bytes, size);
    g_autoptr(cstg) graph = read("input", &error);
    if (fuzz_is_refused(graph, error))
        return false;
    use_graph(graph);
    FILE *stream = fopen("written", "w");
    cstg_dot_write(graph, stream);
    fclose(stream);
    g_autoptr(cstg) again = cstg_read_dot("written", &error);
    g_assert_no_error(error);
    g_assert_cmpuint(again->edges->len, ==, graph->edges->len);
    return true;
}

static bool run_dot(const char *bytes, size_t size)
{
    return run_graph(cstg_read_dot, bytes, size);
}

static bool run_text(const char *bytes, size_t size)
{
    return run_graph(cstg_read_text, bytes, size);
}

const struct fuzz_target fuzz_targets[] = {
    {"whole-job", true, run_job},      {"whole-profile", true, run_profile},
    {"whole-names", false, run_names}, {"whole-dot", false, run_dot},
    {"whole-text", false, run_text},   {0},
};
