#include "graphs/analysis/values/text.h"
#include "graphs/analysis/values/conclusion.h"
#include "graphs/analysis/values/fingerprints.h"
#include "graphs/render/sections.h"

enum { ORIGINS_SHOWN = 4, SPREAD_SHOWN = 8 };

static const char *name_cause(page *out, const struct difference *found)
{
    static const char *const causes[] = {[CAUSE_COMPUTED] = "began here",
                                         [CAUSE_TRANSIT] = "on the way",
                                         [CAUSE_REDUCTION] = "other order",
                                         [CAUSE_WILDCARD] = "other match",
                                         [CAUSE_UNKNOWN] = "cause unknown"};
    return found->cause == CAUSE_SPREAD ? page_format(out, "from rank %d", found->from)
                                        : causes[found->cause];
}

static bool share_a_row(const struct difference *a, const struct difference *b)
{
    return differences_are_alike(a, b) && !fingerprint_is_message(a->prints[BAD]) &&
           a->prints[BAD]->communicator == b->prints[BAD]->communicator;
}

/* Returns how many ranks had no room. */
static size_t add_rows(page *out, const value_trace *trace, const GArray *differences,
                       const rankset *shown, size_t rows)
{
    size_t hidden = 0;
    for (guint i = 0; i < differences->len;) {
        const struct difference *first = difference_at(differences, i);
        g_autoptr(rankset) ranks = rankset_new();
        for (; i < differences->len; i++) {
            const struct difference *next = difference_at(differences, i);
            if (next != first && !share_a_row(first, next))
                break;
            if (rankset_contains(shown, next->rank))
                rankset_add(ranks, next->rank);
        }
        if (!rows || !rankset_count(ranks)) {
            hidden += rankset_count(ranks);
            continue;
        }
        rows--;
        page_row(out, STYLE_PLAIN, "%s\t%s\t%s\t%s", section_ranks(out, ranks),
                 name_cause(out, first),
                 page_keep(out, fingerprint_describe(trace->jobs[BAD], first->prints[BAD])),
                 page_keep(out, words_caller_phrase(trace->jobs[BAD], first->prints[BAD]->path)));
    }
    return hidden;
}

void value_trace_write(page *out, const comparison *compared, const void *result)
{
    const value_trace *trace = result;
    const rankset *shown = compared->ranks;
    if (!trace->differs || trace->range.first)
        return;
    page_heading(out, "How the data came to differ, with each rank's first difference");
    size_t hidden = add_rows(out, trace, trace->origins, shown, page_limit(out, ORIGINS_SHOWN));
    hidden += add_rows(out, trace, trace->spread, shown, page_limit(out, SPREAD_SHOWN));
    page_table_or_sentences(out, 2, "llll");
    section_rest(out, hidden, 0, "rank");
    if (rankset_count(trace->unlogged))
        page_paragraph(out, 2, STYLE_PLAIN, "Different in calls that the logs lack: %s.",
                       section_ranks(out, trace->unlogged));
    if (rankset_count(trace->same))
        page_paragraph(out, 2, STYLE_PLAIN, "The same throughout: %s.",
                       section_ranks(out, trace->same));
}

void values_write(page *out, const report *found G_GNUC_UNUSED, const void *result)
{
    const struct run_values *run = result;
    page_heading(out, "Data in messages");
    page_paragraph(out, 2, STYLE_PLAIN, "Fingerprinted %s call%s%s.%s",
                   section_amount(out, RECORD_UNIT_COUNT, (int64_t)run->total.calls),
                   words_plural(run->total.calls),
                   run->origins->len ? "" : ", and saw no NaN or infinity",
                   page_keep(out, fingerprints_describe_gaps(&run->total)));
    if (rankset_count(run->receivers))
        page_paragraph(out, 2, STYLE_PLAIN, "A NaN or an infinity reached %s.",
                       section_ranks(out, run->receivers));
    if (rankset_count(run->full))
        page_paragraph(out, 2, STYLE_PLAIN,
                       "The log is full on %s, so a diff has only checkpoints of the later calls.",
                       section_ranks(out, run->full));
}
