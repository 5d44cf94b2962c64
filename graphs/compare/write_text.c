#include "graphs/analysis/changes/sentences.h"
#include "graphs/analysis/settings/settings.h"
#include "graphs/analysis/sharing/advice.h"
#include "graphs/analysis/values/values_write.h"
#include "graphs/base/text.h"
#include "graphs/compare/usage.h"
#include "graphs/compare/write.h"
#include "graphs/render/page.h"
#include "graphs/render/words.h"

enum { FRAMES_SHOWN = 5, RANGES_SHOWN = 3, SETTINGS_SHOWN = 6, SPEEDS_SHOWN = 5 };

static const struct section {
    const char *heading;
    enum change_scope scope;
    size_t rows;
} sections[] = {
    {"Changes on some ranks, the likeliest cause first", SCOPE_ODD, 6},
    {"Changes that the ranks share", SCOPE_COMMON, 3},
    {"Not a finding: loops of another length", SCOPE_LENGTH, 2},
    {"Not a finding: the same work on other ranks", SCOPE_MOVED, 2},
    {"Not a finding: time in MPI", SCOPE_TIMING, 2},
};

static void write_stack(page *out, const profile *job, profile_path_id path)
{
    page_gap(out);
    for (size_t left = page_limit(out, FRAMES_SHOWN); path != PROFILE_ROOT && left > 0; left--) {
        const struct profile_path *step = profile_path_at(job, path);
        if (step->frame->startup)
            break;
        page_row(out, STYLE_PLAIN, "%s\t%s", page_keep(out, words_function(step->frame)),
                 page_keep(out, words_location(step->frame)));
        path = step->parent;
    }
    page_table(out, 6, "ll");
}

static void write_cause(page *out, const comparison *compared)
{
    const profile *const *jobs = compared->sites->jobs;
    page_paragraph(out, 0, compared->differs ? STYLE_ALARM : STYLE_GOOD, "%s: %s",
                   compared->differs ? "DIFFERENT" : "NO FINDING", compared->summary);
    if (!compared->suspects->len)
        return;
    const struct suspect *first = &g_array_index(compared->suspects, struct suspect, 0);
    if (first->path != PROFILE_ROOT || comparison_has_failed(compared) || !compared->changes->len) {
        write_stack(out, jobs[BAD], first->path);
    } else {
        const struct site *site = ((struct change *)compared->changes->pdata[0])->site;
        write_stack(out, jobs[site->shown_side], site->shown_path);
    }
    page_gap(out);
    const struct profile_rank *rank = profile_find_rank(jobs[BAD], first->rank);
    if (rank)
        page_paragraph(out, 2, STYLE_SUSPECT, "First suspect: rank %d (%s, pid %d).", first->rank,
                       rank->header.host, rank->header.pid);
    g_autoptr(rankset) others = rankset_new();
    for (guint i = 1; i < compared->suspects->len; i++)
        rankset_add(others, g_array_index(compared->suspects, struct suspect, i).rank);
    if (rankset_count(others))
        page_paragraph(out, 2, STYLE_PLAIN, "Further suspects: %s.",
                       page_keep(out, words_ranks(others)));
    if (rankset_count(compared->followers))
        page_paragraph(out, 2, STYLE_PLAIN, "Followed, with only other receives or waits: %s.",
                       page_keep(out, words_ranks(compared->followers)));
}

static void write_rest(page *out, size_t count, size_t limit)
{
    if (count > limit)
        page_paragraph(out, 2, STYLE_FAINT, "and %zu more; --full shows all", count - limit);
}

static const char *describe_ranks(page *out, const rankset *ranks)
{
    return page_keep(out, rankset_describe(ranks, page_limit(out, RANGES_SHOWN)));
}

static const char *describe_setting(page *out, const char *value)
{
    return !value ? "unset" : !*value ? "empty" : page_keep(out, text_printable(value));
}

