/* Who failed first, and what became of a job in which nobody did. */
#include <signal.h>

#include "graphs/analysis/diagnosis/views.h"
#include "tests/diagnosis/scene.h"

#define ALLREDUCE "main;MPI_Allreduce"

static void be_terminated(scene *job)
{
    stay(collective(job, ALLREDUCE));
    end(job, RECORD_ENDING_SIGNAL, SIGTERM, "main")->sender_pid = 1;
}

static void fall_silent(scene *job)
{
    job->header->heartbeat = SECONDS(2);
    job->header->heartbeat_unix_ns = SYNTHETIC_START_UNIX_NS + SECONDS(2);
}

TEST(a_rank_that_ended_itself_is_named_and_those_taken_down_are_not)
{
    static const struct {
        enum record_ending_kind kind;
        int code;
        enum outcome outcome;
        const char *summary;
    } cases[] = {
        {RECORD_ENDING_SIGNAL, SIGSEGV, OUTCOME_CRASHED, "crashed with SIGSEGV in load (io.c:7)"},
        {RECORD_ENDING_ABORT, 3, OUTCOME_ABORTED, "called MPI_Abort with code 3"},
        {RECORD_ENDING_EXIT, 0, OUTCOME_ABORTED, "status 0 in load (io.c:7), without MPI_Finalize"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(scene) job = scene_new(4);
        for (int r = 0; scene_rank(job, r); r++)
            if (r == 2)
                end(job, cases[i].kind, cases[i].code, "main;load@io.c:7");
            else
                be_terminated(job);
        assert_verdict(job, cases[i].outcome, "2", cases[i].summary);
    }
}

TEST(the_place_of_a_crash_is_in_the_users_own_code)
{
    static const char *const cases[][2] = {
        {"libgomp.so.1!GOMP_barrier", "load (io.c:7)"},
        {"libiomp5.so!__kmp_wait;libc.so.6!sched_yield", "load (io.c:7)"},
        {"libmpi_gnu_91.so.12!MPIR_Wait;libfabric.so.1!fi_poll", "load (io.c:7)"},
        {"at@/usr/include/c++/12/bits/stl_vector.h:1123", "load (io.c:7)"},
        {"libgomp.so.1!GOMP_parallel;sweep@io.c:9", "sweep (io.c:9)"},
        {"libmpiutils.so!pack@pack.c:3", "pack (pack.c:3)"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *path = g_strconcat("main;load@io.c:7;", cases[i][0], NULL);
        g_autofree char *summary = g_strconcat("crashed with SIGSEGV in ", cases[i][1], NULL);
        g_autoptr(scene) job = scene_new(4);
        for (int r = 0; scene_rank(job, r); r++)
            if (r == 2)
                end(job, RECORD_ENDING_SIGNAL, SIGSEGV, path);
            else
                be_terminated(job);
        assert_verdict(job, OUTCOME_CRASHED, "2", summary);
    }
}

TEST(errors_that_follow_a_crash_are_not_causes)
{
    g_autoptr(scene) job = scene_new(3);
    for (int r = 0; scene_rank(job, r); r++) {
        synthetic_pass_time(job->rank, r == 1 ? 0 : SECONDS(1));
        end(job, r == 1 ? RECORD_ENDING_SIGNAL : RECORD_ENDING_MPI_ERROR, SIGFPE, "main");
    }
    assert_verdict(job, OUTCOME_CRASHED, "1", "SIGFPE");
}

TEST(ranks_that_fail_alike_are_one_finding)
{
    g_autoptr(scene) job = scene_new(4);
    for (int r = 0; scene_rank(job, r); r++) {
        synthetic_pass_time(job->rank, SECONDS(3 - r));
        r < 3 ? (void)end(job, RECORD_ENDING_ABORT, 1, "main") : be_terminated(job);
    }
    assert_verdict(job, OUTCOME_ABORTED, "2,1,0", "Each of ranks 0-2 called MPI_Abort");
}

static scene *one_vanishes(uint64_t used_bytes)
{
    scene *job = scene_new(4);
    job->read_ns = SECONDS(1000);
    job->stall_ns = SECONDS(10);
    for (int r = 0; scene_rank(job, r); r++) {
        job->header->memory_limit_bytes = 1000000000;
        job->header->memory_used_bytes = job->header->resident_bytes = r == 1 ? used_bytes : 1000;
        r == 1 ? fall_silent(job) : stay(collective(job, ALLREDUCE));
    }
    return job;
}

TEST(a_rank_that_vanished_at_its_memory_limit_was_killed_for_it)
{
    g_autoptr(scene) full = one_vanishes(990000000);
    assert_verdict(full, OUTCOME_KILLED, "1", "killed for want of memory");
    g_autoptr(scene) roomy = one_vanishes(500000000);
    assert_verdict(roomy, OUTCOME_KILLED, "1", "probably sent SIGKILL");
    assert_string_equal(roomy->verdict->headline, "a rank vanished");
}

TEST(a_silent_host_is_one_finding)
{
    g_autoptr(scene) job = scene_new(6);
    for (int r = 0; scene_rank(job, r); r++) {
        g_snprintf(job->header->host, sizeof job->header->host, "n%d", r / 2);
        r / 2 == 1 ? fall_silent(job) : stay(collective(job, ALLREDUCE));
    }
    assert_verdict(job, OUTCOME_HUNG, "2,3", "Host n1 went silent, and with it ranks 2-3");
}

TEST(a_stopped_rank_is_named_even_inside_mpi)
{
    g_autoptr(scene) job = scene_new(3);
    job->locked = 1;
    for (int r = 0; scene_rank(job, r); r++) {
        await(job, "main;MPI_Recv", r == 1 ? 0 : 1, 7);
        if (r == 1)
            fall_silent(job);
    }
    assert_verdict(job, OUTCOME_HUNG, "1", "as if stopped");
}

TEST(a_late_snapshot_is_no_vanished_rank)
{
    g_autoptr(scene) job = scene_new(4);
    for (int r = 0; scene_rank(job, r); r++) {
        job->header->flags |= RECORD_SNAPSHOT;
        job->header->heartbeat_interval_ms = 10000;
        job->stall_ns = SECONDS(r == 0 ? 62 : 70);
        r == 3 ? spin(job, "main;solve") : stay(collective(job, ALLREDUCE));
    }
    assert_verdict(job, OUTCOME_HUNG, "3", "running in solve");
}

TEST(a_healthy_live_job_is_running)
{
    g_autoptr(scene) job = scene_new(4);
    job->stall_ns = SECONDS(0.01);
    /* Records that are read one by one show waits that never overlapped. */
    for (int r = 0; scene_rank(job, r); r++) {
        collective(job, ALLREDUCE);
        await(job, "main;MPI_Recv", (r + 1) % 4, 7);
    }
    assert_verdict(job, OUTCOME_RUNNING, "", "No rank has been kept waiting");
    assert_true(job->verdict->has_live_ranks);
}

static scene *one_is_slow(uint64_t stall_ns, uint64_t read_ns)
{
    scene *job = scene_new(4);
    job->stall_ns = stall_ns;
    job->read_ns = read_ns;
    for (int r = 0; scene_rank(job, r); r++)
        r == 2 ? spin(job, "main;solve@heat.c:9") : stay(collective(job, ALLREDUCE));
    return job;
}

TEST(a_slow_rank_is_named_in_a_running_a_killed_and_a_hung_job)
{
    g_autoptr(scene) running = one_is_slow(SECONDS(20), 0);
    assert_verdict(running, OUTCOME_RUNNING, "2", "3 ranks have waited for it for up to 20 s");
    g_autoptr(scene) killed = one_is_slow(SECONDS(20), SECONDS(1000));
    assert_verdict(killed, OUTCOME_KILLED, "2", "had been outside MPI for 20 s");
    g_autoptr(scene) hung = one_is_slow(SECONDS(70), 0);
    assert_verdict(hung, OUTCOME_HUNG, "2", "running in solve (heat.c:9)");
    assert_verdict_note(hung, "looks the same as an endless one");
}

TEST(a_job_is_not_hung_while_one_rank_makes_progress)
{
    g_autoptr(scene) job = scene_new(3);
    for (int r = 0; scene_rank(job, r); r++) {
        if (r > 0) {
            stay(collective(job, ALLREDUCE));
            continue;
        }
        synthetic_pass_time(job->rank, job->stall_ns);
        send_to(job, "main;MPI_Send", 0, 1);
        job->header->heartbeat = synthetic_pass_time(job->rank, 1);
        job->header->heartbeat_unix_ns = SYNTHETIC_START_UNIX_NS + job->header->heartbeat;
    }
    assert_verdict(job, OUTCOME_RUNNING, "0", "still made progress");
}

TEST(a_job_that_is_all_outside_mpi_has_no_suspect)
{
    g_autoptr(scene) job = scene_new(3);
    for (int r = 0; scene_rank(job, r); r++)
        spin(job, "main;solve");
    assert_verdict(job, OUTCOME_HUNG, "", "Every rank is outside MPI");
}

TEST(a_finished_job_has_no_suspect)
{
    g_autoptr(scene) job = scene_new(4);
    for (int r = 0; scene_rank(job, r); r++) {
        collective(job, ALLREDUCE);
        synthetic_finalize(job->rank);
    }
    assert_verdict(job, OUTCOME_FINISHED, "", "All 4 ranks finished.");
    assert_verdict_note(job, NULL);
}

TEST(a_missing_record_is_blamed_only_if_no_other_rank_is_late)
{
    for (int late = 1; late <= 2; late++) {
        g_autoptr(scene) job = scene_new(4);
        job->absent = 1;
        for (int r = 0; scene_rank(job, r); r++)
            r == late ? spin(job, "main;solve") : stay(collective(job, ALLREDUCE));
        assert_verdict(job, OUTCOME_HUNG, late == 1 ? "1" : "2",
                       late == 1 ? "has no readable record" : "running in solve");
    }
}

TEST(a_job_whose_ranks_are_all_stopped_makes_no_progress)
{
    for (int is_long = 0; is_long < 2; is_long++) {
        g_autoptr(scene) job = scene_new(1);
        job->locked = 0;
        job->read_ns = SECONDS(is_long ? 100 : 20);
        for (int r = 0; scene_rank(job, r); r++) {
            collective(job, ALLREDUCE);
            fall_silent(job);
        }
        assert_verdict(job, is_long ? OUTCOME_HUNG : OUTCOME_RUNNING, "", "all were stopped");
        assert_contains(job->verdict->headline, "no progress for");
        assert_verdict_note(job, NULL);
    }
}

TEST(one_stall_has_one_length)
{
    for (int is_earlier = 0; is_earlier < 2; is_earlier++) {
        g_autoptr(scene) job = scene_new(3);
        job->read_ns = SECONDS(1000);
        for (int r = 0; scene_rank(job, r); r++) {
            double start = r == 2 && is_earlier ? 0 : 4 + 0.2 * r;
            synthetic_pass_time(job->rank, SECONDS(start));
            collective(job, ALLREDUCE);
            r == 2 ? spin(job, "main;solve") : stay(collective(job, ALLREDUCE));
            job->stall_ns = SECONDS(9 - start);
        }
        assert_verdict(job, OUTCOME_KILLED, "2", is_earlier ? "MPI for 9.0 s" : "MPI for 4.6 s");
        assert_contains(job->verdict->summary, is_earlier ? "up to 4.8 s" : "up to 4.6 s");
        assert_contains(job->verdict->headline, is_earlier ? "for 4.8 s" : "for 4.6 s");
    }
}

/* After a broadcast the first ranks abort, and the rest are taken down outside MPI. */
static scene *with_bad_input(int aborting)
{
    scene *job = scene_new(4);
    for (int r = 0; scene_rank(job, r); r++) {
        rooted(job, "main;read_input;MPI_Bcast", 0, 8);
        if (r < aborting)
            end(job, RECORD_ENDING_ABORT, 1, "main;check@io.c:7");
        else
            end(job, RECORD_ENDING_SIGNAL, SIGTERM, "main;check@io.c:6")->sender_pid = 1;
    }
    return job;
}

TEST(when_all_ranks_fail_alike_none_is_odd)
{
    g_autoptr(scene) all = with_bad_input(4);
    assert_verdict(all, OUTCOME_ABORTED, "",
                   "All 4 ranks called MPI_Abort with code 1 in check (io.c:7). They failed alike");
    g_autoptr(scene) some = with_bad_input(2);
    assert_verdict(some, OUTCOME_ABORTED, "", "the rest were taken down before they got further");
    g_autoptr(scene) one = with_bad_input(1);
    assert_verdict(one, OUTCOME_ABORTED, "0", "Rank 0 called MPI_Abort");
    assert_verdict_note(one, "may have been about to fail alike");
}

TEST(a_shortened_stack_keeps_the_users_own_line)
{
    g_autoptr(GString) path =
        g_string_new("main@heat.c:3;run@heat.c:5;grow@heat.c:16;libla.so!reserve");
    for (int i = 0; i < 20; i++)
        g_string_append(path, ";libstdc++.so.6!");
    g_autoptr(scene) job = scene_new(2);
    for (int r = 0; scene_rank(job, r); r++)
        r ? be_terminated(job) : (void)end(job, RECORD_ENDING_SIGNAL, SIGABRT, path->str);
    assert_verdict(job, OUTCOME_CRASHED, "0", "SIGABRT in reserve from grow (heat.c:16)");
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(page) out = page_new(text, false, PAGE_USUAL_ROOM);
    section_verdict(out, job->loaded, job->verdict);
    assert_true(g_regex_match_simple(
        "14 more frames\\s+reserve +libla.so\\s+grow +heat.c:16\\s+... 1 more frame\\s+main",
        text->str, 0, 0));
}

TEST(a_rank_that_exits_within_a_session_has_failed)
{
    for (int is_closed = 0; is_closed < 2; is_closed++) {
        g_autoptr(scene) job = scene_new(2);
        for (int r = 0; scene_rank(job, r); r++) {
            job->header->flags &= ~(RECORD_USES_MPI | RECORD_INITIALIZED);
            synthetic_call(job->rank, synthetic_path(job->rank, "main;MPI_Session_init"),
                           synthetic_no_arguments);
            if (is_closed || r == 0)
                synthetic_call(job->rank, synthetic_path(job->rank, "main;MPI_Session_finalize"),
                               synthetic_no_arguments);
            end(job, RECORD_ENDING_EXIT, 0, "main");
        }
        if (is_closed)
            assert_verdict(job, OUTCOME_FINISHED, "", "Both ranks finished");
        else
            assert_verdict(job, OUTCOME_ABORTED, "1", "Rank 1 exited with status 0");
    }
}

TEST(a_rank_in_a_call_that_is_not_recorded_is_not_outside_mpi)
{
    g_autoptr(scene) job = scene_new(3);
    for (int r = 0; scene_rank(job, r); r++)
        spin(job,
             r == 1
                 ? "main;solve;libmpi.so.12!PMPI_Wtime"
                 : "main;libmpi.so.12!PMPI_Win_set_info;libmpi.so.12!;libmpi.so.12!;libucp.so.0!");
    assert_verdict(job, OUTCOME_HUNG, "1", "running in solve");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_rank_that_ended_itself_is_named_and_those_taken_down_are_not),
        cmocka_unit_test(the_place_of_a_crash_is_in_the_users_own_code),
        cmocka_unit_test(errors_that_follow_a_crash_are_not_causes),
        cmocka_unit_test(ranks_that_fail_alike_are_one_finding),
        cmocka_unit_test(a_rank_that_vanished_at_its_memory_limit_was_killed_for_it),
        cmocka_unit_test(a_silent_host_is_one_finding),
        cmocka_unit_test(a_stopped_rank_is_named_even_inside_mpi),
        cmocka_unit_test(a_late_snapshot_is_no_vanished_rank),
        cmocka_unit_test(a_healthy_live_job_is_running),
        cmocka_unit_test(a_slow_rank_is_named_in_a_running_a_killed_and_a_hung_job),
        cmocka_unit_test(a_job_is_not_hung_while_one_rank_makes_progress),
        cmocka_unit_test(a_job_that_is_all_outside_mpi_has_no_suspect),
        cmocka_unit_test(a_finished_job_has_no_suspect),
        cmocka_unit_test(a_missing_record_is_blamed_only_if_no_other_rank_is_late),
        cmocka_unit_test(a_job_whose_ranks_are_all_stopped_makes_no_progress),
        cmocka_unit_test(one_stall_has_one_length),
        cmocka_unit_test(when_all_ranks_fail_alike_none_is_odd),
        cmocka_unit_test(a_shortened_stack_keeps_the_users_own_line),
        cmocka_unit_test(a_rank_that_exits_within_a_session_has_failed),
        cmocka_unit_test(a_rank_in_a_call_that_is_not_recorded_is_not_outside_mpi),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
