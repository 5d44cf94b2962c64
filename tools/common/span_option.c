#include "tools/common/span_option.h"

#include <math.h>
#include <string.h>

#include "graphs/base/error.h"
#include "graphs/render/span_words.h"
#include "tools/common/command.h"

#define OPEN_END INT64_MAX

/* Those in which the tools print times, and as people write them. "m" is as in sleep(1). */
static const struct unit {
    const char *const *names;
    double ns;
} units[] = {
    {(const char *const[]){"ns", NULL}, 1},
    {(const char *const[]){"us", "µs", NULL}, 1e3},
    {(const char *const[]){"ms", NULL}, 1e6},
    {(const char *const[]){"s", "sec", "secs", "second", "seconds", NULL}, 1e9},
    {(const char *const[]){"m", "min", "mins", "minute", "minutes", NULL}, 60e9},
    {(const char *const[]){"h", "hour", "hours", NULL}, 3600e9},
    {(const char *const[]){"d", "day", "days", NULL}, 86400e9},
};

static double find_unit(const char *name)
{
    g_autofree char *small = g_ascii_strdown(name, -1);
    for (size_t i = 0; i < G_N_ELEMENTS(units); i++)
        if (g_strv_contains(units[i].names, small))
            return units[i].ns;
    return NAN;
}

/* Seconds alone, or terms of a number and a unit. Anything else gives NAN. */
static double read_terms(const char *text)
{
    double ns = 0;
    for (const char *rest = text; *rest; rest += strspn(rest, " ")) {
        bool is_first = rest == text;
        char *end;
        double number = g_ascii_strtod(rest, &end);
        if (end == rest || strspn(rest, "0123456789.e+") < (size_t)(end - rest))
            return NAN;
        rest = end + strspn(end, " ");
        g_autofree char *unit = g_strndup(rest, strcspn(rest, " .0123456789"));
        bool is_bare = is_first && !*rest;
        ns += number * (is_bare ? 1e9 : find_unit(unit));
        rest += strlen(unit);
    }
    return *text ? ns : NAN;
}

static gboolean parse_time(const char *option, const char *text, int64_t *ns, GError **error)
{
    g_autofree char *bare = g_strstrip(g_strdup(text));
    double time = read_terms(bare);
    if (isfinite(time)) {
        *ns = (int64_t)MIN(time + 0.5, 0x1p62);
        return TRUE;
    }
    return graphs_fail(error, GRAPHS_ERROR_USAGE,
                       "%s takes a time since the job's start, such as 41, 41s, 500ms, 12min, "
                       "1h30m or 3.5days, not \"%.40s\"",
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
