#include "graphs/analysis/diagnosis/loops.h"

#include <math.h>

enum {
    /* Where no call marks the turns, all earlier rounds together bound the longest one. */
    TIMES_ALL_EARLIER = 2,
    /* A rank is late with its flag once it has taken so many times as long as the others. */
    TIMES_THE_PEERS = 6,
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

/* A time loop reduces changing numbers too, such as its energy. They are seldom as small as a
 * residual, or as large as one that diverges. */
static bool is_size_of_residual(double number)
{
    const double small = 0.1, huge = 1e30;
    return number < small || (number > huge && isfinite(number));
}

static bool seems_unconverged(const struct loop *loop)
{
    const struct holdouts *holdouts = &loop->test.holdouts;
    double residual;
    const struct recurrence *taken = circling_residual(&loop->circling, &residual);
    if (!taken || !circling_is_long_overdue(&loop->circling))
        return false;
    return (holdouts->kind == HOLDOUT_EXTREME && holdouts->have_all_changed &&
            stands_far_out(holdouts) && !reduction_takes_least(loop->test.taken->reduction)) ||
           (is_size_of_residual(residual) && circling_had_rounds(&loop->circling, taken));
}

/* One whose set-up, or first phase, had calls that it no longer makes. */
static bool seems_time_loop(const struct loop *loop)
{
    const struct circling *circling = &loop->circling;
    if (!circling_moves(circling) || loop->test.numbers == LOOP_BAD)
        return false;
    if (circling_has_rarer_call(circling, loop->test.taken))
        return true;
    double residual;
    circling_residual(circling, &residual);
    return !is_size_of_residual(residual) && !circling_had_rounds(circling, loop->test.taken) &&
           !stands_far_out(&loop->test.holdouts);
}

/* A rank that waits in the outer call shows that it has not just gone out of use. */
static bool is_turn_awaited(const struct facts *facts, const struct circling *circling)
{
    for (const struct rank_state *state = facts->states; state < facts->states + facts->count;
         state++)
        if (state->call && state->call->path == circling->outer->path &&
            state->idle_ns >= (uint64_t)circling_turn_ns(circling) / 2)
            return true;
    return false;
}

/* An overdue turn may only be a long solve, or the end of a phase within a time loop. */
static enum loop_odds judge_by_turns(const struct facts *facts, const struct loop *loop)
{
    const struct loop_test *test = &loop->test;
    const struct circling *circling = &loop->circling;
    bool moves = circling_moves(circling);
    /* Numbers that were the same in turns that ended do not keep this one going. */
    if (test->numbers >= LOOP_STILL && (test->numbers == LOOP_BAD || !moves) &&
        !is_common_flag(test) && test->lasted_ns >= circling_turn_ns(circling) / 2)
        return LOOP_SURE;
    if (moves)
        return seems_unconverged(loop) ? LOOP_LIKELY : LOOP_POSSIBLE;
    if (test->numbers >= LOOP_STILL)
        return LOOP_POSSIBLE;
    bool has_turns = circling_has_clear_turns(circling, facts->job);
    if (has_turns && !hides_numbers(facts->job, circling))
        return LOOP_SURE;
    bool is_likely = (has_turns || is_turn_awaited(facts, circling)) &&
                     circling_is_long_overdue(circling) &&
                     !circling_has_rarer_call(circling, circling_at(circling, 0));
    return is_likely ? LOOP_LIKELY : LOOP_POSSIBLE;
}

/* A rank that has more work than the others holds its flag back too, but has never set it. */
static enum loop_odds judge_flag(const struct loop_test *test)
{
    const struct holdouts *holdouts = &test->holdouts;
    int64_t same = holdouts->least_same;
    if (same / TIMES_ALL_EARLIER >= test->taken->calls - same)
        return holdouts->have_all_changed ? LOOP_SURE : LOOP_LIKELY;
    int64_t peers_took = test->taken->reduction->same_results - same;
    return holdouts->have_all_changed && peers_took > 0 && same / TIMES_THE_PEERS >= peers_took
               ? LOOP_LIKELY
               : LOOP_POSSIBLE;
}

/* With no earlier turn to compare. False if it is not even possible. */
static bool judge_by_numbers(const struct loop *loop, enum loop_odds *odds)
{
    const struct loop_test *test = &loop->test;
    const struct holdouts *holdouts = &test->holdouts;
    if (test->lasted_ns < CIRCLING_LEAST_NS || circling_moves(&loop->circling) ||
        test->taken->longest_pause_ns > test->lasted_ns / 2 ||
        circling_has_rarer_call(&loop->circling, test->taken))
        return false;
    bool is_alone = loop->circling.inner == 1;
    *odds = LOOP_POSSIBLE;
    if (test->numbers == LOOP_BAD) {
        if (is_alone || recurrence_has_changed(test->taken))
            *odds = LOOP_SURE;
    } else if (test->numbers == LOOP_CONSTANT) {
        if (holdouts->kind != HOLDOUT_FLAG)
            return false;
        /* Rank 0 often keeps the time for all. */
        if (is_alone && !holdouts->are_rank_numbers && holdouts_at(holdouts, 0)->state->rank != 0)
            *odds = LOOP_LIKELY;
    } else if (holdouts->kind == HOLDOUT_FLAG) {
        *odds = judge_flag(test);
    } else {
        /* A time step may grow to its limit, and a count may settle. */
        const struct record_reduction *reduction = test->taken->reduction;
        int64_t same = reduction->same_results;
        if (!stands_far_out(holdouts))
            return reduction->flags & RECORD_REDUCTION_IS_REAL &&
                   (reduction->results[0] == 0) == reduction_takes_least(reduction);
        if (same / TIMES_ALL_EARLIER >= test->taken->calls - same)
            *odds = LOOP_SURE;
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

static bool goes_on(const struct facts *facts, const struct rank_state *state)
{
    return circling_is_active(state->record) &&
           !(state->call && path_call_class(facts->job, state->call->path) == RECORD_CALL_FINALIZE);
}

/* A rank that works on something else may yet end the loop. False if one makes calls for that. */
static bool gather_ranks(const struct facts *facts, struct loop *loop)
{
    for (const struct rank_state *state = facts->states; state < facts->states + facts->count;
         state++) {
        if (goes_on(facts, state)) {
            if (state != loop->witness && !takes_part(facts, loop, state))
                return false;
            rankset_add(loop->ranks, state->rank);
        } else if (!state->call && state->fate != FATE_FINISHED) {
            loop->odds = LOOP_POSSIBLE;
        }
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
        loop->odds = judge_by_turns(facts, loop);
    }
    /* The numbers may have gone wrong long after some phase ended. */
    const struct loop_test *test = &loop->test;
    enum loop_odds odds;
    if (loop->odds != LOOP_SURE && judge_by_numbers(loop, &odds) &&
        (!circling->outer || (odds > loop->odds && test->numbers != LOOP_CONSTANT))) {
        circling->outer = NULL;
        loop->odds = odds;
    } else if (!circling->outer || (loop->odds == LOOP_POSSIBLE &&
                                    (test->numbers == LOOP_CONSTANT || seems_time_loop(loop)))) {
        return false;
    }
    loop->lasted_ns = circling->outer ? circling_turn_ns(circling) : test->lasted_ns;
    loop->has_culprits = test->numbers == LOOP_CONSTANT
                             ? loop->odds != LOOP_POSSIBLE && !circling->outer
                         : loop->odds == LOOP_SURE ? test->holdouts.kind != HOLDOUT_NONE
                                                   : stands_far_out(&test->holdouts);
    loop->since_ns = facts_on_axis(facts, loop->witness,
                                   (record_ticks)MAX(0, circling->now_ns - loop->lasted_ns));
    return gather_ranks(facts, loop);
}

struct loop *loop_find(const struct facts *facts)
{
    const struct rank_state *state = facts->states, *end = state + facts->count;
    while (state < end && !goes_on(facts, state))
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
