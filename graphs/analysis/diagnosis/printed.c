#include "graphs/analysis/diagnosis/printed.h"

#include "graphs/base/text.h"
#include "plugin/record/format_output.h"
#include "plugin/record/secrets.h"

enum { LONGEST_LINE = 300 };

/* What MPI libraries and runtimes print when a rank ends, and the frames of backtraces. */
#define NOISE                                                                                      \
    "^Abort\\(\\d+\\) on node|application called MPI_Abort|^MPI_ABORT was invoked"                 \
    "|^NOTE: invoking MPI_ABORT|^You may or may not see output from|^exactly when Open MPI"        \
    "|^(Error termination\\. |Program aborted\\. )?Backtrace( for this error)?:$"                  \
    "|^Could not print backtrace|^Program received signal SIG|^==== backtrace"                     \
    "|^Note: The following floating-point exceptions|^\\[stack trace\\]$"                          \
    "|^(\\[\\d+\\] )?#\\d+ +(0x|\\?|\\S.* (at|in) [/?~\"])|^at \\S+:\\d+$|\\[0x[0-9a-f]+\\]$"      \
    "|^\\*\\*\\* (The MPI_\\w+\\(\\) function was|This is disallowed by the MPI|Your MPI job "     \
    "will)"                                                                                        \
    "|^\\*\\*\\* +(An error occurred in MPI_|on a NULL comm|MPI_ERRORS_ARE_FATAL|and potentially " \
    "your)"                                                                                        \
    "|^\\d+ +(0x[0-9a-f]+ |/\\S+\\(\\S*\\+0x)"

/* An "error" with a size is the numerical kind, and a warning is none. */
#define ALARM                                                                                      \
    "(?i)^.{0,16}\\b(warning|note)\\b.*(*SKIP)(*FAIL)"                                             \
    "|error(?!s?\\W{0,4}\\d*\\.\\d|s? *=|s? "                                                      \
    "(norm|estimate))\\b|\\b(fatal|abort|fail(ed|ure|s)?\\b"                                       \
    "|cannot|can't|could ?n[o']t|unable|invalid|illegal|not found|no such|missing|unknown"         \
    "|exception|traceback|assertion|panic|severe|denied|out of (memory|range|bounds)|usage:)"

static GRegex *compile(GRegex **compiled, const char *pattern)
{
    if (g_once_init_enter(compiled))
        g_once_init_leave(compiled, g_regex_new(pattern, 0, 0, NULL));
    return *compiled;
}

char **printed_match(GRegex **compiled, const char *pattern, const char *text)
{
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(compile(compiled, pattern), text, 0, &match))
        return NULL;
    int count = g_regex_get_capture_count(*compiled) + 1;
    char **groups = g_new0(char *, count + 1);
    for (int i = 0; i < count; i++) {
        groups[i] = g_match_info_fetch(match, i);
        groups[i] = groups[i] ? groups[i] : g_strdup("");
    }
    return groups;
}

static bool has(GRegex **compiled, const char *pattern, const char *text)
{
    return g_regex_match(compile(compiled, pattern), text, 0, NULL);
}

/* Frees `text`. */
static char *replace(GRegex **compiled, const char *pattern, char *text, const char *with)
{
    char *result = g_regex_replace(compile(compiled, pattern), text, -1, 0, with, 0, NULL);
    if (!result)
        return text;
    g_free(text);
    return result;
}

/* ---- One line ---- */

/* What a terminal would be left with: no colours, and only the last state of a progress bar. */
static char *as_shown(const char *bytes, size_t size)
{
    while (size && (bytes[size - 1] == '\r' || bytes[size - 1] == ' '))
        size--;
    g_autoptr(GString) shown = g_string_new(NULL);
    for (size_t i = 0; i < size; i++) {
        if (bytes[i] == '\r') {
            g_string_truncate(shown, 0);
        } else if (bytes[i] == '\033' && i + 1 < size && bytes[i + 1] == '[') {
            for (i += 2; i < size && bytes[i] >= '0' && bytes[i] <= '?';)
                i++;
        } else {
            g_string_append_c(shown, bytes[i] && bytes[i] != '\t' ? bytes[i] : ' ');
        }
    }
    /* A rank that was killed may not have got round to it. */
    secrets_blot(shown->str, shown->len);
    return text_printable(g_strstrip(shown->str));
}

static char *clean(const char *bytes, size_t size)
{
    static GRegex *box;
    g_autofree char *text = as_shown(bytes, size);
    /* A line in a box of signs, which may have a drawing at its left. */
    text = replace(&box, "^([*#|!%])\\1* +(?:[\\\\/|_O ]+  )? *(.*?) +\\1+$", text, "\\2");
    return text_abridged(text, LONGEST_LINE);
}

static bool has_words(const char *text)
{
    static GRegex *word;
    /* A rank's number in brackets is only a margin. */
    return has(&word, "^\\[\\d+\\](*SKIP)(*FAIL)|[\\p{L}]{2}|\\p{N}|[^\\\\/|O\\P{L}]", text);
}

/* Open MPI and UCX start their lines with "[host:pid". */
static bool is_from_mpi(const char *text, const struct profile_header *header)
{
    const char *colon = text + strcspn(text, ": ]");
    char *end = NULL;
    return *text == '[' && *colon == ':' && g_ascii_strtoll(colon + 1, &end, 10) == header->pid &&
           end > colon + 1 && strncmp(text + 1, header->host, (size_t)(colon - text - 1)) == 0;
}

