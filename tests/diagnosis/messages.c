/* Waits for messages, cycles of them, and messages that were wrong, left out or lost. */
#include <signal.h>

#include "tests/diagnosis/scene.h"

#define SEND "main;halo@halo.c:40;MPI_Send"
#define RECEIVE "main;halo@halo.c:48;MPI_Recv"
#define ALLREDUCE "main;step;MPI_Allreduce"

enum { SIZE = 4, TAG = 7 };

static int left_of(int rank)
{
    return (rank + SIZE - 1) % SIZE;
}

static int right_of(int rank)
{
    return (rank + 1) % SIZE;
}

static void exchange(scene *job, int rank, int rounds)
{
    for (int round = 0; round < rounds; round++) {
        send_to(job, SEND, right_of(rank), TAG);
        receive_from(job, RECEIVE, left_of(rank), TAG);
    }
}

TEST(a_wait_for_requests_leads_only_to_the_sender_that_is_late)
{
    g_autoptr(scene) job = scene_new(3);
    for (int r = 0; scene_rank(job, r); r++) {
        if (r == 0)
            send_to(job, SEND, 1, TAG);
        if (r != 1) {
            spin(job, "main;solve");
            continue;
        }
        for (int peer = 0; peer <= 2; peer += 2)
            synthetic_request(job->rank, synthetic_path(job->rank, "main;MPI_Irecv"),
                              receive_arguments(job, peer, TAG), true);
        stay(synthetic_call(job->rank, synthetic_path(job->rank, "main;MPI_Waitall"),
                            synthetic_no_arguments));
    }
    assert_verdict(job, OUTCOME_HUNG, "2", "running in solve");
    assert_string_equal(g_array_index(job->verdict->waits, struct wait_group, 0).call,
                        "MPI_Waitall (receive, tag 7)");
}

TEST(a_receive_from_any_source_is_no_deadlock_while_a_member_works)
{
    g_autoptr(scene) job = scene_new(3);
    job->stall_ns = SECONDS(20);
    for (int r = 0; scene_rank(job, r); r++)
        r == 2 ? spin(job, "main;solve") : await(job, RECEIVE, r ? 0 : RECORD_ANY, TAG);
    assert_verdict(job, OUTCOME_RUNNING, "2", "running in solve");
}

TEST(of_receives_from_any_source_the_one_that_was_sent_another_tag_is_named)
{
    g_autoptr(scene) job = scene_new(SIZE);
    for (int r = 0; scene_rank(job, r); r++) {
        if (r == 1)
            send_to(job, SEND, 3, TAG + 1);
        await(job, RECEIVE, RECORD_ANY, TAG);
    }
    assert_verdict(job, OUTCOME_HUNG, "3,1", "from any rank, and rank 1 sent it tag 8 instead");
}

static scene *one_polls(record_ticks for_ns)
{
    scene *job = scene_new(2);
    for (int r = 0; scene_rank(job, r); r++) {
        if (r == 1) {
            spin(job, "main;solve");
            continue;
        }
        synthetic_failed_polls(job->rank, synthetic_path(job->rank, "main;MPI_Iprobe"),
                               receive_arguments(job, 1, TAG), 1000, for_ns);
        job->stall_ns = SECONDS(70) - for_ns;
        job->header->heartbeat = synthetic_pass_time(job->rank, job->stall_ns);
        job->header->heartbeat_unix_ns = SYNTHETIC_START_UNIX_NS + job->header->heartbeat;
        job->header->idle_ns = job->stall_ns = SECONDS(70);
    }
    return job;
}

TEST(a_polling_loop_is_a_wait_until_it_is_left)
{
    g_autoptr(scene) polling = one_polls(SECONDS(70));
    assert_verdict(polling, OUTCOME_HUNG, "1", "1 rank has waited");
    g_autoptr(scene) left = one_polls(SECONDS(1));
    assert_verdict(left, OUTCOME_HUNG, "", "Every rank is outside MPI");
}

