/* A collective in which what is sent is not what is received: the types differ, or a rank's two
 * sides differ in size, or the counts of a v-form do not agree. Sides are compared in their first
 * and their last collective, and sizes in the last. It is the cause if the job failed or stalled in
 * that collective. */
#include "graphs/analysis/diagnosis/rules.h"

#include <inttypes.h>

#include "graphs/analysis/diagnosis/failures.h"
#include "graphs/analysis/diagnosis/mismatches.h"
#include "graphs/analysis/diagnosis/misuses.h"
#include "graphs/analysis/diagnosis/signatures.h"
#include "graphs/model/sites.h"

/* Of the signatures in one collective, so many are compared. */
enum { KIND_LIMIT = 8 };

/* So many collectives of a communicator are looked up in the midst of other members' sides. */
enum { LOOK_UP_LIMIT = 16 };

/* Neighbours with the same sides are judged once: a part stands for `count` members in a row. */
struct part {
    uint64_t position;
    const struct member *member;
    size_t count;
    const struct record_side *side;
};

/* The parts of one collective. */
struct meeting {
    const struct members *members;
    GPtrArray *sends, *receives; /* of const struct part */
};

enum fault_kind { FAULT_NONE, FAULT_TYPES, FAULT_BLOCKS, FAULT_PAIR, FAULT_COUNTS };

struct fault {
    enum fault_kind kind;
    struct part send, receive;
    bool is_receiver_odd;
    uint64_t sent, expected; /* bytes; between all members, for FAULT_COUNTS and all-to-all */
};

static const struct part *part_at(const GPtrArray *parts, guint index)
{
    return parts->pdata[index];
}

static size_t count_members(const GPtrArray *parts)
{
    size_t count = 0;
    for (guint i = 0; i < parts->len; i++)
        count += part_at(parts, i)->count;
    return count;
}

static bool is_by_peer(const struct part *part)
{
    return part->side->flags & RECORD_BY_PEER;
}

static bool is_sized(const struct part *part)
{
    return part->side->last == part->position;
}

/* ---- Types ---- */

static struct type_clash compare(const struct part *send, const struct part *receive)
{
    const struct part *block = is_by_peer(send) ? receive : send;
    uint64_t bytes = is_sized(block) && !is_by_peer(block) ? block->side->bytes : 1;
    return signatures_compare(&send->side->signature, &receive->side->signature, bytes);
}

struct kinds {
    size_t count;
    struct kind {
        const struct part *first;
        size_t parts;
    } at[KIND_LIMIT];
};

static struct kinds sort_kinds(const GPtrArray *parts)
{
    struct kinds kinds = {0};
    for (guint i = 0; i < parts->len; i++) {
        const struct record_signature *own = &part_at(parts, i)->side->signature;
        size_t k = 0;
        while (k < kinds.count &&
               memcmp(&kinds.at[k].first->side->signature, own, sizeof *own) != 0)
            k++;
        if (k == kinds.count && k < KIND_LIMIT)
            kinds.at[kinds.count++].first = part_at(parts, i);
        if (k < KIND_LIMIT)
            kinds.at[k].parts += part_at(parts, i)->count;
    }
    return kinds;
}

/* How many parts have a type that matches. */
static size_t count_matches(const struct part *part, const struct kinds *kinds)
{
    size_t count = 0;
    for (size_t k = 0; k < kinds->count; k++)
        count += compare(part, kinds->at[k].first).element ? 0 : kinds->at[k].parts;
    return count;
}

static bool is_all_to_all(const struct part *send, const struct part *receive)
{
    return is_by_peer(send) && is_by_peer(receive) && !(send->side->flags & RECORD_RECEIVES);
}

/* Whether the other side of every member has a type that differs. That alone proves it of an
 * all-to-all with counts, where it is not known who has data for whom. */
static bool clashes_with_all(const struct meeting *meeting, const struct part *part,
                             const struct kinds *others)
{
    int64_t count = 0;
    for (size_t k = 0; k < others->count; k++) {
        const struct part *other = others->at[k].first;
        count += compare(part, other).element ? (int64_t)others->at[k].parts : 0;
    }
    return count >= meeting->members->size;
}

