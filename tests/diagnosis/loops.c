/* Loops that never end, and healthy jobs that look like them. Every scene lasts 20 s. */
#include <math.h>
#include <signal.h>

#include "graphs/analysis/diagnosis/circling.h"
#include "graphs/io/record/folders.h"
#include "plugin/record/format_timeline.h"
#include "tests/diagnosis/scene.h"

#define END_S 20.0
#define RESIDUAL "main@cg.c:40;solve@cg.c:15;MPI_Allreduce"
#define HALO "main@cg.c:40;solve@cg.c:12;halo@cg.c:5;MPI_Sendrecv"
#define BEFORE "main@cg.c:39;MPI_Bcast"
#define AFTER "main@cg.c:41;MPI_Barrier"

enum { ROUNDS_PER_S = 1000, ROUNDS = (int)END_S * ROUNDS_PER_S };

/* A path that is taken evenly from `first` to `last`, in seconds. */
static struct record_pace *recur(scene *job, const char *frames, double first, double last,
                                 int calls)
{
    record_ref path = synthetic_path(job->rank, frames);
    *synthetic_value(job->rank, path, SYNTHETIC_CALLS) = calls;
    *synthetic_value(job->rank, path, SYNTHETIC_FIRST_SEEN) = (int64_t)SECONDS(first);
    struct record_pace *pace = synthetic_add(job->rank, RECORD_PACES, sizeof *pace);
    uint32_t beats = MIN((uint32_t)calls, (uint32_t)ceil(4 * (last - first)));
    *pace = (struct record_pace){
        .path = path,
        .heartbeats = beats,
        .last = 25 * (uint32_t)ceil(4 * last),
        .longest_pause = beats > 1 ? 25 * (uint32_t)ceil(4 * (last - first) / (calls - 1)) : 0};
    return pace;
}

/* The loop's test, whose numbers have been the same from `since`. It runs from 0.1 s. */
static struct record_reduction *reduce(scene *job, enum record_operation operation, double input,
                                       double result, double since)
{
    record_ref path = recur(job, RESIDUAL, 0.1, END_S, ROUNDS)->path;
    uint32_t same = since > 0.1 ? (uint32_t)((END_S - since) * ROUNDS_PER_S) : ROUNDS - 1;
    struct record_reduction *entry = synthetic_add(job->rank, RECORD_REDUCTIONS, sizeof *entry);
    bool is_real = operation != RECORD_OP_LAND && operation != RECORD_OP_LOR;
    *entry = (struct record_reduction){.path = path,
                                       .operation = (uint8_t)operation,
                                       .count = 1,
                                       .flags = RECORD_REDUCTION_HAS_INPUTS |
                                                RECORD_REDUCTION_HAS_RESULTS |
                                                (is_real ? RECORD_REDUCTION_IS_REAL : 0),
                                       .communicator = RECORD_WORLD_ID,
                                       .position = ROUNDS,
                                       .same_inputs = same,
                                       .same_results = same,
                                       .inputs = {input},
                                       .results = {result},
                                       .inputs_since = SECONDS(MAX(since, 0.1))};
    return entry;
}

static void reduce_nan(scene *job, bool gives, double since)
{
    struct record_reduction *entry = reduce(job, RECORD_OP_SUM, NAN, NAN, since);
    entry->flags |= gives ? RECORD_REDUCTION_GAVE_BAD : 0;
    entry->bad_position = (uint64_t)(since * ROUNDS_PER_S);
    entry->bad_when = SECONDS(since);
    entry->bad_number = NAN;
}

enum close { LIVE, KILLED, FINISHED };

static void close_rank(scene *job, enum close close)
{
    job->stall_ns = 0;
    job->read_ns = SECONDS(END_S + 0.1);
    synthetic_pass_time(job->rank, SECONDS(END_S));
    collective(job, "main@cg.c:40;solve@cg.c:16;MPI_Barrier");
    if (close == KILLED)
        end(job, RECORD_ENDING_SIGNAL, SIGTERM, "main")->sender_pid = 1;
    else if (close == FINISHED)
        synthetic_finalize(job->rank);
}

static const struct finding *find_loop(scene *job)
{
    const GPtrArray *findings = scene_judge(job)->findings;
    for (guint i = 0; i < findings->len; i++)
        if (g_str_equal(((const struct finding *)findings->pdata[i])->rule, "endless-loop"))
            return findings->pdata[i];
    return NULL;
}

