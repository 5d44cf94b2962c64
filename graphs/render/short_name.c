#include "graphs/render/short_name.h"

#include "graphs/base/text.h"

#include <stdbool.h>
#include <string.h>

enum { LONGEST_NAME = 48 };

/* Returns what follows the bracket that closes the one at `text`, or NULL if none does. */
static const char *skip_brackets(const char *text)
{
    char open = *text;
    int close = open == '(' ? ')' : open == '<' ? '>' : ']';
    size_t depth = 0, parentheses = 0;
    for (; *text; text++) {
        /* In template arguments, a comparison stands in parentheses. */
        if (open == '<')
            parentheses += (size_t)((*text == '(') - (*text == ')'));
        if (parentheses == 0 && *text == open)
            depth++;
        else if (parentheses == 0 && *text == close && --depth == 0)
            return text + 1;
    }
    return NULL;
}

/* The length of "operator<<", "operator()" or "operator new[]" at `text`, or 0. */
static size_t operator_length(const char *text)
{
    size_t word = strlen("operator");
    if (!g_str_has_prefix(text, "operator") || g_ascii_isalnum(text[word]) || text[word] == '_')
        return 0;
    if (g_str_has_prefix(text + word, "()"))
        return word + 2;
    if (text[word] == ' ')
        return word + strcspn(text + word, "(<");
    /* Only a shift or a comparison has a "<" of its own; after any other it opens a template. */
    return word + strspn(text + word, text[word] == '<' ? "<=>" : "+-*/%^&|~!=>,[]");
}

/* Copies the name without anything in brackets. Returns false unless it is a C++ signature. */
static bool strip_brackets(const char *text, GString *name)
{
    bool is_signature = false;
    size_t outer = 0, inner = 0; /* where the last two scopes start in `name` */
    while (text && *text) {
        size_t length = name->len == inner ? operator_length(text) : 0;
        if (length > 0) {
            g_string_append_len(name, text, (gssize)length);
            text += length + (text[length] == ' ');
        } else if (*text == '(' || *text == '<' || g_str_has_prefix(text, "[abi:")) {
            is_signature |= *text == '(';
            text = skip_brackets(text);
        } else if (g_str_has_prefix(text, "::")) {
            if (name->len > inner) {
                outer = inner;
                inner = g_string_append(name, "::")->len;
            }
            text += 2;
        } else if (*text == ' ' && text[-1] == ')' && !strchr(text, '(')) {
            break; /* "const", "&&" or "[clone .cold]" */
        } else if (g_str_has_prefix(text, " const::")) {
            text += strlen(" const");
        } else if (*text == ' ') {
            outer = inner = name->len; /* the return type ends here */
            text++;
        } else {
            g_string_append_c(name, *text++);
        }
    }
    g_string_erase(name, 0, (gssize)outer);
    return text && name->len > 0 && (is_signature || inner > outer);
}

char *short_name(const char *function)
{
    g_autofree char *text = g_strstrip(text_printable(function));
    g_autoptr(GString) name = g_string_new(NULL);
    return text_abridged(strip_brackets(text, name) ? name->str : text, LONGEST_NAME);
}
