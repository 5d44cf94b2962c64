/* A collection repeats a few lines very often. So each distinct line, after each distinct callee,
 * is parsed once into a step; a step remembers the one that came next, and the usual line costs a
 * single comparison with that guess. */
#include "graphs/base/inputs.h"
#include "graphs/cstg/read.h"

#include "graphs/base/error.h"
#include "graphs/cstg/names.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

enum {
    LONGEST_LINE = 1 << 20,
    PIECE = 1 << 16, /* read at a time: small enough to stay in the processor's cache */
    LONGEST_TIME = 64,
};

struct step {
    const struct cstg_node *callee; /* NULL for the innermost frame */
    const char *line;               /* as in the file, with its newline */
    size_t length;
    struct step *guess;
    int64_t count;
    struct cstg_node *node;
    struct cstg_edge *edge; /* NULL for the innermost frame */
    bool is_startup;
};

struct reader {
    const char *path;
    cstg *graph;
    GHashTable *steps;
    char *marker; /* the word that starts each stack */
    size_t marker_length;
    size_t line_number;

    /* The stack being read. */
    char time[LONGEST_TIME];
    struct step top; /* stands for its header */
    struct step *last;
    size_t depth;

    /* The stacks before it. */
    size_t deepest;
    bool all_reach_startup;
};

static guint hash_step(const void *data)
{
    const struct step *step = data;
    const uint64_t odd = 0x9e3779b97f4a7c15;
    uint64_t hash = (uintptr_t)step->callee, word = 0;
    if (step->length < sizeof word) {
        memcpy(&word, step->line, step->length);
    } else {
        for (size_t at = 0; at + sizeof word < step->length; at += sizeof word) {
            memcpy(&word, step->line + at, sizeof word);
            hash = (hash ^ word) * odd;
            hash ^= hash >> 32;
        }
        memcpy(&word, step->line + step->length - sizeof word, sizeof word);
    }
    hash = (hash ^ word) * odd;
    return (guint)(hash >> 32);
}

static gboolean same_step(const void *a, const void *b)
{
    const struct step *left = a, *right = b;
    return left->callee == right->callee && left->length == right->length &&
           memcmp(left->line, right->line, left->length) == 0;
}

static gboolean fail_at_line(const struct reader *reader, const char *cause, GError **error)
{
    if (!reader->marker)
        return graphs_fail(error, GRAPHS_ERROR_FOREIGN,
                           "%s: neither a record nor a text collection of stack traces, which is "
                           "UTF-8 with LF or CRLF and starts like \"stack_trace: 0\"",
                           reader->path);
    return graphs_fail(error, GRAPHS_ERROR_DAMAGED, "%s: line %zu: %s", reader->path,
                       reader->line_number, cause);
}

/* Whether the text is one number between blanks. */
static bool is_time(const char *text, const char *end)
{
    while (text < end && g_ascii_isspace(*text))
        text++;
    while (text < end && g_ascii_isspace(end[-1]))
        end--;
    bool has_digit = false;
    for (; text < end; text++) {
        if (*text >= '0' && *text <= '9')
            has_digit = true;
        else if (*text != '.' && (!*text || !strchr("eE+-", *text)))
            return false;
    }
    return has_digit;
}

static bool is_header(const struct reader *reader, const char *line, size_t length)
{
    return length >= reader->marker_length && line[0] == reader->marker[0] &&
           memcmp(line, reader->marker, reader->marker_length) == 0 &&
           (length == reader->marker_length || g_ascii_isspace(line[reader->marker_length]));
}

static gboolean start_stack(struct reader *reader, const char *line, size_t length, GError **error)
{
    const char *time = line + reader->marker_length;
    size_t time_length = length - reader->marker_length;
    if (time_length >= LONGEST_TIME || !is_time(time, line + length))
        return fail_at_line(reader, "a stack's first line must end in its time", error);
    memcpy(reader->time, time, time_length);
    reader->time[time_length] = '\0';
    if (reader->depth > 0) {
        reader->all_reach_startup &= reader->last->is_startup;
        reader->deepest = MAX(reader->deepest, reader->depth);
    }
    reader->last = &reader->top;
    reader->depth = 0;
    return TRUE;
}

static gboolean learn_marker(struct reader *reader, const char *text, GError **error)
{
    size_t length = strcspn(text, " \t");
    if (g_ascii_isdigit(*text) || !is_time(text + length, text + strlen(text)))
        return fail_at_line(reader, NULL, error);
    reader->marker = g_strndup(text, length);
    reader->marker_length = length;
    return TRUE;
}

static void take_step(struct reader *reader, struct step *step)
{
    step->count++;
    reader->last->guess = step;
    reader->last = step;
    reader->depth++;
}

static struct step *add_step(struct reader *reader, const struct step *key, const char *text)
{
    struct step *step = g_malloc(sizeof *step + key->length);
    *step = *key;
    step->line = memcpy(step + 1, key->line, key->length);
    g_autofree char *name = node_name_from_text(text);
    double time = g_ascii_strtod(reader->time, NULL);
    step->is_startup = node_name_is_startup(name);
    step->node = cstg_node(reader->graph, name);
    if (isnan(step->node->since))
        step->node->since = time;
    if (reader->last->node) {
        step->edge = cstg_edge(reader->graph, step->node, reader->last->node);
        if (isnan(step->edge->since))
            step->edge->since = time;
    }
    g_hash_table_add(reader->steps, step);
    return step;
}

static char *trimmed(const char *line, size_t length)
{
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    size_t skip = sizeof byte_order_mark - 1;
    if (length < skip || memcmp(line, byte_order_mark, skip) != 0)
        skip = 0;
    return g_strstrip(g_strndup(line + skip, length - skip));
}

