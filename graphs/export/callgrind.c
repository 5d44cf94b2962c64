/* The format is in the Valgrind manual, "Callgrind Format Specification". */
#include <inttypes.h>

#include "graphs/base/error.h"
#include "graphs/base/text.h"
#include "graphs/cstg/names.h"
#include "graphs/export/export.h"

enum name_kind { OBJECT, SOURCE_FILE, FUNCTION, NAME_KINDS };

struct writer {
    const profile *job;
    FILE *stream;
    GPtrArray *events;               /* the metrics */
    int64_t *own;                    /* by path, then by event */
    int64_t *with_callees;           /* likewise */
    GHashTable *numbers[NAME_KINDS]; /* of the names that were spelt out already */
};

static int64_t *costs_of(const struct writer *writer, int64_t *table, profile_path_id path)
{
    return table + (size_t)path * writer->events->len;
}

static void add_cost(int64_t *sum, int64_t cost)
{
    *sum = profile_combine(RECORD_COMBINE_SUM, *sum, MAX(cost, 0));
}

static void sum_costs(const struct writer *writer)
{
    for (guint e = 0; e < writer->events->len; e++) {
        const struct profile_metric *metric = writer->events->pdata[e];
        for (size_t i = 0; i < profile_series_count(metric); i++) {
            const struct profile_series *series = profile_series_at(metric, i);
            if (series->path != PROFILE_ROOT)
                add_cost(&costs_of(writer, writer->own, series->path)[e],
                         profile_series_total(metric, series));
        }
        for (size_t id = profile_path_count(writer->job) - 1; id > PROFILE_ROOT; id--) {
            profile_path_id path = (profile_path_id)id;
            profile_path_id parent = profile_path_at(writer->job, path)->parent;
            int64_t *whole = &costs_of(writer, writer->with_callees, path)[e];
            add_cost(whole, costs_of(writer, writer->own, path)[e]);
            add_cost(&costs_of(writer, writer->with_callees, parent)[e], *whole);
        }
    }
}

static bool has_costs(const struct writer *writer, const int64_t *costs)
{
    for (guint e = 0; e < writer->events->len; e++)
        if (costs[e])
            return true;
    return false;
}

static void write_costs(const struct writer *writer, const int64_t *costs)
{
    for (guint e = 0; e < writer->events->len; e++)
        fprintf(writer->stream, " %" PRId64, costs[e]);
    putc('\n', writer->stream);
}

/* Every name gets a number, so none can be mistaken for one. */
static void write_name(const struct writer *writer, const char *key, enum name_kind kind,
                       const char *name)
{
    GHashTable *numbers = writer->numbers[kind];
    name = name && *name ? name : "???";
    guint number = GPOINTER_TO_UINT(g_hash_table_lookup(numbers, name));
    if (number) {
        fprintf(writer->stream, "%s=(%u)\n", key, number);
        return;
    }
    number = g_hash_table_size(numbers) + 1;
    g_hash_table_insert(numbers, g_strdup(name), GUINT_TO_POINTER(number));
    g_autofree char *printable = text_printable(name);
    bool is_blank_first = *printable == ' ';
    fprintf(writer->stream, "%s=(%u) %s%s\n", key, number, is_blank_first ? "\\x20" : "",
            printable + is_blank_first);
}

/* Readers add up the calls of one name, so each level of a recursion needs its own: f, f'2, f'3. */
static char *name_level(const profile *job, const struct profile_path *path)
{
    const struct profile_frame *frame = path->frame;
    const char *suffix = frame->kind == PROFILE_FRAME_MARK ? NODE_MARK_SUFFIX : "";
    unsigned level = 0;
    for (; path->frame; path = profile_path_at(job, path->parent))
        level += path->frame->kind == frame->kind && path->frame->routine == frame->routine;
    return level > 1 ? g_strdup_printf("%s%s'%u", frame->routine, suffix, level)
                     : g_strconcat(frame->routine, suffix, NULL);
}