static void write_settings(page *out, const comparison *compared)
{
    size_t limit = page_limit(out, SETTINGS_SHOWN);
    if (compared->settings->len == 0)
        return;
    page_heading(out, "Changed settings");
    for (guint i = 0; i < MIN(compared->settings->len, limit); i++) {
        const struct setting_change *change = compared->settings->pdata[i];
        page_row(out, STYLE_PLAIN, "%s\t%s, was %s\t%s", describe_setting(out, change->name),
                 describe_setting(out, change->values[BAD]),
                 describe_setting(out, change->values[GOOD]),
                 rankset_equal(change->ranks, compared->ranks)
                     ? ""
                     : page_format(out, "on %s", describe_ranks(out, change->ranks)));
    }
    page_table_or_sentences(out, 2, "lll");
    write_rest(out, compared->settings->len, limit);
    page_gap(out);
}

static void write_speed(page *out, const comparison *compared)
{
    size_t limit = page_limit(out, SPEEDS_SHOWN);
    if (compared->speed->len)
        page_heading(out, "Not a finding: time in functions, and elsewhere");
    for (guint i = 0; i < MIN(compared->speed->len, limit); i++) {
        const struct speed_change *change = &g_array_index(compared->speed, struct speed_change, i);
        page_row(out, STYLE_PLAIN, "%s\t%s\t%s", describe_ranks(out, change->ranks),
                 page_keep(out, sentence_speed_values(change)),
                 page_keep(out, sentence_speed_place(compared, change)));
    }
    page_table(out, 2, "lll");
    write_rest(out, compared->speed->len, limit);
}

static void write_waste(page *out, const comparison *compared)
{
    for (size_t kind = 0; kind < WASTE_KINDS; kind++) {
        const waste *good = compared->waste[kind][GOOD], *bad = compared->waste[kind][BAD];
        if (!good || !bad)
            continue;
        page_gap(out);
        page_paragraph(out, 0, STYLE_PLAIN, "%s: %s, was %s%s.", waste_kind_title(kind),
                       page_keep(out, waste_describe_estimate(&bad->whole)),
                       page_keep(out, waste_describe_estimate(&good->whole)),
                       g_str_equal(good->weight, bad->weight)
                           ? ""
                           : page_format(out, " (by %s, was by %s)", bad->weight, good->weight));
    }
}

static void write_sharing(page *out, const comparison *compared)
{
    if (!compared->sharing[GOOD] || !compared->sharing[BAD])
        return;
    page_gap(out);
    page_paragraph(out, 0, STYLE_PLAIN, "Sharing between threads: %s; was %s.",
                   page_keep(out, advice_amount(&compared->sharing[BAD]->whole)),
                   page_keep(out, advice_amount(&compared->sharing[GOOD]->whole)));
}

static void write_section(page *out, const comparison *compared, const struct section *section)
{
    size_t count = 0, limit = page_limit(out, section->rows);
    /* Beside a finding, what is harmless only takes room. */
    if (compared->differs && section->scope > SCOPE_COMMON && !page_is_endless(out))
        return;
    for (guint i = 0; i < compared->changes->len; i++) {
        const struct change *change = compared->changes->pdata[i];
        if (change->scope != section->scope || count++ >= limit)
            continue;
        if (count == 1)
            page_heading(out, "%s", section->heading);
        page_row(out, STYLE_PLAIN, "%s\t%s\t%s", describe_ranks(out, change->ranks),
                 page_keep(out, sentence_values(change)),
                 page_keep(out, sentence_site(compared, change)));
    }
    page_table(out, 2, "lll");
    write_rest(out, count, limit);
}

void comparison_write_text(const comparison *compared, GString *text, bool colour, bool is_full)
{
    g_autoptr(page) out = page_new(text, colour, is_full ? PAGE_ENDLESS_ROOM : PAGE_USUAL_ROOM);
    write_settings(out, compared);
    write_cause(out, compared);
    if (compared->values)
        value_trace_write(out, compared->values, compared->ranks);
    for (size_t i = 0; i < G_N_ELEMENTS(sections); i++)
        write_section(out, compared, &sections[i]);
    write_speed(out, compared);
    usage_write(out, compared->usage);
    write_waste(out, compared);
    write_sharing(out, compared);
    page_gap(out);
    for (guint i = 0; i < compared->notes->len; i++)
        page_paragraph(out, 0, STYLE_FAINT, "%s", (char *)compared->notes->pdata[i]);
}
