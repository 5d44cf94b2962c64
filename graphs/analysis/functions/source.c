#include "graphs/analysis/functions/source.h"

#include <string.h>
#include <sys/stat.h>

#include "graphs/analysis/functions/flow.h"
#include "graphs/base/error.h"
#include "graphs/base/inputs.h"

enum { LARGEST_FILE = 256 << 20, LONGEST_GAP = 40 };

static int by_number(const void *a, const void *b)
{
    const struct source_line *left = a, *right = b;
    return (left->number > right->number) - (left->number < right->number);
}

/* A line for each instruction that comes from the file of the first one. */
static GArray *find_lines(function_source *source, const struct function_row *row,
                          const machine_code *code)
{
    g_autoptr(GArray) steps = flow_steps(row, code);
    GArray *lines = g_array_new(FALSE, FALSE, sizeof(struct source_line));
    for (guint i = 0; i < steps->len; i++) {
        const struct counted_step *each = &g_array_index(steps, struct counted_step, i);
        g_autoptr(GArray) places = machine_code_describe(code, each->step.address);
        const struct source_place *place =
            places->len ? &g_array_index(places, struct source_place, 0) : NULL;
        if (place && place->line && g_strcmp0(place->file_path, source->path) == 0)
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

static void read_texts(function_source *source, uint64_t run_unix_ns)
{
    inputs_note(source->path);
    struct stat status;
    g_autofree char *text = NULL;
    if (stat(source->path, &status) != 0 || !S_ISREG(status.st_mode) ||
        status.st_size > LARGEST_FILE || !g_file_get_contents(source->path, &text, NULL, NULL)) {
        source->doubt = "cannot be read";
        return;
    }
    if ((uint64_t)status.st_mtime > run_unix_ns / 1000000000)
        source->doubt = "has changed since the run";
    const char *at = g_str_has_prefix(text, "\xef\xbb\xbf") ? text + 3 : text;
    for (guint number = 1, i = 0; *at && i < source->lines->len; number++) {
        size_t length = strcspn(at, "\r\n");
        struct source_line *line = &g_array_index(source->lines, struct source_line, i);
        if (line->number == number) {
            line->text = g_strchomp(g_utf8_make_valid(at, (gssize)length));
            i++;
        }
        at += length;
        at += *at == '\r';
        at += *at == '\n';
    }
}

static void clear_line(void *line)
{
    g_free(((struct source_line *)line)->text);
}

function_source *function_source_read(const profile *job, const struct function_row *row,
                                      GError **error)
{
    if (!row->frame->file_path) {
        g_set_error(error, GRAPHS_ERROR, GRAPHS_ERROR_USAGE,
                    "it has no debug information; compile it with -g");
        return NULL;
    }
    g_autoptr(machine_code) code = machine_code_open(job, row, error);
    if (!code)
        return NULL;
    function_source *source = g_new(function_source, 1);
    *source = (function_source){.path = g_strdup(row->frame->file_path),
                                .lines = g_array_new(FALSE, FALSE, sizeof(struct source_line))};
    g_array_set_clear_func(source->lines, clear_line);
    g_autoptr(GArray) lines = find_lines(source, row, code);
    join_lines(source->lines, lines);
    read_texts(source, profile_find_rank(job, row->first_rank)->header.start_unix_ns);
    return source;
}

void function_source_free(function_source *source)
{
    if (!source)
        return;
    g_free(source->path);
    g_array_unref(source->lines);
    g_free(source);
}
