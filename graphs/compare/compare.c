#include "graphs/compare/compare.h"

#include "graphs/analysis/diagnosis/verdict.h"
#include "graphs/render/words.h"

static void choose_ranks(comparison *compared)
{
    const profile *good = compared->sites->jobs[GOOD], *bad = compared->sites->jobs[BAD];
    bool share_a_rank = false;
    for (size_t i = 0; i < profile_rank_count(bad); i++)
        share_a_rank |= profile_find_rank(good, profile_rank_at(bad, i)->header.rank) != NULL;
    compared->by_role = !share_a_rank || profile_world_size(good) != profile_world_size(bad);
    for (size_t i = 0; i < profile_rank_count(bad); i++) {
        int32_t rank = profile_rank_at(bad, i)->header.rank;
        if ((!compared->only || rankset_contains(compared->only, rank)) &&
            (compared->by_role || profile_find_rank(good, rank)))
            rankset_add(compared->ranks, rank);
    }
}

static struct conclusion *add_conclusion(GPtrArray *conclusions)
{
    struct conclusion *own = g_new(struct conclusion, 1);
    *own = (struct conclusion){.summary = g_string_new(NULL),
                               .findings = findings_new(),
                               .suspects = suspects_new(),
                               .cleared = rankset_new(),
                               .followers = rankset_new(),
                               .notes = g_ptr_array_new_with_free_func(g_free)};
    g_ptr_array_add(conclusions, own);
    return own;
}

static void free_conclusion(void *data)
{
    struct conclusion *own = data;
    g_free(own->lead);
    g_string_free(own->summary, TRUE);
    g_ptr_array_unref(own->findings);
    g_array_unref(own->suspects);
    rankset_free(own->cleared);
    rankset_free(own->followers);
    g_ptr_array_unref(own->notes);
    g_free(own);
}

/* ---- What the runs themselves say ---- */

static void note_run(struct conclusion *own, const comparison *compared, enum side side)
{
    const char *name = side == GOOD ? "good" : "bad";
    const profile *job = compared->sites->jobs[side];
    g_autoptr(rankset) unread = rankset_copy(profile_missing_ranks(job));
    rankset_add_all(unread, profile_damaged_ranks(job));
    g_autofree char *ranks = words_ranks(unread);
    if (rankset_count(unread))
        conclusion_note(own, "Left out, for a missing or damaged record in the %s run: %s.", name,
                        ranks);
    if (!compared->is_finished[side])
        conclusion_note(
            own, "The %s run did not reach its end (%s), so the calls that it lacks are left out.",
            name, outcome_name(compared->verdicts[side]->outcome));
}

/* The verdict keeps its own, for the report on the page. */
static void copy_finding(GPtrArray *findings, const struct finding *original)
{
    struct finding *copy = findings_add(findings, original->rule, original->certainty);
    rankset_add_all(copy->ranks, original->ranks);
    for (guint i = 0; i < original->suspects->len; i++)
        finding_blame(copy, finding_suspect(original, i)->rank, finding_suspect(original, i)->path);
    copy->output = g_strdupv(original->output);
    copy->exception = json_incref(original->exception);
    copy->printed_by = original->printed_by;
    copy->path = original->path;
    copy->summary = g_strdup(original->summary);
    json_object_update(copy->values, original->values);
}

static void conclude_failure(struct conclusion *own, const comparison *compared)
{
    const struct verdict *judged = compared->verdicts[BAD];
    struct finding *found = findings_add(own->findings, "run-failed", FINDING_PROVEN);
    rankset_add_all(found->ranks, compared->ranks);
    found->summary =
        g_strdup_printf("The bad run %s%s.", judged->outcome == OUTCOME_KILLED ? "was " : "",
                        outcome_name(judged->outcome));
    summary_add(own->summary, "%s %s", found->summary, judged->summary);
    for (guint i = 0; i < judged->findings->len; i++)
        copy_finding(own->findings, judged->findings->pdata[i]);
    for (guint i = 0; i < judged->suspects->len; i++) {
        struct suspect suspect = g_array_index(judged->suspects, struct suspect, i);
        suspect.reason = g_strdup(suspect.reason);
        suspect.output = g_strdupv(suspect.output);
        json_incref(suspect.exception);
        g_array_append_val(own->suspects, suspect);
    }
}