static bool passes_later_look(scene *job, struct residual_low *low)
{
    g_autofree char *path = folder_record_path(profile_folder(job->loaded), 0);
    g_autoptr(record) stored = record_read(path, NULL);
    return circling_is_suspect(stored, low);
}

static bool passes_cheap_test(scene *job)
{
    return passes_later_look(job, &(struct residual_low){0});
}

static bool is_in_doubt(scene *job)
{
    bool is_hedged = strstr(scene_judge(job)->headline, "perhaps going round");
    assert_int_equal(json_is_true(json_object_get(find_loop(job)->values, "may_be_healthy")),
                     is_hedged);
    return is_hedged;
}

static void assert_loop(scene *job, enum outcome outcome, const char *suspects, const char *summary,
                        double since)
{
    assert_verdict(job, outcome, suspects, summary);
    assert_contains(job->verdict->headline, "going round in circles");
    assert_in_range(find_loop(job)->since_ns, SECONDS(since - 0.05), SECONDS(since + 0.3));
    assert_true(passes_cheap_test(job));
}

TEST(the_rank_that_first_gave_a_nan_is_named_unless_the_job_finished)
{
    for (enum close close = LIVE; close <= FINISHED; close++) {
        g_autoptr(scene) job = scene_new(4);
        for (int r = 0; scene_rank(job, r); close_rank(job, close), r++)
            reduce_nan(job, r == 2, 15);
        if (close == FINISHED)
            assert_null(find_loop(job));
        else
            assert_loop(job, close == LIVE ? OUTCOME_RUNNING : OUTCOME_KILLED, "2",
                        "Rank 2 first put a NaN into MPI_Allreduce in solve (cg.c:15)", 15);
    }
}

TEST(ranks_in_mpi_finalize_have_left_the_loop)
{
    g_autoptr(scene) job = scene_new(2);
    for (int r = 0; scene_rank(job, r); r++) {
        reduce_nan(job, r == 1, 15);
        close_rank(job, LIVE);
        stay(collective(job, "main@cg.c:50;MPI_Finalize"));
    }
    assert_null(find_loop(job));
}

TEST(a_nan_of_all_ranks_blames_none)
{
    g_autoptr(scene) job = scene_new(4);
    for (int r = 0; scene_rank(job, r); close_rank(job, LIVE), r++)
        reduce_nan(job, true, 15);
    assert_loop(job, OUTCOME_RUNNING, "", "No rank stands out.", 15);
}

TEST(a_nan_is_no_endless_loop_while_the_steps_go_on)
{
    g_autoptr(scene) job = scene_new(4);
    for (int r = 0; scene_rank(job, r); close_rank(job, KILLED), r++) {
        reduce_nan(job, r == 2, 10);
        recur(job, AFTER, 0.2, END_S, 100);
    }
    assert_null(find_loop(job));
}

TEST(a_flag_that_is_never_set_is_measured_against_earlier_turns)
{
    g_autoptr(scene) job = scene_new(4);
    for (int r = 0; scene_rank(job, r); close_rank(job, LIVE), r++) {
        recur(job, HALO, 0.1, END_S, ROUNDS);
        reduce(job, RECORD_OP_LAND, r != 3, 0, 15.2);
        recur(job, AFTER, 0.5, 15, 40);
    }
    assert_loop(job, OUTCOME_RUNNING, "3",
                "for 5.0 s. Earlier turns took at most 0.5 s, from one MPI_Barrier", 15);
    assert_contains(job->verdict->summary, "it gives 0 to the MPI_LAND");
}

TEST(a_flag_that_no_rank_has_set_may_be_a_long_solve)
{
    g_autoptr(scene) job = scene_new(4);
    for (int r = 0; scene_rank(job, r); close_rank(job, LIVE), r++) {
        reduce(job, RECORD_OP_LAND, 0, 0, 15);
        recur(job, AFTER, 0.5, 15, 40);
    }
    assert_null(find_loop(job));
}

TEST(a_turn_of_a_few_times_the_usual_length_is_not_endless)
{
    g_autoptr(scene) job = scene_new(4);
    for (int r = 0; scene_rank(job, r); close_rank(job, KILLED), r++) {
        reduce(job, RECORD_OP_LAND, r != 3, 0, 12.2);
        recur(job, AFTER, 2, 12, 6);
    }
    assert_null(find_loop(job));
}

