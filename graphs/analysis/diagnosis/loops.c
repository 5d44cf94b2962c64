#include "graphs/analysis/diagnosis/loops.h"

#include <math.h>

#include "graphs/model/timeline.h"

enum {
    /* Where no call marks the turns, all earlier rounds together bound the longest one. */
    TIMES_ALL_EARLIER = 2,
    /* A call that recurs so much more rarely belongs to an outer loop, which then still turns. */
    TIMES_RARER = 4,
    /* By this much, a number is not just the largest: the other ranks are done. */
    TIMES_THE_OTHERS = 10000,
};

static struct loop_test read_test(const struct facts *facts, const struct loop *loop,
                                  const struct recurrence *taken)
{
    const struct record_reduction *reduction = taken->reduction;
    int64_t now_ns = loop->circling.now_ns;
    if (recurrence_is_bad(taken))
        return (struct loop_test){taken, LOOP_BAD,
                                  now_ns - (int64_t)MIN(reduction->bad_when, (uint64_t)now_ns),
                                  holdouts_find_bad(facts, reduction->communicator)};
    struct loop_test test = {taken, LOOP_MOVING, 0, holdouts_find(facts, reduction)};
    if (!recurrence_is_still(taken))
        return test;
    /* A flag counts from when the other ranks were done. */
    bool is_flag = test.holdouts.kind == HOLDOUT_FLAG;
    bool has_changed = recurrence_has_changed(taken) || (is_flag && test.holdouts.have_changed);
    test.numbers = has_changed ? LOOP_STILL : LOOP_CONSTANT;
    double life_ns = (double)(now_ns - taken->first_ns);
    double round_ns = test.holdouts.round_ns > 0 ? test.holdouts.round_ns
                                                 : life_ns / (double)MAX(taken->calls, 1);
    double still_ns =
        is_flag ? (double)test.holdouts.steady_ns : round_ns * (reduction->same_results + 1.0);
    test.lasted_ns = (int64_t)MIN(still_ns, life_ns);
    return test;
}

static int weigh(const struct loop_test *test)
{
    return (int)test->numbers * (HOLDOUT_BAD + 1) + (int)test->holdouts.kind;
}

static void choose_test(const struct facts *facts, struct loop *loop)
{
    for (size_t i = 0; i < loop->circling.inner; i++) {
        const struct recurrence *taken = circling_at(&loop->circling, i);
        if (!taken->reduction)
            continue;
        struct loop_test test = read_test(facts, loop, taken), lesser = test;
        if (weigh(&test) > weigh(&loop->test)) {
            lesser = loop->test;
            loop->test = test;
        }
        g_clear_pointer(&lesser.holdouts.list, g_array_unref);
    }
}

static bool communicates(const profile *job, const struct circling *circling)
{
    for (size_t i = 0; i < circling->inner; i++) {
        enum record_call_class class = path_call_class(job, circling_at(circling, i)->path);
        if (class >= RECORD_CALL_SEND && class <= RECORD_CALL_START && class != RECORD_CALL_PROBE)
            return true;
    }
    return false;
}

static bool has_rarer_call(const struct circling *circling, const struct recurrence *than)
{
    for (size_t i = 0; i < circling->inner; i++) {
        const struct recurrence *taken = circling_at(circling, i);
        if (taken->calls > 1 && taken->calls < than->calls / TIMES_RARER &&
            taken->first_ns < than->first_ns + (circling->now_ns - than->first_ns) / 2)
            return true;
    }
    return false;
}

static bool stands_far_out(const struct holdouts *holdouts)
{
    if (holdouts->kind != HOLDOUT_EXTREME)
        return holdouts->kind != HOLDOUT_NONE;
    double own = fabs(holdouts_at(holdouts, 0)->reduction->inputs[holdouts->number]);
    return MAX(own, holdouts->others) >= TIMES_THE_OTHERS * MIN(own, holdouts->others);
}

/* A residual that still falls may travel in any collective that is not on record as a reduction. */
static bool hides_numbers(const profile *job, const struct circling *circling)
{
    for (size_t i = 0; i < circling->inner; i++) {
        const struct recurrence *taken = circling_at(circling, i);
        enum record_call_class class = path_call_class(job, taken->path);
        if ((class == RECORD_CALL_COLLECTIVE || class == RECORD_CALL_START) && !taken->reduction &&
            !g_str_equal(words_callee(job, taken->path), "MPI_Barrier"))
            return true;
    }
    return false;
}

/* A flag that most ranks have yet to set stands still in any long solve. */
static bool is_common_flag(const struct loop_test *test)
{
    const struct record_reduction *reduction = test->taken->reduction;
    bool is_time_step =
        reduction->flags & RECORD_REDUCTION_IS_REAL && reduction_takes_least(reduction);
    return test->numbers == LOOP_STILL && !test->holdouts.kind && !is_time_step &&
           reduction->results[0] == floor(reduction->results[0]);
}

