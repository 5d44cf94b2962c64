#include "graphs/analysis/functions/source.h"

#include "graphs/analysis/functions/flow.h"
#include "graphs/base/error.h"
#include "graphs/base/source_text.h"

enum { LARGEST_FILE = 256 << 20, LONGEST_GAP = 40 };

static int by_number(const void *a, const void *b)
{
    const struct source_line *left = a, *right = b;
    return (left->number > right->number) - (left->number < right->number);
}

/* A line for each instruction that comes from the file of the first one. */
static GArray *find_lines(const struct function_row *row, const machine_code *code)
{
    g_autoptr(GArray) steps = flow_steps(row, code);
    GArray *lines = g_array_new(FALSE, FALSE, sizeof(struct source_line));
    for (guint i = 0; i < steps->len; i++) {
        const struct counted_step *each = &g_array_index(steps, struct counted_step, i);
        g_autoptr(GArray) places = machine_code_describe(code, each->step.address);
        const struct source_place *place =
            places->len ? &g_array_index(places, struct source_place, 0) : NULL;
        if (place && place->line && g_strcmp0(place->file_path, row->frame->file_path) == 0)
            g_array_append_vals(lines, &(struct source_line){place->line, true, each->count, NULL},
                                1);
    }
    g_array_sort(lines, by_number);
    return lines;
}

static void join_lines(GArray *joined, const GArray *lines)
{
    for (guint i = 0; i < lines->len; i++) {
        const struct source_line *line = &g_array_index(lines, struct source_line, i);
        if (i && line[-1].number == line->number) {
            g_array_index(joined, struct source_line, joined->len - 1).instructions +=
                line->instructions;
            continue;
        }
        if (i && line->number - line[-1].number <= LONGEST_GAP)
            for (uint32_t number = line[-1].number + 1; number < line->number; number++)
                g_array_append_vals(joined, &(struct source_line){.number = number}, 1);
        g_array_append_vals(joined, line, 1);
    }
}

static void add_texts(GArray *lines, const char *at)
{
    for (guint number = 1, i = 0; *at && i < lines->len; number++, at = source_text_next(at))
        if (g_array_index(lines, struct source_line, i).number == number)
            g_array_index(lines, struct source_line, i++).text = source_text_copy(at);
}

static void clear_line(void *line)
{
    g_free(((struct source_line *)line)->text);
}

GArray *function_source_read(const function_table *table, const struct function_row *row,
                             const char **doubt, GError **error)
{
    if (!row->frame->file_path) {
        g_set_error(error, GRAPHS_ERROR, GRAPHS_ERROR_USAGE,
                    "it has no debug information; compile it with -g");
        return NULL;
    }
    const machine_code *code = function_code(table, row, error);
    if (!code)
        return NULL;
    GArray *joined = g_array_new(FALSE, FALSE, sizeof(struct source_line));
    g_array_set_clear_func(joined, clear_line);
    g_autoptr(GArray) lines = find_lines(row, code);
    join_lines(joined, lines);
    uint64_t run_unix_ns = profile_find_rank(table->job, row->first_rank)->header.start_unix_ns;
    g_autofree char *text =
        source_text_read(row->frame->file_path, LARGEST_FILE, run_unix_ns, doubt);
    add_texts(joined, text);
    return joined;
}
