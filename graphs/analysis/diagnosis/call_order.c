#include "graphs/analysis/diagnosis/call_order.h"

enum {
    /* The root and the other members often reach one collective through different wrappers. */
    WRAPPER_DEPTH = 3,
    /* A call with more successors than this has no usual one. */
    SUCCESSOR_LIMIT = 8,
    /* What was seen once is not usual. */
    LEAST_PRECEDENTS = 2,
    /* A rank that has gone astray makes few calls before it has to wait. */
    LAST_STEPS = 4,
};

struct successors {
    uint32_t total;
    uint32_t length;
    struct {
        profile_path_id path;
        uint32_t count;
    } list[SUCCESSOR_LIMIT];
};

struct call_order {
    const struct facts *facts;
    GHashTable *successors; /* by path */
};

/* A thread's recent calls, but for polls, whose number depends on timing. */
struct history {
    size_t length;
    const struct record_call *calls[RECORD_RECENT_CALLS];
};

static struct history history_of(const profile *job, const struct profile_thread *thread)
{
    struct history history = {0};
    for (size_t i = 0; thread && i < thread->recent_count; i++)
        if (!(path_call_flags(job, thread->recent[i].path) & RECORD_CALL_POLLS))
            history.calls[history.length++] = &thread->recent[i];
    return history;
}

static struct successors *successors_of(const call_order *learnt, profile_path_id path)
{
    return g_hash_table_lookup(learnt->successors, GUINT_TO_POINTER(path));
}

static uint32_t index_of(const struct successors *successors, profile_path_id path)
{
    uint32_t index = 0;
    while (index < successors->length && successors->list[index].path != path)
        index++;
    return index;
}

static void learn_step(call_order *learnt, profile_path_id from, profile_path_id to)
{
    struct successors *successors = successors_of(learnt, from);
    if (!successors) {
        successors = g_new0(struct successors, 1);
        g_hash_table_insert(learnt->successors, GUINT_TO_POINTER(from), successors);
    }
    successors->total++;
    uint32_t index = index_of(successors, to);
    if (index == SUCCESSOR_LIMIT)
        return;
    successors->length = MAX(successors->length, index + 1);
    successors->list[index].path = to;
    successors->list[index].count++;
}

call_order *call_order_learn(const struct facts *facts)
{
    call_order *learnt = g_new(call_order, 1);
    *learnt = (call_order){facts, g_hash_table_new_full(NULL, NULL, NULL, g_free)};
    for (size_t r = 0; r < facts->count; r++) {
        const struct profile_rank *record = facts->states[r].record;
        profile_rank_use(record, RECORD_THREADS);
        for (size_t t = 0; t < record->thread_count; t++) {
            struct history history = history_of(facts->job, &record->threads[t]);
            for (size_t i = 1; i < history.length; i++)
                learn_step(learnt, history.calls[i - 1]->path, history.calls[i]->path);
        }
    }
    return learnt;
}

void call_order_free(call_order *learnt)
{
    if (learnt)
        g_hash_table_unref(learnt->successors);
    g_free(learnt);
}

/* How often the step to call number `step` was taken; 0 if that is not known. */
static uint32_t times_taken(const call_order *learnt, const struct history *history, size_t step)
{
    const struct successors *successors = successors_of(learnt, history->calls[step - 1]->path);
    uint32_t index = index_of(successors, history->calls[step]->path);
    return index < successors->length ? successors->list[index].count : 0;
}

static bool is_new(const call_order *learnt, const struct history *history, size_t step)
{
    return times_taken(learnt, history, step) == 1;
}

bool call_order_has_rare_step(const call_order *learnt, const struct rank_state *state,
                              size_t times)
{
    struct history history = history_of(learnt->facts->job, state->thread);
    for (size_t i = MAX(history.length, LAST_STEPS + 1) - LAST_STEPS; i < history.length; i++) {
        uint32_t taken = times_taken(learnt, &history, i);
        if (taken && taken <= times)
            return true;
    }
    return false;
}

unsigned call_order_new_steps(const call_order *learnt, const struct rank_state *state)
{
    struct history history = history_of(learnt->facts->job, state->thread);
    unsigned count = 0;
    for (size_t i = 1; i < history.length; i++)
        count += is_new(learnt, &history, i);
    return count;
}