static void poll_with(scene *job, const char *path, struct record_arguments arguments)
{
    synthetic_failed_polls(job->rank, synthetic_path(job->rank, path), arguments, 1000,
                           SECONDS(70));
    job->header->heartbeat = synthetic_pass_time(job->rank, 0);
    job->header->heartbeat_unix_ns = SYNTHETIC_START_UNIX_NS + job->header->heartbeat;
    job->header->idle_ns = SECONDS(70);
}

static void poll_for(scene *job, const char *path, int peer)
{
    poll_with(job, path, receive_arguments(job, peer, TAG));
}

TEST(ranks_that_all_poll_are_no_cycle)
{
    for (int is_any = 0; is_any < 2; is_any++) {
        g_autoptr(scene) job = scene_new(SIZE);
        for (int r = 0; scene_rank(job, r); r++)
            poll_for(job, "main;MPI_Iprobe", is_any ? RECORD_ANY : left_of(r));
        assert_verdict(job, OUTCOME_HUNG, "", "Ranks 0-3 polled without success");
        assert_int_equal(job->verdict->cycle->len, 0);
    }
}

TEST(a_rank_that_polls_while_the_others_block_is_named_without_a_cycle)
{
    g_autoptr(scene) job = scene_new(SIZE);
    for (int r = 0; scene_rank(job, r); r++)
        r == 2 ? poll_for(job, "main;MPI_Iprobe", 1) : stay(collective(job, ALLREDUCE));
    assert_verdict(job, OUTCOME_HUNG, "2,1", "MPI_Iprobe");
    assert_verdict_note(job, "no proof of a deadlock");
    assert_int_equal(job->verdict->cycle->len, 0);
}

TEST(a_wrong_tag_is_named_among_ranks_that_poll)
{
    g_autoptr(scene) job = scene_new(SIZE);
    for (int r = 0; scene_rank(job, r); r++) {
        if (r == 1)
            send_to(job, SEND, 3, TAG + 1);
        poll_for(job, "main;MPI_Iprobe", RECORD_ANY);
    }
    assert_verdict(job, OUTCOME_HUNG, "3,1", "rank 1 sent it tag 8 instead");
}

TEST(a_tag_is_named_with_the_poll_that_asks_for_it)
{
    const char *const polls[] = {"main;MPI_Iprobe", "main;MPI_Test", "main;MPI_Testany"};
    const char *const calls[] = {"MPI_Iprobe (receive, tag 7)", "MPI_Test (receive, tag 8)",
                                 "MPI_Testany (receive, tag 9)"};
    /* Each poll waits for another rank, of which two have sent, and the polls come in each
     * rotation. */
    for (int turn = 0; turn < 9; turn++) {
        const int unsent = turn / 3;
        g_autoptr(scene) job = scene_new(4);
        for (int r = 0; scene_rank(job, r); r++) {
            if (r > 0) {
                if (r - 1 != unsent)
                    send_to(job, SEND, 0, TAG + r - 1);
                spin(job, "main;solve");
                continue;
            }
            for (int i = 1; i < 3; i++)
                synthetic_request(job->rank, synthetic_path(job->rank, "main;MPI_Irecv"),
                                  receive_arguments(job, i + 1, TAG + i), true);
            for (int i = 0; i < 3; i++) {
                int poll = (turn + i) % 3;
                poll_with(job, polls[poll],
                          poll == 2 ? synthetic_no_arguments
                                    : receive_arguments(job, poll + 1, TAG + poll));
            }
        }
        assert_string_equal(g_array_index(scene_judge(job)->waits, struct wait_group, 0).call,
                            calls[unsent]);
    }
}

TEST(a_receive_from_any_rank_of_another_job_is_no_deadlock)
{
    g_autoptr(scene) job = scene_new(1);
    job->stall_ns = SECONDS(2);
    for (int r = 0; scene_rank(job, r); r++) {
        job->communicator->remote_size = 2;
        await(job, RECEIVE, RECORD_ANY, TAG);
    }
    assert_int_equal(scene_judge(job)->outcome, OUTCOME_RUNNING);
    assert_int_equal(job->verdict->cycle->len, 0);
}

