/* Collectives that disagree, that one rank left out, and that MPI did not carry out. */
#include <signal.h>

#include "tests/diagnosis/scene.h"

#define ALLREDUCE "main;step;MPI_Allreduce"
#define BARRIER "main;fail;MPI_Barrier"
#define BCAST "main;share;MPI_Bcast"
#define REDUCE "main;norm;MPI_Reduce"

enum { PAIR_ID = 100 };

/* Ranks 0-1, 2-3 and so on each get a communicator. */
static void join_pair(scene *job, int rank)
{
    job->communicator =
        synthetic_communicator(job->rank, PAIR_ID + rank / 2, rank % 2, 2, rank / 2 * 2);
}

TEST(the_minority_of_a_mismatch_is_named_with_the_position)
{
    g_autoptr(scene) job = scene_new(5);
    job->stall_ns = SECONDS(2);
    for (int r = 0; scene_rank(job, r); r++) {
        for (int step = 0; step < 411; step++)
            collective(job, ALLREDUCE);
        stay(collective(job, r == 3 ? BARRIER : ALLREDUCE));
    }
    assert_verdict(job, OUTCOME_HUNG, "3",
                   "Rank 3 called MPI_Barrier in fail where ranks 0-2,4 called MPI_Allreduce in "
                   "step, as collective #412 on MPI_COMM_WORLD.");
}

TEST(a_root_or_a_size_that_differs_is_a_mismatch)
{
    for (int is_root = 0; is_root < 2; is_root++) {
        g_autoptr(scene) job = scene_new(3);
        for (int r = 0; scene_rank(job, r); r++)
            stay(rooted(job, BCAST, r == 1 && is_root ? 2 : 0, r == 1 && !is_root ? 16 : 8));
        assert_verdict(job, OUTCOME_HUNG, "1", is_root ? "with root 2" : "with 16 bytes");
    }
}

TEST(a_mismatch_beyond_the_ring_is_given_as_a_range)
{
    g_autoptr(scene) job = scene_new(3);
    for (int r = 0; scene_rank(job, r); r++) {
        for (int position = 1; position <= 200; position++)
            rooted(job, BCAST, 0, position + (r == 1 && position >= 50));
        stay(collective(job, ALLREDUCE));
    }
    assert_verdict(job, OUTCOME_HUNG, "1", "somewhere from collective #49 to #52");
}

TEST(a_mismatch_that_the_job_outlived_is_only_noted)
{
    g_autoptr(scene) job = scene_new(3);
    for (int r = 0; scene_rank(job, r); r++) {
        rooted(job, BCAST, 0, r == 1 ? 16 : 8);
        for (int step = 0; step < 20; step++)
            collective(job, ALLREDUCE);
        r == 2 ? spin(job, "main;solve") : stay(collective(job, ALLREDUCE));
    }
    assert_verdict(job, OUTCOME_HUNG, "2", "running in solve");
    assert_int_equal(job->verdict->misuses->len, 1);
    assert_contains(job->verdict->misuses->pdata[0], "MPI forbids this");
}

TEST(a_mismatch_comes_before_the_error_that_it_led_to)
{
    g_autoptr(scene) job = scene_new(3);
    for (int r = 0; scene_rank(job, r); r++) {
        stay(rooted(job, BCAST, 0, r == 0 ? 16 : 8));
        if (r == 2)
            fail_by_truncation(job);
    }
    assert_verdict(job, OUTCOME_ABORTED, "0,2", "Rank 0 called MPI_Bcast with 16 bytes");
}

TEST(of_two_members_the_one_that_is_a_call_ahead_has_skipped)
{
    for (int odd = 0; odd < 2; odd++) {
        g_autoptr(scene) job = scene_new(2);
        for (int r = 0; scene_rank(job, r); r++) {
            for (int size = 1; size <= 6; size++)
                if (r != odd || size != 3)
                    rooted(job, BCAST, 0, size);
            await(job, "main;MPI_Recv", 1 - r, 7);
        }
        assert_verdict(job, OUTCOME_HUNG, odd ? "1,0" : "0,1", "as collective #3");
    }
}

