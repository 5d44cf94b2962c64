/* Ranks that spin, and the first NaN in a reduction. */
#include <math.h>
#include <signal.h>

#include "plugin/record/format_epochs.h"
#include "plugin/record/format_reductions.h"
#include "tests/diagnosis/scene.h"

enum { WINDOW = 77 };

#define BARRIER "main@heat.c:30;MPI_Barrier"
#define SYNC "main@heat.c:12;MPI_Win_sync"
#define ACQUIRE "main@heat.c:14;MPI_Fetch_and_op"
#define RELEASE "main@heat.c:16;MPI_Accumulate"

static scene *spinning_job(int size, double seconds)
{
    scene *job = scene_new(size);
    job->stall_ns = SECONDS(seconds);
    return job;
}

static void add_epoch(scene *job, const char *path, struct record_epoch contents)
{
    contents.communicator = contents.communicator ? contents.communicator : WINDOW;
    contents.path = synthetic_path(job->rank, path);
    *(struct record_epoch *)synthetic_add(job->rank, RECORD_EPOCHS, sizeof contents) = contents;
}

static void join_window(scene *job)
{
    synthetic_communicator(job->rank, WINDOW, job->header->rank, job->size, 0)->kind =
        RECORD_WINDOW;
    collective(job, "main;MPI_Win_allocate");
}

/* Until the record is read. */
static void go_round(scene *job, const char *path, struct record_epoch spin)
{
    spin.kind = RECORD_EPOCH_SPIN;
    spin.lasted_ns = job->stall_ns;
    add_epoch(job, path, spin);
    synthetic_pass_time(job->rank, job->stall_ns);
    synthetic_call(job->rank, synthetic_path(job->rank, path), synthetic_no_arguments);
    job->header->heartbeat = synthetic_pass_time(job->rank, 1);
}

static void doze(scene *job)
{
    synthetic_sighting(job->rank, synthetic_path(job->rank, "main;stuck"), RECORD_SIGHTING_BLOCKED);
}

static const struct finding *first_finding(scene *job)
{
    assert_true(scene_judge(job)->findings->len > 0);
    return job->verdict->findings->pdata[0];
}

static scene *wait_for_flag(double seconds, bool computes)
{
    scene *job = spinning_job(4, seconds);
    for (int r = 0; scene_rank(job, r); r++) {
        join_window(job);
        if (r == 3)
            stay(collective(job, BARRIER));
        else if (r != 1)
            go_round(job, SYNC, (struct record_epoch){.flags = RECORD_SPIN_SYNCS});
        else
            computes ? spin(job, "main;build_table") : doze(job);
    }
    return job;
}

static void the_rank_that_never_sets_the_flag_keeps_the_loop_going(void **state G_GNUC_UNUSED)
{
    g_autoptr(scene) job = wait_for_flag(8, false);
    assert_verdict(job, OUTCOME_RUNNING, "1",
                   "Ranks 0,2 have been in a loop around MPI_Win_sync in main (heat.c:12) for 8");
    assert_string_equal(first_finding(job)->rule, "endless-loop");
    assert_in_range(first_finding(job)->since_ns, 1, SECONDS(0.5));
    assert_contains(job->verdict->headline, "perhaps going round in circles");
    g_autoptr(scene) overdue = wait_for_flag(70, false);
    assert_true(g_str_has_prefix(scene_judge(overdue)->headline, "going round in circles"));
}

static void a_short_spin_or_one_for_a_rank_that_computes_is_only_a_wait(void **state G_GNUC_UNUSED)
{
    g_autoptr(scene) brief = wait_for_flag(3, false), busy = wait_for_flag(30, true);
    assert_string_equal(first_finding(brief)->rule, "rank-awaited");
    assert_string_equal(first_finding(busy)->rule, "rank-awaited");
    assert_null(busy->verdict->loop);
    g_autoptr(scene) overdue = wait_for_flag(70, true);
    assert_verdict(overdue, OUTCOME_RUNNING, "1", "running in build_table");
    assert_string_equal(first_finding(overdue)->rule, "endless-loop");
}

static void a_spin_is_nothing_while_another_rank_makes_progress(void **state G_GNUC_UNUSED)
{
    g_autoptr(scene) job = spinning_job(2, 70);
    for (int r = 0; scene_rank(job, r); r++) {
        join_window(job);
        if (r == 0) {
            go_round(job, SYNC, (struct record_epoch){.flags = RECORD_SPIN_SYNCS});
            continue;
        }
        synthetic_pass_time(job->rank, job->stall_ns);
        synthetic_call(job->rank, synthetic_path(job->rank, RELEASE), synthetic_no_arguments);
        job->header->heartbeat = synthetic_pass_time(job->rank, 1);
    }
    assert_verdict(job, OUTCOME_RUNNING, "", "No rank has been kept waiting");
}

