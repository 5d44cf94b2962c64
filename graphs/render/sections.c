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
    for (size_t i = 0, hidden = 0; i < frames->len; i++) {
        if (i >= inner && i != line && i != call && i + 1 < frames->len) {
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
