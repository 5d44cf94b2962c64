/* Ranks that talk outside MPI: which waits, which works, and which failed only for another. */
#include <signal.h>

#include "plugin/record/format_blockers.h"
#include "plugin/record/format_exceptions.h"
#include "tests/diagnosis/scene.h"

#define IN_TORCH(call) ";libtorch.so!" call ";libtorch.so!c10d::Work::wait()"
#define ASLEEP ";libc.so.6!pthread_cond_wait"
#define BACKWARD "main@t.cc:11" IN_TORCH("backward") ASLEEP
#define BARRIER "main@t.cc:12" IN_TORCH("barrier") ASLEEP
#define RECEIVE "main@t.cc:13;libc.so.6!recv"
#define CLOSED "[gloo/transport/tcp/pair.cc:598] Connection closed by peer"
#define WRONG_SIZE "[gloo/transport/tcp/pair.cc:510] op.preamble.length <= op.nbytes. 8 vs 4"

static bool next_rank(scene *job, int number)
{
    if (!scene_rank(job, number))
        return false;
    job->header->flags = RECORD_LAUNCHED | RECORD_TALKS;
    return true;
}

static struct record_sighting *sleep_in(scene *job, const char *path)
{
    return synthetic_sighting(job->rank, synthetic_path(job->rank, path), RECORD_SIGHTING_BLOCKED);
}

static void read_from(scene *job, const char *path, enum record_blocker_object object)
{
    const struct record_sighting *sighting = sleep_in(job, path);
    struct record_blocker *blocker = synthetic_add(job->rank, RECORD_BLOCKERS, sizeof *blocker);
    *blocker = (struct record_blocker){.kind = RECORD_BLOCKER_READ,
                                       .tid = sighting->tid,
                                       .path = sighting->path,
                                       .object = object};
}

static void finish(scene *job)
{
    end(job, RECORD_ENDING_EXIT, 0, "libc.so.6!exit");
}

static struct record_exception *fail_with(scene *job, double seconds, const char *path,
                                          const char *message)
{
    struct record_exception *exception =
        synthetic_add(job->rank, RECORD_EXCEPTIONS, sizeof *exception);
    *exception = (struct record_exception){
        .state = RECORD_EXCEPTION_IN_HANDLER,
        .tid = job->header->pid,
        .thrown = synthetic_pass_time(job->rank, SECONDS(seconds)),
        .latest = {synthetic_path(job->rank, path), 1, "St13runtime_error", ""}};
    g_strlcpy(exception->latest.message, message, sizeof exception->latest.message);
    end(job, RECORD_ENDING_EXIT, 1, "main@t.cc:30;libc.so.6!exit");
    return exception;
}

static void be_terminated(scene *job, double seconds, const char *path)
{
    synthetic_pass_time(job->rank, SECONDS(seconds));
    end(job, RECORD_ENDING_SIGNAL, SIGTERM, path)->sender_pid = 1;
}

static void the_minority_of_many_that_wait(void **state G_GNUC_UNUSED)
{
    g_autoptr(scene) job = scene_new(10000);
    for (int r = 0; next_rank(job, r); r++)
        sleep_in(job, r == 1 ? BACKWARD : r % 2 ? BARRIER : BARRIER ";libc.so.6!futex_wait");
    assert_verdict(job, OUTCOME_HUNG, "1",
                   "Rank 1 is in backward from main (t.cc:11); the other 9999 wait in barrier from "
                   "main (t.cc:12).");
    const struct finding *found = job->verdict->findings->pdata[0];
    assert_string_equal(found->rule, "stack-differs");
    assert_int_equal(found->certainty, FINDING_INFERRED);
    assert_int_equal(job->verdict->findings->len, 1);
    assert_int_equal(job->verdict->waits->len, 2);
}

static void a_tie_or_one_place_names_no_rank(void **state G_GNUC_UNUSED)
{
    g_autoptr(scene) tie = scene_new(4);
    for (int r = 0; next_rank(tie, r); r++)
        sleep_in(tie, r < 2 ? BACKWARD : BARRIER);
    assert_verdict(tie, OUTCOME_HUNG, "", "(t.cc:11); ranks 2-3 wait in barrier");
    g_autoptr(scene) alike = scene_new(4);
    for (int r = 0; next_rank(alike, r); r++)
        sleep_in(alike, BARRIER);
    assert_verdict(alike, OUTCOME_HUNG, "", "All 4 ranks wait in barrier");
}

static void those_that_do_not_wait_need_be_no_minority(void **state G_GNUC_UNUSED)
{
    g_autoptr(scene) job = scene_new(3);
    for (int r = 0; next_rank(job, r); r++)
        r == 0 ? read_from(job, RECEIVE, RECORD_OBJECT_SOCKET)
               : spin(job, r == 1 ? "main@t.cc:9;step@t.cc:2" : "main@t.cc:9;step@t.cc:3");
    assert_verdict(job, OUTCOME_HUNG, "1,2",
                   "Ranks 1-2 are running in step (t.cc:2); rank 0 waits");
}

