#include "graphs/html/columns.h"

#include <inttypes.h>

#include "graphs/report/json.h"

static void flush(struct html_column *column)
{
    if (!column->text)
        column->text = g_string_new(NULL);
    if (column->count > 0)
        g_string_append_printf(column->text, "%s%" PRId64, column->text->len ? " " : "",
                               column->value);
    if (column->count > 1)
        g_string_append_printf(column->text, "*%" PRId64, column->count);
    column->count = 0;
}

static void extend(struct html_column *column, int64_t count, int64_t value)
{
    if (count > 0 && value != column->value) {
        flush(column);
        column->value = value;
    }
    column->count += count;
    column->next += count;
}

void html_column_put(struct html_column *column, struct profile_run run)
{
    extend(column, run.first - column->next, 0);
    extend(column, (int64_t)run.last - run.first + 1, run.value);
}

json_t *html_column_finish(struct html_column *column)
{
    if (column->value == 0)
        column->count = 0;
    flush(column);
    json_t *text = json_string(column->text->str);
    g_string_free(column->text, TRUE);
    return text;
}

enum { HOST = ACCOUNT_PARTS, PID, RESIDENT_KIB, COLUMNS };

static int64_t host_number(GHashTable *numbers, json_t *hosts, const char *host)
{
    if (!g_hash_table_contains(numbers, host)) {
        g_hash_table_insert(numbers, (void *)host, GSIZE_TO_POINTER(json_array_size(hosts)));
        json_array_append_new(hosts, render_json_text(host));
    }
    return (int64_t)GPOINTER_TO_SIZE(g_hash_table_lookup(numbers, host));
}

json_t *html_columns(const report *found)
{
    struct html_column columns[COLUMNS] = {0};
    g_autoptr(GHashTable) numbers = g_hash_table_new(g_str_hash, g_str_equal);
    json_t *hosts = json_array(), *times = json_object();
    for (size_t i = 0; i < profile_rank_count(found->job); i++) {
        const struct profile_rank *record = profile_rank_at(found->job, i);
        int32_t rank = record->header.rank;
        if (!rankset_contains(found->shown, rank))
            continue;
        int64_t values[COLUMNS] = {[HOST] = host_number(numbers, hosts, record->header.host),
                                   [PID] = record->header.pid,
                                   [RESIDENT_KIB] = (int64_t)(record->header.resident_bytes >> 10)};
        struct account first = {0}, others = {0};
        account_add_rank(record, &first, &others);
        for (size_t part = 0; part < ACCOUNT_PARTS; part++)
            values[part] = (int64_t)CLAMP(first.parts[part] / 1000, 0, 0x1p62);
        for (size_t c = 0; c < COLUMNS; c++)
            html_column_put(&columns[c], (struct profile_run){rank, rank, values[c]});
    }
    for (size_t part = 0; part < ACCOUNT_PARTS; part++)
        json_object_set_new(times, report_json_account_key(part),
                            html_column_finish(&columns[part]));
    return json_pack("{so so so so so}", "hosts", hosts, "host", html_column_finish(&columns[HOST]),
                     "pid", html_column_finish(&columns[PID]), "resident_kib",
                     html_column_finish(&columns[RESIDENT_KIB]), "time_us", times);
}