static void conclude_runs(struct conclusion *own, const comparison *compared)
{
    const profile *const *jobs = compared->sites->jobs;
    own->weight = CONCLUSION_FAILURE;
    if (compared->has_failed)
        conclude_failure(own, compared);
    note_run(own, compared, GOOD);
    note_run(own, compared, BAD);
    if (compared->by_role)
        conclusion_note(own,
                        "The runs have other ranks (%zu and %zu), so ranks were compared by "
                        "role. That finds only a rank that also differs from its peers.",
                        profile_rank_count(jobs[GOOD]), profile_rank_count(jobs[BAD]));
    for (guint i = 0; compared->is_finished[GOOD] && i < compared->controls->len; i++)
        if (!comparison_is_like_for_like(compared->controls->pdata[i]))
            conclusion_note(own,
                            "Good run %u has other ranks than the first or did not reach its end, "
                            "so only its paths count.",
                            i + 2);
    if (compared->sites->builds_differ)
        conclusion_note(
            own, "The builds differ, so paths were paired by their functions and their order.");
}

/* ---- All conclusions together ---- */

static int by_falling_weight(const void *first, const void *second)
{
    const struct conclusion *a = *(void *const *)first, *b = *(void *const *)second;
    return (int)b->weight - (int)a->weight;
}

/* A path that is gone is only in the good run. */
static void show_suspect(comparison *compared, const struct conclusion *own,
                         const struct suspect *suspect)
{
    const struct finding *found =
        own->findings->len && !compared->has_failed ? own->findings->pdata[0] : NULL;
    bool is_elsewhere = suspect->path == PROFILE_ROOT && found && found->job;
    compared->shown_job = is_elsewhere ? found->job : compared->sites->jobs[BAD];
    compared->shown_path = is_elsewhere ? found->path : suspect->path;
}

static void take_suspects(comparison *compared, struct conclusion *own, rankset *named,
                          const rankset *cleared)
{
    for (guint i = 0; i < own->suspects->len; i++) {
        struct suspect *suspect = &g_array_index(own->suspects, struct suspect, i);
        if (rankset_contains(named, suspect->rank) ||
            (own->weight <= CONCLUSION_CALLS && rankset_contains(cleared, suspect->rank)))
            continue;
        if (!compared->shown_job)
            show_suspect(compared, own, suspect);
        rankset_add(named, suspect->rank);
        g_array_append_val(compared->suspects, *suspect);
        suspect->reason = NULL;
        suspect->output = NULL;
        suspect->exception = NULL;
    }
}

static void take_notes(comparison *compared, const struct conclusion *own)
{
    for (guint i = 0; i < own->notes->len; i++)
        if (!g_ptr_array_find_with_equal_func(compared->notes, own->notes->pdata[i], g_str_equal,
                                              NULL))
            g_ptr_array_add(compared->notes, g_strdup(own->notes->pdata[i]));
}