static void a_socket_is_no_peer_beside_a_library(void **state G_GNUC_UNUSED)
{
    g_autoptr(scene) job = scene_new(2);
    for (int r = 0; next_rank(job, r); r++)
        r ? read_from(job, RECEIVE, RECORD_OBJECT_SOCKET) : (void)sleep_in(job, BARRIER);
    assert_verdict(job, OUTCOME_HUNG, "1", "reading from a socket; rank 0 waits in barrier");
}

static void a_wait_for_the_gpu_spins(void **state G_GNUC_UNUSED)
{
    g_autoptr(scene) job = scene_new(2);
    for (int r = 0; next_rank(job, r); r++)
        spin(job, r ? "main@t.cc:11;libcudart.so!cudaStreamSynchronize;libcuda.so.1!"
                    : "main@t.cc:9;step@t.cc:2");
    assert_verdict(job, OUTCOME_HUNG, "0", "rank 1 waits in cudaStreamSynchronize");
}

static void a_job_that_makes_progress_has_no_suspect(void **state G_GNUC_UNUSED)
{
    g_autoptr(scene) job = scene_new(3);
    job->stall_ns = SECONDS(1);
    for (int r = 0; next_rank(job, r); r++)
        r == 1 ? spin(job, "main@t.cc:9") : (void)sleep_in(job, BARRIER);
    assert_verdict(job, OUTCOME_RUNNING, "", "");
    assert_int_equal(job->verdict->findings->len, 0);
    assert_string_equal(job->verdict->headline, "ranks make progress");
}

static void one_has_finished_too_soon_or_too_late(void **state G_GNUC_UNUSED)
{
    g_autoptr(scene) soon = scene_new(3);
    for (int r = 0; next_rank(soon, r); r++)
        r == 2 ? finish(soon) : (void)sleep_in(soon, BARRIER);
    assert_verdict(soon, OUTCOME_HUNG, "2", "Rank 2 has finished; the other 2 wait in barrier");
    g_autoptr(scene) late = scene_new(3);
    for (int r = 0; next_rank(late, r); r++)
        r == 2 ? (void)fail_with(late, 1, BACKWARD, CLOSED) : finish(late);
    assert_verdict(late, OUTCOME_ABORTED, "2",
                   "lost a connection in backward from main (t.cc:11); the other 2 had finished.");
}

static void those_that_miss_a_rank_may_end_before_it(void **state G_GNUC_UNUSED)
{
    g_autoptr(scene) job = scene_new(4);
    for (int r = 0; next_rank(job, r); r++)
        r == 2 ? fail_with(job, 1.1, BACKWARD, "bad cell") : fail_with(job, 1, BACKWARD, CLOSED);
    assert_verdict(job, OUTCOME_ABORTED, "2", "Rank 2 threw std::runtime_error \"bad cell\"");
    assert_verdict_note(job, NULL);
}

static void ranks_give_up_in_words_of_their_own(void **state G_GNUC_UNUSED)
{
    g_autoptr(scene) job = scene_new(3);
    for (int r = 0; next_rank(job, r); r++)
        r == 2 ? finish(job)
               : (void)fail_with(job, 1, r ? "main@t.cc:8;get@t.cc:2" : "main@t.cc:7;get@t.cc:2",
                                 "no data");
    assert_verdict(job, OUTCOME_ABORTED, "2",
                   "Rank 2 had finished; rank 0 then failed in get (t.cc:2), called from main "
                   "(t.cc:7); rank 1 then failed in get (t.cc:2), called from main (t.cc:8).");
}

static void all_fail_alike(void **state G_GNUC_UNUSED)
{
    g_autoptr(scene) job = scene_new(5);
    next_rank(job, 0);
    be_terminated(job, 2, "main");
    for (int r = 1; next_rank(job, r); r++)
        r > 1 ? fail_with(job, 1, "main@t.cc:3", "bad input") : fail_with(job, 1, BARRIER, CLOSED);
    assert_verdict(job, OUTCOME_ABORTED, "", "They failed alike");
}

static void a_rank_is_killed(void **state G_GNUC_UNUSED)
{
    g_autoptr(scene) job = scene_new(3);
    job->stall_ns = SECONDS(0.9);
    job->read_ns = SECONDS(100);
    for (int r = 0; next_rank(job, r); r++)
        if (r != 1)
            fail_with(job, 1, BACKWARD, CLOSED);
    assert_verdict(job, OUTCOME_KILLED, "1", "Rank 1 vanished while the others still ran");
}

