#include "graphs/render/short_name.h"

#include "graphs/base/text.h"
#include "graphs/symbols/demangle.h"

#include <stdbool.h>
#include <string.h>

enum { LONGEST_NAME = 48 };

static bool is_word_letter(char letter)
{
    return g_ascii_isalnum(letter) || letter == '_' || letter == '$' || letter & 0x80;
}

static size_t word_length(const char *text)
{
    size_t length = 0;
    while (is_word_letter(text[length]))
        length++;
    return length;
}

/* The length of the word at `text`, with the sign that follows if the word is "operator". */
static size_t name_length(const char *text)
{
    /* Longer ones come first. */
    static const char *const signs[] = {" new[]", " delete[]", "<=>", "<<=", ">>=", "->*", "()",
                                        "[]",     "<<",        ">>",  "<=",  ">=",  "->",  "++",
                                        "--",     "&&",        "||",  "==",  "!=",  "+=",  "-=",
                                        "*=",     "/=",        "%=",  "^=",  "&=",  "|=",  "\"\" ",
                                        "<",      ">",         "+",   "-",   "*",   "/",   "%",
                                        "^",      "&",         "|",   "~",   "!",   "=",   ","};
    size_t length = word_length(text);
    if (length == strlen("operator") && g_str_has_prefix(text, "operator"))
        for (size_t i = 0; i < G_N_ELEMENTS(signs); i++)
            if (strncmp(text + length, signs[i], strlen(signs[i])) == 0)
                return length + strlen(signs[i]);
    return length;
}

/* The demangler writes a comparison or a shift as "(a)<(b)", or as "a<(b)" if `a` is a plain name.
 * A template's first argument may begin with a cast, so that last form needs a guess. */
static bool opens_arguments(const char *angle, bool casts)
{
    return angle[-1] != ')' && angle[-1] != '<' && angle[1] != '=' &&
           (angle[1] != '<' || !is_word_letter(angle[-1])) && (casts || angle[1] != '(');
}

static const char *find_closing(const char *text, bool casts)
{
    size_t angles = *text == '<', others = !angles;
    for (text++; *text && angles + others > 0; text += MAX(name_length(text), 1)) {
        if (strchr("([{", *text))
            others++;
        else if (strchr(")]}", *text))
            others -= others > 0;
        else if (others == 0 && *text == '<' && opens_arguments(text, casts))
            angles++;
        else if (others == 0 && *text == '>' && text[-1] != '-' && text[1] != '=')
            angles--;
    }
    return angles + others ? NULL : text;
}

/* Returns what follows the bracket that closes the one at `text`, or NULL if none does. */
static const char *skip_brackets(const char *text)
{
    const char *end = find_closing(text, true);
    return end || *text != '<' ? end : find_closing(text, false);
}

struct reading {
    GString *name;
    size_t outer, inner; /* where its last two scopes start */
    bool has_parameters; /* the innermost scope has */
    bool is_conversion;  /* "operator unsigned long", whose spaces and scopes are a type's */
};

static bool is_at_start(const struct reading *read)
{
    return read->name->len == read->inner;
}

/* What was read so far was a return type, or words such as "virtual thunk to". */
static void start_again(struct reading *read)
{
    g_string_truncate(read->name, 0);
    *read = (struct reading){.name = read->name};
}

static const char *read_parentheses(struct reading *read, const char *text)
{
    /* A function that returns a pointer to an array or a function stands inside that type. */
    size_t pointers = strspn(text + 1, "*&");
    if (pointers && is_at_start(read))
        return text + 1 + pointers;
    const char *end = skip_brackets(text);
    bool is_in_lambda = end && *end == '#';
    read->has_parameters |= !is_at_start(read) && !is_in_lambda;
    read->is_conversion = false;
    return end;
}

static const char *read_space(struct reading *read, const char *text)
{
    if (text[1] == '<')
        return text + 1;
    if (read->is_conversion || read->name->str[read->inner] == '{')
        g_string_append_c(read->name, ' ');
    else if (read->has_parameters)
        return text + 1 + word_length(text + 1); /* "const" */
    else
        start_again(read);
    return text + 1;
}

/* Returns where to go on, or NULL if the text ends within brackets. */
static const char *read_piece(struct reading *read, const char *text)
{
    if (g_str_has_prefix(text, "::") && !read->is_conversion) {
        if (!is_at_start(read))
            *read = (struct reading){read->name, read->inner,
                                     g_string_append(read->name, "::")->len, false, false};
        return text + 2;
    }
    if (*text == ' ')
        return read_space(read, text);
    if (read->has_parameters)
        return text + (*text == '&' ? 1 : strlen(text));
    if (*text == '(')
        return read_parentheses(read, text);
    if (*text == '<' || g_str_has_prefix(text, "[abi:"))
        return skip_brackets(text);
    size_t length = MAX(name_length(text), 1);
    read->is_conversion |= length == strlen("operator") && g_str_has_prefix(text, "operator ");
    g_string_append_len(read->name, text, (gssize)length);
    return text + length;
}

/* NULL unless the text is a C++ signature or has a scope. */
static char *shorten(const char *text)
{
    g_autoptr(GString) name = g_string_new(NULL);
    struct reading read = {.name = name};
    if (*text == '<') /* Python's <module> */
        return NULL;
    while (text && *text)
        text = read_piece(&read, text);
    if (name->len == 0 || (text && !read.has_parameters && read.inner == 0))
        return NULL;
    /* Cut short before its parameters, it may be only the return type. */
    return g_strconcat(name->str + read.outer, text || read.has_parameters ? "" : "…", NULL);
}

char *short_name(const char *function)
{
    g_autofree char *text = g_strstrip(text_printable(function));
    const char *suffix = g_str_has_suffix(text, OPENMP_SUFFIX) ? OPENMP_SUFFIX : "";
    text[strlen(text) - strlen(suffix)] = '\0';
    g_autofree char *name = shorten(text);
    g_autofree char *brief = text_abridged(name ? name : text, LONGEST_NAME - strlen(suffix));
    return g_strconcat(brief, suffix, NULL);
}