static struct fault check_types(const struct meeting *meeting)
{
    struct kinds sends = sort_kinds(meeting->sends), receives = sort_kinds(meeting->receives);
    for (size_t s = 0; s < sends.count; s++) {
        for (size_t r = 0; r < receives.count; r++) {
            const struct part *send = sends.at[s].first, *receive = receives.at[r].first;
            if (!compare(send, receive).element ||
                (is_all_to_all(send, receive) && !clashes_with_all(meeting, send, &receives) &&
                 !clashes_with_all(meeting, receive, &sends)))
                continue;
            size_t like_sent = count_matches(send, &sends) + count_matches(send, &receives);
            size_t like_received =
                count_matches(receive, &sends) + count_matches(receive, &receives);
            return (struct fault){FAULT_TYPES, *send, *receive, like_received < like_sent, 0, 0};
        }
    }
    return (struct fault){0};
}

/* ---- Sizes ---- */

/* A rank's own two sides, where each has one count. Both lists are in the order of the members. */
static struct fault check_blocks(const struct meeting *meeting)
{
    guint s = 0;
    for (guint r = 0; r < meeting->receives->len; r++) {
        const struct part *receive = part_at(meeting->receives, r);
        while (s < meeting->sends->len && part_at(meeting->sends, s)->member < receive->member)
            s++;
        const struct part *send = s < meeting->sends->len ? part_at(meeting->sends, s) : NULL;
        if (send && send->member == receive->member && is_sized(send) && is_sized(receive) &&
            !is_by_peer(send) && !is_by_peer(receive) && send->side->bytes != receive->side->bytes)
            return (struct fault){FAULT_BLOCKS,        *send, *receive, true, send->side->bytes,
                                  receive->side->bytes};
    }
    return (struct fault){0};
}

/* Bytes, and the two moments of format_messages.h. */
struct sums {
    uint64_t bytes;
    uint32_t moments[2];
};

/* By the parts' own ranks, or by those of their peers. False unless every member's is known. */
static bool add_up(const struct meeting *meeting, const GPtrArray *parts, bool by_own_rank,
                   struct sums *sums)
{
    *sums = (struct sums){0};
    for (guint i = 0; i < parts->len; i++) {
        const struct part *part = part_at(parts, i);
        if (!is_sized(part))
            return false;
        for (size_t m = 0; m < part->count; m++) {
            uint32_t rank = (uint32_t)part->member[m].view->rank,
                     bytes = (uint32_t)part->side->bytes;
            sums->bytes += part->side->bytes;
            sums->moments[0] += by_own_rank ? bytes * rank : part->side->moments[0];
            sums->moments[1] += by_own_rank ? bytes * rank * rank : part->side->moments[1];
        }
    }
    return (int64_t)count_members(parts) == meeting->members->size;
}

static bool sums_differ(struct sums a, struct sums b)
{
    return a.bytes != b.bytes || a.moments[0] != b.moments[0] || a.moments[1] != b.moments[1];
}

/* Finds the part of the one member whose count would explain the whole difference. Else it gives
 * the first. */
static bool single_out(const GPtrArray *parts, struct sums a, struct sums b, struct part *found)
{
    uint32_t bytes = (uint32_t)(a.bytes - b.bytes);
    for (guint i = 0; bytes && i < parts->len; i++)
        for (*found = *part_at(parts, i); found->count; found->count--, found->member++) {
            uint32_t rank = (uint32_t)found->member->view->rank;
            if (a.moments[0] - b.moments[0] == bytes * rank &&
                a.moments[1] - b.moments[1] == bytes * rank * rank)
                return true;
        }
    *found = *part_at(parts, 0);
    return false;
}

