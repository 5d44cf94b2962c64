/* Not agwrite(): it spreads an edge over several lines, which scripts written for the original
 * tools do not expect, and writes long names that agread() then refuses. */
#include "graphs/render/dot.h"

#include <stdbool.h>
#include <string.h>

#include "graphs/base/text.h"

enum { LONGEST_PIECE = 4096 }; /* Graphviz reads no more than 16 kB of a string in one piece */

struct dot_writer {
    GString *text;
    FILE *stream;
    enum dot_layout layout;
    const char *ending; /* of the open statement */
    bool has_attributes;
    char label; /* the enum dot_label that is open, which is its last character; else 0 */
};

dot_writer *dot_new(const char *name, enum dot_layout layout, FILE *stream)
{
    dot_writer *dot = g_new(dot_writer, 1);
    *dot = (dot_writer){g_string_new(NULL), stream, layout, .ending = "\n"};
    g_string_printf(dot->text, "digraph %s {", name);
    return dot;
}

static void end_label(dot_writer *dot)
{
    if (dot->label)
        g_string_append_c(dot->text, dot->label);
    dot->label = 0;
}

static void begin_statement(dot_writer *dot, const char *start, const char *ending)
{
    end_label(dot);
    g_string_append_printf(dot->text, "%s%s%s", dot->has_attributes ? "]" : "", dot->ending, start);
    dot->has_attributes = false;
    dot->ending = ending;
    if (dot->stream) {
        fputs(dot->text->str, dot->stream);
        g_string_truncate(dot->text, 0);
    }
}

char *dot_finish(dot_writer *dot)
{
    begin_statement(dot, "}\n", NULL);
    char *text = g_string_free(dot->text, dot->stream != NULL);
    g_free(dot);
    return text;
}

static void append_string(GString *out, const char *text)
{
    g_string_append_c(out, '"');
    for (const char *piece = text; *text; text++) {
        /* Some versions of Graphviz drop a newline that stands alone in a piece. */
        if (text - piece >= LONGEST_PIECE && text[-1] != '\n' && *text != '\n' &&
            (*text & 0xc0) != 0x80) {
            g_string_append(out, "\\\n");
            piece = text;
        }
        if (text[0] == '\\' && text[1] == '\\')
            g_string_append_c(out, *text++);
        else if (*text == '"' || (*text == '\\' && (!text[1] || text[1] == '"' || text[1] == '\n')))
            g_string_append_c(out, '\\');
        g_string_append_c(out, *text);
    }
    g_string_append_c(out, '"');
}

static bool needs_quotes(const char *name)
{
    static const char *const keywords[] = {"node",     "edge",   "graph", "digraph",
                                           "subgraph", "strict", NULL};
    return !g_ascii_islower(*name) || name[strspn(name, G_CSET_a_2_z G_CSET_DIGITS)] ||
           g_strv_contains(keywords, name);
}

G_GNUC_PRINTF(2, 0) static void append_name(dot_writer *dot, const char *format, va_list values)
{
    g_autofree char *name = g_strdup_vprintf(format, values);
    if (dot->layout == DOT_CLASSIC || needs_quotes(name))
        append_string(dot->text, name);
    else
        g_string_append(dot->text, name);
}

void dot_defaults(dot_writer *dot, const char *kind, const char *attributes)
{
    begin_statement(dot, kind, ";\n");
    if (attributes)
        dot_set(dot, "%s", attributes);
}

void dot_node(dot_writer *dot, const char *format, ...)
{
    bool is_classic = dot->layout == DOT_CLASSIC;
    begin_statement(dot, is_classic ? "  " : "", is_classic ? "\n" : ";\n");
    va_list values;
    va_start(values, format);
    append_name(dot, format, values);
    va_end(values);
}

void dot_to(dot_writer *dot, const char *format, ...)
{
    g_string_append(dot->text, " -> ");
    dot->ending = ";\n";
    va_list values;
    va_start(values, format);
    append_name(dot, format, values);
    va_end(values);
}

void dot_set(dot_writer *dot, const char *format, ...)
{
    static const char *const separators[] = {
        [DOT_SPACES] = " ", [DOT_COMMAS] = ", ", [DOT_CLASSIC] = "] ["};
    end_label(dot);
    g_string_append(dot->text, dot->has_attributes ? separators[dot->layout] : " [");
    dot->has_attributes = true;
    va_list values;
    va_start(values, format);
    g_string_append_vprintf(dot->text, format, values);
    va_end(values);
}

void dot_set_text(dot_writer *dot, const char *name, const char *text)
{
    dot_set(dot, "%s=", name);
    append_string(dot->text, text);
}

void dot_label(dot_writer *dot, enum dot_label kind)
{
    dot_set(dot, "label=%c", kind == DOT_HTML ? '<' : '"');
    dot->label = (char)kind;
}

void dot_markup(dot_writer *dot, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    g_string_append_vprintf(dot->text, format, values);
    va_end(values);
}

/* Graphviz expands entities, and \N and its like, in both kinds of label. */
void dot_text(dot_writer *dot, const char *text, size_t most)
{
    g_autofree char *printable = text_printable(text);
    g_autofree char *brief = text_abridged(printable, most);
    bool is_html = dot->label == DOT_HTML;
    g_autofree char *markup = is_html ? g_markup_escape_text(brief, -1) : NULL;
    /* Graphviz refuses an empty HTML-like label. */
    if (is_html && !brief[strspn(brief, " ")]) {
        g_string_append(dot->text, "&nbsp;");
        return;
    }
    for (const char *at = is_html ? markup : brief; *at; at++) {
        if (*at == '"' || *at == '\\')
            g_string_append_c(dot->text, '\\');
        g_string_append_c(dot->text, *at);
        if (*at == '&' && !is_html)
            g_string_append(dot->text, "amp;");
    }
}