TEST(when_all_send_first_the_pattern_is_at_fault)
{
    g_autoptr(scene) job = scene_new(SIZE);
    job->stall_ns = SECONDS(2);
    for (int r = 0; scene_rank(job, r); r++)
        stay(send_to(job, SEND, right_of(r), TAG));
    assert_verdict(job, OUTCOME_HUNG, "", "Each sends 80000 bytes before it receives");
    const int32_t cycle[] = {0, 1, 2, 3};
    assert_int_equal(job->verdict->cycle->len, SIZE);
    assert_memory_equal(job->verdict->cycle->data, cycle, sizeof cycle);
}

TEST(of_the_two_ends_of_a_wrong_tag_the_one_unlike_the_other_ranks_is_first)
{
    for (int is_sender = 0; is_sender < 2; is_sender++) {
        g_autoptr(scene) job = scene_new(SIZE);
        for (int r = 0; scene_rank(job, r); r++) {
            send_to(job, SEND, right_of(r), TAG + (r == 1 && is_sender));
            if (r == 2) {
                await(job, RECEIVE, 1, TAG + !is_sender);
                continue;
            }
            receive_from(job, RECEIVE, left_of(r), TAG);
            stay(collective(job, ALLREDUCE));
        }
        assert_verdict(job, OUTCOME_HUNG, is_sender ? "1,2" : "2,1",
                       is_sender ? "keeps rank 2 waiting for tag 7, and sent it tag 8 instead"
                                 : "for tag 8 from rank 1, which sent it tag 7 instead");
    }
}

TEST(a_rank_that_sent_to_the_wrong_peer_is_first)
{
    g_autoptr(scene) job = scene_new(SIZE);
    for (int r = 0; scene_rank(job, r); r++) {
        send_to(job, SEND, r == 1 ? 3 : right_of(r), TAG);
        if (r == 2) {
            await(job, RECEIVE, 1, TAG);
            continue;
        }
        receive_from(job, RECEIVE, left_of(r), TAG);
        stay(collective(job, ALLREDUCE));
    }
    assert_verdict(job, OUTCOME_HUNG, "1,2", "sent that tag to rank 3, where it lies unreceived");
}

TEST(a_rank_that_receives_from_the_wrong_peer_is_first)
{
    g_autoptr(scene) job = scene_new(SIZE);
    for (int r = 0; scene_rank(job, r); r++) {
        send_to(job, SEND, right_of(r), TAG);
        if (r == 2) {
            await(job, RECEIVE, 3, TAG);
            continue;
        }
        receive_from(job, RECEIVE, left_of(r), TAG);
        /* An early message to its usual peer has not gone astray. */
        if (r == 3)
            send_to(job, SEND, 0, TAG);
        stay(collective(job, ALLREDUCE));
    }
    assert_verdict(job, OUTCOME_HUNG, "2,3", "for tag 7 from rank 3, which has not sent it");
}

TEST(in_a_cycle_the_rank_whose_sender_is_a_collective_ahead_is_first)
{
    g_autoptr(scene) job = scene_new(3);
    for (int r = 0; scene_rank(job, r); r++) {
        if (r < 2)
            rooted(job, "main;MPI_Bcast", 0, 8);
        await(job, r ? RECEIVE : "main;MPI_Recv", (r + 1) % 3, TAG);
    }
    assert_verdict(job, OUTCOME_HUNG, "2,0", "from rank 0, which has not sent it");
}

TEST(leaving_a_loop_of_sends_is_not_leaving_one_out)
{
    g_autoptr(scene) job = scene_new(2);
    for (int r = 0; scene_rank(job, r); r++) {
        for (int round = 0; round < 3; round++) {
            send_to(job, SEND, 1 - r, TAG);
            receive_from(job, RECEIVE, 1 - r, TAG);
        }
        await(job, r ? RECEIVE : "main;MPI_Recv", 1 - r, TAG);
    }
    assert_verdict(job, OUTCOME_HUNG, "1", "Rank 1 seems to have left out MPI_Send");
}