TEST(of_two_members_the_one_that_left_the_order_of_other_ranks_has_skipped)
{
    for (int odd = 0; odd < 2; odd++) {
        g_autoptr(scene) job = scene_new(4);
        for (int r = 0; scene_rank(job, r); r++) {
            join_pair(job, r);
            collective(job, "main;start;MPI_Barrier");
            if (r == odd) {
                stay(collective(job, BARRIER));
            } else if (r < 2) {
                stay(collective(job, ALLREDUCE));
            } else {
                collective(job, ALLREDUCE);
                collective(job, BARRIER);
                spin(job, "main;solve");
            }
        }
        assert_verdict(job, OUTCOME_HUNG, odd ? "1,0" : "0,1", "called MPI_Barrier in fail where");
    }
}

TEST(a_rank_past_the_usual_place_of_a_collective_has_skipped_it)
{
    g_autoptr(scene) job = scene_new(4);
    for (int r = 0; scene_rank(job, r); r++) {
        collective(job, ALLREDUCE);
        if (r != 3) {
            join_pair(job, r);
            rooted(job, REDUCE, 0, 8)->end *= r != 2;
            job->communicator = synthetic_world(job->rank);
        } else {
            synthetic_communicator(job->rank, PAIR_ID + 1, 1, 2, 2);
        }
        if (r != 2)
            stay(rooted(job, BCAST, 2, 8));
    }
    assert_verdict(job, OUTCOME_HUNG, "3", "Rank 3 seems to have left out MPI_Reduce in norm");
    assert_int_equal(job->verdict->cycle->len, 2);
}

TEST(a_rank_that_took_two_communicators_in_another_order_has_skipped)
{
    g_autoptr(scene) job = scene_new(4);
    for (int r = 0; scene_rank(job, r); r++) {
        if (r < 3)
            job->communicator = synthetic_communicator(job->rank, PAIR_ID, r, 3, 0);
        if (r < 2)
            rooted(job, REDUCE, 0, 8)->end *= r;
        job->communicator = synthetic_world(job->rank);
        if (r > 0)
            stay(collective(job, ALLREDUCE));
    }
    assert_verdict(job, OUTCOME_HUNG, "2", "MPI_Allreduce in step, which rank 1 called afterwards");
}

/* Each letter is a collective: 'a' on the world, and 'b', at a later line, on a copy of it. The
 * last does not return. Ranks from `first_odd` on take the odd way. */
static void assert_odd_side_is_named(int size, int first_odd, const char *usual, const char *odd)
{
    for (int late = 0; late < 2; late++) {
        g_autoptr(scene) job = scene_new(size);
        for (int r = 0; scene_rank(job, r); r++) {
            struct record_communicator *copy =
                synthetic_communicator(job->rank, PAIR_ID, r, size, 0);
            synthetic_pass_time(job->rank, (r >= first_odd) == late ? SECONDS(0.01) : 0);
            for (const char *call = r >= first_odd ? odd : usual; *call; call++) {
                job->communicator = *call == 'a' ? synthetic_world(job->rank) : copy;
                collective(job,
                           *call == 'a' ? "main@io.c:27;MPI_Allreduce" : "main@io.c:33;MPI_Barrier")
                    ->end *= call[1] != 0;
            }
        }
        g_autofree char *suspects = g_strdup_printf("%d...", first_odd);
        assert_verdict(job, OUTCOME_HUNG, suspects, "wait for it in");
    }
}

TEST(of_two_sides_in_different_collectives_the_odd_one_is_named_whichever_came_first)
{
    assert_odd_side_is_named(4, 2, "aabaabaaa", "aabaabaab"); /* it left the loop early */
    assert_odd_side_is_named(4, 2, "ababab", "ababaa");       /* it skipped the last of a turn */
    assert_odd_side_is_named(4, 2, "ababa", "ababb");         /* or the first */
    assert_odd_side_is_named(4, 2, "a", "b");                 /* or the first of all */
    assert_odd_side_is_named(200, 110, "b", "a");             /* it is the smaller side */
}