/* Whether `path` can stand for `expected`. PROFILE_ROOT expects any send. */
static bool is_akin(const profile *job, profile_path_id path, profile_path_id expected)
{
    if (expected == PROFILE_ROOT || path == PROFILE_ROOT)
        return path_sends(job, path);
    if (profile_path_at(job, path)->frame != profile_path_at(job, expected)->frame)
        return false;
    for (int i = 0; i < WRAPPER_DEPTH; i++) {
        path = profile_path_at(job, path)->parent;
        expected = profile_path_at(job, expected)->parent;
    }
    return path == expected;
}

static bool has_led_to(const call_order *learnt, profile_path_id from, profile_path_id to)
{
    const struct successors *successors = successors_of(learnt, from);
    return successors && index_of(successors, to) < successors->length;
}

/* Whether call number `step`, or a later one, is known to come after a call on `skipped`. If none
 * is, the rank may be on a detour, with that call still before it. */
static bool is_past(const call_order *learnt, const struct history *history, size_t step,
                    profile_path_id skipped)
{
    for (size_t i = step; i < history->length; i++) {
        bool is_own_step = history->calls[i - 1]->path == skipped && is_new(learnt, history, i);
        if (!is_own_step && has_led_to(learnt, skipped, history->calls[i]->path))
            return true;
    }
    return false;
}

/* Looks at the steps that lead to calls `first` up to `end`. */
static struct shortcut find_shortcut(const call_order *learnt, const struct history *history,
                                     size_t first, size_t end, profile_path_id expected)
{
    const profile *job = learnt->facts->job;
    struct shortcut best = {0};
    for (size_t step = MAX(first, 1); step < end; step++) {
        if (!is_new(learnt, history, step))
            continue;
        struct shortcut shortcut = {.after = history->calls[step - 1]->path};
        const struct successors *successors = successors_of(learnt, shortcut.after);
        for (uint32_t i = 0; i < successors->length; i++) {
            profile_path_id path = successors->list[i].path;
            if (path == history->calls[step]->path || !is_akin(job, path, expected))
                continue;
            /* The way out of a loop of sends is taken only once too. */
            if (!expected && !has_led_to(learnt, path, history->calls[step]->path))
                continue;
            shortcut.precedents += successors->list[i].count;
            shortcut.is_past |= is_past(learnt, history, step, path);
            if (!shortcut.skipped || path == expected)
                shortcut.skipped = path;
        }
        bool is_the_rule =
            shortcut.precedents >= LEAST_PRECEDENTS &&
            3 * (uint64_t)shortcut.precedents >= 2 * (uint64_t)(successors->total - 1);
        if (is_the_rule && shortcut.precedents > best.precedents)
            best = shortcut;
    }
    return best;
}

struct shortcut call_order_past_collective(const call_order *learnt, const struct member *member,
                                           uint64_t position, profile_path_id expected)
{
    struct history history = history_of(learnt->facts->job, member->state->thread);
    size_t first = 0;
    size_t end = history.length;
    for (size_t i = 0; i < end; i++) {
        const struct record_arguments *arguments = &history.calls[i]->arguments;
        if (!arguments->position || arguments->communicator != member->view->common->id)
            continue;
        if (arguments->position < position)
            first = i + 1;
        else
            end = arguments->position == position ? i + 1 : 0;
    }
    return expected ? find_shortcut(learnt, &history, first, end, expected) : (struct shortcut){0};
}

struct shortcut call_order_past_send(const call_order *learnt, const struct rank_state *sender,
                                     const struct rank_state *receiver)
{
    const struct facts *facts = learnt->facts;
    struct history history = history_of(facts->job, sender->thread);
    size_t first = history.length;
    for (; first > 0; first--) {
        const struct record_call *call = history.calls[first - 1];
        if (path_sends(facts->job, call->path) &&
            members_world_rank(facts->communicators, sender, call->arguments.communicator,
                               call->arguments.destination) == receiver->rank)
            break;
    }
    struct shortcut shortcut = find_shortcut(learnt, &history, first, history.length, PROFILE_ROOT);
    return shortcut.is_past ? shortcut : (struct shortcut){0};
}