static void of_ranks_that_went_on_the_one_with_the_lock_is_named(void **state G_GNUC_UNUSED)
{
    for (int holder = 2; holder <= 4; holder += 2) {
        g_autoptr(scene) job = spinning_job(4, 8);
        for (int r = 0; scene_rank(job, r); r++) {
            join_window(job);
            add_epoch(job, r == 0 || r == holder ? ACQUIRE : RELEASE,
                      (struct record_epoch){.kind = RECORD_EPOCH_LATEST, .peer = 3, .bytes = 4});
            r ? stay(collective(job, BARRIER))
              : go_round(job, ACQUIRE,
                         (struct record_epoch){.flags = RECORD_SPIN_READS, .peer = 3});
        }
        assert_verdict(job, OUTCOME_RUNNING, holder == 2 ? "2" : "",
                       holder == 2 ? "seems to hold a lock" : "No rank stands out");
        assert_contains(job->verdict->summary, "reading the same from rank 3's part");
    }
}

static void a_rank_that_never_takes_the_message_it_finds_is_named(void **state G_GNUC_UNUSED)
{
    g_autoptr(scene) job = spinning_job(2, 8);
    for (int r = 0; scene_rank(job, r); r++) {
        if (r == 0) {
            send_to(job, "main@heat.c:5;MPI_Send", 1, 5);
            doze(job);
            continue;
        }
        go_round(job, "main@heat.c:8;MPI_Iprobe",
                 (struct record_epoch){.flags = RECORD_SPIN_PROBES,
                                       .communicator = RECORD_WORLD_ID,
                                       .tag = RECORD_ANY});
    }
    assert_verdict(job, OUTCOME_RUNNING, "1", "keeps finding rank 0's message with tag 5");
}

/* Rank 2 gives it first, and then all do at another site. */
static scene *reduce_bad(double number, enum record_operation operation, bool crashes)
{
    scene *job = scene_new(3);
    for (int r = 0; scene_rank(job, r); r++) {
        for (int site = 2; site-- > 0;) {
            struct record_reduction *entry =
                synthetic_add(job->rank, RECORD_REDUCTIONS, sizeof *entry);
            *entry = (struct record_reduction){
                .path = synthetic_path(job->rank, site ? "main@heat.c:40;MPI_Allreduce"
                                                       : "main@heat.c:20;MPI_Allreduce"),
                .operation = (uint8_t)operation,
                .flags = site || r == 2 ? RECORD_REDUCTION_GAVE_BAD : 0,
                .communicator = RECORD_WORLD_ID,
                .bad_position = 7 + (uint64_t)site,
                .bad_when = SECONDS(1 + site) + (uint64_t)r,
                .bad_number = number};
        }
        if (!crashes)
            synthetic_finalize(job->rank);
        else if (r == 0)
            end(job, RECORD_ENDING_SIGNAL, SIGSEGV, "main;find_cell");
    }
    return job;
}

static void the_first_nan_is_a_note_that_names_who_gave_it(void **state G_GNUC_UNUSED)
{
    g_autoptr(scene) job = reduce_bad(NAN, RECORD_OP_MAX, false);
    assert_verdict(job, OUTCOME_FINISHED, "", "finished");
    assert_verdict_note(job, "rank 2 gave one to MPI_Allreduce in main (heat.c:20), #7 on");
    assert_in_range(first_finding(job)->since_ns, SECONDS(1), SECONDS(1.1));
}

static void an_infinity_is_told_only_of_a_sum_in_a_job_that_failed(void **state G_GNUC_UNUSED)
{
    g_autoptr(scene) finished = reduce_bad(INFINITY, RECORD_OP_SUM, false);
    assert_verdict_note(finished, NULL);
    g_autoptr(scene) least = reduce_bad(INFINITY, RECORD_OP_MIN, true);
    assert_verdict_note(least, NULL);
    g_autoptr(scene) crashed = reduce_bad(INFINITY, RECORD_OP_SUM, true);
    assert_verdict(crashed, OUTCOME_CRASHED, "0", "SIGSEGV");
    assert_verdict_note(crashed, "First infinity in a small reduction: rank 2");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_rank_that_never_sets_the_flag_keeps_the_loop_going),
        cmocka_unit_test(a_short_spin_or_one_for_a_rank_that_computes_is_only_a_wait),
        cmocka_unit_test(a_spin_is_nothing_while_another_rank_makes_progress),
        cmocka_unit_test(of_ranks_that_went_on_the_one_with_the_lock_is_named),
        cmocka_unit_test(a_rank_that_never_takes_the_message_it_finds_is_named),
        cmocka_unit_test(the_first_nan_is_a_note_that_names_who_gave_it),
        cmocka_unit_test(an_infinity_is_told_only_of_a_sum_in_a_job_that_failed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