/* Each of `lists` has a count for every member, which must be that of the member's own block. */
static struct fault check_lists(const struct meeting *meeting, const GPtrArray *blocks,
                                const GPtrArray *lists)
{
    struct sums given;
    if (!add_up(meeting, blocks, true, &given))
        return (struct fault){0};
    struct fault fault = {0};
    size_t wrong = 0;
    for (guint i = 0; i < lists->len; i++) {
        const struct part *list = part_at(lists, i);
        struct sums listed = {list->side->bytes, {list->side->moments[0], list->side->moments[1]}};
        if (!is_sized(list) || !is_by_peer(list) || !sums_differ(given, listed))
            continue;
        wrong += list->count;
        if (fault.kind)
            continue;
        struct part block;
        bool is_known = single_out(blocks, given, listed, &block);
        uint64_t own = is_known ? block.side->bytes : given.bytes;
        uint64_t other = own + listed.bytes - given.bytes;
        enum fault_kind kind = is_known ? FAULT_PAIR : FAULT_COUNTS;
        fault = blocks == meeting->sends ? (struct fault){kind, block, *list, false, own, other}
                                         : (struct fault){kind, *list, block, true, other, own};
    }
    if (fault.kind == FAULT_COUNTS || 2 * wrong < count_members(lists))
        fault.is_receiver_odd = lists == meeting->receives;
    return fault;
}

static struct fault check_all_to_all(const struct meeting *meeting)
{
    struct sums from, to, expected_from, expected_to;
    if (!add_up(meeting, meeting->sends, true, &from) ||
        !add_up(meeting, meeting->sends, false, &to) ||
        !add_up(meeting, meeting->receives, false, &expected_from) ||
        !add_up(meeting, meeting->receives, true, &expected_to) ||
        (!sums_differ(from, expected_from) && !sums_differ(to, expected_to)))
        return (struct fault){0};
    struct fault fault = {.sent = from.bytes, .expected = expected_from.bytes};
    bool knows_sender = single_out(meeting->sends, from, expected_from, &fault.send);
    bool knows_receiver = single_out(meeting->receives, to, expected_to, &fault.receive);
    fault.kind = knows_sender && knows_receiver ? FAULT_PAIR : FAULT_COUNTS;
    fault.is_receiver_odd = !knows_sender;
    return fault;
}

/* All members of MPI_Reduce_scatter give the same counts. */
static struct fault check_same_lists(const struct meeting *meeting)
{
    const struct part *first = part_at(meeting->sends, 0);
    struct fault fault = {0};
    size_t wrong = 0;
    for (guint i = 1; is_sized(first) && i < meeting->sends->len; i++) {
        const struct part *part = part_at(meeting->sends, i);
        const struct record_side *a = first->side, *b = part->side;
        if (!is_sized(part) || (a->bytes == b->bytes && a->moments[0] == b->moments[0]))
            continue;
        if (!wrong)
            fault = (struct fault){FAULT_COUNTS, *first, *part, false, a->bytes, b->bytes};
        wrong += part->count;
    }
    fault.is_receiver_odd = 2 * wrong < count_members(meeting->sends);
    return fault;
}

static struct fault check(const struct meeting *meeting)
{
    if (!meeting->sends->len || !meeting->receives->len)
        return (struct fault){0};
    struct fault fault = check_types(meeting);
    const struct part *send = part_at(meeting->sends, 0), *receive = part_at(meeting->receives, 0);
    if (fault.kind)
        return fault;
    if (is_all_to_all(send, receive))
        return check_all_to_all(meeting);
    if (is_by_peer(send))
        return is_by_peer(receive) ? check_same_lists(meeting)
                                   : check_lists(meeting, meeting->receives, meeting->sends);
    return is_by_peer(receive) ? check_lists(meeting, meeting->sends, meeting->receives)
                               : check_blocks(meeting);
}

/* ---- Findings ---- */

static bool is_in(const struct rank_state *state, const struct part *part)
{
    return state->call && state->call->arguments.communicator == part->member->view->common->id &&
           state->call->arguments.position == part->position;
}

static bool has_done_harm(const struct facts *facts, const struct fault *fault)
{
    if (facts->failures->len)
        return is_in(failures_first(facts), &fault->send);
    const struct members *members =
        members_find(facts->communicators, fault->send.member->view->common->id);
    for (size_t i = 0; facts->outcome == OUTCOME_HUNG && i < members->list->len; i++)
        if (members_at(members, i)->view->common->entered < fault->send.position)
            return false;
    for (size_t i = 0; facts->outcome == OUTCOME_HUNG && i < members->list->len; i++)
        if (is_in(members_at(members, i)->state, &fault->send))
            return true;
    return false;
}