TEST(a_send_that_was_just_left_out_is_named)
{
    g_autoptr(scene) job = scene_new(SIZE);
    for (int r = 0; scene_rank(job, r); r++) {
        collective(job, "main;start;MPI_Barrier");
        if (r != 1)
            send_to(job, SEND, right_of(r), TAG);
        if (r == 2) {
            await(job, RECEIVE, 1, TAG);
            continue;
        }
        receive_from(job, RECEIVE, left_of(r), TAG);
        stay(collective(job, ALLREDUCE));
    }
    assert_verdict(job, OUTCOME_HUNG, "1", "Rank 1 seems to have left out MPI_Send in halo");
}

/* Ranks in `odd` leave out one send long before the end, which `finish` then scripts. */
static scene *with_old_omission(unsigned odd, void (*finish)(scene *, int))
{
    scene *job = scene_new(SIZE);
    for (int r = 0; scene_rank(job, r); r++) {
        exchange(job, r, 3);
        if (odd & 1U << r)
            receive_from(job, RECEIVE, left_of(r), TAG);
        exchange(job, r, 40 + !(odd & 1U << r));
        finish(job, r);
    }
    return job;
}

static void finish_well(scene *job, int rank G_GNUC_UNUSED)
{
    synthetic_finalize(job->rank);
}

static void finish_badly(scene *job, int rank)
{
    finish_well(job, rank);
    job->header->ending.code = 1;
}

static void abort_together(scene *job, int rank)
{
    /* One is caught between its send and its receive. */
    if (rank == 0)
        send_to(job, SEND, 1, TAG);
    end(job, RECORD_ENDING_ABORT, 1, "main");
}

static void crash_alone(scene *job, int rank)
{
    end(job, RECORD_ENDING_SIGNAL, rank == 3 ? SIGSEGV : SIGTERM, "main");
}

TEST(counts_name_a_send_left_out_long_before_all_ranks_failed)
{
    g_autoptr(scene) aborted = with_old_omission(1U << 2, abort_together);
    assert_verdict(aborted, OUTCOME_ABORTED, "2...",
                   "Rank 2 seems to have left out one MPI_Send in halo (halo.c:40). On 3 other "
                   "ranks, that call comes before each MPI_Recv in halo (halo.c:48).");
    g_autoptr(scene) unhappy = with_old_omission(1U << 2, finish_badly);
    assert_verdict(unhappy, OUTCOME_FINISHED, "2", "exited with a status other than 0");
}

TEST(counts_do_not_outweigh_a_crash_or_a_good_end_and_need_a_single_odd_rank)
{
    g_autoptr(scene) crashed = with_old_omission(1U << 2, crash_alone);
    assert_verdict(crashed, OUTCOME_CRASHED, "3,2", "SIGSEGV");
    g_autoptr(scene) good = with_old_omission(1U << 2, finish_well);
    assert_verdict(good, OUTCOME_FINISHED, "", "finished.");
    g_autoptr(scene) two = with_old_omission(1U << 1 | 1U << 2, finish_badly);
    assert_verdict(two, OUTCOME_FINISHED, "", "status other than 0");
}

TEST(a_rank_that_seldom_makes_a_call_has_another_role)
{
    g_autoptr(scene) job = scene_new(SIZE);
    for (int r = 0; scene_rank(job, r); r++) {
        for (int round = 0; round < 2; round++) {
            if (r > 0 || round > 0)
                send_to(job, SEND, 0, TAG);
            collective(job, "main;halo@halo.c:50;MPI_Barrier");
        }
        finish_badly(job, r);
    }
    assert_verdict(job, OUTCOME_FINISHED, "", "status other than 0");
}