static gboolean read_new_line(struct reader *reader, const struct step *key, GError **error)
{
    if (memchr(key->line, '\0', key->length))
        return fail_at_line(reader, "holds a NUL byte; the file is damaged", error);
    g_autofree char *text = trimmed(key->line, key->length);
    if (!*text)
        return TRUE;
    if (!reader->marker && !learn_marker(reader, text, error))
        return FALSE;
    if (is_header(reader, text, strlen(text)))
        return start_stack(reader, text, strlen(text), error);
    take_step(reader, add_step(reader, key, text));
    return TRUE;
}

static gboolean read_line(struct reader *reader, const char *line, size_t length, GError **error)
{
    if (reader->marker && is_header(reader, line, length))
        return start_stack(reader, line, length, error);
    struct step key = {.callee = reader->last->node, .line = line, .length = length};
    struct step *step = g_hash_table_lookup(reader->steps, &key);
    if (!step)
        return read_new_line(reader, &key, error);
    take_step(reader, step);
    return TRUE;
}

/* Returns where the unfinished line starts, or NULL on error. */
static const char *read_lines(struct reader *reader, const char *at, const char *end,
                              GError **error)
{
    for (;; reader->line_number++) {
        struct step *guess = reader->last->guess;
        if (guess && guess->length <= (size_t)(end - at) && at[guess->length - 1] == '\n' &&
            memcmp(at, guess->line, guess->length) == 0) {
            take_step(reader, guess);
            at += guess->length;
            continue;
        }
        const char *newline = memchr(at, '\n', (size_t)(end - at));
        if (!newline)
            return at;
        if (!read_line(reader, at, (size_t)(newline + 1 - at), error))
            return NULL;
        at = newline + 1;
    }
}

/* A last line without a newline is common, and counts unless it is the start of a known one. */
static bool is_cut_line(const struct reader *reader, const char *line, size_t length)
{
    g_autofree char *text = trimmed(line, length);
    g_autofree char *name = node_name_from_text(text);
    if (!*name || !reader->marker || cstg_find_node(reader->graph, name))
        return false;
    for (guint i = 0; i < reader->graph->nodes->len; i++)
        if (g_str_has_prefix(((struct cstg_node *)reader->graph->nodes->pdata[i])->name, name))
            return true;
    return g_str_has_prefix(reader->marker, text);
}

static bool has_caller(const cstg *graph, const struct cstg_node *node)
{
    for (guint i = 0; i < graph->edges->len; i++)
        if (((struct cstg_edge *)graph->edges->pdata[i])->callee == node)
            return true;
    return false;
}

/* The format has no end mark, but a stack that alone stops partway along a known path was cut,
 * unless it is so deep that its writer may have stopped there. */
static bool is_cut_stack(const struct reader *reader)
{
    return reader->depth == 0 || (reader->all_reach_startup && reader->depth <= reader->deepest &&
                                  has_caller(reader->graph, reader->last->node));
}

static gboolean read_ending(struct reader *reader, const char *line, size_t length, GError **error)
{
    bool is_cut = is_cut_line(reader, line, length);
    if (!is_cut && length > 0 && !read_line(reader, line, length, error))
        return FALSE;
    if (!reader->marker)
        return graphs_fail(error, GRAPHS_ERROR_DAMAGED, "%s: is empty", reader->path);
    if (is_cut || is_cut_stack(reader))
        return graphs_fail(error, GRAPHS_ERROR_DAMAGED,
                           "%s: cut short in its last stack; remove that stack to read the rest",
                           reader->path);
    return TRUE;
}

static gboolean read_file(struct reader *reader, int descriptor, GError **error)
{
    g_autofree char *buffer = NULL;
    for (size_t kept = 0, room = 0;;) {
        if (room < kept + PIECE)
            buffer = g_realloc(buffer, room = kept + PIECE);
        ssize_t got = read(descriptor, buffer + kept, PIECE);
        if (got < 0 && errno == EINTR)
            continue;
        if (got < 0)
            return graphs_fail_errno(error, reader->path, "read");
        if (got == 0)
            return read_ending(reader, buffer, kept, error);
        const char *end = buffer + kept + got;
        const char *rest = read_lines(reader, buffer, end, error);
        if (!rest)
            return FALSE;
        kept = (size_t)(end - rest);
        if (kept > LONGEST_LINE)
            return fail_at_line(reader, "longer than the limit of 1 MiB", error);
        memmove(buffer, rest, kept);
    }
}

cstg *cstg_read_text(const char *path, GError **error)
{
    inputs_note(path);
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) {
        graphs_set_errno(error, path, "read");
        return NULL;
    }
    g_autoptr(cstg) graph = cstg_new();
    g_autoptr(GHashTable) steps = g_hash_table_new_full(hash_step, same_step, g_free, NULL);
    struct reader reader = {
        .path = path, .graph = graph, .steps = steps, .line_number = 1, .all_reach_startup = true};
    reader.last = &reader.top;
    gboolean is_read = read_file(&reader, descriptor, error);
    g_free(reader.marker);
    close(descriptor);
    if (!is_read)
        return NULL;

    GHashTableIter all;
    g_hash_table_iter_init(&all, steps);
    for (void *item; g_hash_table_iter_next(&all, &item, NULL);) {
        const struct step *step = item;
        if (step->edge)
            tally_add_total(&step->edge->weight, step->count, RECORD_COMBINE_SUM);
    }
    return cstg_finish(graph, path, error) ? g_steal_pointer(&graph) : NULL;
}
