/* The ranks go on communicating in a loop that they seem unable to leave. */
#include "graphs/analysis/diagnosis/rules.h"

#include <math.h>

#include "graphs/analysis/diagnosis/loops.h"
#include "graphs/analysis/diagnosis/stalls.h"

/* One that is not just a wait for the ranks in the loop. */
static bool has_other_stall(const struct facts *facts, const struct loop *loop)
{
    for (guint i = 0; i < facts->stalls->len; i++) {
        const struct stall *stall = stall_at(facts, i);
        if (stall->node < facts->count &&
            !rankset_contains(loop->ranks, facts->states[stall->node].rank))
            return true;
    }
    return false;
}

/* Its test, or else its first call. */
static const struct recurrence *main_call(const profile *job, const struct loop *loop)
{
    const struct recurrence *first = loop->test.taken;
    for (size_t i = 0; !loop->test.taken && i < loop->circling.inner; i++) {
        const struct recurrence *taken = circling_at(&loop->circling, i);
        if (path_call_class(job, taken->path) != RECORD_CALL_OTHER &&
            (!first || taken->first_ns < first->first_ns))
            first = taken;
    }
    return first;
}

static void find(const struct facts *facts, GPtrArray *findings)
{
    const struct loop *loop = facts->loop;
    if (!loop || facts->is_hang_proven || facts->is_all_stopped || has_other_stall(facts, loop) ||
        (loop->odds == LOOP_POSSIBLE && facts->outcome != OUTCOME_KILLED))
        return;
    const struct loop_test *test = &loop->test;
    struct finding *found = rule_found(findings, FINDING_INFERRED);
    found->path = main_call(facts->job, loop)->path;
    found->subject = loop;
    found->since_ns = loop->since_ns;
    bool blames = loop->has_culprits;
    for (guint i = 0; blames && i < test->holdouts.list->len && i < SUSPECT_LIMIT; i++)
        rule_blame(found, holdouts_at(&test->holdouts, i)->state->rank,
                   holdouts_at(&test->holdouts, i)->reduction->path);
    if (!blames)
        rankset_add_all(found->ranks, loop->ranks);
    if (!blames && loop->odds == LOOP_POSSIBLE)
        found->role = FINDING_NOTE;
    finding_set(found, "lasted_ns", loop->lasted_ns);
    json_object_set_new(found->values, "may_be_healthy", json_boolean(loop->odds != LOOP_SURE));
    if (loop->circling.outer)
        finding_set(found, "longest_turn_ns", circling_longest_turn_ns(&loop->circling));
}

/* The innermost frame whose function all calls of the loop pass through, on the way to `path`. */
static profile_path_id common_caller(const profile *job, const struct circling *circling,
                                     profile_path_id path)
{
    path = profile_path_at(job, path)->parent;
    for (size_t i = 0; i < circling->inner; i++) {
        profile_path_id branch = path_branch_from(job, path, circling_at(circling, i)->path);
        path = branch == PROFILE_ROOT ? path : branch;
    }
    return path;
}

static void tell_place(GString *text, const profile *job, const struct loop *loop,
                       profile_path_id path)
{
    profile_path_id caller = common_caller(job, &loop->circling, path);
    g_autofree char *place = words_own_code(job, caller);
    g_autofree char *call = words_call(job, path);
    if (place && words_own_place(job, caller).path != words_own_place(job, path).path)
        g_string_append_printf(text, "a loop in %s, around %s", place, call);
    else
        g_string_append_printf(text, "a loop around %s", call);
}

static char *name_number(double number)
{
    return isnan(number)   ? g_strdup("NaN")
           : isinf(number) ? g_strdup("infinity")
                           : g_strdup_printf("%.3g", number);
}