/* An overdue turn may only be a long solve, or the end of a phase within a time loop. */
static void judge_by_turns(const profile *job, struct loop *loop)
{
    const struct loop_test *test = &loop->test;
    bool moves = circling_moves(&loop->circling);
    loop->lasted_ns = circling_turn_ns(&loop->circling);
    /* Numbers that were the same in turns that ended do not keep this one going. */
    if (test->numbers >= LOOP_STILL)
        loop->is_sure = (test->numbers == LOOP_BAD || !moves) && !is_common_flag(test) &&
                        test->lasted_ns >= loop->lasted_ns / 2;
    else
        loop->is_sure = !moves && !hides_numbers(job, &loop->circling) &&
                        circling_has_clear_turns(&loop->circling, job);
}

/* With no earlier turn to compare. False if there is not even a doubt. */
static bool judge_by_numbers(struct loop *loop)
{
    const struct loop_test *test = &loop->test;
    const struct holdouts *holdouts = &test->holdouts;
    if (test->lasted_ns < CIRCLING_LEAST_NS || circling_moves(&loop->circling) ||
        test->taken->longest_pause_ns > test->lasted_ns / 2 ||
        has_rarer_call(&loop->circling, test->taken))
        return false;
    loop->lasted_ns = test->lasted_ns;
    bool is_alone = loop->circling.inner == 1;
    if (test->numbers == LOOP_BAD) {
        loop->is_sure = is_alone || recurrence_has_changed(test->taken);
    } else if (test->numbers == LOOP_CONSTANT) {
        if (holdouts->kind != HOLDOUT_FLAG)
            return false;
        /* Rank 0 often keeps the time for all. */
        loop->is_sure =
            is_alone && !holdouts->are_rank_numbers && holdouts_at(holdouts, 0)->state->rank != 0;
    } else {
        int64_t same = holdouts->kind == HOLDOUT_FLAG ? holdouts->least_same
                                                      : test->taken->reduction->same_results;
        /* A time step may grow to its limit, and a count may settle. */
        const struct record_reduction *reduction = test->taken->reduction;
        bool is_residual = reduction->flags & RECORD_REDUCTION_IS_REAL &&
                           (reduction->results[0] == 0) == reduction_takes_least(reduction);
        if (!is_residual && !stands_far_out(holdouts))
            return false;
        loop->is_sure =
            same / TIMES_ALL_EARLIER >= test->taken->calls - same && stands_far_out(holdouts);
    }
    return true;
}

static bool takes_part(const struct facts *facts, const struct loop *loop,
                       const struct rank_state *state)
{
    if (loop->test.taken && members_view(state, loop->test.taken->reduction->communicator))
        return true;
    g_auto(rank_circling) circling = {0};
    circling_read(&circling, facts->job, state->record);
    return circling_is_overdue(&circling) && !circling_moves(&circling);
}

/* A rank that works on something else may yet end the loop. False if one makes calls for that. */
static bool gather_ranks(const struct facts *facts, struct loop *loop)
{
    for (const struct rank_state *state = facts->states; state < facts->states + facts->count;
         state++) {
        if (!circling_is_active(state->record))
            loop->is_sure &= state->call || state->fate == FATE_FINISHED;
        else if (state == loop->witness || takes_part(facts, loop, state))
            rankset_add(loop->ranks, state->rank);
        else
            return false;
    }
    return true;
}

static bool fill_in(const struct facts *facts, struct loop *loop)
{
    struct circling *circling = &loop->circling;
    circling_read(circling, facts->job, loop->witness->record);
    if (!communicates(facts->job, circling))
        return false;
    choose_test(facts, loop);
    if (circling->outer) {
        if (!circling_is_overdue(circling))
            return false;
        judge_by_turns(facts->job, loop);
    }
    /* The numbers may have gone wrong long after some phase ended. */
    struct loop by_numbers = *loop;
    by_numbers.circling.outer = NULL;
    if (!loop->is_sure && judge_by_numbers(&by_numbers) &&
        (!circling->outer || (by_numbers.is_sure && loop->test.numbers != LOOP_CONSTANT)))
        *loop = by_numbers;
    const struct loop_test *test = &loop->test;
    if (!loop->lasted_ns || (circling->outer && !loop->is_sure && test->numbers == LOOP_CONSTANT))
        return false;
    loop->has_culprits = test->numbers == LOOP_CONSTANT ? loop->is_sure && !circling->outer
                         : loop->is_sure                ? test->holdouts.kind != HOLDOUT_NONE
                                                        : stands_far_out(&test->holdouts);
    int64_t start_ns = facts->course ? facts->course->starts[loop->witness - facts->states] : 0;
    loop->since_ns = MAX(1, start_ns + circling->now_ns - loop->lasted_ns);
    return gather_ranks(facts, loop);
}

struct loop *loop_find(const struct facts *facts)
{
    const struct rank_state *state = facts->states, *end = state + facts->count;
    while (state < end && !circling_is_active(state->record))
        state++;
    if (state == end)
        return NULL;
    struct loop *loop = g_new(struct loop, 1);
    *loop = (struct loop){.witness = state, .ranks = rankset_new()};
    if (!fill_in(facts, loop))
        g_clear_pointer(&loop, loop_free);
    return loop;
}

void loop_free(struct loop *loop)
{
    if (!loop)
        return;
    circling_clear(&loop->circling);
    g_clear_pointer(&loop->test.holdouts.list, g_array_unref);
    rankset_free(loop->ranks);
    g_free(loop);
}
