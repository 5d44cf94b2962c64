/* A rank has not entered a collective that others have, and is past the place for it: it has
 * entered one that another rank called afterwards, or went on from the call that comes just before
 * in two cases of three to one that comes after. Where ranks have many roles, a rare but correct
 * turn can look the same. */
#include "graphs/analysis/diagnosis/rules.h"

#include <inttypes.h>

#include "graphs/analysis/diagnosis/call_order.h"

enum { WITNESSES_ASKED = 8 };

struct bypass {
    const struct member *member;
    struct shortcut shortcut;
    const struct rank_state *witness; /* made the missing call before `later` */
    const struct record_call *later;  /* a collective that the member has entered too */
};

static bool is_better(const struct bypass *one, const struct bypass *other)
{
    if (!one->witness != !other->witness)
        return one->witness;
    if (one->shortcut.precedents != other->shortcut.precedents || !other->member)
        return one->shortcut.precedents > other->shortcut.precedents;
    return one->member->state < other->member->state;
}

static bool has_entered(const struct rank_state *state, const struct record_arguments *collective)
{
    const struct profile_communicator *view = members_view(state, collective->communicator);
    return view && view->common->entered >= collective->position;
}

/* Whether the two ranks have taken `later` and the missing collective in opposite orders. */
static bool is_crossed(const struct member *behind, const struct member *ahead,
                       const struct record_arguments *later)
{
    return has_entered(behind->state, later) && !has_entered(ahead->state, later) &&
           members_view(ahead->state, later->communicator);
}

/* MPI requires two ranks to make the blocking collectives that they share in the same order. The
 * witness shows the right one: it made the missing call, or its like on another communicator. */
static void find_inversion(const profile *job, const struct rank_state *witness,
                           const struct member *ahead, struct bypass *bypass)
{
    const struct member *behind = bypass->member;
    uint64_t position = behind->view->common->entered + 1;
    profile_path_id expected = members_collective(ahead->view, position)->path;
    bool made_it = false, made_its_like = false;
    if (bypass->witness || witness == behind->state || witness->live_threads != 1 ||
        !witness->thread)
        return;
    for (size_t i = 0; i < witness->thread->recent_count; i++) {
        const struct record_call *call = &witness->thread->recent[i];
        const struct record_arguments *arguments = &call->arguments;
        if (!arguments->position || path_call_flags(job, call->path) != RECORD_CALL_COLLECTIVE)
            continue;
        /* One line that serves several communicators shows no order among them. */
        if (call->path != expected && ((made_it && has_entered(behind->state, arguments)) ||
                                       (made_its_like && is_crossed(behind, ahead, arguments)))) {
            *bypass = (struct bypass){behind, {.skipped = expected}, witness, call};
            return;
        }
        if (arguments->communicator == behind->view->common->id)
            made_it |= arguments->position == position;
        else
            made_its_like = call->path == expected;
    }
}

static void find_bypass(const struct facts *facts, const struct members *members,
                        struct bypass *best)
{
    const struct member *furthest = members_furthest(members);
    for (size_t i = 0; i < members->list->len; i++) {
        const struct member *member = members_at(members, i);
        uint64_t position = member->view->common->entered + 1;
        const struct record_collective *expected = members_collective(furthest->view, position);
        if (!expected)
            continue;
        struct bypass found = {.member = member,
                               .shortcut = call_order_past_collective(facts->call_order, member,
                                                                      position, expected->path)};
        if (!found.shortcut.is_past)
            found.shortcut = (struct shortcut){0};
        for (size_t w = 0; w < MIN(members->list->len, WITNESSES_ASKED); w++)
            find_inversion(facts->job, members_at(members, w)->state, furthest, &found);
        for (size_t w = 0; w < MIN(facts->count, WITNESSES_ASKED); w++)
            find_inversion(facts->job, &facts->states[w], furthest, &found);
        if (is_better(&found, best))
            *best = found;
    }
}

static void find(const struct facts *facts, GPtrArray *findings)
{
    struct bypass best = {0};
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, facts->communicators);
    for (void *members; g_hash_table_iter_next(&iterator, NULL, &members);)
        if (!members_collide(members))
            find_bypass(facts, members, &best);
    if (!best.member)
        return;
    struct finding *found = rule_found(findings, FINDING_INFERRED);
    struct bypass *kept = found->details = g_new(struct bypass, 1);
    *kept = best;
    rule_blame_rank(found, best.member->state);
    finding_set(found, "position", (int64_t)(best.member->view->common->entered + 1));
    if (best.witness)
        finding_set(found, "witness", best.witness->rank);
    else
        finding_set(found, "precedents", best.shortcut.precedents);
}

static void describe(const struct facts *facts, struct finding *found)
{
    const struct bypass *bypass = found->details;
    g_autofree char *call = words_call(facts->job, bypass->shortcut.skipped);
    g_autofree char *communicator = words_communicator(facts->job, bypass->member->view);
    g_autofree char *later = bypass->later ? words_call(facts->job, bypass->later->path) : NULL;
    g_autofree char *sign =
        later ? g_strdup_printf("has entered %s, which rank %" PRId32 " called afterwards", later,
                                bypass->witness->rank)
              : g_strdup_printf("went on from the %s that otherwise comes just before",
                                words_callee(facts->job, bypass->shortcut.after));
    rule_reason(found, 0, "seems to have left out %s, collective #%" PRIu64 " on %s: it %s.", call,
                bypass->member->view->common->entered + 1, communicator, sign);
}

const struct rule bypass_rule = {find, describe};