TEST(a_rank_of_another_communicator_shows_which_order_is_right)
{
    g_autoptr(scene) job = scene_new(4);
    for (int r = 0; scene_rank(job, r); r++) {
        join_pair(job, r);
        if (r != 3)
            rooted(job, REDUCE, 0, 8)->end *= r != 2;
        job->communicator = synthetic_world(job->rank);
        if (r != 2)
            stay(collective(job, ALLREDUCE));
    }
    assert_verdict(job, OUTCOME_HUNG, "3", "MPI_Allreduce in step, which rank 0 called afterwards");
}

TEST(a_rank_that_is_merely_late_for_a_collective_has_not_skipped_it)
{
    g_autoptr(scene) job = scene_new(4);
    for (int r = 0; scene_rank(job, r); r++) {
        collective(job, "main;start;MPI_Barrier");
        if (r == 0)
            spin(job, "main;solve");
        else if (r == 1)
            await(job, "main;extra;MPI_Recv", 0, 7);
        else
            stay(collective(job, ALLREDUCE));
    }
    assert_verdict(job, OUTCOME_HUNG, "0", "running in solve; 3 ranks have waited");
}

TEST(all_entered_and_none_left_points_away_from_the_ranks)
{
    g_autoptr(scene) job = scene_new(4);
    for (int r = 0; scene_rank(job, r); r++)
        stay(collective(job, ALLREDUCE));
    assert_verdict(job, OUTCOME_HUNG, "", "none has left. Look at the network");
}

TEST(of_members_stuck_in_one_collective_the_one_from_another_line_is_named)
{
    g_autoptr(scene) job = scene_new(4);
    for (int r = 0; scene_rank(job, r); r++)
        stay(collective(job, r == 2 ? "main@heat.c:8;MPI_Barrier" : "main@heat.c:20;MPI_Barrier"));
    assert_verdict(job, OUTCOME_HUNG, "2", "alone came to collective");
}

TEST(a_new_collective_in_a_ring_is_blamed_wherever_the_others_wait)
{
    g_autoptr(scene) job = scene_new(3);
    for (int r = 0; scene_rank(job, r); r++) {
        const char *receive = r ? "main;relay;MPI_Recv" : "main;lead;MPI_Recv";
        for (int turn = 0; turn < 5; turn++) {
            send_to(job, "main;MPI_Send", (r + 1) % 3, 7);
            receive_from(job, receive, (r + 2) % 3, 7);
        }
        r == 1 ? stay(collective(job, "main;log;MPI_Barrier"))
               : await(job, receive, (r + 2) % 3, 7);
    }
    assert_verdict(job, OUTCOME_HUNG, "1", "has gone on to MPI_Barrier");
}

TEST(the_one_member_that_got_through_a_collective_is_named)
{
    g_autoptr(scene) job = scene_new(4);
    for (int r = 0; scene_rank(job, r); r++) {
        if (r == 1)
            collective(job, ALLREDUCE);
        stay(collective(job, ALLREDUCE));
    }
    assert_verdict(job, OUTCOME_HUNG, "1", "all members entered and ranks 0,2-3 cannot finish");
    assert_verdict_note(job, "the records do not prove whose");
}

/* Rank 2 returns from a call that rank 1 never enters, and rank 0 crashes. */
static scene *one_leaves_early(const char *path, int root, uint64_t bytes, uint32_t flags)
{
    scene *job = scene_new(3);
    for (int r = 0; scene_rank(job, r); r++) {
        job->header->flags |= flags;
        if (r != 1)
            rooted(job, path, root, bytes)->end *= r == 2;
        end(job, RECORD_ENDING_SIGNAL, r ? SIGTERM : SIGSEGV, "main");
    }
    return job;
}

TEST(a_rank_that_returned_without_a_member_it_needs_is_named)
{
    g_autoptr(scene) all = one_leaves_early(ALLREDUCE, RECORD_NOBODY, 8, 0);
    assert_verdict(all, OUTCOME_CRASHED, "2,0", "which rank 1 has not entered");
    g_autoptr(scene) root = one_leaves_early(BCAST, 1, 8, 0);
    assert_verdict(root, OUTCOME_CRASHED, "2,0", "Rank 2 returned from MPI_Bcast");
}

