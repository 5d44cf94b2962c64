#include "graphs/cstg/names.h"

#include "graphs/base/text.h"

#include <string.h>

static const char site_separator[] = " at ";

static char *printable_with(const char *text, const char *old, const char *new)
{
    g_auto(GStrv) pieces = g_strsplit(text, old, -1);
    g_autofree char *replaced = g_strjoinv(new, pieces);
    return text_printable(replaced);
}

char *node_name_from_text(const char *text)
{
    return printable_with(text, "\\", "\\\\");
}

char *node_name_from_frame(const struct profile_frame *frame, enum cstg_nodes kind)
{
    g_autoptr(GString) text =
        g_string_new(kind == CSTG_NODES_SITES ? frame->function : frame->routine);
    if (frame->kind == PROFILE_FRAME_MARK)
        g_string_append(text, NODE_MARK_SUFFIX);
    else if (kind == CSTG_NODES_SITES && frame->file && frame->line)
        g_string_append_printf(text, "%s%s:%u", site_separator, frame->file, frame->line);
    return node_name_from_text(text->str);
}

char *node_name_to_text(const char *name)
{
    return printable_with(name, "\\\\", "\\");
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
        return g_strndup(name, site.function_length);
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
