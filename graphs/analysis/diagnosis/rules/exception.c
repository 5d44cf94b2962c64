/* An exception took a rank off the way that the others go: a destructor or a handler made a call
 * that they do not expect, or the rank skipped one that they need. Programs also throw to steer,
 * so one that every rank threw is never a cause, and one that is routine seldom. */
#include "graphs/analysis/diagnosis/rules.h"

#include "graphs/analysis/diagnosis/activity.h"
#include "graphs/analysis/diagnosis/exceptions.h"
#include "graphs/analysis/diagnosis/mismatches.h"
#include "graphs/analysis/diagnosis/raises.h"
#include "graphs/analysis/diagnosis/stalls.h"

/* A skipped call holds up the thrower's neighbours, and soon the thrower. */
enum { FEW_CALLS = RECORD_RECENT_CALLS - 1 };

/* Ranks agree on an error in one or two collectives. */
enum { CALLS_TO_AGREE = 2 };

/* How often one call must have followed another. */
enum { LEAST_HABIT = 3 };

enum link {
    LINK_UNWINDING, /* a destructor made `call` */
    LINK_SKIPPED,   /* the rank left out `call` */
    LINK_AGREED,    /* all ranks gave up, right after `call` */
    LINK_STALLED,   /* the rank has been stuck outside MPI since */
    LINK_UNKNOWN,   /* it is only recent */
};

struct lead {
    const struct rank_state *state;
    const struct record_exception *exception;
    enum link link;
    profile_path_id call;
};

/* Whether the rank is blocked outside MPI, with at most one call since the throw. */
static bool has_stalled_since(const struct rank_state *state,
                              const struct record_exception *exception)
{
    const struct profile_thread *thread = state->thread;
    return !state->call && state->sighting && state->sighting->state == RECORD_SIGHTING_BLOCKED &&
           state->idle_ns >= STALL_NS && thread && thread->recent_count >= 2 &&
           exception->thrown > thread->recent[thread->recent_count - 2].end;
}

static const struct record_exception *exception_of(const struct rank_state *state)
{
    const struct record_exception *own =
        state->thread ? exception_of_thread(state->record, state->thread->tid) : NULL;
    /* Outside MPI, any of its threads may hold the rank up. */
    struct profile_entries all = profile_rank_entries(state->record, RECORD_EXCEPTIONS);
    for (size_t i = 0; i < all.count; i++) {
        const struct record_exception *other = (const struct record_exception *)all.start + i;
        if (!exception_is_python(other) && has_stalled_since(state, other) &&
            (!own || other->thrown > own->thrown))
            own = other;
    }
    return own;
}

static bool involves_others(const profile *job, profile_path_id call)
{
    enum record_call_class class = path_call_class(job, call);
    return class >= RECORD_CALL_SEND && class <= RECORD_CALL_ONE_SIDED;
}

/* How many of the thread's recent calls came before the throw. */
static size_t count_before(const struct lead *lead)
{
    const struct profile_thread *thread = lead->state->thread;
    uint64_t forgotten = thread->call_count - thread->recent_count;
    return MIN(MAX(lead->exception->call_count, forgotten) - forgotten, thread->recent_count);
}

static bool is_unwinding(const struct lead *lead, const struct record_call *call)
{
    return !lead->exception->caught || call->start < lead->exception->caught;
}

/* Of those that are still on record; may be NULL. */
static const struct record_call *first_call_since(const profile *job, const struct lead *lead)
{
    const struct profile_thread *thread = lead->state->thread;
    for (size_t i = count_before(lead); i < thread->recent_count; i++) {
        const struct record_call *call = &thread->recent[i];
        if (involves_others(job, call->path) ||
            (path_call_class(job, call->path) == RECORD_CALL_FINALIZE && is_unwinding(lead, call)))
            return call;
    }
    return NULL;
}

