/* One member made a collective from a line of the user's code where no other has made one, and so
 * met the others' call from another line. That is legal, and usual for a root or a manager. But
 * this member then came to the others' line as well, so its first call was one too many. */
#include "graphs/analysis/diagnosis/rules.h"

#include <inttypes.h>

/* Of two, either may be the odd one. */
enum { LEAST_MEMBERS = 3 };

/* PROFILE_ROOT if that collective is not on record, or has no source line. */
static profile_path_id line_of(const profile *job, const struct member *member, uint64_t position)
{
    const struct record_collective *call = members_collective(member->view, position);
    profile_path_id path = call ? words_own_place(job, call->path).path : PROFILE_ROOT;
    return path && profile_path_at(job, path)->frame->line ? path : PROFILE_ROOT;
}

static bool is_made_by_others(const struct facts *facts, const struct member *member,
                              profile_path_id path)
{
    const struct profile_metric *calls = profile_find_metric(facts->job, "calls");
    const struct profile_series *series =
        calls ? profile_find_series(calls, path, PROFILE_ROOT) : NULL;
    return !series || series->run_count != 1 ||
           profile_series_run(series, 0).first != member->state->rank ||
           profile_series_run(series, 0).last != member->state->rank;
}

/* Another member, if the call was one too many; else NULL. */
static const struct member *find_witness(const struct facts *facts, const struct members *members,
                                         const struct member *member, uint64_t position)
{
    const profile *job = facts->job;
    const struct record_collective *call = members_collective(member->view, position);
    const struct member *witness = members_at(members, member == members_at(members, 0));
    const struct record_collective *theirs = members_collective(witness->view, position);
    if (!theirs || theirs->path == call->path || call->root == member->view->rank ||
        is_made_by_others(facts, member, call->path))
        return NULL;
    profile_path_id own = line_of(job, member, position), usual = line_of(job, witness, position);
    uint64_t next = position + 1;
    while (own && line_of(job, member, next) == own)
        next++;
    if (!own || !usual || line_of(job, member, next) != usual)
        return NULL;
    for (size_t i = 0; i < members->list->len; i++)
        if (members_at(members, i) != member &&
            line_of(job, members_at(members, i), position) != usual)
            return NULL;
    return witness;
}

struct extra {
    const struct member *member, *witness;
    uint64_t position;
};

/* The earliest of the lowest rank. */
static void find_extra(const struct facts *facts, const struct members *members, struct extra *best)
{
    for (size_t i = 0; members->list->len >= LEAST_MEMBERS && i < members->list->len; i++) {
        const struct member *member = members_at(members, i);
        if (best->member && best->member->state <= member->state)
            continue;
        for (size_t back = member->view->common->recent_count; back-- > 0;) {
            uint64_t position = member->view->common->entered - back;
            const struct member *witness = members_collective(member->view, position)
                                               ? find_witness(facts, members, member, position)
                                               : NULL;
            if (witness) {
                *best = (struct extra){member, witness, position};
                break;
            }
        }
    }
}

static void find(const struct facts *facts, GPtrArray *findings)
{
    struct extra best = {0};
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, facts->communicators);
    for (void *members; g_hash_table_iter_next(&iterator, NULL, &members);)
        if (!members_collide(members))
            find_extra(facts, members, &best);
    if (!best.member)
        return;
    struct finding *found = rule_found(findings, FINDING_INFERRED);
    found->path = members_collective(best.witness->view, best.position)->path;
    rule_blame(found, best.member->state->rank,
               members_collective(best.member->view, best.position)->path);
    finding_set(found, "position", (int64_t)best.position);
}

static void describe(const struct facts *facts, struct finding *found)
{
    g_autofree char *own = words_call(facts->job, finding_suspect(found, 0)->path);
    g_autofree char *usual = words_call(facts->job, found->path);
    rule_reason(found, 0,
                "seems to have made a collective call that the others did not: %s. It was matched "
                "with their %s, which this rank reached only afterwards.",
                own, usual);
}

const struct rule extra_collective_rule = {find, describe};