static void add(const struct facts *facts, GPtrArray *findings, struct fault fault)
{
    const struct part *odd = fault.is_receiver_odd ? &fault.receive : &fault.send;
    const struct part *other = fault.is_receiver_odd ? &fault.send : &fault.receive;
    struct finding *found = misuses_found_at(facts->job, findings, FINDING_PROVEN, odd->side->path);
    if (!found)
        return;
    rankset_add(found->ranks, odd->member->state->rank);
    rankset_add(found->ranks, other->member->state->rank);
    bool is_cause = has_done_harm(facts, &fault);
    if (found->details && (found->role == FINDING_CAUSE || !is_cause))
        return;
    g_free(found->details);
    *(struct fault *)(found->details = g_new(struct fault, 1)) = fault;
    finding_set(found, "position", value_bounded(odd->position));
    found->role = is_cause ? FINDING_CAUSE : FINDING_MISUSE;
    bool is_one_pair = fault.kind != FAULT_COUNTS;
    if (is_cause && (is_one_pair || !is_all_to_all(&fault.send, &fault.receive)))
        rule_blame(found, odd->member->state->rank, odd->side->path);
    if (is_cause && is_one_pair)
        rule_blame(found, other->member->state->rank, other->side->path);
}

static struct profile_entries sides_of(const struct member *member)
{
    return profile_rank_entries(member->state->record, RECORD_SIGNATURES);
}

/* How many members from `first` on share its sides. */
static size_t count_alike(const struct members *members, size_t first)
{
    const void *sides = sides_of(members_at(members, first)).start;
    size_t end = first + 1;
    while (end < members->list->len && sides_of(members_at(members, end)).start == sides)
        end++;
    return end - first;
}

/* The first or the last collective of a side, for all members that share it. */
struct occasion {
    uint64_t position;
    const struct record_side *side;
    const GArray *rows; /* of struct part, with only their members */
};

static int compare_occasions(const void *first, const void *second)
{
    const struct occasion *a = first, *b = second;
    return (a->position > b->position) - (a->position < b->position);
}

static void add_occasions(GArray *occasions, uint64_t id, uint64_t limit,
                          struct profile_entries entries, const GArray *rows)
{
    const struct record_side *sides = entries.start;
    for (size_t s = 0; s < entries.count; s++) {
        const struct record_side *side = &sides[s];
        if (side->communicator == id && side->first <= limit)
            g_array_append_vals(occasions, &(struct occasion){side->first, side, rows}, 1);
        if (side->communicator == id && side->last <= limit && side->last > side->first)
            g_array_append_vals(occasions, &(struct occasion){side->last, side, rows}, 1);
    }
}

/* Those up to `limit`, by position. `by_sides` gets their rows. */
static GArray *list_occasions(const struct members *members, uint64_t limit, GHashTable *by_sides)
{
    GArray *occasions = g_array_new(false, false, sizeof(struct occasion));
    for (size_t i = 0, count; i < members->list->len; i += count) {
        const struct member *member = members_at(members, i);
        struct profile_entries entries = sides_of(member);
        GArray *rows = g_hash_table_lookup(by_sides, entries.start);
        if (!rows) {
            rows = g_array_new(false, false, sizeof(struct part));
            g_hash_table_insert(by_sides, entries.start, rows);
            add_occasions(occasions, members->id, limit, entries, rows);
        }
        count = count_alike(members, i);
        g_array_append_vals(rows, &(struct part){.member = member, .count = count}, 1);
    }
    g_array_sort(occasions, compare_occasions); /* which is stable */
    return occasions;
}

static int compare_parts(const void *first, const void *second)
{
    const struct part *a = first, *b = second;
    return (a->member > b->member) - (a->member < b->member);
}