TEST(a_lone_flag_needs_no_earlier_turn_but_rank_0_may_keep_the_time)
{
    for (int odd = 0; odd < 2; odd++) {
        g_autoptr(scene) job = scene_new(3);
        for (int r = 0; scene_rank(job, r); close_rank(job, LIVE), r++)
            reduce(job, RECORD_OP_LOR, r == odd, 1, 0);
        if (odd) {
            assert_loop(job, OUTCOME_RUNNING, "1", "and the other ranks 0.", 0.1);
            assert_true(is_in_doubt(job));
        } else {
            assert_null(find_loop(job));
        }
    }
}

TEST(a_residual_is_sure_to_be_endless_only_once_it_stands_still)
{
    for (int variant = 0; variant < 3; variant++) {
        g_autoptr(scene) job = scene_new(4);
        for (int r = 0; scene_rank(job, r); close_rank(job, variant == 2 ? KILLED : LIVE), r++) {
            reduce(job, RECORD_OP_MAX, r == 1 ? 0.25 : 1e-9, 0.25, variant ? END_S : 11);
            recur(job, AFTER, 0.2, 10, 100);
        }
        if (variant == 0) {
            assert_loop(job, OUTCOME_RUNNING, "1", "the other ranks at most 1e-09.", 10);
        } else {
            assert_verdict(job, variant == 2 ? OUTCOME_KILLED : OUTCOME_RUNNING, "1",
                           "a slow solve or a long phase looks the same");
        }
        assert_int_equal(is_in_doubt(job), variant > 0);
    }
}

TEST(a_changing_residual_is_told_live_unless_it_may_be_that_of_a_time_loop)
{
    enum { STAGNATES, DIVERGES, ENERGY, FIRST_STEPS, HAS_OUTPUT, VARIANTS };
    for (int variant = 0; variant < VARIANTS; variant++) {
        g_autoptr(scene) job = scene_new(4);
        double part = variant == DIVERGES ? 1e40 : variant == ENERGY ? 75 : 1e-5;
        for (int r = 0; scene_rank(job, r); close_rank(job, LIVE), r++) {
            reduce(job, RECORD_OP_SUM, part, 4 * part, END_S);
            recur(job, AFTER, 0.2, 10, variant == FIRST_STEPS ? ROUNDS / 2 : 100);
            if (variant == HAS_OUTPUT)
                recur(job, "main@cg.c:40;solve@cg.c:17;MPI_Gather", 0.15, END_S, 400);
        }
        if (variant <= DIVERGES)
            assert_true(is_in_doubt(job));
        else
            assert_null(find_loop(job));
    }
}

TEST(a_time_loop_that_is_killed_long_after_its_set_up_is_no_finding)
{
    for (int has_output = 0; has_output < 2; has_output++) {
        g_autoptr(scene) job = scene_new(4);
        for (int r = 0; scene_rank(job, r); close_rank(job, KILLED), r++) {
            reduce(job, RECORD_OP_SUM, 75, 300, END_S);
            recur(job, AFTER, 0.2, has_output ? 10 : 0.3, 100);
            if (has_output)
                recur(job, "main@cg.c:40;solve@cg.c:17;MPI_Gather", 0.15, END_S, 400);
        }
        assert_null(find_loop(job));
    }
}

TEST(the_watch_lets_a_residual_fall)
{
    g_autoptr(scene) job = scene_new(2);
    for (int r = 0; scene_rank(job, r); close_rank(job, LIVE), r++) {
        reduce(job, RECORD_OP_SUM, 1e-5, 2e-5, END_S);
        recur(job, AFTER, 0.2, 10, 100);
    }
    scene_judge(job);
    assert_false(passes_cheap_test(job));
    assert_false(passes_later_look(job, &(struct residual_low){SECONDS(10), SECONDS(15), 3e-5}));
    assert_false(passes_later_look(job, &(struct residual_low){SECONDS(10), SECONDS(19), 1e-5}));
    assert_true(passes_later_look(job, &(struct residual_low){SECONDS(10), SECONDS(15), 1e-5}));
}

TEST(a_late_flag_with_no_call_outside_the_loop_is_measured_against_the_other_ranks)
{
    for (int others_took = 0; others_took < 2; others_took++) {
        g_autoptr(scene) job = scene_new(4);
        for (int r = 0; scene_rank(job, r); close_rank(job, LIVE), r++) {
            double start = others_took ? 14 : 15.9;
            reduce(job, RECORD_OP_LAND, r != 3, 0, r == 3 ? start : 16)->same_results =
                (uint32_t)((END_S - start) * ROUNDS_PER_S);
        }
        if (others_took)
            assert_null(find_loop(job));
        else
            assert_loop(job, OUTCOME_RUNNING, "3", "Rank 3 may be keeping the loop going", 16);
    }
}

