#include "tools/common/span_option.h"

#include "graphs/base/error.h"
#include "graphs/render/span_words.h"
#include "tools/common/command.h"

#define OPEN_END INT64_MAX

/* Those in which the tools print times. */
static const struct unit {
    const char *name;
    double ns;
} units[] = {{"", 1e9},   {"ns", 1},  {"us", 1e3},   {"µs", 1e3},
             {"ms", 1e6}, {"s", 1e9}, {"min", 60e9}, {"h", 3600e9}};

static gboolean parse_time(const char *option, const char *text, int64_t *ns, GError **error)
{
    char *end;
    double number = g_ascii_strtod(text, &end);
    g_autofree char *unit = g_strstrip(g_strdup(end));
    for (size_t i = 0;
         end != text && number >= 0 && number < G_MAXDOUBLE && i < G_N_ELEMENTS(units); i++)
        if (g_str_equal(unit, units[i].name)) {
            *ns = (int64_t)MIN(number * units[i].ns + 0.5, 0x1p62);
            return TRUE;
        }
    return graphs_fail(error, GRAPHS_ERROR_USAGE,
                       "%s takes a time since the job's start, such as 41, 41s, 500ms, 12min or "
                       "1.5h, not \"%.40s\"",
                       option, text);
}

gboolean span_option_parse(const char *from, const char *to, struct span *span, GError **error)
{
    *span = (struct span){0, OPEN_END};
    if ((from && !parse_time("--from", from, &span->from, error)) ||
        (to && !parse_time("--to", to, &span->to, error)))
        return FALSE;
    return span->from < span->to ||
           graphs_fail(error, GRAPHS_ERROR_USAGE, "the span is empty: --to %s is not after %s%s",
                       to, from ? "--from " : "the job's start", from ? from : "");
}

/* Of those that the span meets. */
static int64_t longest_window(const timeline *course, struct span span)
{
    int64_t longest = 0;
    for (size_t w = 0; w < course->count; w++)
        if (course->windows[w].from < span.to && span.from < course->windows[w].to)
            longest = MAX(longest, course->windows[w].to - course->windows[w].from);
    return longest;
}

gboolean span_option_fit(const timeline *course, struct span *span, GError **error)
{
    const char *folder = profile_folder(course->job);
    g_autofree char *from = span_words_time(span->from), *end = span_words_time(course->run.to);
    if (span->from >= course->run.to)
        return graphs_fail(error, GRAPHS_ERROR_USAGE,
                           "%s: the span from %s lies outside the run, whose timeline ends at %s",
                           folder, from, end);
    if (span->to > course->run.to && span->to != OPEN_END)
        command_say("%s: the timeline ends at %s, and so does the span", folder, end);
    span->to = MIN(span->to, course->run.to);
    int64_t window = longest_window(course, *span);
    g_autofree char *length = span_words_time(window);
    if (span->to - span->from < window)
        command_say("%s: the span is shorter than a window of the timeline, so it shows an average "
                    "over %s or more",
                    folder, length);
    return TRUE;
}