/* Those at the position of the next occasion, by member. Moves `next` past that position. */
static void list_parts(GArray *parts, const GArray *occasions, guint *next)
{
    const struct occasion *all = (const void *)occasions->data;
    g_array_set_size(parts, 0);
    for (uint64_t position = all[*next].position;
         *next < occasions->len && all[*next].position == position; ++*next)
        for (guint i = 0; i < all[*next].rows->len; i++) {
            const struct part *row = &g_array_index(all[*next].rows, struct part, i);
            g_array_append_vals(
                parts, &(struct part){position, row->member, row->count, all[*next].side}, 1);
        }
    g_array_sort(parts, compare_parts);
}

/* The member's side in the collective of `known`, which is neither its first nor its last: the only
 * one of that function that spans it, if none has given way. Else NULL. */
static const struct record_side *find_spanning(const profile *job, const struct member *member,
                                               const struct part *known)
{
    struct profile_entries entries = sides_of(member);
    const struct record_side *sides = entries.start, *only = NULL;
    for (size_t s = 0; entries.count < RECORD_SIDE_LIMIT && s < entries.count; s++) {
        const struct record_side *side = &sides[s];
        if (side->communicator != member->view->common->id || side->first > known->position ||
            side->last < known->position ||
            words_callee(job, side->path) != words_callee(job, known->side->path))
            continue;
        if (only || side->first == known->position || side->last == known->position)
            return NULL;
        only = side;
    }
    return only && only->path == known->side->path ? only : NULL;
}

static void meeting_add(const struct meeting *meeting, struct part *part)
{
    if (part->side->flags & RECORD_SENDS)
        g_ptr_array_add(meeting->sends, part);
    if (part->side->flags & RECORD_RECEIVES)
        g_ptr_array_add(meeting->receives, part);
}

/* For a member that used another type than usual in the middle of a loop. */
static struct fault check_amid(const profile *job, const struct meeting *meeting,
                               const struct part *known)
{
    const struct members *members = meeting->members;
    g_autofree struct part *parts = g_new(struct part, members->list->len);
    for (size_t i = 0; i < members->list->len; i += parts[i].count) {
        const struct member *member = members_at(members, i);
        parts[i] = (struct part){known->position, member, count_alike(members, i),
                                 find_spanning(job, member, known)};
        if (parts[i].side)
            meeting_add(meeting, &parts[i]);
    }
    return check_types(meeting);
}

static void examine(const struct facts *facts, const struct members *members, uint64_t limit,
                    GPtrArray *findings)
{
    g_autoptr(GHashTable) by_sides =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    g_autoptr(GArray) occasions = list_occasions(members, limit, by_sides);
    g_autoptr(GArray) parts = g_array_new(false, false, sizeof(struct part));
    g_autoptr(GPtrArray) sends = g_ptr_array_new(), receives = g_ptr_array_new();
    const struct meeting meeting = {members, sends, receives};
    for (guint next = 0, look_ups = 0; next < occasions->len;) {
        list_parts(parts, occasions, &next);
        for (guint i = 0; i < parts->len; i++)
            meeting_add(&meeting, &g_array_index(parts, struct part, i));
        struct fault fault = check(&meeting);
        if (!fault.kind && count_members(sends) + count_members(receives) < members->list->len &&
            look_ups++ < LOOK_UP_LIMIT)
            fault = check_amid(facts->job, &meeting,
                               &g_array_index(parts, struct part, parts->len - 1));
        if (fault.kind)
            add(facts, findings, fault);
        g_ptr_array_set_size(sends, 0);
        g_ptr_array_set_size(receives, 0);
    }
}