TEST(a_loop_whose_numbers_are_not_on_record_is_in_doubt)
{
    g_autoptr(scene) job = scene_new(4);
    for (int r = 0; scene_rank(job, r); close_rank(job, LIVE), r++) {
        recur(job, BEFORE, 0.05, 10, 101);
        recur(job, "main@cg.c:40;solve@cg.c:15;MPI_Allgather", 0.1, END_S, ROUNDS);
        recur(job, AFTER, 0.2, 10, 100);
    }
    assert_loop(job, OUTCOME_RUNNING, "", "around MPI_Allgather", 10);
    assert_true(is_in_doubt(job));
}

TEST(constant_numbers_are_no_finding)
{
    for (int variant = 0; variant < 3; variant++) {
        g_autoptr(scene) job = scene_new(4);
        for (int r = 0; scene_rank(job, r); close_rank(job, KILLED), r++) {
            recur(job, "main@cg.c:30;set_up@cg.c:2;MPI_Bcast", 0.01, 0.09, 50);
            if (variant == 0)
                reduce(job, RECORD_OP_MIN, r == 2 ? 1e-9 : 0.5, 1e-9, 0);
            else if (variant == 1)
                reduce(job, RECORD_OP_LOR, 0, 0, 0);
            else
                reduce(job, RECORD_OP_SUM, r, 6, 0);
        }
        assert_null(find_loop(job));
        assert_int_equal(passes_cheap_test(job), variant == 2);
    }
}

TEST(messages_alone_need_calls_on_both_sides_of_the_loop)
{
    for (int sides = 1; sides <= 2; sides++) {
        g_autoptr(scene) job = scene_new(4);
        for (int r = 0; scene_rank(job, r); close_rank(job, LIVE), r++) {
            if (sides == 2)
                recur(job, BEFORE, 0.05, 10, 101);
            recur(job, HALO, 0.1, END_S, ROUNDS);
            recur(job, AFTER, 0.2, 10, 100);
        }
        if (sides == 2)
            assert_loop(job, OUTCOME_RUNNING, "", "around MPI_Sendrecv in halo (cg.c:5)", 10);
        else
            assert_null(find_loop(job));
    }
}

TEST(or_many_rounds_in_each_earlier_turn)
{
    for (int turns = 100; turns <= 10000; turns *= 100) {
        g_autoptr(scene) job = scene_new(4);
        for (int r = 0; scene_rank(job, r); close_rank(job, LIVE), r++) {
            record_ref halo = recur(job, HALO, 0.1, END_S, ROUNDS)->path;
            recur(job, AFTER, 0.2, 10, turns);
            struct record_window *window = synthetic_add(job->rank, RECORD_WINDOWS, sizeof *window);
            *window = (struct record_window){.heartbeats = 32,
                                             .start = 1,
                                             .end = SECONDS(8),
                                             .pacers = {{halo, 8 * ROUNDS_PER_S}}};
        }
        if (turns == 100)
            assert_loop(job, OUTCOME_RUNNING, "", "No rank stands out.", 10);
        else
            assert_null(find_loop(job));
    }
}

TEST(phases_branches_and_pauses_are_no_turns)
{
    enum { NEW_PHASE, BRANCH, PAUSE, COPY, VARIANTS };
    for (int variant = 0; variant < VARIANTS; variant++) {
        g_autoptr(scene) job = scene_new(4);
        for (int r = 0; scene_rank(job, r); close_rank(job, KILLED), r++) {
            struct record_pace *halo =
                recur(job, HALO, variant == NEW_PHASE ? 10 : 0.1, END_S, ROUNDS);
            if (variant == COPY) {
                struct record_pace *copy = synthetic_add(job->rank, RECORD_PACES, sizeof *copy);
                *copy = (struct record_pace){halo->path, 8, 200, 25};
                continue;
            }
            if (variant == PAUSE)
                halo->longest_pause = 900;
            if (variant == BRANCH)
                reduce(job, RECORD_OP_SUM, 0.5, 2, END_S);
            recur(job, variant == BRANCH ? "main@cg.c:40;solve@cg.c:13;MPI_Bcast" : AFTER, 0.2, 10,
                  100);
        }
        assert_null(find_loop(job));
    }
}