static void tell_numbers(GString *text, const struct loop_test *test, bool is_over)
{
    if (test->numbers < LOOP_MOVING)
        return;
    const struct record_reduction *reduction = test->taken->reduction;
    size_t number = test->holdouts.kind ? test->holdouts.number : 0;
    for (size_t i = 0; i < MIN(reduction->count, RECORD_REDUCED_NUMBERS); i++)
        if (test->numbers == LOOP_BAD && !isfinite(reduction->results[i]))
            number = i;
    g_autofree char *result = name_number(reduction->results[number]);
    g_autofree char *rounds = words_count(reduction->same_results + UINT64_C(1), "time");
    if (test->numbers == LOOP_MOVING)
        g_string_append_printf(
            text, " The result %s %s.",
            is_over ? "was still changing, and was last" : "still changes, and is now", result);
    else if (test->numbers == LOOP_BAD)
        g_string_append_printf(text, " The result %s %s, which is never below a tolerance.",
                               is_over ? "was" : "is", result);
    else
        g_string_append_printf(text, " The result %s been %s, %s in a row.",
                               is_over ? "had" : "has", result, rounds);
}

static void give_reason(const struct facts *facts, struct finding *found, size_t index)
{
    const struct holdouts *holdouts = &facts->loop->test.holdouts;
    const struct record_reduction *reduction = holdouts_at(holdouts, index)->reduction;
    g_autofree char *call = words_call(facts->job, reduction->path);
    if (holdouts->kind == HOLDOUT_BAD) {
        g_autofree char *when = words_duration((uint64_t)facts_on_axis(
            facts, holdouts_at(holdouts, index)->state, reduction->bad_when));
        rule_reason(found, index, "%s %s into %s, %s into the run.",
                    holdouts->list->len > 1 ? "was among the first to put" : "first put",
                    isnan(reduction->bad_number) ? "a NaN" : "an infinity", call, when);
        return;
    }
    g_autofree char *own = name_number(reduction->inputs[holdouts->number]);
    g_autofree char *others = name_number(holdouts->others);
    static const char *const keeps[2][2] = {{"may have kept", "kept"}, {"may be keeping", "keeps"}};
    rule_reason(
        found, index, "%s the loop going: it %s %s to the %s of %s, and the other ranks %s%s.",
        keeps[facts->has_live_ranks][facts->loop->odds == LOOP_SURE],
        facts->has_live_ranks ? "gives" : "gave", own, words_operation(reduction->operation), call,
        holdouts->kind == HOLDOUT_FLAG || (holdouts->others == 0) ? ""
        : reduction_takes_least(reduction)                        ? "at least "
                                                                  : "at most ",
        others);
}

static void describe(const struct facts *facts, struct finding *found)
{
    const struct loop *loop = facts->loop;
    bool is_over = !facts->has_live_ranks;
    g_autofree char *ranks = words_capital(words_ranks(loop->ranks));
    g_autofree char *lasted = words_duration((uint64_t)loop->lasted_ns);
    GString *text = g_string_new(NULL);
    g_string_printf(text, "%s %s been in ", ranks,
                    is_over ? "had" : words_verb(loop->ranks, "has", "have"));
    tell_place(text, facts->job, loop, found->path);
    g_string_append_printf(text, " for %s.", lasted);
    if (loop->circling.outer) {
        g_autofree char *outer = words_call(facts->job, loop->circling.outer->path);
        g_autofree char *longest =
            words_duration((uint64_t)circling_longest_turn_ns(&loop->circling) + SECOND_NS / 25);
        g_string_append_printf(text, " Earlier turns took at most %s, from one %s to the next.",
                               longest, outer);
    }
    tell_numbers(text, &loop->test, is_over);
    if (loop->odds != LOOP_SURE)
        g_string_append_printf(text, " It may %s endless, but %s looks the same.",
                               is_over ? "have been" : "be",
                               loop->has_culprits && loop->test.holdouts.kind == HOLDOUT_FLAG
                                   ? "a rank with more work than the others"
                                   : "a slow solve or a long phase");
    for (guint i = 0; i < found->suspects->len; i++)
        give_reason(facts, found, i);
    g_string_append_printf(text, " %s",
                           found->suspects->len ? finding_suspect(found, 0)->reason
                                                : "No rank stands out.");
    found->summary = g_string_free(text, false);
}

const struct rule endless_loop_rule = {find, describe};