static void combine(comparison *compared, GPtrArray *conclusions)
{
    g_ptr_array_sort(conclusions, by_falling_weight); /* which is stable */
    bool needs_fallback = true;
    GString *summary = g_string_new(NULL);
    compared->heading = "NO FINDING";
    for (guint i = 0; i < conclusions->len; i++) {
        const struct conclusion *own = conclusions->pdata[i];
        needs_fallback &=
            (!own->findings->len || own->weight == CONCLUSION_FAILURE) && !own->heading;
        compared->heading = own->heading ? own->heading : compared->heading;
        if (own->lead)
            summary_add(summary, "%s", own->lead);
    }
    g_autoptr(rankset) named = rankset_new();
    g_autoptr(rankset) cleared = rankset_new();
    for (guint i = 0; i < conclusions->len; i++) {
        struct conclusion *own = conclusions->pdata[i];
        if (own->summary->len && (needs_fallback || !own->is_fallback))
            summary_add(summary, "%s", own->summary->str);
        if (own->job && !compared->shown_job) {
            compared->shown_job = own->job;
            compared->shown_path = own->path;
        }
        take_suspects(compared, own, named, cleared);
        rankset_add_all(cleared, own->cleared);
        rankset_add_all(compared->followers, own->followers);
        g_ptr_array_extend(compared->findings, own->findings, NULL, NULL);
        g_ptr_array_set_free_func(own->findings, NULL);
        take_notes(compared, own);
    }
    compared->summary = g_strchomp(g_string_free(summary, FALSE));
    compared->differs = compared->findings->len > 0;
    if (compared->differs)
        compared->heading = "DIFFERENT";
}

static comparison *pair_runs(const profile *good, const profile *bad, const rankset *only,
                             const struct value_options *options, uint64_t now_unix_ns)
{
    comparison *compared = g_new(comparison, 1);
    *compared = (comparison){
        .sites = paired_sites_new(good, bad),
        .only = only,
        .ranks = rankset_new(),
        .value_options = options,
        .results = results_new(),
        .controls = g_ptr_array_new_with_free_func((GDestroyNotify)comparison_free),
        .alternatives = g_ptr_array_new_with_free_func((GDestroyNotify)comparison_free),
        .findings = findings_new(),
        .suspects = suspects_new(),
        .followers = rankset_new(),
        .notes = g_ptr_array_new_with_free_func(g_free)};
    for (enum side side = GOOD; side < SIDES; side++) {
        compared->verdicts[side] =
            verdict_new(compared->sites->jobs[side], now_unix_ns, VERDICT_PATIENCE_NS);
        compared->is_finished[side] = compared->verdicts[side]->outcome == OUTCOME_FINISHED;
    }
    compared->has_failed =
        !compared->is_finished[BAD] && compared->verdicts[BAD]->outcome != OUTCOME_RUNNING;
    choose_ranks(compared);
    return compared;
}

comparison *comparison_new(const profile *const *runs, size_t count, const rankset *only,
                           const struct value_options *options, uint64_t now_unix_ns)
{
    const profile *good = runs[0], *bad = runs[count - 1];
    comparison *compared = pair_runs(good, bad, only, options, now_unix_ns);
    for (size_t i = 1; i + 1 < count; i++) {
        g_ptr_array_add(compared->controls, pair_runs(good, runs[i], NULL, options, now_unix_ns));
        g_ptr_array_add(compared->alternatives,
                        pair_runs(runs[i], bad, only, options, now_unix_ns));
    }

    g_autoptr(GPtrArray) conclusions = g_ptr_array_new_with_free_func(free_conclusion);
    conclude_runs(add_conclusion(conclusions), compared);
    FOR_EACH_ANALYSIS (analysis) {
        const void *result = comparison_result(compared, analysis);
        if (result && analysis->conclude)
            analysis->conclude(add_conclusion(conclusions), compared, result);
    }
    combine(compared, conclusions);
    return compared;
}

void comparison_free(comparison *compared)
{
    if (!compared)
        return;
    results_free(compared->results);
    g_ptr_array_unref(compared->controls);
    g_ptr_array_unref(compared->alternatives);
    paired_sites_free(compared->sites);
    verdict_free(compared->verdicts[GOOD]);
    verdict_free(compared->verdicts[BAD]);
    rankset_free(compared->ranks);
    g_free(compared->summary);
    g_ptr_array_unref(compared->findings);
    g_array_unref(compared->suspects);
    rankset_free(compared->followers);
    g_ptr_array_unref(compared->notes);
    g_free(compared);
}