TEST(returning_early_is_fine_without_data_from_the_absent_or_on_an_old_snapshot)
{
    g_autoptr(scene) other_root = one_leaves_early(BCAST, 0, 8, 0);
    assert_verdict(other_root, OUTCOME_CRASHED, "0", "SIGSEGV");
    g_autoptr(scene) empty = one_leaves_early(ALLREDUCE, RECORD_NOBODY, 0, 0);
    assert_verdict(empty, OUTCOME_CRASHED, "0", "SIGSEGV");
    g_autoptr(scene) stale = one_leaves_early(ALLREDUCE, RECORD_NOBODY, 8, RECORD_SNAPSHOT);
    assert_verdict(stale, OUTCOME_CRASHED, "0", "SIGSEGV");
}

TEST(too_much_data_in_an_agreed_collective_came_from_a_sender_that_is_ahead)
{
    for (int next_root = 0; next_root <= 1; next_root++) {
        g_autoptr(scene) job = scene_new(3);
        for (int r = 0; scene_rank(job, r); r++) {
            rooted(job, BCAST, 0, 4)->end *= r == 0;
            if (r == 0)
                stay(rooted(job, BCAST, next_root, 100));
            if (r == 2)
                fail_by_truncation(job);
        }
        assert_verdict(job, OUTCOME_ABORTED, next_root ? "2" : "0,2",
                       next_root ? "Message truncated" : "may be out of step inside MPI");
    }
}

TEST(a_wait_is_followed_through_subcommunicators)
{
    g_autoptr(scene) job = scene_new(4);
    for (int r = 0; scene_rank(job, r); r++) {
        if (r >= 2)
            join_pair(job, r);
        if (r == 3)
            spin(job, "main;solve");
        else if (r == 2)
            await(job, "main;MPI_Recv", 1, 7);
        else
            stay(collective(job, ALLREDUCE));
    }
    assert_verdict(job, OUTCOME_HUNG, "3", "3 ranks have waited");
    const struct wait_group *nearest = &g_array_index(job->verdict->waits, struct wait_group, 0);
    assert_ranks(nearest->ranks, "2");
    assert_ranks(nearest->targets, "3");
}

TEST(a_peer_on_an_intercommunicator_is_of_the_other_group)
{
    g_autoptr(scene) job = scene_new(4);
    for (int r = 0; scene_rank(job, r); r++) {
        job->communicator = synthetic_communicator(job->rank, PAIR_ID, r % 2, 2, r / 2 * 2);
        job->communicator->kind = RECORD_INTERCOMMUNICATOR;
        job->communicator->remote_size = 2;
        job->communicator->remote_first_member = 2 - r / 2 * 2;
        r == 0 ? await(job, "main;MPI_Recv", 1, 7) : spin(job, "main;solve");
    }
    assert_verdict(job, OUTCOME_HUNG, "3", "1 rank has waited");
}

TEST(the_sides_of_a_mismatch_wait_for_each_other)
{
    g_autoptr(scene) job = scene_new(5);
    for (int r = 0; scene_rank(job, r); r++)
        stay(rooted(job, BCAST, r >= 3 ? 2 : 0, 8));
    assert_verdict(job, OUTCOME_HUNG, "3,4", "with root 2");
    g_autoptr(GString) waits = g_string_new(NULL);
    for (guint i = 0; i < job->verdict->waits->len; i++) {
        const struct wait_group *wait = &g_array_index(job->verdict->waits, struct wait_group, i);
        g_autofree char *ranks = rankset_describe(wait->ranks, 8);
        g_autofree char *targets = rankset_describe(wait->targets, 8);
        g_string_append_printf(waits, "%s > %s; ", ranks, targets);
    }
    assert_string_equal(waits->str,
                        "rank 3 > ranks 0-2; rank 4 > ranks 0-2; ranks 0-2 > ranks 3-4; ");
}

TEST(a_rank_that_is_blocked_before_a_collective_has_not_left_it_out)
{
    for (int size = 2; size <= 5; size += 3) {
        g_autoptr(scene) job = scene_new(size);
        for (int r = 0; scene_rank(job, r); r++) {
            collective(job, BARRIER);
            r == 1 ? await(job, "main;MPI_Recv", 0, 7) : stay(collective(job, ALLREDUCE));
        }
        assert_verdict(job, OUTCOME_HUNG, "1,0", "for tag 7 from rank 0, which has not sent it");
    }
}