/* The call that had always followed the last one before the throw, and this time did not. */
static profile_path_id find_broken_habit(const profile *job, const struct lead *lead)
{
    const struct profile_thread *thread = lead->state->thread;
    const struct record_call *recent = thread->recent;
    size_t before = count_before(lead), times = 0;
    profile_path_id usual = PROFILE_ROOT;
    for (size_t i = 0; i + 1 < before; i++) {
        if (recent[i].path != recent[before - 1].path)
            continue;
        if (times++ && recent[i + 1].path != usual)
            return PROFILE_ROOT;
        usual = recent[i + 1].path;
    }
    /* A call that follows itself ends with its loop. */
    bool is_broken = times >= LEAST_HABIT && before < thread->recent_count &&
                     recent[before].path != usual && recent[before - 1].path != usual;
    return is_broken && path_is_needed_by_others(job, usual) ? usual : PROFILE_ROOT;
}

static const struct profile_path *step_at_depth(const profile *job, profile_path_id path,
                                                uint32_t depth)
{
    const struct profile_path *step = profile_path_at(job, path);
    while (step->depth > depth)
        step = profile_path_at(job, step->parent);
    return step;
}

/* Where the function that caught the exception makes a call, itself or through others. */
enum whereabouts { ELSEWHERE, IN_TRY_BLOCK, AFTER_HANDLER };

static enum whereabouts locate(const profile *job, const struct record_exception *exception,
                               profile_path_id call)
{
    const struct profile_path *handler = profile_path_at(job, exception->catch_path);
    const struct profile_path *thrower = step_at_depth(job, exception->latest.path, handler->depth);
    const struct profile_path *caller = step_at_depth(job, call, handler->depth);
    if (!handler->frame || !thrower->frame || !caller->frame || caller->parent != thrower->parent ||
        caller->frame->routine != thrower->frame->routine)
        return ELSEWHERE;
    if (caller == thrower)
        return IN_TRY_BLOCK;
    if (caller->frame->line <= thrower->frame->line)
        return ELSEWHERE;
    return caller->frame->line < handler->frame->line ? IN_TRY_BLOCK : AFTER_HANDLER;
}

/* Whether the rank had made that call before it threw, so that both lie in one loop. */
static bool was_under_way(const profile *job, const struct lead *lead, profile_path_id call)
{
    const struct profile_metric *first_seen = profile_find_metric(job, "first_seen");
    int64_t first = first_seen
                        ? profile_series_value(profile_find_series(first_seen, call, PROFILE_ROOT),
                                               lead->state->rank)
                        : 0;
    return first > 0 && (uint64_t)first < lead->exception->thrown;
}

/* By how many calls the rank is behind the busiest. */
static int64_t shortfall(const struct profile_series *series, int32_t rank)
{
    int64_t most = 0;
    for (size_t i = 0; i < series->run_count; i++)
        most = MAX(most, profile_series_run(series, i).value);
    return most - profile_series_value(series, rank);
}

/* How well a call fits as the one that was skipped; 0 if not at all. Long after the throw, or past
 * the handler, the rank must be behind by just what its throws account for. The only rank that
 * makes a call is behind nobody, and must have stalled at once. */
static int rate_as_skipped(const profile *job, const struct lead *lead,
                           const struct profile_series *series, uint64_t since)
{
    enum whereabouts where = locate(job, lead->exception, series->path);
    if (where == ELSEWHERE || !involves_others(job, series->path))
        return 0;
    int64_t behind = shortfall(series, lead->state->rank);
    bool is_exact = behind > 0 && behind == lead->exception->latest.times;
    bool is_only_caller = series->run_count == 1 &&
                          profile_series_run(series, 0).first == profile_series_run(series, 0).last;
    bool is_recent = !exception_is_routine(lead->exception) &&
                     (behind ? since <= FEW_CALLS : is_only_caller && since <= CALLS_TO_AGREE);
    bool fits = where == IN_TRY_BLOCK ? is_exact || is_recent
                                      : is_exact && was_under_way(job, lead, series->path);
    return fits * (1 + is_exact + 2 * path_is_needed_by_others(job, series->path) +
                   4 * (where == IN_TRY_BLOCK));
}

static bool is_awaited(const struct facts *facts, profile_path_id call)
{
    for (size_t i = 0; i < facts->count; i++)
        if (facts->states[i].call && facts->states[i].call->path == call)
            return true;
    return false;
}

