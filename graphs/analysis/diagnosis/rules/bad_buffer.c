/* A rank crashed outside MPI, by what an earlier call had done to its memory: the call filled more
 * than its buffer holds, or brought another rank's pointer. */
#include "graphs/analysis/diagnosis/rules.h"

#include <inttypes.h>
#include <signal.h>

#include "graphs/analysis/diagnosis/failures.h"
#include "graphs/analysis/diagnosis/misuses.h"
#include "graphs/analysis/diagnosis/printed.h"

/* How far from a pointer the first access through it may lie. */
enum { POINTER_REACH = 1 << 20, BLOCK_HEADER = 16 };

/* A failed assertion or an exception has reasons of its own. */
static bool has_damaged_memory(const struct rank_state *failed)
{
    static GRegex *damage;
    const struct profile_ending *ending = &failed->record->header.ending;
    if (failed->fate != FATE_CRASHED || ending->code != SIGABRT)
        return failed->fate == FATE_CRASHED && ending->code != SIGFPE;
    g_autofree char *message = printed_abort_message(failed);
    g_auto(GStrv) found = printed_match(&damage, "alloc|free\\(|corrupt|smashing|chunk|double free",
                                        message ? message : "");
    return found != NULL;
}

static const struct record_misuse *find_pointer(const struct rank_state *sender,
                                                const struct rank_state *failed)
{
    const struct profile_ending *ending = &failed->record->header.ending;
    struct profile_entries all = profile_rank_entries(sender->record, RECORD_MISUSES);
    for (size_t i = 0; sender != failed && ending->code != SIGABRT && i < all.count; i++) {
        const struct record_misuse *sent = (const struct record_misuse *)all.start + i;
        if (sent->kind == RECORD_MISUSE_POINTER_SENT &&
            ending->fault_address + BLOCK_HEADER - (uint64_t)sent->values[0] < POINTER_REACH)
            return sent;
    }
    return NULL;
}

/* A receive may name more than it will get, so some rank must have sent more than fits. */
static bool may_have_overrun(const struct facts *facts, const struct rank_state *failed,
                             const struct record_misuse *overrun)
{
    enum record_call_class class = path_call_class(facts->job, overrun->path);
    if (class != RECORD_CALL_RECEIVE && class != RECORD_CALL_SEND_RECEIVE)
        return true;
    for (size_t r = 0; r < facts->count; r++) {
        const struct profile_rank *record = facts->states[r].record;
        for (size_t i = 0; i < record->peer_count; i++) {
            const struct record_traffic *sent = &record->peers[i].sent;
            if (record->peers[i].world_rank == failed->rank &&
                MAX(sent->last_bytes, sent->bytes / MAX(sent->messages, 1)) >
                    (uint64_t)overrun->values[1])
                return true;
        }
    }
    return false;
}

static void find(const struct facts *facts, GPtrArray *findings)
{
    const struct rank_state *failed = failures_first(facts);
    if (!has_damaged_memory(failed))
        return;
    for (size_t i = 0; i < facts->count; i++) {
        const struct record_misuse *sent = find_pointer(&facts->states[i], failed);
        if (sent) {
            struct finding *found = rule_found(findings, FINDING_INFERRED);
            found->subject = sent;
            found->path = sent->path;
            rankset_add(found->ranks, facts->states[i].rank);
            if (!path_sends(facts->job, sent->path))
                return;
            rule_blame(found, facts->states[i].rank, sent->path);
            return;
        }
    }
    const struct record_misuse *overrun = misuses_latest(failed, RECORD_MISUSE_OVERRUN);
    if (!overrun || !may_have_overrun(facts, failed, overrun))
        return;
    struct finding *found = rule_found(findings, FINDING_INFERRED);
    found->subject = overrun;
    found->path = overrun->path;
    for (size_t i = 0; i < facts->count; i++) {
        const struct record_misuse *own = misuses_latest(&facts->states[i], RECORD_MISUSE_OVERRUN);
        if (own && own->path == overrun->path)
            rankset_add(found->ranks, facts->states[i].rank);
    }
    found->acquits = rankset_count(found->ranks) == facts->count && facts->count > 1;
    if (!found->acquits)
        rule_blame(found, failed->rank, overrun->path);
    finding_set(found, "bytes", overrun->values[0]);
    finding_set(found, "room", overrun->values[1]);
}

static void describe(const struct facts *facts, struct finding *found)
{
    const struct record_misuse *misuse = found->subject;
    g_autofree char *call = words_call(facts->job, misuse->path);
    g_autofree char *named = words_ranks(found->ranks);
    g_autofree char *bytes = words_count((uint64_t)misuse->values[0], "byte");
    g_autofree char *room = words_count((uint64_t)misuse->values[1], "byte");
    if (misuse->kind == RECORD_MISUSE_POINTER_SENT)
        found->summary = g_strdup_printf(
            "That address seems to be a pointer that %s sent by %s, in place of the data that it "
            "points to. It means nothing in another process.",
            named, call);
    else
        found->summary = g_strdup_printf(
            "The likely cause is %s, which on %s takes %s into a %s with room for at most %s.",
            call, named, bytes, misuse->values[2] ? "local variable" : "heap block", room);
    if (found->suspects->len)
        finding_suspect(found, 0)->reason = g_strdup(found->summary);
}

const struct rule bad_buffer_rule = {find, describe};

static void find_aliases(const struct facts *facts, GPtrArray *findings)
{
    misuses_find(facts, RECORD_MISUSE_ALIAS, findings);
    /* If MPI has refused the call, the failure says so. */
    for (guint i = findings->len; facts->failures->len && i-- > 0;)
        if (((struct finding *)findings->pdata[i])->path ==
            failures_first(facts)->record->header.ending.path)
            g_ptr_array_remove_index(findings, i);
}

static void describe_alias(const struct facts *facts, struct finding *found)
{
    g_autofree char *named = words_capital(words_ranks(found->ranks));
    g_autofree char *call = words_call(facts->job, found->path);
    found->summary = g_strdup_printf(
        "%s gave %s the same memory to send from and to receive into, which needs %s.", named, call,
        path_sends(facts->job, found->path) ? "MPI_Sendrecv_replace" : "MPI_IN_PLACE");
}

const struct rule alias_rule = {find_aliases, describe_alias};
