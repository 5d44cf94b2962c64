/* Ranks spin on a window or a probe, while no other makes progress. That is a wait, and in the end
 * an endless loop. A rank outside MPI may yet end it, and gets as long as it would before its job
 * is called hung: until then the loop is in doubt, or only a wait if that rank computes. */
#include "graphs/analysis/diagnosis/rules.h"

#include <inttypes.h>

#include "graphs/analysis/diagnosis/activity.h"
#include "graphs/analysis/diagnosis/messages.h"
#include "graphs/analysis/diagnosis/spins.h"

static bool is_overdue(const struct facts *facts)
{
    return facts->spins->lasted_ns >= facts->patience_ns || facts->timed_out;
}

static bool may_yet_end(const struct spins *spins)
{
    return spins->has_outsider || spins->has_worker;
}

static bool is_endless(const struct facts *facts)
{
    return facts->spins->lasted_ns >= SPIN_ENDLESS_NS &&
           (!facts->spins->has_worker || is_overdue(facts) || !facts->has_live_ranks);
}

static struct finding *find(const struct facts *facts, GPtrArray *findings)
{
    const struct spins *spins = facts->spins;
    struct finding *found = rule_found(findings, FINDING_INFERRED);
    found->path = spins->spin->path;
    found->subject = spins;
    found->since_ns = spins->since_ns;
    for (guint i = 0; i < spins->keepers->len; i++) {
        const struct rank_state *keeper = spins->keepers->pdata[i];
        const struct record_epoch *own = spin_of(keeper->record);
        rule_blame(found, keeper->rank, own ? own->path : rank_state_place(keeper).path);
    }
    if (!found->suspects->len)
        rankset_add_all(found->ranks, spins->ranks);
    finding_set(found, "lasted_ns", (int64_t)spins->lasted_ns);
    return found;
}

static bool applies(const struct facts *facts)
{
    return facts->spins && facts->spins->lasted_ns >= QUIET_NS && !facts->is_hang_proven &&
           !facts->is_all_stopped && !facts->awaits_unseen;
}

static void find_endless(const struct facts *facts, GPtrArray *findings)
{
    if (applies(facts) && is_endless(facts))
        json_object_set_new(find(facts, findings)->values, "may_be_healthy",
                            json_boolean(may_yet_end(facts->spins) && !is_overdue(facts)));
}

static void find_wait(const struct facts *facts, GPtrArray *findings)
{
    if (applies(facts) && !is_endless(facts) && facts->spins->keepers->len)
        find(facts, findings);
}

/* "rank 1's message with tag 5, from MPI_Send in main (a.c:7)", or as much as is known. */
static char *name_message(const struct facts *facts, const struct rank_state *state,
                          const struct record_epoch *spin)
{
    struct record_arguments probe = {
        .communicator = spin->communicator, .source = spin->peer, .receive_tag = spin->tag};
    enum supply supply;
    const struct rank_state *from =
        spin->peer == RECORD_ANY
            ? messages_find_supplier(facts, state, &probe, &supply)
            : facts_find(facts, members_world_rank(facts->communicators, state, spin->communicator,
                                                   spin->peer));
    struct message message = from ? messages_nearest(facts, from, state, &probe)
                                  : (struct message){.path = PROFILE_ROOT};
    if (!from || !message.path || !message_fits(message.communicator, message.tag, &probe))
        return g_strdup("a message");
    g_autofree char *call = words_call(facts->job, message.path);
    return g_strdup_printf("rank %" PRId32 "'s message with tag %" PRId32 ", from %s,", from->rank,
                           message.tag, call);
}

static void give_reason(const struct facts *facts, struct finding *found, size_t index)
{
    const struct rank_state *state = rule_suspect(facts, found, index);
    const struct record_epoch *own = spin_of(state->record);
    bool is_over = !facts->has_live_ranks;
    if (own && own->flags == RECORD_SPIN_PROBES) {
        g_autofree char *message = name_message(facts, state, own);
        rule_reason(found, index, "%s finding %s and never %s it.", is_over ? "kept" : "keeps",
                    message, is_over ? "received" : "receives");
    } else if (own && own->flags == RECORD_SPIN_ALONE) {
        g_autofree char *name =
            words_communicator(facts->job, members_view(state, own->communicator));
        rule_reason(found, index,
                    "%s reducing the same numbers on %s, which has no other member, while others "
                    "%s for it.",
                    is_over ? "kept" : "keeps", name, is_over ? "waited" : "wait");
    } else if (own) {
        g_autofree char *call = words_call(facts->job, own->path);
        rule_reason(found, index, "%s in a loop of its own, around %s.", is_over ? "spun" : "spins",
                    call);
    } else {
        g_autofree char *activity = activity_describe(facts, state);
        rule_reason(found, index, "%s, and %s.",
                    spins_was_passed_by(facts, facts->spins, state)
                        ? "got past that call and has not touched the window since, so it seems "
                          "to hold a lock"
                        : "could end the wait by writing to the window",
                    activity);
    }
}

static void tell_object(GString *text, const struct facts *facts)
{
    const struct spins *spins = facts->spins;
    const struct record_epoch *spin = spins->spin;
    g_autofree char *window =
        words_communicator(facts->job, members_view(spins->witness, spin->communicator));
    int32_t target =
        members_world_rank(facts->communicators, spins->witness, spin->communicator, spin->peer);
    if (spin->flags != RECORD_SPIN_READS)
        g_string_append_printf(text, ", waiting for a change in %s", window);
    else if (target >= 0)
        g_string_append_printf(text, ", reading the same from rank %" PRId32 "'s part of %s",
                               target, window);
    else
        g_string_append_printf(text, ", reading the same from %s", window);
}

static void describe(const struct facts *facts, struct finding *found)
{
    const struct spins *spins = facts->spins;
    g_autofree char *ranks = words_capital(words_ranks(spins->ranks));
    g_autofree char *call = words_call(facts->job, found->path);
    g_autofree char *lasted = words_duration(spins->spin->lasted_ns);
    GString *text = g_string_new(NULL);
    g_string_printf(text, "%s %s been in a loop around %s for %s", ranks,
                    facts->has_live_ranks ? words_verb(spins->ranks, "has", "have") : "had", call,
                    lasted);
    if (spin_is_on_window(spins->spin))
        tell_object(text, facts);
    for (guint i = 0; i < found->suspects->len; i++)
        give_reason(facts, found, i);
    g_string_append_printf(text, ". %s",
                           found->suspects->len ? finding_suspect(found, 0)->reason
                                                : "No rank stands out.");
    found->summary = g_string_free(text, false);
    if (may_yet_end(spins))
        found->caveat =
            g_strdup("A long phase without MPI calls looks the same as an endless one.");
}

const struct rule endless_spin_rule = {find_endless, describe};
const struct rule spinning_rule = {find_wait, describe};