/* After a mismatch, calls at one position need not belong together. */
static void find(const struct facts *facts, GPtrArray *findings)
{
    /* While ranks work, a copy of a side may hold parts of two calls. */
    if (facts->outcome == OUTCOME_RUNNING && facts->idle_ns < STALL_NS)
        return;
    g_autoptr(GHashTable) mismatches = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < facts->mismatches->len; i++)
        g_hash_table_insert(mismatches, (void *)mismatch_at(facts, i)->members,
                            (void *)mismatch_at(facts, i));
    for (size_t i = 0; i < facts->count; i++) {
        const struct profile_rank *record = facts->states[i].record;
        for (size_t c = 0; c < record->communicator_count; c++) {
            const struct members *members =
                members_find(facts->communicators, record->communicators[c].common->id);
            if (!members || members_at(members, 0)->view != &record->communicators[c] ||
                members_collide(members))
                continue;
            const struct mismatch *mismatch = g_hash_table_lookup(mismatches, members);
            examine(facts, members, mismatch ? mismatch->last_agreed : UINT64_MAX, findings);
        }
    }
}

/* ---- Words ---- */

static char *describe_fault(const profile *job, const struct fault *fault)
{
    const struct part *send = &fault->send, *receive = &fault->receive;
    int32_t from = send->member->state->rank, to = receive->member->state->rank;
    g_autofree char *call = words_call(job, send->side->path);
    g_autofree char *other_call = words_call(job, receive->side->path);
    g_autofree char *elsewhere =
        strcmp(call, other_call) == 0 ? g_strdup("") : g_strconcat(" in ", other_call, NULL);
    g_autofree char *receiver = g_strdup_printf("rank %" PRId32, to);
    g_autofree char *sent = words_count(fault->sent, "byte");
    g_autofree char *expected = words_count(fault->expected, "byte");
    struct type_clash clash = compare(send, receive);
    g_autofree char *place = type_clash_place(&clash);
    if (fault->kind == FAULT_TYPES && from == to)
        return g_strdup_printf("Rank %" PRId32 " told %s to send %s%s, but to receive %s", from,
                               call, clash.sent, place, clash.received);
    if (fault->kind == FAULT_TYPES)
        return g_strdup_printf("Rank %" PRId32 " passed %s%s to %s, but %s %s %s%s", from,
                               clash.sent, place, call, receiver,
                               send->side->flags & RECORD_RECEIVES ? "passed" : "expected",
                               clash.received, elsewhere);
    if (fault->kind == FAULT_BLOCKS)
        return g_strdup_printf("Rank %" PRId32 " told %s to send blocks of %s, but to receive "
                               "blocks of %s",
                               from, call, sent, expected);
    if (fault->kind == FAULT_PAIR && is_all_to_all(send, receive)) {
        g_autofree char *excess = words_count(
            MAX(fault->sent, fault->expected) - MIN(fault->sent, fault->expected), "byte");
        return g_strdup_printf("Rank %" PRId32 " sent %s %s in %s than %s expected from it%s", from,
                               excess, fault->sent > fault->expected ? "more" : "less", call,
                               receiver, elsewhere);
    }
    if (fault->kind == FAULT_PAIR)
        return g_strdup_printf("Rank %" PRId32 " sent %s in %s, but %s expected %s from it%s", from,
                               sent, call, receiver, expected, elsewhere);
    g_autofree char *totals =
        fault->sent == fault->expected
            ? g_strdup("the total is the same, but not each rank's share")
            : g_strdup_printf("%s are sent in all, and %s expected", sent, expected);
    if (is_all_to_all(send, receive))
        return g_strdup_printf("The send counts of %s are not the receive counts that their "
                               "destinations give: %s",
                               call, totals);
    return g_strdup_printf("Rank %" PRId32 " gave %s other counts than the other ranks: %s",
                           fault->is_receiver_odd ? to : from,
                           fault->is_receiver_odd ? other_call : call, totals);
}

static void describe(const struct facts *facts, struct finding *found)
{
    const struct fault *fault = found->details;
    g_autofree char *text = describe_fault(facts->job, fault);
    g_autofree char *communicator = words_communicator(facts->job, fault->send.member->view);
    found->summary = g_strdup_printf("%s (collective #%" PRIu64 " on %s).", text,
                                     fault->send.position, communicator);
    if (found->suspects->len)
        finding_suspect(found, 0)->reason = g_strdup(found->summary);
    if (found->suspects->len > 1)
        rule_reason(found, 1, "is the other end of that transfer.");
}

const struct rule collective_sides_rule = {find, describe};