static profile_path_id find_skipped(const struct facts *facts, const struct lead *lead,
                                    uint64_t since)
{
    const profile *job = facts->job;
    const struct profile_metric *calls = profile_find_metric(job, "calls");
    profile_path_id best =
        exception_is_routine(lead->exception) ? PROFILE_ROOT : find_broken_habit(job, lead);
    int best_rate = best ? INT_MAX : 0;
    for (size_t i = 0; calls && i < profile_series_count(calls); i++) {
        int rate = rate_as_skipped(job, lead, profile_series_at(calls, i), since);
        rate += rate && is_awaited(facts, profile_series_at(calls, i)->path) ? rate + 1 : 0;
        if (rate > best_rate) {
            best_rate = rate;
            best = profile_series_at(calls, i)->path;
        }
    }
    return best;
}

/* Whether the job's trouble is one of calls that do not fit, with this rank among them. */
static bool is_entangled(const struct facts *facts, const struct rank_state *state)
{
    for (guint i = 0; i < facts->mismatches->len; i++)
        if (!mismatch_at(facts, i)->is_outlived)
            return true;
    if (facts->failures->len)
        return ((const struct rank_state *)facts->failures->pdata[0])->record->header.ending.kind ==
               RECORD_ENDING_MPI_ERROR;
    for (guint s = 0; (state->call || state->fate == FATE_FINISHED) && s < facts->stalls->len; s++)
        for (guint i = 0; i < stall_at(facts, s)->knot->len; i++)
            if (g_array_index(stall_at(facts, s)->knot, uint32_t, i) == state - facts->states)
                return true;
    return false;
}

/* Whether every rank ended on purpose and in the same place, or was about to. */
static bool have_all_given_up(const struct facts *facts)
{
    if (facts->situation == JOB_BAD_STATUS)
        return rankset_count(facts->bad_status) == facts->count;
    for (guint i = 0; i < facts->failures->len; i++) {
        const struct rank_state *first = facts->failures->pdata[0];
        const struct rank_state *failed = facts->failures->pdata[i];
        if (failed->fate != FATE_ABORTED ||
            failed->record->header.ending.kind == RECORD_ENDING_MPI_ERROR ||
            failed->record->header.ending.path != first->record->header.ending.path)
            return false;
    }
    return facts->failures->len > 1;
}

static bool find_link(const struct facts *facts, struct lead *lead)
{
    const profile *job = facts->job;
    const struct record_exception *exception = lead->exception;
    if (facts->situation == JOB_STUCK && has_stalled_since(lead->state, exception)) {
        lead->link = LINK_STALLED;
        return !exception_is_routine(exception);
    }
    uint64_t since = exception_calls_since(job, lead->state->record, exception);
    const struct record_call *first = since <= FEW_CALLS ? first_call_since(job, lead) : NULL;
    lead->call = first ? first->path : PROFILE_ROOT;
    if (!is_entangled(facts, lead->state)) {
        lead->link = LINK_AGREED;
        return first && first->arguments.position && since <= CALLS_TO_AGREE &&
               !exception_is_routine(exception) && !exception_of_ending(job, lead->state->record) &&
               have_all_given_up(facts);
    }
    lead->link = LINK_UNWINDING;
    if (first && is_unwinding(lead, first))
        return !exception_is_routine(exception) || !first->end;
    lead->call = find_skipped(facts, lead, since);
    lead->link = lead->call ? LINK_SKIPPED : LINK_UNKNOWN;
    return lead->call || (since <= 1 && lead->state->call && !exception_is_routine(exception) &&
                          locate(job, exception, lead->state->call->path) != ELSEWHERE);
}

/* For each path of a throw, how many ranks last threw there. */
static GHashTable *count_throwers(const struct facts *facts)
{
    GHashTable *counts = g_hash_table_new(NULL, NULL);
    for (size_t i = 0; i < facts->count; i++) {
        const struct record_exception *exception = exception_of(&facts->states[i]);
        void *key = exception ? GUINT_TO_POINTER(exception->latest.path) : NULL;
        gsize count = GPOINTER_TO_SIZE(g_hash_table_lookup(counts, key));
        g_hash_table_insert(counts, key, GSIZE_TO_POINTER(count + 1));
    }
    return counts;
}

