#include "graphs/base/text.h"

static gboolean is_printable(gunichar c)
{
    return g_unichar_validate(c) && !g_unichar_iscntrl(c) && c != 0xfffe && c != 0xffff;
}

char *text_printable(const char *text)
{
    GString *copy = g_string_new(NULL);
    while (*text) {
        size_t plain = 0;
        while (text[plain] >= ' ' && text[plain] <= '~')
            plain++;
        if (plain) {
            g_string_append_len(copy, text, (gssize)plain);
            text += plain;
        } else if (is_printable(g_utf8_get_char_validated(text, -1))) {
            const char *next = g_utf8_next_char(text);
            g_string_append_len(copy, text, next - text);
            text = next;
        } else {
            g_string_append_printf(copy, "\\x%02x", (guchar)*text++);
        }
    }
    return g_string_free(copy, FALSE);
}

char *text_abridged(const char *text, size_t most)
{
    glong length = g_utf8_strlen(text, -1);
    if ((size_t)length <= most)
        return g_strdup(text);
    glong head = (glong)most / 2;
    glong tail = MAX((glong)most - head - 1, 0);
    g_autofree char *start = g_utf8_substring(text, 0, head);
    return g_strconcat(start, "…", g_utf8_offset_to_pointer(text, length - tail), NULL);
}
