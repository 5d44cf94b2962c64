#include "graphs/compare/comparison.h"

#include "graphs/analysis/changes/blame.h"
#include "graphs/analysis/changes/changes.h"
#include "graphs/analysis/changes/sentences.h"
#include "graphs/analysis/settings/settings.h"
#include "graphs/analysis/values/prints.h"
#include "graphs/analysis/values/trace_words.h"
#include "graphs/compare/usage.h"
#include "graphs/render/words.h"

#define DATA_NOT_COMPARED "The data in the messages was not compared: %s."

static void add_note(comparison *compared, char *note)
{
    g_ptr_array_add(compared->notes, note);
}

static void choose_ranks(comparison *compared, const rankset *only)
{
    const profile *good = compared->sites->jobs[GOOD], *bad = compared->sites->jobs[BAD];
    bool share_a_rank = false;
    for (size_t i = 0; i < profile_rank_count(bad); i++)
        share_a_rank |= profile_find_rank(good, profile_rank_at(bad, i)->header.rank) != NULL;
    compared->by_role = !share_a_rank || profile_world_size(good) != profile_world_size(bad);
    for (size_t i = 0; i < profile_rank_count(bad); i++) {
        int32_t rank = profile_rank_at(bad, i)->header.rank;
        if ((!only || rankset_contains(only, rank)) &&
            (compared->by_role || profile_find_rank(good, rank)))
            rankset_add(compared->ranks, rank);
    }
}

static const struct change *first_of_scope(const comparison *compared, enum change_scope scope)
{
    for (guint i = 0; i < compared->changes->len; i++)
        if (((struct change *)compared->changes->pdata[i])->scope == scope)
            return compared->changes->pdata[i];
    return NULL;
}

static char *tell_of_ranks(const comparison *compared, const struct change *change,
                           const rankset *ranks)
{
    g_autofree char *subject = words_ranks(ranks);
    words_capital(subject);
    return sentence_change(compared, change, subject);
}

/* The largest change, and if that is in no function, the largest that is. */
static void tell_of_speed(const comparison *compared, GString *text)
{
    for (guint i = 0; i < compared->speed->len; i++) {
        const struct speed_change *change = &g_array_index(compared->speed, struct speed_change, i);
        if (i > 0 && change->part != ACCOUNT_COMPUTING)
            continue;
        g_autofree char *sentence = sentence_speed(compared, change);
        g_string_append_printf(text, " %s", sentence);
        if (change->part == ACCOUNT_COMPUTING)
            return;
    }
}

/* The exact engine records none. */
static bool have_calls(const comparison *compared)
{
    return profile_find_metric(compared->sites->jobs[GOOD], "calls") &&
           profile_find_metric(compared->sites->jobs[BAD], "calls");
}

static bool has_fingerprints(const comparison *compared)
{
    return prints_exist(compared->sites->jobs[GOOD]) && prints_exist(compared->sites->jobs[BAD]);
}

static void summarise(comparison *compared, const rankset *leaders)
{
    const struct verdict *judged = compared->verdicts[BAD];
    const struct change *common = first_of_scope(compared, SCOPE_COMMON);
    GString *text = g_string_new(NULL);
    g_autofree char *cause = NULL;
    if (comparison_has_failed(compared))
        g_string_printf(text, "The bad run %s%s. %s ",
                        judged->outcome == OUTCOME_KILLED ? "was " : "",
                        outcome_name(judged->outcome), judged->summary);
    if (rankset_count(leaders)) {
        cause = tell_of_ranks(compared, compared->changes->pdata[0], leaders);
    } else if (common) {
        cause = tell_of_ranks(compared, common, common->ranks);
        if (!compared->suspects->len)
            g_string_append(text, common->alike
                                      ? "The ranks changed alike, so none is to blame. "
                                      : "The ranks changed together, so none is to blame. ");
    } else if (!have_calls(compared)) {
        cause = usage_summary(compared->usage);
    } else if (!compared->differs) {
        cause = g_strdup("No rank changed its calls in a way that healthy runs do not.");
    }
    g_string_append(text, cause ? cause : "");
    if (compared->length != 1) {
        g_autofree char *length = words_length(compared->length);
        g_string_append_printf(text, " The bad run was %s, going by its calls.", length);
    }
    if (!compared->differs)
        tell_of_speed(compared, text);
    compared->summary = g_strchomp(g_string_free(text, FALSE));
}

static void note_unread(comparison *compared, enum side side)
{
    const profile *job = compared->sites->jobs[side];
    g_autoptr(rankset) unread = rankset_copy(profile_missing_ranks(job));
    rankset_add_all(unread, profile_damaged_ranks(job));
    g_autofree char *ranks = words_ranks(unread);
    if (rankset_count(unread))
        add_note(compared,
                 g_strdup_printf("Left out, for a missing or damaged record in the %s run: %s.",
                                 side == GOOD ? "good" : "bad", ranks));
}

