#include "graphs/cstg/names.h"

#include "graphs/base/text.h"

#include <string.h>

static const char site_separator[] = " at ";

static const char escaped_semicolon[] = "\\x3b";

char *node_name_from_text(const char *text)
{
    g_autoptr(GString) name = g_string_new(NULL);
    for (bool is_in_entity = false; *text; text++) {
        /* Graphviz copies whatever looks like an entity into an SVG, which is then not XML. */
        if (*text == ';' && is_in_entity)
            g_string_append(name, escaped_semicolon);
        else if (*text == '\\')
            g_string_append(name, "\\\\");
        else
            g_string_append_c(name, *text);
        is_in_entity = *text == '&' || (is_in_entity && (g_ascii_isalnum(*text) || *text == '#'));
    }
    return text_printable(name->str);
}

/* Python has a <module> in every file, and a <lambda> in many. */
static bool needs_file(const char *function)
{
    return *function == '<';
}

/* Every Python package has an __init__.py, so that keeps its folder. */
static const char *telling_file(const struct profile_frame *frame)
{
    const char *file = frame->file;
    if (g_str_has_suffix(frame->file_path, "/__init__.py")) {
        file = strrchr(frame->file_path, '/');
        while (file > frame->file_path && file[-1] != '/')
            file--;
    }
    return file;
}

char *node_name_from_frame(const struct profile_frame *frame, enum cstg_nodes kind)
{
    g_autoptr(GString) text =
        g_string_new(kind == CSTG_NODES_SITES ? frame->function : frame->routine);
    if (frame->kind == PROFILE_FRAME_MARK)
        g_string_append(text, NODE_MARK_SUFFIX);
    else if (kind == CSTG_NODES_SITES && frame->file && frame->line)
        g_string_append_printf(text, "%s%s:%u", site_separator, frame->file, frame->line);
    else if (kind != CSTG_NODES_SITES && frame->file && needs_file(frame->function))
        g_string_append_printf(text, "%s%s", site_separator, telling_file(frame));
    return node_name_from_text(text->str);
}

char *node_name_to_text(const char *name)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (; *name; name++) {
        bool is_semicolon = strncmp(name, escaped_semicolon, strlen(escaped_semicolon)) == 0;
        g_string_append_c(text, is_semicolon ? ';' : *name);
        name += is_semicolon ? strlen(escaped_semicolon) - 1 : name[0] == '\\' && name[1] == '\\';
    }
    return text_printable(text->str);
}

bool node_name_split_site(const char *name, struct node_site *site)
{
    const char *colon = strrchr(name, ':');
    guint64 line;
    if (!colon || !g_ascii_string_to_unsigned(colon + 1, 10, 1, UINT32_MAX, &line, NULL))
        return false;
    const char *separator = g_strrstr_len(name, colon - name, site_separator);
    if (!separator)
        return false;
    *site = (struct node_site){(size_t)(separator - name), (size_t)(colon - name),
                               separator + strlen(site_separator), (uint32_t)line};
    return true;
}

const char *node_name_find_file(const char *name, size_t *function_length)
{
    const char *separator = needs_file(name) ? strstr(name, site_separator) : NULL;
    if (!separator)
        return NULL;
    *function_length = (size_t)(separator - name);
    return separator + strlen(site_separator);
}

/* Where a closing "+0x1d" starts, or NULL. */
static const char *find_offset(const char *name)
{
    const char *plus = strrchr(name, '+');
    if (!plus || !g_str_has_prefix(plus, "+0x"))
        return NULL;
    const char *digits = plus + strlen("+0x");
    return *digits && !digits[strspn(digits, "0123456789abcdef")] ? plus : NULL;
}

bool node_name_is_unnamed(const char *name)
{
    const char *offset = find_offset(name);
    return offset && (offset == name || offset[-1] != ')' || g_str_has_prefix(name, "()+"));
}

char *node_name_function(const char *name)
{
    struct node_site site;
    if (node_name_split_site(name, &site))
        return g_strndup(name, needs_file(name) ? site.place_length : site.function_length);
    /* Without a symbol, the offset is all that tells one function from another. */
    const char *offset = find_offset(name);
    if (offset && !node_name_is_unnamed(name))
        return g_strndup(name, (size_t)(offset - name));
    return g_strdup(name);
}

bool node_name_is_startup(const char *name)
{
    static const char *const functions[] = {"_start",       "__libc_start_main",
                                            "start_thread", "__libc_start_main_impl",
                                            "clone",        "__libc_start_call_main",
                                            "clone3",       "__clone",
                                            "__clone3",     NULL};
    g_autofree char *function = g_strndup(name, strcspn(name, "(+ "));
    return g_strv_contains(functions, function);
}
