#include "graphs/base/notes.h"

void notes_add(GPtrArray *notes, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);

    g_autofree char *valid = g_utf8_make_valid(text, -1);
    GString *note = g_string_new(NULL);
    for (const char *at = valid; *at; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        g_string_append_unichar(note, g_unichar_iscntrl(character) ? '?' : character);
    }
    g_ptr_array_add(notes, g_string_free(note, FALSE));
}
