#include "graphs/render/json.h"

#include "graphs/render/words.h"

json_t *render_json_text(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    return json_string(valid);
}

json_t *render_json_ranks(const rankset *ranks)
{
    g_autofree char *text = rankset_format(ranks);
    return json_string(text);
}

json_t *render_json_frame(const struct profile_frame *frame)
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
        json_array_append_new(stack, render_json_frame(frames->pdata[i]));
    return stack;
}

/* Jansson leaves DEL as it is. */
static int append_piece(const char *piece, size_t size, void *text)
{
    for (size_t i = 0; i < size; i++) {
        if (piece[i] == '\177')
            g_string_append(text, "\\u007F");
        else
            g_string_append_c((GString *)text, piece[i]);
    }
    return 0;
}

void render_json_append(GString *text, json_t *value)
{
    json_dump_callback(value, append_piece, text,
                       JSON_INDENT(2) | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(10));
    g_string_append_c(text, '\n');
    json_decref(value);
}
