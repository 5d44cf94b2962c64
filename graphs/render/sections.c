#include "graphs/render/sections.h"

#include <string.h>

#include "graphs/base/text.h"

enum { MOST_RANGES = 12, LONGEST_RANKS = 40, FEWEST_FRAMES = 4, CALLERS_SHOWN = 2 };

const char *section_ranks(page *out, const rankset *ranks)
{
    if (page_is_endless(out))
        return page_keep(out, rankset_describe(ranks, SIZE_MAX));
    for (size_t ranges = MOST_RANGES;; ranges--) {
        g_autofree char *text = rankset_describe(ranks, ranges);
        if (strlen(text) <= LONGEST_RANKS || ranges == 1)
            return page_keep(out, g_steal_pointer(&text));
    }
}

const char *section_function(page *out, const struct profile_frame *frame)
{
    bool is_whole = page_is_endless(out) && frame->kind != PROFILE_FRAME_MARK;
    return page_keep(out, is_whole ? text_printable(frame->function) : words_function(frame));
}

const char *section_routine(page *out, const struct profile_frame *frame)
{
    struct profile_frame whole = *frame;
    whole.function = frame->routine;
    return section_function(out, &whole);
}

const char *section_access(page *out, const profile *job, profile_path_id path)
{
    size_t callers = page_is_endless(out) ? SIZE_MAX : CALLERS_SHOWN;
    return path == PROFILE_ROOT ? "a place that was not recorded"
                                : page_keep(out, words_code_and_callers(job, path, callers));
}

const char *section_count(page *out, int64_t count, const char *thing)
{
    return page_keep(out, words_count((uint64_t)count, thing));
}

const char *section_amount(page *out, enum record_unit unit, int64_t value)
{
    return page_keep(out, words_amount(unit, value));
}

const char *section_range(page *out, enum record_unit unit, int64_t least, int64_t most)
{
    const char *from = section_amount(out, unit, least), *to = section_amount(out, unit, most);
    return g_str_equal(from, to) ? from : page_format(out, "%s to %s", from, to);
}

/* In a Python program's stack, the native code of packages says little but for its entry. */
static bool is_filler(const struct profile_frame *frame)
{
    return frame->installed && !(frame->traits & FRAME_PYTHON);
}

/* Adds the innermost of the user's Python lines, then all of the user's lines, then the rest. */
static void choose_python_frames(const GPtrArray *frames, size_t limit, bool *is_shown)
{
    size_t count = 0;
    for (size_t i = 0; i < frames->len; i++)
        count += is_shown[i];
    for (int pass = 0; pass < 3; pass++)
        for (size_t i = 0; i < frames->len && count < limit; i++) {
            const struct profile_frame *frame = frames->pdata[frames->len - 1 - i];
            bool is_own = !frame_is_system(frame) && frame->line;
            bool is_python = frame->traits & FRAME_PYTHON && !frame->installed;
            bool is_wanted = pass == 0 ? is_python && count < limit / 2 + 1
                             : pass == 1
                                 ? is_own || is_python
                                 : !is_filler(frame) && frame->kind != PROFILE_FRAME_UNNAMED;
            count += is_wanted && !is_shown[i];
            is_shown[i] |= is_wanted;
        }
}

void section_stack(page *out, int indent, const profile *job, profile_path_id path, size_t usual)
{
    g_autoptr(GPtrArray) frames = words_frames(job, path);
    size_t limit = MAX(page_limit(out, usual), FEWEST_FRAMES);
    size_t inner = frames->len > limit ? limit - 2 : frames->len;
    /* Frames count from the innermost. The user's own line stays, with the call that it made. */
    struct own_place own = words_own_place(job, path);
    size_t depth = profile_path_at(job, path)->depth;
    size_t line = depth - profile_path_at(job, own.path)->depth;
    size_t call = own.library_call ? depth - profile_path_at(job, own.library_call)->depth : line;
    if (call + 1 < frames->len && line >= inner)
        inner -= MIN(inner - 1, 2);
    bool is_python = words_is_python(job, path) && !page_is_endless(out);
    g_autofree bool *is_shown = g_new(bool, frames->len);
    for (size_t i = 0; i < frames->len; i++)
        is_shown[i] = i < (is_python ? 1 : inner) || i == line || i == call || i + 1 == frames->len;
    if (is_python)
        choose_python_frames(frames, limit, is_shown);
    for (size_t i = 0, hidden = 0; i < frames->len; i++) {
        bool is_lone = is_python && !hidden && i + 1 < frames->len && is_shown[i + 1];
        if (!is_shown[i] && !is_lone) {
            hidden++;
            continue;
        }
        if (hidden)
            page_row(out, STYLE_FAINT, "... %zu more frame%s", hidden, words_plural(hidden));
        hidden = 0;
        const struct profile_frame *frame = frames->pdata[frames->len - 1 - i];
        page_row(out, STYLE_PLAIN, "%s\t%s", section_function(out, frame),
                 page_keep(out, words_location(frame)));
    }
    page_table(out, indent, "ll");
}

void section_rest(page *out, size_t count, size_t limit, const char *thing)
{
    if (count > limit)
        page_paragraph(out, 2, STYLE_FAINT, "... %zu more %s%s (--full)", count - limit, thing,
                       words_plural(count - limit));
}