static void write_function(const struct writer *writer, const struct profile_path *path,
                           bool is_callee)
{
    const struct profile_frame *frame = path->frame;
    g_autofree char *name = name_level(writer->job, path);
    write_name(writer, is_callee ? "cob" : "ob", OBJECT, frame->module);
    write_name(writer, is_callee ? "cfi" : "fl", SOURCE_FILE, frame->file_path);
    write_name(writer, is_callee ? "cfn" : "fn", FUNCTION, name);
}

/* Only MPI calls and marks are counted. Readers ignore the cost of a call that was made 0 times. */
static int64_t count_calls(const struct writer *writer, profile_path_id path)
{
    const struct profile_metric *calls = profile_find_metric(writer->job, "calls");
    int64_t count =
        calls ? profile_series_total(calls, profile_find_series(calls, path, PROFILE_ROOT)) : 0;
    return MAX(count, 1);
}

static void write_path(const struct writer *writer, profile_path_id id)
{
    const struct profile_path *path = profile_path_at(writer->job, id);
    putc('\n', writer->stream);
    write_function(writer, path, false);
    fprintf(writer->stream, "%u", path->frame->line);
    write_costs(writer, costs_of(writer, writer->own, id));
    for (profile_path_id child = path->first_child; child != PROFILE_ROOT;
         child = profile_path_at(writer->job, child)->next_sibling) {
        const int64_t *costs = costs_of(writer, writer->with_callees, child);
        if (!has_costs(writer, costs))
            continue;
        const struct profile_path *callee = profile_path_at(writer->job, child);
        write_function(writer, callee, true);
        fprintf(writer->stream, "calls=%" PRId64 " %u\n%u", count_calls(writer, child),
                callee->frame->line, path->frame->line);
        write_costs(writer, costs);
    }
}

static void write_header(const struct writer *writer)
{
    g_autofree char *command = text_printable(profile_rank_at(writer->job, 0)->common->command);
    fprintf(writer->stream,
            "# callgrind format\nversion: 1\ncreator: oddrank\ncmd: %s\npositions: line\nevents:",
            command);
    for (guint e = 0; e < writer->events->len; e++) {
        const struct profile_metric *metric = writer->events->pdata[e];
        g_autofree char *name = g_strdup(metric->name);
        g_strcanon(name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS, '_');
        fprintf(writer->stream, " %s%s%s", g_ascii_isalpha(*name) ? "" : "m", name,
                metric->unit >= RECORD_UNIT_DURATION ? "_ns" : "");
    }
    fputs("\nsummary:", writer->stream);
    write_costs(writer, costs_of(writer, writer->with_callees, PROFILE_ROOT));
}

gboolean export_callgrind(const struct export_request *request, FILE *stream, GError **error)
{
    const profile *job = request->job;
    g_autoptr(GPtrArray) events = g_ptr_array_new();
    for (size_t i = 0; i < profile_metric_count(job); i++) {
        const struct profile_metric *metric = profile_metric_at(job, i);
        if (request->metric ? metric == request->metric
                            : export_adds_up(metric) && profile_series_count(metric))
            g_ptr_array_add(events, (void *)metric);
    }
    if (events->len == 0)
        return graphs_fail(error, GRAPHS_ERROR_USAGE,
                           "%s: has no metric that adds up; choose another with --metric",
                           profile_folder(job));

    g_autofree int64_t *own = g_new0(int64_t, profile_path_count(job) * events->len);
    g_autofree int64_t *with_callees = g_new0(int64_t, profile_path_count(job) * events->len);
    struct writer writer = {job, stream, events, own, with_callees, {NULL}};
    for (int kind = 0; kind < NAME_KINDS; kind++)
        writer.numbers[kind] = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    sum_costs(&writer);
    write_header(&writer);
    for (profile_path_id path = PROFILE_ROOT + 1; path < profile_path_count(job); path++)
        if (has_costs(&writer, costs_of(&writer, with_callees, path)))
            write_path(&writer, path);
    for (int kind = 0; kind < NAME_KINDS; kind++)
        g_hash_table_unref(writer.numbers[kind]);
    return TRUE;
}