static char *shape_of(const char *text)
{
    static GRegex *number;
    return replace(&number, "0x[0-9a-f]+|[-+]?\\d*\\.?\\d+\\.?([eEdD][-+]?\\d+)?| +",
                   g_strdup(text), "");
}

/* ---- One stream ---- */

struct reading {
    const struct rank_state *state;
    const struct record_output *output;
    GArray *lines;
    bool is_after_break;
    bool is_in_call_stack;
};

/* The first that covers the position; else the newest. */
static struct record_stamp stamp_of(const struct record_output *output, uint64_t position)
{
    struct record_stamp stamp = {0};
    for (uint32_t back = MIN(output->stamp_count, RECORD_OUTPUT_STAMPS); back > 0; back--) {
        stamp = output->stamps[(output->stamp_count - back) % RECORD_OUTPUT_STAMPS];
        if (stamp.end >= position)
            break;
    }
    return stamp;
}

static void add_line(struct reading *reading, const char *bytes, size_t size, uint64_t end)
{
    static GRegex *noise, *alarm;
    const struct rank_state *state = reading->state;
    const struct profile_header *header = &state->record->header;
    g_autofree char *text = clean(bytes, size);
    /* CP2K's backtrace is known only by its heading. */
    if (*text)
        reading->is_in_call_stack = strstr(text, "Routine Calling Stack") ||
                                    (reading->is_in_call_stack && g_ascii_isdigit(*text));
    if (!has_words(text) || reading->is_in_call_stack || is_from_mpi(text, header) ||
        has(&noise, NOISE, text)) {
        reading->is_after_break = true;
        return;
    }
    struct record_stamp stamp = stamp_of(reading->output, end);
    uint64_t last_ns = header->ending.kind ? header->ending.when : header->heartbeat;
    struct printed_line line = {
        .shape = shape_of(text),
        .is_stderr = reading->output->stream == RECORD_STDERR,
        .was_buffered = reading->output->held_size && end >= reading->output->held_at,
        .follows_break = reading->is_after_break,
        .is_alarming = has(&alarm, ALARM, text),
        .calls_since = state->progress - MIN(stamp.progress, state->progress),
        .age_ns = last_ns - MIN(stamp.when, last_ns)};
    line.text = g_steal_pointer(&text);
    g_array_append_val(reading->lines, line);
    reading->is_after_break = false;
}

/* `text` lay at `start`. A line whose beginning is lost is left out, unless it is all there is. */
static void add_lines(struct reading *reading, const GString *text, uint64_t start, bool is_cut)
{
    reading->is_after_break = true;
    for (size_t at = 0; at < text->len;) {
        const char *newline = memchr(text->str + at, '\n', text->len - at);
        size_t end = newline ? (size_t)(newline - text->str) : text->len;
        if (at || !is_cut || end + 1 >= text->len)
            add_line(reading, text->str + at, end - at, start + end);
        at = end + 1;
    }
}

/* The opening, the tail and what is held lie in that order, and may touch or overlap. */
static void read_stream(struct reading *reading)
{
    const struct record_output *output = reading->output;
    uint64_t size = output->size, tail_start = size - MIN(size, sizeof output->tail);
    uint64_t start = MIN(output->burst, tail_start);
    bool is_cut = start && start != output->burst;
    g_autoptr(GString) text =
        g_string_new_len(output->opening, (gssize)MIN(tail_start - start, sizeof output->opening));
    if (start + text->len < tail_start) {
        const char *newline = memrchr(text->str, '\n', text->len);
        add_lines(reading,
                  g_string_truncate(text, newline ? (size_t)(newline - text->str) : text->len),
                  start, false);
        g_string_truncate(text, 0);
        start = tail_start;
        is_cut = true;
    }
    for (uint64_t at = tail_start; at < size; at++)
        g_string_append_c(text, output->tail[at % sizeof output->tail]);
    size_t held = output->held_at == size ? output->held_size : 0;
    if (held > sizeof output->held) {
        add_lines(reading, text, start, is_cut);
        g_string_truncate(text, 0);
        start = size + held - sizeof output->held;
        is_cut = true;
    }
    g_string_append_len(text, output->held, (gssize)MIN(held, sizeof output->held));
    add_lines(reading, text, start, is_cut);
}

static const struct record_output *find_stream(const struct rank_state *state, uint32_t stream)
{
    struct profile_entries entries = profile_rank_entries(state->record, RECORD_OUTPUT);
    const struct record_output *outputs = entries.start;
    for (size_t i = 0; i < entries.count; i++)
        if (outputs[i].stream == stream)
            return &outputs[i];
    return NULL;
}

static void clear_line(void *element)
{
    struct printed_line *line = element;
    g_free(line->text);
    g_free(line->shape);
}

GArray *printed_lines(const struct rank_state *state)
{
    GArray *lines = g_array_new(false, false, sizeof(struct printed_line));
    g_array_set_clear_func(lines, clear_line);
    for (uint32_t stream = RECORD_STDOUT; stream <= RECORD_STDERR; stream++) {
        struct reading reading = {
            .state = state, .output = find_stream(state, stream), .lines = lines};
        if (reading.output)
            read_stream(&reading);
    }
    return lines;
}

char *printed_abort_message(const struct rank_state *state)
{
    const struct record_output *output = find_stream(state, RECORD_STDERR);
    if (!output || !output->abort_message)
        return NULL;
    const char *text = profile_rank_text(state->record, output->abort_message);
    g_autofree char *line = as_shown(text, strcspn(text, "\n"));
    return text_abridged(line, 4 * LONGEST_LINE);
}