TEST(a_rank_that_failed_before_a_collective_has_not_left_it_out)
{
    g_autoptr(scene) job = scene_new(4);
    for (int r = 0; scene_rank(job, r); r++) {
        for (int step = 0; step < 6; step++)
            collective(job, ALLREDUCE);
        stay(r == 2 ? send_to(job, "main;MPI_Send", 17, 7) : collective(job, ALLREDUCE));
        if (r == 2)
            strcpy(end(job, RECORD_ENDING_MPI_ERROR, 6, "main")->text, "Invalid rank");
    }
    assert_verdict(job, OUTCOME_ABORTED, "2", "which names rank 17 in a group of 4.");
    assert_int_equal(job->verdict->findings->len, 1);
}

TEST(an_error_is_stated_before_its_cause_on_the_same_rank)
{
    g_autoptr(scene) job = scene_new(3);
    for (int r = 0; scene_rank(job, r); r++) {
        stay(rooted(job, BCAST, 0, r == 2 ? 8 : 16));
        if (r == 2)
            fail_by_truncation(job);
    }
    assert_verdict(job, OUTCOME_ABORTED, "2",
                   "(Message truncated) from MPI_Bcast in main. Rank 2 called MPI_Bcast with 8");
}

TEST(a_collective_that_one_rank_alone_made_is_named_by_the_users_line)
{
    for (int is_extra = 0; is_extra < 2; is_extra++) {
        g_autoptr(scene) job = scene_new(4);
        for (int r = 0; scene_rank(job, r); r++) {
            const char *solve = "main@heat.c:12;libla.so!solve;libla.so!;MPI_Allreduce";
            collective(job, r ? solve : "main@heat.c:11;libla.so!norm;libla.so!;MPI_Allreduce");
            if (r == 1)
                await(job, "main@heat.c:12;libla.so!solve;MPI_Recv", 0, 7);
            else
                stay(collective(job, r || is_extra ? solve : "main@heat.c:20;MPI_Allreduce"));
        }
        if (is_extra)
            assert_verdict(job, OUTCOME_HUNG, "0",
                           "the others did not: MPI_Allreduce in norm from main (heat.c:11).");
        else
            assert_verdict(job, OUTCOME_HUNG, "1,0",
                           "waits in MPI_Recv in solve from main (heat.c:12)");
    }
}

TEST(the_network_is_not_blamed_on_incomplete_records)
{
    g_autoptr(scene) job = scene_new(4);
    for (int r = 0; scene_rank(job, r); r++) {
        job->header->lost.communicators = r == 1;
        stay(collective(job, ALLREDUCE));
    }
    assert_verdict(job, OUTCOME_HUNG, "", "none has left. The record of rank 1 lacks some");
}

TEST(joining_two_groups_waits_for_the_other_group)
{
    for (int is_late = 0; is_late < 2; is_late++) {
        g_autoptr(scene) job = scene_new(4);
        for (int r = 0; scene_rank(job, r); r++) {
            join_pair(job, r);
            if (is_late && r >= 2)
                spin(job, "main;solve");
            else
                stay(collective(job, "main;couple;MPI_Intercomm_create"));
        }
        if (is_late)
            assert_verdict(job, OUTCOME_HUNG, "2,3",
                           "seems to be of the group that others wait for");
        else
            assert_verdict(job, OUTCOME_HUNG, "",
                           "in couple, and so do ranks 2-3. The records do not show their tags");
    }
}

TEST(threads_that_share_a_communicator_must_take_turns_in_its_collectives)
{
    for (int overlaps = 0; overlaps < 2; overlaps++) {
        g_autoptr(scene) job = scene_new(2);
        for (int r = 0; scene_rank(job, r); r++) {
            collective(job, ALLREDUCE)->end *= !overlaps;
            synthetic_new_thread(job->rank);
            stay(collective(job, ALLREDUCE));
        }
        assert_verdict(
            job, OUTCOME_HUNG, "",
            overlaps ? "On ranks 0-1, two threads were in collectives on MPI_COMM_WORLD at once"
                     : "none has left. Rank 0 has another thread");
    }
}

