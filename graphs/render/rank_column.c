#include "graphs/render/rank_column.h"

#include <inttypes.h>

static void flush(struct rank_column *column)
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

static void extend(struct rank_column *column, int64_t count, int64_t value)
{
    if (count > 0 && value != column->value) {
        flush(column);
        column->value = value;
    }
    column->count += count;
    column->next += count;
}

void rank_column_put(struct rank_column *column, struct profile_run run)
{
    extend(column, run.first - column->next, 0);
    extend(column, (int64_t)run.last - run.first + 1, run.value);
}

json_t *rank_column_finish(struct rank_column *column)
{
    if (column->value == 0)
        column->count = 0;
    flush(column);
    json_t *text = json_string(column->text->str);
    g_string_free(column->text, TRUE);
    return text;
}
