#include <string.h>

#include "graphs/analysis/diagnosis/quotes.h"
#include "graphs/analysis/diagnosis/rules.h"
#include "graphs/analysis/diagnosis/views.h"
#include "graphs/render/sections.h"

enum { FRAMES_SHOWN = 10, SUSPECTS_SHOWN = 3, WAITS_SHOWN = 6, CYCLE_SHOWN = 8, ASIDES_SHOWN = 6 };

/* A shorter text may be part of a sentence by chance. */
enum { TELLING_LENGTH = 12 };

static const struct suspect *suspect_at(const struct verdict *verdict, size_t index)
{
    return &g_array_index(verdict->suspects, struct suspect, index);
}

const char *verdict_suspect_role(const struct verdict *verdict)
{
    const struct finding *first = verdict->findings->pdata[0];
    bool is_guess = first->certainty == FINDING_INFERRED && first->weight > WEIGHT_OF_STALLS;
    return verdict->outcome == OUTCOME_RUNNING && !verdict->loop && first->role != FINDING_ODDITY
               ? "keeps others waiting"
           : first->is_doubtful                     ? "was the first to fail"
           : verdict->suspects->len > 1 || is_guess ? "is the likeliest odd rank"
                                                    : "is the odd rank";
}

static const char *name_suspect(page *out, const profile *job, const struct verdict *verdict)
{
    int32_t rank = suspect_at(verdict, 0)->rank;
    const struct profile_rank *record = profile_find_rank(job, rank);
    const char *process =
        record ? page_format(out, " (%s, pid %d)", record->header.host, record->header.pid) : "";
    return page_format(out, " Rank %d%s %s.", rank, process, verdict_suspect_role(verdict));
}

static void write_headline(page *out, const profile *job, const struct verdict *verdict)
{
    bool is_well = verdict->outcome == OUTCOME_FINISHED ||
                   (verdict->outcome == OUTCOME_RUNNING && !verdict->loop);
    page_paragraph(out, 0, is_well ? STYLE_GOOD : STYLE_ALARM, "%s: %s.%s",
                   page_keep(out, g_ascii_strup(outcome_name(verdict->outcome), -1)),
                   verdict->headline,
                   verdict->suspects->len ? name_suspect(out, job, verdict)
                   : is_well              ? page_format(out, " %s", verdict->summary)
                                          : "");
    if (is_well && !verdict->suspects->len)
        return;
    page_gap(out);
    /* The first suspect's reason gets a paragraph of its own. */
    g_autofree char *lead = g_strdup(verdict->summary);
    const char *reason = verdict->suspects->len ? suspect_at(verdict, 0)->reason : "";
    if (g_str_has_suffix(lead, reason))
        lead[strlen(lead) - strlen(reason)] = '\0';
    if (*g_strchomp(lead))
        page_paragraph(out, 2, STYLE_PLAIN, "%s", lead);
}

/* A rank's last call must not be taken for where it is. */
static void write_stack(page *out, const profile *job, const struct verdict *verdict, int32_t rank,
                        profile_path_id path)
{
    const struct profile_rank *record = profile_find_rank(job, rank);
    const struct place *place = record ? &verdict->places[record - profile_rank_at(job, 0)] : NULL;
    if (place && place->is_last_call && place->path == path)
        page_paragraph(out, 4, STYLE_FAINT, "Its stack was not taken. Its last MPI call was:");
    section_stack(out, 6, job, path, FRAMES_SHOWN);
}

/* Of ranks that all failed alike, and so are no suspects. Those that were killed before they took
 * their stacks may have had other callers. */
static void write_common_stack(page *out, const profile *job, const struct verdict *verdict)
{
    if (verdict->suspects->len || !verdict->findings->len ||
        (verdict->outcome != OUTCOME_CRASHED && verdict->outcome != OUTCOME_ABORTED))
        return;
    const struct finding *first = verdict->findings->pdata[0];
    g_autoptr(rankset) seen = rankset_new();
    for (size_t i = 0; first->path != PROFILE_ROOT && i < profile_rank_count(job); i++)
        if (verdict->places[i].path == first->path && !verdict->places[i].is_last_call)
            rankset_add(seen, profile_rank_at(job, i)->header.rank);
    if (!rankset_count(seen))
        return;
    if (rankset_count(seen) < rankset_count(first->ranks))
        page_paragraph(out, 4, STYLE_FAINT, "The stack of %s:", section_ranks(out, seen));
    section_stack(out, 6, job, first->path, FRAMES_SHOWN);
}

/* As rows, which are not wrapped. */
static void write_output(page *out, char *const *lines)
{
    for (; lines && *lines; lines++)
        page_row(out, STYLE_PLAIN, "| %s", *lines);
    page_table(out, 6, "l");
}

/* Whether the sentences have the message already, as they do a STOP's. Its first word may differ.
 */
static bool is_in_words(const struct verdict *verdict, char **lines)
{
    guint count = g_strv_length(lines);
    const char *last = count && count <= 2 ? lines[count - 1] : "";
    const char *message = strstr(last, ": ") ? strstr(last, ": ") + 2 : strchr(last, ' ');
    message = message && *message == ' ' ? message + 1 : message;
    return message && strlen(message) >= TELLING_LENGTH && strstr(verdict->summary, message);
}

static void write_common_output(page *out, const struct verdict *verdict)
{
    const struct finding *quoted = quotes_find_common(verdict->findings);
    if (!quoted || (!page_is_endless(out) && is_in_words(verdict, quoted->output)))
        return;
    page_paragraph(out, 2, STYLE_PLAIN, "Rank %d last printed:", quoted->printed_by);
    write_output(out, quoted->output);
}

