#include "graphs/render/json.h"

#include <string.h>

#include "graphs/model/sites.h"
#include "graphs/render/words.h"

json_t *render_json_text(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    return json_string(valid);
}

json_t *render_json_lines(char *const *lines)
{
    json_t *list = lines ? json_array() : NULL;
    for (; lines && *lines; lines++)
        json_array_append_new(list, render_json_text(*lines));
    return list;
}

json_t *render_json_rounded(double value)
{
    return json_integer((json_int_t)MIN(value + 0.5, 0x1p62));
}

json_t *render_json_ranks(const rankset *ranks)
{
    g_autofree char *text = rankset_format(ranks);
    return json_string(text);
}

json_t *render_json_any_ranks(const rankset *ranks)
{
    return rankset_count(ranks) ? render_json_ranks(ranks) : NULL;
}

static json_t *frame_json(const struct profile_frame *frame)
{
    return json_pack("{ss ss* so* ss*}", "function", frame->function, "file", frame->file, "line",
                     frame->file && frame->line ? json_integer(frame->line) : NULL, "module",
                     frame->file ? NULL : frame->module);
}

json_t *render_json_stack(const profile *job, profile_path_id path)
{
    g_autoptr(GPtrArray) frames = words_frames(job, path);
    json_t *stack = json_array();
    for (guint i = 0; i < frames->len; i++)
        json_array_append_new(stack, frame_json(frames->pdata[i]));
    return stack;
}

json_t *render_json_site(const profile *job, profile_path_id path)
{
    const struct profile_path *end = profile_path_at(job, path);
    const struct profile_frame *caller = site_caller(job, path);
    json_t *site = json_array();
    if (caller && site_keeps_caller(end->frame))
        json_array_append_new(site, frame_json(caller));
    if (end->frame)
        json_array_append_new(site, frame_json(end->frame));
    return site;
}

void render_json_put(json_t *object, const char *key, json_t *value)
{
    bool is_container = json_is_array(value) || json_is_object(value);
    if (value && (!is_container || json_array_size(value) || json_object_size(value)))
        json_object_set(object, key, value);
    json_decref(value);
}

void render_json_left_out(json_t *object, const char *key, size_t count)
{
    json_t *counts = json_pack("{s{sI}}", "left_out", key, (json_int_t)count);
    if (count > 0)
        json_object_update_recursive(object, counts);
    json_decref(counts);
}

void render_json_limit(json_t *object, const char *key, size_t most)
{
    json_t *list = json_object_get(object, key);
    size_t count = json_array_size(list);

    for (size_t i = count; i-- > most;)
        json_array_remove(list, i);
    render_json_left_out(object, key, count - MIN(count, most));
}

/* Jansson leaves DEL as it is. */
static int append_piece(const char *piece, size_t size, void *text)
{
    const char *end = piece + size;
    for (const char *del; (del = memchr(piece, '\177', end - piece)); piece = del + 1)
        g_string_append(g_string_append_len(text, piece, del - piece), "\\u007F");
    g_string_append_len(text, piece, end - piece);
    return 0;
}

void render_json_append(GString *text, json_t *value)
{
    json_dump_callback(value, append_piece, text,
                       JSON_INDENT(2) | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(10));
    g_string_append_c(text, '\n');
    json_decref(value);
}