TEST(a_message_that_was_sent_and_never_arrives_is_lost)
{
    for (int is_any = 0; is_any < 2; is_any++) {
        g_autoptr(scene) job = scene_new(SIZE);
        for (int r = 0; scene_rank(job, r); r++) {
            if (r == 1)
                send_to(job, SEND, 3, TAG);
            r == 3 ? await(job, RECEIVE, is_any ? RECORD_ANY : 1, TAG)
                   : await(job, RECEIVE, 3, TAG);
        }
        assert_verdict(job, OUTCOME_HUNG, "3,1", "seems to be lost inside MPI");
    }
}

TEST(a_message_is_not_lost_while_its_sender_is_outside_mpi)
{
    g_autoptr(scene) job = scene_new(2);
    for (int r = 0; scene_rank(job, r); r++) {
        if (r == 0)
            send_to(job, "main;MPI_Isend", 1, TAG);
        r == 0 ? spin(job, "main;solve") : await(job, RECEIVE, 0, TAG);
    }
    assert_verdict(job, OUTCOME_HUNG, "0", "running in solve");
}

TEST(a_truncated_message_points_at_its_sender_too)
{
    g_autoptr(scene) job = scene_new(3);
    for (int r = 0; scene_rank(job, r); r++) {
        if (r == 2)
            send_to(job, SEND, 1, TAG);
        if (r == 1) {
            await(job, RECEIVE, 2, TAG);
            fail_by_truncation(job);
        }
    }
    assert_verdict(job, OUTCOME_ABORTED, "1,2", "(Message truncated) from MPI_Recv");
}

TEST(a_thread_that_has_yet_to_call_mpi_may_end_a_cycle_of_waits)
{
    static const struct {
        const char *start, *thread;
        bool may_send;
    } cases[] = {
        {"main;MPI_Init_thread", "work@io.c:7;libc.so.6!sleep", true},
        {"main;MPI_Init", "work@io.c:7;libc.so.6!sleep", false},
        {"main;MPI_Init_thread", "libpmix.so.2!;libevent.so.7!event_base_loop", false},
        {"main;MPI_Init_thread", "libgomp.so.1!;sweep@io.c:9;libgomp.so.1!GOMP_barrier", false},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(scene) job = scene_new(2);
        job->stall_ns = SECONDS(5);
        for (int r = 0; scene_rank(job, r); r++) {
            synthetic_call(job->rank, synthetic_path(job->rank, cases[i].start),
                           synthetic_no_arguments);
            await(job, RECEIVE, 1 - r, TAG);
            synthetic_sighting(job->rank, synthetic_path(job->rank, cases[i].thread),
                               RECORD_SIGHTING_BLOCKED)
                ->tid += 100;
        }
        if (cases[i].may_send)
            assert_verdict(job, OUTCOME_RUNNING, "", "Rank 0 has another thread in work (io.c:7)");
        else
            assert_verdict(job, OUTCOME_HUNG, "", "The pattern is at fault");
    }
}

static struct record_call *on_window_of_rank_0(scene *job, const char *path)
{
    struct record_arguments arguments = synthetic_no_arguments;
    arguments.communicator = job->communicator->id;
    arguments.destination = 0;
    return synthetic_call(job->rank, synthetic_path(job->rank, path), arguments);
}

TEST(a_lock_is_waited_for_at_its_holder_and_not_at_its_target)
{
    for (int is_held = 0; is_held < 2; is_held++) {
        g_autoptr(scene) job = scene_new(SIZE);
        for (int r = 0; scene_rank(job, r); r++) {
            on_window_of_rank_0(job, "main;add@sum.c:7;MPI_Win_lock")->end *= r == 2;
            if (r == 2 && !is_held)
                on_window_of_rank_0(job, "main;add@sum.c:9;MPI_Win_unlock");
            if (r == 2)
                stay(collective(job, ALLREDUCE));
        }
        if (is_held)
            assert_verdict(job, OUTCOME_HUNG, "2",
                           "it called MPI_Win_lock in add (sum.c:7) and has not unlocked");
        else
            assert_verdict(job, OUTCOME_HUNG, "",
                           "do not show whom rank 0 waits for in MPI_Win_lock");
        assert_int_equal(job->verdict->cycle->len, is_held ? 2 : 0);
    }
}