static bool is_said_before(const struct verdict *verdict, size_t index)
{
    const char *const *own = (const char *const *)suspect_at(verdict, index)->output;
    for (size_t i = 0; own && i < index; i++) {
        const char *const *other = (const char *const *)suspect_at(verdict, i)->output;
        if (other && g_strv_equal(own, other))
            return true;
    }
    return false;
}

/* Whether its reason is the summary's, but for the rank. */
static bool is_alike(const struct verdict *verdict, const struct suspect *suspect)
{
    const char *deed = strchr(suspect->reason + MIN(strlen(suspect->reason), strlen("Rank ")), ' ');
    g_autofree char *clause = deed ? g_strndup(deed, strlen(deed) - 1) : NULL;
    return clause && strstr(verdict->summary, clause);
}

static void write_suspects(page *out, const profile *job, const struct verdict *verdict)
{
    size_t limit = page_limit(out, SUSPECTS_SHOWN);
    g_autoptr(rankset) rest = rankset_new();
    for (guint i = 0; i < verdict->suspects->len; i++) {
        const struct suspect *suspect = suspect_at(verdict, i);
        if (i > 0 && !page_is_endless(out) && !suspect->output &&
            g_str_has_prefix(verdict->summary, suspect->reason))
            continue;
        char **output = is_said_before(verdict, i) ? NULL : suspect->output;
        if (i >= limit ||
            (i > 0 && !page_is_endless(out) && !output && is_alike(verdict, suspect))) {
            rankset_add(rest, suspect->rank);
            continue;
        }
        if (output && i == 0 && !page_is_endless(out) && is_in_words(verdict, output))
            output = NULL;
        if (i > 0 || !is_alike(verdict, suspect) ||
            g_str_has_suffix(verdict->summary, suspect->reason))
            page_paragraph(out, 2, i == 0 ? STYLE_SUSPECT : STYLE_PLAIN, "%s%s", suspect->reason,
                           output ? " It last printed:" : "");
        else if (output)
            page_paragraph(out, 2, STYLE_PLAIN, "Rank %d last printed:", suspect->rank);
        write_output(out, output);
        if (i == 0 || page_is_endless(out))
            write_stack(out, job, verdict, suspect->rank, suspect->path);
    }
    if (rankset_count(rest))
        page_paragraph(out, 2, STYLE_PLAIN, "Also suspected: %s.", section_ranks(out, rest));
}

static const char *name_targets(page *out, const struct wait_group *wait)
{
    size_t count = rankset_count(wait->targets);
    if (count == 0)
        return "";
    if (count > 1 && !wait->is_for_any && rankset_equal(wait->ranks, wait->targets))
        return " for each other";
    return page_format(out, " for %s%s", wait->is_for_any && count > 1 ? "any of " : "",
                       section_ranks(out, wait->targets));
}

static void write_waits(page *out, const profile *job, const struct verdict *verdict)
{
    bool is_over = !verdict->has_live_ranks && verdict->outcome != OUTCOME_HUNG;
    size_t limit = page_limit(out, WAITS_SHOWN);
    for (guint i = 0; i < MIN(verdict->waits->len, limit); i++) {
        const struct wait_group *wait = &g_array_index(verdict->waits, struct wait_group, i);
        const char *verb = is_over ? "waited" : rankset_count(wait->ranks) == 1 ? "waits" : "wait";
        char *site = words_line_phrase(job, wait->path);
        page_row(out, STYLE_PLAIN, "R%s\t%s%s in %s\t%s", section_ranks(out, wait->ranks) + 1, verb,
                 name_targets(out, wait), wait->call, page_keep(out, site));
    }
    page_table_or_sentences(out, 2, "lll");
    section_rest(out, verdict->waits->len, limit, "wait");
}

static void write_cycle(page *out, const GArray *cycle)
{
    if (cycle->len < 2)
        return;
    size_t limit = MAX(page_limit(out, CYCLE_SHOWN), 3);
    g_autoptr(GString) ranks = g_string_new(NULL);
    for (guint i = 0; i < cycle->len; i++) {
        if (i + 1 < limit || i + 1 == cycle->len)
            g_string_append_printf(ranks, "%d -> ", g_array_index(cycle, int32_t, i));
        else if (i + 1 == limit)
            g_string_append(ranks, "... -> ");
    }
    page_paragraph(out, 2, STYLE_PLAIN, "Cycle of %u ranks, each waiting for the next: %s%d",
                   cycle->len, ranks->str, g_array_index(cycle, int32_t, 0));
}

static void write_asides(page *out, const GPtrArray *sentences, const char *label,
                         const char *thing)
{
    size_t limit = page_limit(out, ASIDES_SHOWN);
    for (guint i = 0; i < MIN(sentences->len, limit); i++)
        page_paragraph(out, 2, STYLE_PLAIN, "%s: %s", label, (const char *)sentences->pdata[i]);
    section_rest(out, sentences->len, limit, thing);
}

void section_verdict(page *out, const profile *job, const struct verdict *verdict)
{
    write_headline(out, job, verdict);
    write_suspects(out, job, verdict);
    write_common_stack(out, job, verdict);
    write_common_output(out, verdict);
    /* The waits of a healthy job are over before anyone has read them. */
    if (verdict->outcome != OUTCOME_RUNNING ||
        (verdict->suspects->len &&
         ((const struct finding *)verdict->findings->pdata[0])->role != FINDING_ODDITY))
        write_waits(out, job, verdict);
    write_cycle(out, verdict->cycle);
    write_asides(out, verdict->misuses, "Misuse", "misuse");
    write_asides(out, verdict->notes, "Note", "note");
}
