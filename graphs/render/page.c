#include "graphs/render/page.h"

#include <string.h>

#include "graphs/base/text.h"

enum { PAGE_WIDTH = 100, WIDEST_COLUMN = 64, COLUMN_GAP = 2, HANGING_INDENT = 2 };

struct row {
    enum style style;
    char **cells;
};

struct page {
    GString *text;
    bool colour;
    int room;
    GPtrArray *kept;
    GArray *rows;
};

#define FORMAT_ARGUMENTS(text, format)                                                             \
    do {                                                                                           \
        va_list arguments;                                                                         \
        va_start(arguments, format);                                                               \
        (text) = g_strdup_vprintf(format, arguments);                                              \
        va_end(arguments);                                                                         \
    } while (0)

static void clear_row(void *row)
{
    g_strfreev(((struct row *)row)->cells);
}

page *page_new(GString *text, bool colour, int room)
{
    page *out = g_new(page, 1);
    *out = (page){text, colour, room, g_ptr_array_new_with_free_func(g_free),
                  g_array_new(false, false, sizeof(struct row))};
    g_array_set_clear_func(out->rows, clear_row);
    return out;
}

void page_free(page *out)
{
    if (!out)
        return;
    g_ptr_array_unref(out->kept);
    g_array_unref(out->rows);
    g_free(out);
}

bool page_is_endless(const page *out)
{
    return out->room == PAGE_ENDLESS_ROOM;
}

size_t page_limit(const page *out, size_t usual)
{
    return page_is_endless(out) ? G_MAXINT : MAX((usual * (size_t)out->room + 99) / 100, 1);
}

const char *page_keep(page *out, char *text)
{
    g_ptr_array_add(out->kept, text);
    return text;
}

const char *page_format(page *out, const char *format, ...)
{
    char *text;
    FORMAT_ARGUMENTS(text, format);
    return page_keep(out, text);
}

static void append_line(page *out, int indent, enum style style, const char *line, size_t length)
{
    static const char *const codes[] = {
        [STYLE_FAINT] = "2",    [STYLE_HEADING] = "1",  [STYLE_GOOD] = "1;32",
        [STYLE_ALARM] = "1;31", [STYLE_SUSPECT] = "31",
    };
    g_string_append_printf(out->text, "%*s", indent, "");
    if (out->colour && style != STYLE_PLAIN)
        g_string_append_printf(out->text, "\033[%sm%.*s\033[0m\n", codes[style], (int)length, line);
    else
        g_string_append_printf(out->text, "%.*s\n", (int)length, line);
}

void page_gap(page *out)
{
    if (out->text->len && !g_str_has_suffix(out->text->str, "\n\n"))
        g_string_append_c(out->text, '\n');
}

/* A number stays with the word before it, so that a search finds "rank 5" on one line. */
static size_t line_length(const char *text, size_t width)
{
    size_t length = 0, at = 0;
    for (; text[at] && (at <= width || !length); at++)
        if (text[at] == ' ' && !g_ascii_isdigit(text[at + 1]))
            length = at;
    return at <= width || !length ? at : length;
}

static void append_paragraph(page *out, int indent, enum style style, const char *text)
{
    g_autofree char *printable = text_printable(text);
    for (const char *rest = printable; *rest; rest += strspn(rest, " ")) {
        int margin = indent + (rest == printable ? 0 : HANGING_INDENT);
        size_t length = line_length(rest, (size_t)(PAGE_WIDTH - margin));
        append_line(out, margin, style, rest, length);
        rest += length;
    }
}

void page_heading(page *out, const char *format, ...)
{
    g_autofree char *text = NULL;
    FORMAT_ARGUMENTS(text, format);
    page_gap(out);
    append_paragraph(out, 0, STYLE_HEADING, text);
}

void page_paragraph(page *out, int indent, enum style style, const char *format, ...)
{
    g_autofree char *text = NULL;
    FORMAT_ARGUMENTS(text, format);
    append_paragraph(out, indent, style, text);
}

void page_row(page *out, enum style style, const char *format, ...)
{
    g_autofree char *text = NULL;
    FORMAT_ARGUMENTS(text, format);
    struct row row = {style, g_strsplit(text, "\t", -1)};
    for (char **cell = row.cells; *cell; cell++) {
        g_autofree char *raw = *cell;
        *cell = text_printable(raw);
    }
    g_array_append_val(out->rows, row);
}

/* A very wide cell pushes only its own row aside. So does a row of one cell. */
static int column_width(const GArray *rows, size_t column, int most)
{
    int widest = 0;
    for (guint i = 0; i < rows->len; i++) {
        char **cells = g_array_index(rows, struct row, i).cells;
        guint count = g_strv_length(cells);
        int width = count > MAX(column, 1) ? (int)g_utf8_strlen(cells[column], -1) : 0;
        if (width <= most)
            widest = MAX(widest, width);
    }
    return widest;
}

void page_table(page *out, int indent, const char *alignments)
{
    size_t columns = strlen(alignments);
    g_autofree int *widths = g_new(int, columns);
    for (size_t c = 0; c < columns; c++)
        widths[c] = column_width(out->rows, c, WIDEST_COLUMN);
    for (guint i = 0; i < out->rows->len; i++) {
        const struct row *row = &g_array_index(out->rows, struct row, i);
        g_autoptr(GString) line = g_string_new(NULL);
        for (size_t c = 0; c < columns && row->cells[c]; c++) {
            int padding = MAX(widths[c] - (int)g_utf8_strlen(row->cells[c], -1), 0);
            int before = alignments[c] == 'r' ? padding : 0;
            if (widths[c] || *row->cells[c])
                g_string_append_printf(line, "%*s%s%*s", before, "", row->cells[c],
                                       padding - before + COLUMN_GAP, "");
        }
        append_line(out, indent, row->style, line->str, strlen(g_strchomp(line->str)));
    }
    g_array_set_size(out->rows, 0);
}

void page_table_or_sentences(page *out, int indent, const char *alignments)
{
    int width = indent - COLUMN_GAP;
    for (size_t c = 0; alignments[c]; c++)
        width += column_width(out->rows, c, G_MAXINT) + COLUMN_GAP;
    if (width <= PAGE_WIDTH) {
        page_table(out, indent, alignments);
        return;
    }
    for (guint i = 0; i < out->rows->len; i++) {
        const struct row *row = &g_array_index(out->rows, struct row, i);
        g_autofree char *sentence = g_strjoinv(" ", row->cells);
        append_paragraph(out, indent, row->style, g_strchomp(sentence));
    }
    g_array_set_size(out->rows, 0);
}