TEST(a_rank_that_waits_for_the_turn_to_end_shows_that_it_is_one)
{
    g_autoptr(scene) job = scene_new(3);
    for (int r = 0; scene_rank(job, r); r++) {
        recur(job, AFTER, 0.2, 10, 100);
        if (r < 2) {
            recur(job, HALO, 0.1, END_S, ROUNDS);
            synthetic_pass_time(job->rank, SECONDS(END_S));
            send_to(job, HALO, !r, 0);
        } else {
            synthetic_pass_time(job->rank, SECONDS(10));
            stay(collective(job, AFTER));
        }
        job->stall_ns = r < 2 ? 0 : SECONDS(END_S - 10);
        job->read_ns = SECONDS(END_S + 0.1);
    }
    assert_loop(job, OUTCOME_RUNNING, "", "Ranks 0-1 have been in a loop", 10);
    assert_true(is_in_doubt(job));
}

TEST(ranks_that_were_killed_in_mid_conversation_form_no_cycle)
{
    g_autoptr(scene) job = scene_new(3);
    for (int r = 0; scene_rank(job, r); r++) {
        if (r == 2)
            stay(collective(job, AFTER));
        synthetic_pass_time(job->rank, SECONDS(END_S));
        if (r < 2) {
            send_to(job, "main@cg.c:20;MPI_Send", !r, 0);
            receive_from(job, "main@cg.c:21;MPI_Recv", !r, 0);
            await(job, "main@cg.c:21;MPI_Recv", !r, 0);
        }
        job->stall_ns = 0;
        job->read_ns = SECONDS(END_S + 0.1);
        end(job, RECORD_ENDING_SIGNAL, SIGTERM, "main")->sender_pid = 1;
    }
    assert_verdict(job, OUTCOME_KILLED, "", "Nothing points at a rank");
}

TEST(a_crash_outweighs_the_loop)
{
    g_autoptr(scene) job = scene_new(4);
    for (int r = 0; scene_rank(job, r); r++) {
        reduce_nan(job, r == 2, 15);
        close_rank(job, r == 1 ? LIVE : KILLED);
        if (r == 1)
            end(job, RECORD_ENDING_SIGNAL, SIGSEGV, "main;solve");
    }
    assert_verdict(job, OUTCOME_CRASHED, "1", "SIGSEGV");
    assert_null(find_loop(job));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_rank_that_first_gave_a_nan_is_named_unless_the_job_finished),
        cmocka_unit_test(ranks_in_mpi_finalize_have_left_the_loop),
        cmocka_unit_test(a_nan_of_all_ranks_blames_none),
        cmocka_unit_test(a_nan_is_no_endless_loop_while_the_steps_go_on),
        cmocka_unit_test(a_flag_that_is_never_set_is_measured_against_earlier_turns),
        cmocka_unit_test(a_flag_that_no_rank_has_set_may_be_a_long_solve),
        cmocka_unit_test(a_turn_of_a_few_times_the_usual_length_is_not_endless),
        cmocka_unit_test(a_lone_flag_needs_no_earlier_turn_but_rank_0_may_keep_the_time),
        cmocka_unit_test(a_residual_is_sure_to_be_endless_only_once_it_stands_still),
        cmocka_unit_test(a_changing_residual_is_told_live_unless_it_may_be_that_of_a_time_loop),
        cmocka_unit_test(a_time_loop_that_is_killed_long_after_its_set_up_is_no_finding),
        cmocka_unit_test(the_watch_lets_a_residual_fall),
        cmocka_unit_test(
            a_late_flag_with_no_call_outside_the_loop_is_measured_against_the_other_ranks),
        cmocka_unit_test(a_loop_whose_numbers_are_not_on_record_is_in_doubt),
        cmocka_unit_test(constant_numbers_are_no_finding),
        cmocka_unit_test(messages_alone_need_calls_on_both_sides_of_the_loop),
        cmocka_unit_test(or_many_rounds_in_each_earlier_turn),
        cmocka_unit_test(phases_branches_and_pauses_are_no_turns),
        cmocka_unit_test(ranks_that_were_killed_in_mid_conversation_form_no_cycle),
        cmocka_unit_test(a_rank_that_waits_for_the_turn_to_end_shows_that_it_is_one),
        cmocka_unit_test(a_crash_outweighs_the_loop),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
