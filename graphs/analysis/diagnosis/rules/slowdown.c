/* From some moment on, the job's steps take longer. */
#include "graphs/analysis/diagnosis/rules.h"

#include <math.h>

#include "graphs/analysis/diagnosis/slowdowns.h"
#include "graphs/analysis/diagnosis/spins.h"

static const char *const scope_names[] = {[SLOW_RANKS] = "ranks",
                                          [SLOW_HOST] = "host",
                                          [SLOW_IN_TURN] = "turns",
                                          [SLOW_TOGETHER] = "all"};

static const struct {
    const char *name, *of_one, *of_many;
} causes[] = {
    [SLOW_COMPUTING] = {"computing", "computes more", "compute more"},
    [SLOW_BLOCKING] = {"blocking", "is blocked for longer", "are blocked for longer"},
    [SLOW_IO] = {"io", "spends more time on I/O", "spend more time on I/O"},
    [SLOW_CORE] = {"core", "has lost its core", "have lost their cores"},
    [SLOW_MPI] = {"mpi", "waits longer", "wait longer"},
};

struct details {
    struct slowdown slow;
    struct change of_suspects[SUSPECT_LIMIT];
};

static void set_values(const struct facts *facts, struct finding *found,
                       const struct slowdown *slow)
{
    found->since_ns = slow->since_ns;
    json_object_set_new(found->values, "scope", json_string(scope_names[slow->scope]));
    json_object_set_new(found->values, "cause", json_string(causes[slow->cause].name));
    json_object_set_new(found->values, "ratio",
                        json_real(round(100 * slow->step_ns_after / slow->step_ns_before) / 100));
    finding_set(found, "step", llround(steps_by(facts->course, slow->steps, slow->since_ns)));
    finding_set(found, "step_ns_before", llround(slow->step_ns_before));
    finding_set(found, "step_ns_after", llround(slow->step_ns_after));
    if (slow->until_ns)
        finding_set(found, "until_ns", slow->until_ns);
}

static void find(const struct facts *facts, GPtrArray *findings)
{
    struct slowdown slow;
    g_autoptr(GArray) ranks = facts->course ? slowdown_find(&slow, facts->course) : NULL;
    /* The rank that the others wait for may be one that is not here. */
    if (!ranks || (slow.cause == SLOW_MPI && !facts_are_whole(facts)))
        return;
    struct finding *found = rule_found(findings, FINDING_INFERRED);
    struct details *details = found->details = g_new(struct details, 1);
    details->slow = slow;
    found->path = slow.excess.path;
    found->role = rule_role_of_speed(facts);
    for (guint i = 0; i < ranks->len; i++) {
        const struct change *change = &g_array_index(ranks, struct change, i);
        int32_t rank = facts->states[change->rank].rank;
        if (slow.scope <= SLOW_HOST && rule_blame(found, rank, slow.excess.path))
            details->of_suspects[i] = *change;
        rankset_add(found->ranks, rank);
    }
    set_values(facts, found, &slow);
    /* The turns of a spin are no steps. */
    if (facts->spins && found->since_ns + (int64_t)SECOND_NS >= facts->spins->since_ns)
        g_ptr_array_remove(findings, found);
}

/* ---- Words ---- */

/* The onset is known only roughly. */
static int64_t two_digits(int64_t count)
{
    int64_t unit = 1;
    while (count / unit >= 100)
        unit *= 10;
    return (count + unit / 2) / unit * unit;
}

static void tell_when(GString *text, const struct facts *facts, const struct finding *found)
{
    const struct slowdown *slow = &((const struct details *)found->details)->slow;
    g_autofree char *since = words_duration((uint64_t)slow->since_ns);
    g_autofree char *until = words_duration((uint64_t)slow->until_ns);
    g_autofree char *step = words_amount(RECORD_UNIT_COUNT, two_digits(finding_get(found, "step")));
    g_string_append_printf(text, "From %s (about step %s)%s%s a step %s %.1f times as long", since,
                           step, slow->until_ns ? " to " : "", slow->until_ns ? until : "",
                           facts->outcome == OUTCOME_RUNNING && !slow->until_ns ? "has taken"
                                                                                : "took",
                           slow->step_ns_after / slow->step_ns_before);
}

static char *tell_place(const profile *job, const struct slowdown *slow)
{
    if (slow->cause == SLOW_CORE)
        return g_strdup_printf(" for %.0f%% of the time", 100 * slow->coreless_share);
    g_autofree char *place = excess_tell_place(job, &slow->excess);
    return slow->calls_ratio < MORE_CALLS_RATIO
               ? g_steal_pointer(&place)
               : g_strdup_printf("%s, with %.1f times as many MPI calls in a step", place,
                                 slow->calls_ratio);
}

static void tell_suspect(struct finding *found, size_t index)
{
    const struct change *change = &((const struct details *)found->details)->of_suspects[index];
    g_autofree char *before = words_amount(
        RECORD_UNIT_DURATION, llround(spending_work(&change->before) + change->before.coreless));
    g_autofree char *after = words_amount(
        RECORD_UNIT_DURATION, llround(spending_work(&change->after) + change->after.coreless));
    rule_reason(found, index, "went from %s to %s for its own part of a step.", before, after);
}

static void describe(const struct facts *facts, struct finding *found)
{
    const struct slowdown *slow = &((const struct details *)found->details)->slow;
    g_autofree char *ranks = words_ranks(found->ranks);
    g_autofree char *place = tell_place(facts->job, slow);
    const char *deed =
        words_verb(found->ranks, causes[slow->cause].of_one, causes[slow->cause].of_many);
    bool are_all =
        rankset_count(found->ranks) == (size_t)profile_world_size(facts->job) && facts->count > 1;
    GString *text = g_string_new(NULL);
    tell_when(text, facts, found);
    for (guint i = 0; i < found->suspects->len; i++)
        tell_suspect(found, i);

    if (slow->scope == SLOW_IN_TURN) {
        g_string_append_printf(text, "; %s take turns to hold up the rest, as they %s%s.",
                               are_all ? "the ranks" : ranks, deed, place);
    } else if (slow->scope == SLOW_TOGETHER) {
        g_string_append_printf(text, "; %s%s %s%s.", are_all ? "all ranks" : ranks,
                               facts->count > 1 ? " together" : "", deed, place);
    } else {
        g_string_append_printf(text, "; %s%s",
                               slow->is_awaited ? "the others wait for " : "it lies with ", ranks);
        if (slow->scope == SLOW_HOST)
            g_string_append_printf(text, " on host %s",
                                   rule_suspect(facts, found, 0)->record->header.host);
        g_string_append_printf(text, ", which %s%s.", deed, place);
    }
    found->summary = g_string_free(text, false);
    g_autofree char *counted = words_site(facts->job, slow->steps.path);
    found->caveat = g_strdup_printf("Steps are counted by %s.", counted);
}

const struct rule slowdown_rule = {find, describe};