TEST(communicators_whose_ids_collide_are_no_mismatch)
{
    g_autoptr(scene) job = scene_new(4);
    for (int r = 0; scene_rank(job, r); r++) {
        job->communicator = synthetic_communicator(job->rank, PAIR_ID, r % 2, 2, r / 2 * 2);
        collective(job, r < 2 ? ALLREDUCE : BARRIER);
        synthetic_finalize(job->rank);
    }
    assert_verdict(job, OUTCOME_FINISHED, "", "All 4 ranks finished.");
    assert_verdict_note(job, NULL);

    g_autoptr(scene) hung = scene_new(4);
    for (int r = 0; scene_rank(hung, r); r++) {
        hung->communicator = synthetic_communicator(hung->rank, PAIR_ID, r % 2, 2, r / 2 * 2);
        if (r < 2)
            collective(hung, ALLREDUCE);
        hung->communicator = synthetic_world(hung->rank);
        r == 3 ? spin(hung, "main;solve") : stay(collective(hung, BARRIER));
    }
    assert_verdict(hung, OUTCOME_HUNG, "3", "running in solve");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_minority_of_a_mismatch_is_named_with_the_position),
        cmocka_unit_test(a_root_or_a_size_that_differs_is_a_mismatch),
        cmocka_unit_test(a_mismatch_beyond_the_ring_is_given_as_a_range),
        cmocka_unit_test(a_mismatch_that_the_job_outlived_is_only_noted),
        cmocka_unit_test(a_mismatch_comes_before_the_error_that_it_led_to),
        cmocka_unit_test(of_two_members_the_one_that_is_a_call_ahead_has_skipped),
        cmocka_unit_test(of_two_members_the_one_that_left_the_order_of_other_ranks_has_skipped),
        cmocka_unit_test(a_rank_past_the_usual_place_of_a_collective_has_skipped_it),
        cmocka_unit_test(a_rank_that_took_two_communicators_in_another_order_has_skipped),
        cmocka_unit_test(
            of_two_sides_in_different_collectives_the_odd_one_is_named_whichever_came_first),
        cmocka_unit_test(a_rank_of_another_communicator_shows_which_order_is_right),
        cmocka_unit_test(a_rank_that_is_merely_late_for_a_collective_has_not_skipped_it),
        cmocka_unit_test(all_entered_and_none_left_points_away_from_the_ranks),
        cmocka_unit_test(of_members_stuck_in_one_collective_the_one_from_another_line_is_named),
        cmocka_unit_test(a_new_collective_in_a_ring_is_blamed_wherever_the_others_wait),
        cmocka_unit_test(the_one_member_that_got_through_a_collective_is_named),
        cmocka_unit_test(a_rank_that_returned_without_a_member_it_needs_is_named),
        cmocka_unit_test(
            returning_early_is_fine_without_data_from_the_absent_or_on_an_old_snapshot),
        cmocka_unit_test(too_much_data_in_an_agreed_collective_came_from_a_sender_that_is_ahead),
        cmocka_unit_test(a_wait_is_followed_through_subcommunicators),
        cmocka_unit_test(a_peer_on_an_intercommunicator_is_of_the_other_group),
        cmocka_unit_test(the_sides_of_a_mismatch_wait_for_each_other),
        cmocka_unit_test(a_rank_that_is_blocked_before_a_collective_has_not_left_it_out),
        cmocka_unit_test(a_rank_that_failed_before_a_collective_has_not_left_it_out),
        cmocka_unit_test(an_error_is_stated_before_its_cause_on_the_same_rank),
        cmocka_unit_test(a_collective_that_one_rank_alone_made_is_named_by_the_users_line),
        cmocka_unit_test(the_network_is_not_blamed_on_incomplete_records),
        cmocka_unit_test(joining_two_groups_waits_for_the_other_group),
        cmocka_unit_test(threads_that_share_a_communicator_must_take_turns_in_its_collectives),
        cmocka_unit_test(communicators_whose_ids_collide_are_no_mismatch),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