static void add(const struct facts *facts, GPtrArray *findings, const struct lead *lead)
{
    struct finding *found = NULL;
    for (guint i = 0; i < findings->len; i++) {
        const struct lead *other = ((struct finding *)findings->pdata[i])->details;
        if (other->link == lead->link && other->call == lead->call &&
            other->exception->latest.path == lead->exception->latest.path)
            found = findings->pdata[i];
    }
    if (!found) {
        found =
            rule_found(findings, lead->link == LINK_UNWINDING ? FINDING_PROVEN : FINDING_INFERRED);
        found->details = memcpy(g_new(struct lead, 1), lead, sizeof *lead);
        found->role = lead->link == LINK_UNKNOWN ? FINDING_NOTE : FINDING_CAUSE;
    }
    finding_blame(found, lead->state->rank, lead->exception->latest.path)->exception =
        exception_json(facts->job, lead->exception);
}

static int by_time(const void *first, const void *second)
{
    const struct lead *a = first, *b = second;
    uint64_t one = a->state->record->header.start_unix_ns + a->exception->thrown;
    uint64_t other = b->state->record->header.start_unix_ns + b->exception->thrown;
    return (one > other) - (one < other);
}

static void find(const struct facts *facts, GPtrArray *findings)
{
    g_autoptr(GHashTable) throwers = count_throwers(facts);
    g_autoptr(GArray) leads = g_array_new(false, false, sizeof(struct lead));
    for (size_t i = 0; i < facts->count; i++) {
        struct lead lead = {.state = &facts->states[i],
                            .exception = exception_of(&facts->states[i])};
        if (lead.exception && lead.exception->latest.path &&
            GPOINTER_TO_SIZE(g_hash_table_lookup(
                throwers, GUINT_TO_POINTER(lead.exception->latest.path))) < facts->count)
            g_array_append_val(leads, lead);
    }
    /* The latest are the likeliest. Each costs a pass over the job. */
    g_array_sort(leads, by_time);
    for (guint i = leads->len - MIN(leads->len, SUSPECT_LIMIT); i < leads->len; i++)
        if (find_link(facts, &g_array_index(leads, struct lead, i)))
            add(facts, findings, &g_array_index(leads, struct lead, i));
}

static void give_reason(const struct facts *facts, struct finding *found, size_t index)
{
    const profile *job = facts->job;
    const struct lead *lead = found->details;
    const struct record_exception *exception = exception_of(rule_suspect(facts, found, index));
    g_autofree char *thrown = exception_describe(job, exception);
    g_autofree char *caught = words_in_own_code(job, exception->catch_path);
    g_autofree char *call = words_call(job, lead->call);
    switch (lead->link) {
    case LINK_UNWINDING:
        rule_reason(found, index,
                    "%s. While that unwound the stack, it called %s, out of step with "
                    "the ranks that did not throw.",
                    thrown, call);
        break;
    case LINK_SKIPPED:
        rule_reason(found, index, "%s and caught it%s, and so seems to have skipped %s.", thrown,
                    caught, call);
        break;
    case LINK_AGREED:
        rule_reason(found, index,
                    "%s and caught it%s. That is likely why the ranks gave up after %s.", thrown,
                    caught, call);
        break;
    case LINK_STALLED: {
        g_autofree char *activity = activity_describe(facts, rule_suspect(facts, found, index));
        rule_reason(found, index,
                    "%s. Before that, one of its threads %s%s%s, which is the likely cause.",
                    activity, thrown, exception->caught ? " and caught it" : "", caught);
        break;
    }
    default:
        rule_reason(found, index, "%s and caught it%s, just before its last call.", thrown, caught);
    }
}

static void describe(const struct facts *facts, struct finding *found)
{
    for (guint i = 0; i < found->suspects->len; i++)
        give_reason(facts, found, i);
}

const struct rule exception_rule = {find, describe};