TEST(a_rank_whose_own_wait_is_not_on_record_is_not_blamed)
{
    g_autoptr(scene) job = scene_new(SIZE);
    for (int r = 0; scene_rank(job, r); r++)
        stay(r == 2 ? collective(job, ALLREDUCE)
                    : synthetic_call(job->rank, synthetic_path(job->rank, "main;MPI_Wait"),
                                     synthetic_no_arguments));
    assert_verdict(job, OUTCOME_HUNG, "", "do not show whom rank 0 waits for in MPI_Wait in main.");
}

TEST(a_rank_that_is_blocked_between_its_sends_has_not_left_one_out)
{
    g_autoptr(scene) job = scene_new(SIZE);
    for (int r = 0; scene_rank(job, r); r++) {
        for (int peer = 1; r == 0 && peer < SIZE; peer++)
            send_to(job, SEND, peer, TAG);
        if (r == 0)
            send_to(job, SEND, 1, TAG);
        for (int i = 0; r > 0 && i < 1 + (r == 1); i++)
            receive_from(job, RECEIVE, 0, TAG);
        await(job, r ? RECEIVE : "main;ask;MPI_Recv", r ? 0 : 2, TAG);
    }
    assert_verdict(job, OUTCOME_HUNG, "0...",
                   "Rank 0 waits in MPI_Recv in ask for tag 7 from rank 2");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_wait_for_requests_leads_only_to_the_sender_that_is_late),
        cmocka_unit_test(a_receive_from_any_source_is_no_deadlock_while_a_member_works),
        cmocka_unit_test(of_receives_from_any_source_the_one_that_was_sent_another_tag_is_named),
        cmocka_unit_test(a_polling_loop_is_a_wait_until_it_is_left),
        cmocka_unit_test(ranks_that_all_poll_are_no_cycle),
        cmocka_unit_test(a_rank_that_polls_while_the_others_block_is_named_without_a_cycle),
        cmocka_unit_test(a_wrong_tag_is_named_among_ranks_that_poll),
        cmocka_unit_test(a_tag_is_named_with_the_poll_that_asks_for_it),
        cmocka_unit_test(a_receive_from_any_rank_of_another_job_is_no_deadlock),
        cmocka_unit_test(when_all_send_first_the_pattern_is_at_fault),
        cmocka_unit_test(of_the_two_ends_of_a_wrong_tag_the_one_unlike_the_other_ranks_is_first),
        cmocka_unit_test(a_rank_that_sent_to_the_wrong_peer_is_first),
        cmocka_unit_test(a_rank_that_receives_from_the_wrong_peer_is_first),
        cmocka_unit_test(in_a_cycle_the_rank_whose_sender_is_a_collective_ahead_is_first),
        cmocka_unit_test(leaving_a_loop_of_sends_is_not_leaving_one_out),
        cmocka_unit_test(a_send_that_was_just_left_out_is_named),
        cmocka_unit_test(counts_name_a_send_left_out_long_before_all_ranks_failed),
        cmocka_unit_test(counts_do_not_outweigh_a_crash_or_a_good_end_and_need_a_single_odd_rank),
        cmocka_unit_test(a_rank_that_seldom_makes_a_call_has_another_role),
        cmocka_unit_test(a_message_that_was_sent_and_never_arrives_is_lost),
        cmocka_unit_test(a_message_is_not_lost_while_its_sender_is_outside_mpi),
        cmocka_unit_test(a_truncated_message_points_at_its_sender_too),
        cmocka_unit_test(a_thread_that_has_yet_to_call_mpi_may_end_a_cycle_of_waits),
        cmocka_unit_test(a_lock_is_waited_for_at_its_holder_and_not_at_its_target),
        cmocka_unit_test(a_rank_whose_own_wait_is_not_on_record_is_not_blamed),
        cmocka_unit_test(a_rank_that_is_blocked_between_its_sends_has_not_left_one_out),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