static void add_notes(comparison *compared)
{
    const profile *const *jobs = compared->sites->jobs;
    for (int side = GOOD; side < SIDES; side++) {
        note_unread(compared, side);
        if (!comparison_is_whole(compared, side))
            add_note(compared, g_strdup_printf("The %s run did not reach its end (%s), so the "
                                               "calls that it lacks are left out.",
                                               side == GOOD ? "good" : "bad",
                                               outcome_name(compared->verdicts[side]->outcome)));
    }
    if (compared->by_role)
        add_note(compared, g_strdup_printf(
                               "The runs have other ranks (%zu and %zu), so ranks were compared by "
                               "role. That finds only a rank that also differs from its peers.",
                               profile_rank_count(jobs[GOOD]), profile_rank_count(jobs[BAD])));
    if (compared->sites->builds_differ)
        add_note(
            compared,
            g_strdup(
                "The builds differ, so paths were paired by their functions and their order."));
    if (compared->chance_sites)
        add_note(compared,
                 g_strdup_printf("Timing or chance explains the differences on %zu call path%s.",
                                 compared->chance_sites, compared->chance_sites == 1 ? "" : "s"));
    if (compared->values)
        trace_add_notes(compared->values, compared->notes);
    else if (!have_calls(compared))
        add_note(compared, g_strdup("There were no MPI calls to compare."));
    else if (!has_fingerprints(compared))
        add_note(compared,
                 g_strdup_printf(DATA_NOT_COMPARED, value_trace_obstacle(jobs[GOOD], jobs[BAD])));
}

/* Other data comes before the other calls that it leads to, so it is told first. */
static void compare_values(comparison *compared, const struct value_options *options)
{
    const profile *const *jobs = compared->sites->jobs;
    const char *obstacle = value_trace_obstacle(jobs[GOOD], jobs[BAD]);
    if (obstacle && has_fingerprints(compared)) {
        g_autofree char *of_calls = compared->summary;
        compared->summary = g_strdup_printf("%s " DATA_NOT_COMPARED, of_calls, obstacle);
    }
    if (obstacle)
        return;
    compared->values = value_trace_new(compared->sites, options);
    g_autofree char *of_data = trace_summary(compared->values);
    g_autofree char *of_calls = compared->summary;
    if (!compared->values->differs)
        compared->summary = g_strjoin(" ", of_calls, of_data, NULL);
    else
        compared->summary = g_strjoin(compared->values->range.first ? ". " : " ", of_data,
                                      compared->differs ? of_calls : NULL, NULL);
    if (compared->values->differs)
        trace_accuse(compared->values, compared->ranks, compared->suspects,
                     comparison_has_failed(compared) ? compared->verdicts[BAD]->suspects->len : 0);
    compared->differs |= compared->values->differs;
}

static void clear_suspect(void *suspect)
{
    g_free(((struct suspect *)suspect)->reason);
}

comparison *comparison_new(const profile *good, const profile *bad, const rankset *only,
                           const struct value_options *options, uint64_t now_unix_ns)
{
    comparison *compared = g_new(comparison, 1);
    *compared = (comparison){.sites = sites_new(good, bad),
                             .verdicts = {verdict_new(good, now_unix_ns, VERDICT_PATIENCE_NS),
                                          verdict_new(bad, now_unix_ns, VERDICT_PATIENCE_NS)},
                             .ranks = rankset_new(),
                             .suspects = g_array_new(FALSE, FALSE, sizeof(struct suspect)),
                             .followers = rankset_new(),
                             .notes = g_ptr_array_new_with_free_func(g_free)};
    g_array_set_clear_func(compared->suspects, clear_suspect);
    choose_ranks(compared, only);
    changes_find(compared);
    g_autoptr(rankset) leaders = blame_assign(compared);
    compared->differs = comparison_has_failed(compared) ||
                        (compared->changes->len && change_is_finding(compared->changes->pdata[0]));
    compared->settings = settings_compare(compared->sites->jobs, compared->ranks);
    compared->speed = speed_compare(compared);
    for (size_t kind = 0; kind < WASTE_KINDS; kind++)
        for (size_t side = GOOD; side < SIDES; side++)
            compared->waste[kind][side] = waste_new(compared->sites->jobs[side], kind, only);
    for (size_t side = GOOD; side < SIDES; side++)
        compared->sharing[side] = sharing_new(compared->sites->jobs[side], only);
    compared->usage = usage_compare(compared);
    summarise(compared, leaders);
    compare_values(compared, options);
    add_notes(compared);
    return compared;
}

void comparison_free(comparison *compared)
{
    if (!compared)
        return;
    sites_free(compared->sites);
    verdict_free(compared->verdicts[GOOD]);
    verdict_free(compared->verdicts[BAD]);
    rankset_free(compared->ranks);
    g_ptr_array_unref(compared->changes);
    g_array_unref(compared->suspects);
    rankset_free(compared->followers);
    g_ptr_array_unref(compared->settings);
    g_array_unref(compared->speed);
    for (size_t kind = 0; kind < WASTE_KINDS; kind++)
        for (size_t side = GOOD; side < SIDES; side++)
            waste_free(compared->waste[kind][side]);
    for (size_t side = GOOD; side < SIDES; side++)
        sharing_free(compared->sharing[side]);
    usage_free(compared->usage);
    value_trace_free(compared->values);
    g_free(compared->summary);
    g_ptr_array_unref(compared->notes);
    g_free(compared);
}
