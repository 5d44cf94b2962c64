#include "graphs/analysis/footprint/mica_conf.h"

#include <stdio.h>
#include <string.h>

#include "graphs/base/error.h"

enum { SIZE_LIMIT = 65536, MOST_BITS = 40 };

gboolean footprint_parse_interval(const char *text, gint64 *interval, GError **error)
{
    *interval = 0;
    return g_ascii_strcasecmp(text, "full") == 0 ||
           g_ascii_string_to_signed(text, 10, 1, G_MAXINT64, interval, NULL) ||
           graphs_fail(error, GRAPHS_ERROR_USAGE,
                       "\"%.40s\" is neither `full` nor a number of instructions from 1", text);
}

gboolean footprint_parse_bits(const char *text, gint64 *bits, GError **error)
{
    return g_ascii_string_to_signed(text, 10, 0, MOST_BITS, bits, NULL) ||
           graphs_fail(error, GRAPHS_ERROR_USAGE,
                       "\"%.40s\" is not an exponent from 0 to %d; for 64 bytes, give 6", text,
                       MOST_BITS);
}

static gboolean check_analysis(const char *name, GError **error)
{
    return g_ascii_strcasecmp(name, "memfootprint") == 0 || g_ascii_strcasecmp(name, "all") == 0 ||
           graphs_fail(error, GRAPHS_ERROR_USAGE,
                       "of MICA's analyses, oddrank has memfootprint but not \"%.40s\"", name);
}

static gboolean take_value(const char *key, const char *value, struct footprint_settings *settings,
                           GError **error)
{
    static const char *const of_no_effect[] = {"ilp_size", "itypes_spec_file", "append_pid", NULL};
    if (g_str_equal(key, "analysis_type"))
        return check_analysis(value, error);
    if (g_str_equal(key, "interval_size"))
        return footprint_parse_interval(value, &settings->interval, error);
    if (g_str_equal(key, "block_size"))
        return footprint_parse_bits(value, &settings->block_bits, error);
    if (g_str_equal(key, "page_size"))
        return footprint_parse_bits(value, &settings->page_bits, error);
    return g_strv_contains(of_no_effect, key) ||
           graphs_fail(error, GRAPHS_ERROR_USAGE,
                       "no such key; use analysis_type, interval_size, block_size or page_size");
}

static gboolean take_line(char *line, struct footprint_settings *settings, GError **error)
{
    line[strcspn(line, "#")] = '\0';
    for (char *space = line; (space = strstr(space, "\u00a0"));)
        space[0] = space[1] = ' ';
    if (!*g_strstrip(line))
        return TRUE;
    char *colon = strchr(line, ':');
    if (!colon)
        return graphs_fail(error, GRAPHS_ERROR_DAMAGED, "\"%.40s\" is not `key: value`", line);
    *colon = '\0';
    g_autofree char *key = g_ascii_strdown(g_strstrip(line), -1);
    if (take_value(key, g_strstrip(g_strdelimit(colon + 1, "\"'", ' ')), settings, error))
        return TRUE;
    g_prefix_error(error, "%.40s: ", key);
    return FALSE;
}

static char *decode(const char *path, const char *bytes, size_t size, GError **error)
{
    char *text = NULL;
    if (g_str_has_prefix(bytes, "\xff\xfe") || g_str_has_prefix(bytes, "\xfe\xff"))
        text = g_convert(bytes, (gssize)size, "UTF-8", "UTF-16", NULL, NULL, NULL);
    else if (strlen(bytes) == size)
        text = g_strdup(bytes + (g_str_has_prefix(bytes, "\xef\xbb\xbf") ? 3 : 0));
    if (!text)
        (void)graphs_fail(error, GRAPHS_ERROR_FOREIGN, "%s: is not text", path);
    return text;
}

static char *read_text(const char *path, GError **error)
{
    g_autofree char *bytes = g_malloc0(SIZE_LIMIT + 2);
    FILE *file = fopen(path, "re");
    size_t size = file ? fread(bytes, 1, SIZE_LIMIT + 1, file) : 0;
    gboolean is_read = (file && !ferror(file)) || graphs_fail_errno(error, path, "read");
    if (file)
        fclose(file);
    if (is_read && size > SIZE_LIMIT)
        is_read = graphs_fail(error, GRAPHS_ERROR_LIMIT,
                              "%s: is over %d bytes, too long for a mica.conf", path, SIZE_LIMIT);
    return is_read ? decode(path, bytes, size, error) : NULL;
}

gboolean mica_conf_read(const char *path, struct footprint_settings *settings, GError **error)
{
    g_autofree char *text = read_text(path, error);
    if (!text)
        return FALSE;
    if (!text[strspn(text, " \t\r\n")])
        return graphs_fail(error, GRAPHS_ERROR_DAMAGED, "%s: is empty; fill it in or remove it",
                           path);
    g_auto(GStrv) lines = g_strsplit(text, strchr(text, '\n') ? "\n" : "\r", -1);
    for (size_t i = 0; lines[i]; i++) {
        if (!take_line(lines[i], settings, error)) {
            g_prefix_error(error, "%s:%zu: ", path, i + 1);
            return FALSE;
        }
    }
    return TRUE;
}