static void a_survivor_gives_up_in_its_own_words(void **state G_GNUC_UNUSED)
{
    for (int is_cut_short = false; is_cut_short <= true; is_cut_short++) {
        g_autoptr(scene) job = scene_new(2);
        job->stall_ns = SECONDS(0.9);
        job->read_ns = SECONDS(100);
        next_rank(job, 0);
        struct record_exception *exception = fail_with(job, 1, RECEIVE, "short read");
        exception->flags = RECORD_EXCEPTION_PYTHON;
        exception->state = RECORD_EXCEPTION_UNCAUGHT;
        if (is_cut_short)
            be_terminated(job, 0, "libc.so.6!exit");
        for (int r = 1; next_rank(job, r); r++)
            continue;
        if (is_cut_short) {
            assert_verdict(job, OUTCOME_KILLED, "1", "Rank 1 vanished while the others still ran");
            continue;
        }
        assert_verdict(job, OUTCOME_ABORTED, "0", "short read");
        const struct finding *found = job->verdict->findings->pdata[0];
        assert_true(g_str_has_prefix(found->caveat, "Rank 1 vanished at about that time"));
    }
}

static void the_job_is_killed_and_one_rank_notices(void **state G_GNUC_UNUSED)
{
    g_autoptr(scene) job = scene_new(3);
    for (int r = 0; next_rank(job, r); r++)
        r == 2 ? (void)fail_with(job, 1.01, BACKWARD, CLOSED) : be_terminated(job, 1, BARRIER);
    assert_verdict(job, OUTCOME_KILLED, "", "Nothing points at a rank");
}

static void the_timeout_ends_the_job_and_one_rank_notices(void **state G_GNUC_UNUSED)
{
    g_autoptr(scene) job = scene_new(3);
    for (int r = 0; next_rank(job, r); r++) {
        sleep_in(job, r == 1 ? BARRIER : BACKWARD);
        r == 2 ? (void)fail_with(job, 1, BACKWARD, CLOSED)
               : (void)end(job, RECORD_ENDING_TIMEOUT, 5, "main");
    }
    assert_verdict(job, OUTCOME_HUNG, "1", "(t.cc:12); the other 2 wait in backward");
}

static void all_are_interrupted(void **state G_GNUC_UNUSED)
{
    g_autoptr(scene) job = scene_new(3);
    for (int r = 0; next_rank(job, r); r++) {
        struct record_exception *exception = fail_with(job, 1, r ? "main@t.cc:3" : "main", "");
        g_strlcpy(exception->latest.type, "KeyboardInterrupt", sizeof exception->latest.type);
    }
    assert_verdict(job, OUTCOME_KILLED, "", "Nothing points at a rank");
}

static void the_others_time_out(void **state G_GNUC_UNUSED)
{
    g_autoptr(scene) job = scene_new(3);
    for (int r = 0; next_rank(job, r); r++)
        r ? (void)fail_with(job, 9, BARRIER, "[gloo] Timed out waiting 9000ms for recv operation")
          : be_terminated(job, 10, "main@t.cc:9;save@t.cc:4");
    assert_verdict(job, OUTCOME_ABORTED, "0", "in save (t.cc:4); the other 2 timed out in barrier");
}

static void a_mismatch_aborts_a_rank_of_the_majority(void **state G_GNUC_UNUSED)
{
    g_autoptr(scene) job = scene_new(3);
    next_rank(job, 0);
    struct record_exception *exception =
        fail_with(job, 1, "libgloo.so!gloo::transport::tcp::Pair::read()", WRONG_SIZE);
    struct record_ending *ending = end(job, RECORD_ENDING_SIGNAL, SIGABRT, "libc.so.6!abort");
    ending->tid = exception->tid = job->header->pid + 100000;
    sleep_in(job, BACKWARD);
    for (int r = 1; next_rank(job, r); r++)
        fail_with(job, 1.1, r == 1 ? BARRIER : BACKWARD, CLOSED);
    assert_verdict(job, OUTCOME_CRASHED, "1",
                   "Rank 0 was sent a message of the wrong size. Rank 1 lost a connection in "
                   "barrier from main (t.cc:12); the other 2 waited in backward");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_minority_of_many_that_wait),
        cmocka_unit_test(a_tie_or_one_place_names_no_rank),
        cmocka_unit_test(those_that_do_not_wait_need_be_no_minority),
        cmocka_unit_test(a_socket_is_no_peer_beside_a_library),
        cmocka_unit_test(a_wait_for_the_gpu_spins),
        cmocka_unit_test(a_job_that_makes_progress_has_no_suspect),
        cmocka_unit_test(one_has_finished_too_soon_or_too_late),
        cmocka_unit_test(those_that_miss_a_rank_may_end_before_it),
        cmocka_unit_test(ranks_give_up_in_words_of_their_own),
        cmocka_unit_test(all_fail_alike),
        cmocka_unit_test(a_rank_is_killed),
        cmocka_unit_test(a_survivor_gives_up_in_its_own_words),
        cmocka_unit_test(the_job_is_killed_and_one_rank_notices),
        cmocka_unit_test(the_timeout_ends_the_job_and_one_rank_notices),
        cmocka_unit_test(all_are_interrupted),
        cmocka_unit_test(the_others_time_out),
        cmocka_unit_test(a_mismatch_aborts_a_rank_of_the_majority),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
