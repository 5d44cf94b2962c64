#include "graphs/report/text.h"

#include <string.h>
#include <unistd.h>

#include "graphs/analysis/diagnosis/views.h"

enum { SCREEN_LINES = 50, ROOM_STEP = 10 };

bool report_wants_colour(int descriptor)
{
    const char *refusal = g_getenv("NO_COLOR");
    return isatty(descriptor) && !(refusal && *refusal) && g_strcmp0(g_getenv("TERM"), "dumb") != 0;
}

void report_append_verdict(GString *text, const profile *job, const struct verdict *verdict,
                           bool colour)
{
    g_autoptr(page) out = page_new(text, colour, PAGE_USUAL_ROOM);
    section_verdict(out, job, verdict);
}

static size_t count_lines(const char *text)
{
    size_t lines = 0;
    for (; (text = strchr(text, '\n')); text++)
        lines++;
    return lines;
}

static void write_section(page *out, const report *found, const struct analysis *analysis)
{
    if (!report_has(found, analysis))
        return;
    const void *result = report_result(found, analysis);
    if (analysis->text) {
        analysis->text(out, found, result);
    } else if (analysis->table && ((const GArray *)result)->len) {
        page_heading(out, "%s", analysis->table->heading);
        table_write(out, analysis->table, found->job, result);
    }
}

void report_append_text(GString *text, const report *found, bool colour, bool full)
{
    size_t start = text->len;
    report_compute_ahead(found);
    for (int room = PAGE_USUAL_ROOM; room >= 0; room -= ROOM_STEP) {
        g_string_truncate(text, start);
        FOR_EACH_ANALYSIS (analysis) {
            int own_room = analysis->shrinks_last ? MIN(2 * room, PAGE_USUAL_ROOM) : room;
            g_autoptr(page) out = page_new(text, colour, full ? PAGE_ENDLESS_ROOM : own_room);
            write_section(out, found, analysis);
        }
        if (full || found->is_focused || count_lines(text->str + start) <= SCREEN_LINES)
            return;
    }
}
