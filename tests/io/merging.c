/* From records to a profile: paths, metrics and evidence. */
#include "tests/io/unit.h"

TEST(ranks_share_one_tree_whatever_their_order_of_calls)
{
    static const char *const paths[] = {"main@src/a.c:3;solve@src/a.c:9;MPI_Send",
                                        "main@src/a.c:3;solve@src/a.c:10;MPI_Test"};
    g_autoptr(synthetic_job) made = synthetic_job_new(NULL, 2);
    for (int number = 0; number < 2; number++) {
        synthetic_rank *rank = synthetic_rank_new(made, number);
        synthetic_call(rank, synthetic_path(rank, paths[number]), synthetic_no_arguments);
        synthetic_call(rank, synthetic_path(rank, paths[!number]), synthetic_no_arguments);
        synthetic_path(rank, "main@src/a.c:4;never_counted");
        synthetic_rank_write(rank);
    }
    g_autoptr(profile) job = synthetic_job_load(made);
    assert_noted(job, NULL);
    assert_int_equal(profile_path_count(job), 6);
    assert_int_equal(profile_frame_count(job), 5);

    const struct profile_path *top = profile_path_at(job, profile_path_at(job, 0)->first_child);
    const struct profile_path *first = profile_path_at(job, top->first_child);
    const struct profile_path *second = profile_path_at(job, first->next_sibling);
    assert_string_equal(top->frame->file_path, "src/a.c");
    assert_string_equal(top->frame->module, "app");
    assert_ptr_equal(first->frame->function, second->frame->function);
    assert_int_equal(second->depth, 2);
    assert_int_equal(second->next_sibling, PROFILE_ROOT);
    assert_false(profile_path_polls(job, first->first_child));
    assert_true(profile_path_polls(job, second->first_child));
    assert_int_equal(total_on(job, "calls", "main@a.c:3;solve@a.c:10;MPI_Test"), 2);
}

TEST(equal_neighbours_share_a_run_and_one_call_less_shows)
{
    g_autoptr(synthetic_job) made = synthetic_job_new(NULL, 100);
    for (int number = 0; number < 100; number++) {
        synthetic_rank *rank = synthetic_rank_new(made, number);
        *synthetic_value(rank, synthetic_path(rank, "main;MPI_Send"), SYNTHETIC_CALLS) =
            number == 70 ? 0 : 1000 - (number == 40);
        synthetic_rank_write(rank);
    }
    g_autoptr(profile) job = synthetic_job_load(made);
    const struct profile_series *series = series_on(job, "calls", "main;MPI_Send");
    const struct profile_run runs[] = {
        {0, 39, 1000}, {40, 40, 999}, {41, 69, 1000}, {71, 99, 1000}};
    assert_int_equal(series->run_count, G_N_ELEMENTS(runs));
    assert_memory_equal(series->last_runs, runs, sizeof runs);
    assert_int_equal(profile_series_value(series, 40), 999);
    assert_int_equal(profile_series_value(series, 70), 0);
    assert_int_equal(total_on(job, "calls", "main;MPI_Send"), 98999);
    assert_null(profile_find_series(profile_find_metric(job, "bytes"), series->path, PROFILE_ROOT));
}

TEST(threads_and_ranks_combine_as_each_metric_declares)
{
    g_autoptr(synthetic_job) made = synthetic_job_new(NULL, 2);
    for (int number = 0; number < 2; number++) {
        synthetic_rank *rank = synthetic_rank_new(made, number);
        /* A metric's number differs between the records. */
        if (number == 1)
            synthetic_metric(rank, (struct record_metric){.name = "spare"});
        uint32_t peak = synthetic_metric(
            rank, (struct record_metric){.name = "peak", .across_paths = RECORD_COMBINE_MAXIMUM});
        record_ref path = synthetic_path(rank, "work"), other = synthetic_path(rank, "other");
        for (int thread = 1; thread <= 3; thread++) {
            synthetic_new_thread(rank);
            *synthetic_value(rank, path, SYNTHETIC_CALLS) = thread;
            *synthetic_value(rank, path, SYNTHETIC_BYTES) = INT64_MAX - 1;
            *synthetic_value(rank, path, SYNTHETIC_FIRST_SEEN) =
                thread == 1 ? 0 : 10 * thread + number;
            synthetic_other_value(rank, peak, path, other, 100 * (thread % 3) + number);
        }
        synthetic_rank_write(rank);
    }
    g_autoptr(profile) job = synthetic_job_load(made);
    assert_int_equal(total_on(job, "calls", "work"), 12);
    assert_int_equal(total_on(job, "bytes", "work"), INT64_MAX);
    assert_int_equal(total_on(job, "first_seen", "work"), 20);
    assert_int_equal(total_on(job, "peak", "work"), 401);
    assert_path(job, series_on(job, "peak", "work")->second_path, "other");
    assert_null(profile_find_metric(job, "undeclared"));
}

TEST(a_metric_declared_differently_is_not_mixed_in)
{
    g_autoptr(synthetic_job) made = synthetic_job_new(NULL, 2);
    for (int number = 0; number < 2; number++) {
        synthetic_rank *rank = synthetic_rank_new(made, number);
        uint32_t size =
            synthetic_metric(rank, (struct record_metric){.name = "size", .unit = number});
        synthetic_other_value(rank, size, synthetic_path(rank, "main"), 0, 7);
        synthetic_rank_write(rank);
    }
    g_autoptr(profile) job = synthetic_job_load(made);
    assert_int_equal(total_on(job, "size", "main"), 7);
    assert_noted(job, "rank 1: damaged in places");
}

TEST(ticks_become_nanoseconds_since_the_start)
{
    g_autoptr(synthetic_job) made = synthetic_job_new(NULL, 1);
    synthetic_rank *rank = synthetic_rank_new(made, 0);
    synthetic_header(rank)->ticks_per_second = 4000000000;
    synthetic_header(rank)->start = synthetic_pass_time(rank, UINT64_C(1) << 60);
    synthetic_pass_time(rank, 400);
    synthetic_call(rank, synthetic_path(rank, "MPI_Send"), synthetic_no_arguments);
    synthetic_call(rank, synthetic_path(rank, "MPI_Recv"), synthetic_no_arguments)->end = 0;
    *synthetic_value(rank, synthetic_path(rank, "MPI_Recv"), SYNTHETIC_TIME) = INT64_C(1) << 62;
    synthetic_rank_write(rank);

    g_autoptr(profile) job = synthetic_job_load(made);
    const struct profile_rank *read = profile_rank_at(job, 0);
    assert_int_equal(total_on(job, "first_seen", "MPI_Send"), 100);
    assert_int_equal(total_on(job, "time", "MPI_Send"), 250);
    assert_int_equal(total_on(job, "time", "MPI_Recv"), INT64_C(1) << 60);
    assert_int_equal(read->threads[0].recent[0].end, 350);
    assert_int_equal(read->threads[0].recent[1].end, 0);
    assert_int_equal(read->threads[0].progress, 1);
    assert_int_equal(read->header.heartbeat, 600);
    assert_int_equal(read->header.ending.when, 0);
}

TEST(rings_come_oldest_first_without_the_slot_next_overwritten)
{
    g_autoptr(synthetic_job) made = synthetic_job_new(NULL, 1);
    synthetic_rank *rank = synthetic_rank_new(made, 0);
    for (int i = 1; i <= 1000; i++)
        synthetic_collective(rank, synthetic_world(rank), synthetic_path(rank, "MPI_Bcast"),
                             (struct record_collective){.root = i});
    synthetic_rank_write(rank);

    g_autoptr(profile) job = synthetic_job_load(made);
    const struct profile_thread *thread = profile_rank_at(job, 0)->threads;
    assert_int_equal(thread->recent_count, 31);
    for (size_t i = 0; i < thread->recent_count; i++)
        assert_int_equal(thread->recent[i].arguments.position, 970 + i);
    const struct profile_communicator *world = profile_rank_at(job, 0)->communicators;
    assert_int_equal(world->common->recent_count, 63);
    for (size_t i = 0; i < world->common->recent_count; i++)
        assert_int_equal(world->common->recent[i].root, 938 + i);
    assert_path(job, world->common->recent[62].path, "MPI_Bcast");
    assert_in_range(world->common->checkpoint_count, 16, 32);
    for (size_t i = 1; i < world->common->checkpoint_count; i++)
        assert_true(world->common->checkpoints[i - 1].position <
                    world->common->checkpoints[i].position);
}

TEST(evidence_refers_to_named_paths_and_to_threads)
{
    g_autoptr(synthetic_job) made = synthetic_job_new(NULL, 8);
    synthetic_rank *rank = synthetic_rank_new(made, 5);
    synthetic_new_thread(rank);
    synthetic_communicator(rank, 77, 1, 4, 4)->made_at = synthetic_path(rank, "MPI_Comm_split");
    synthetic_request(rank, synthetic_path(rank, "halo;MPI_Irecv"), synthetic_no_arguments, true);
    synthetic_failed_polls(rank, synthetic_path(rank, "MPI_Test"), synthetic_no_arguments, 9, 50);
    synthetic_peer(rank, 6)->sent.last_path = synthetic_path(rank, "halo;MPI_Isend");
    synthetic_peer(rank, 6)->received.last_path = synthetic_path(rank, "MPI_Recv");
    synthetic_sighting(rank, synthetic_path(rank, "?;spin"), RECORD_SIGHTING_RUNNING);
    synthetic_ending(rank, RECORD_ENDING_SIGNAL, 11, synthetic_path(rank, "main;crash"));
    synthetic_rank_write(rank);

    g_autoptr(profile) job = synthetic_job_load(made);
    assert_null(profile_find_rank(job, 4));
    const struct profile_rank *read = profile_find_rank(job, 5);
    assert_string_equal(read->common->command, "./app");
    assert_string_equal(read->common->mpi_library, "");
    assert_string_equal(read->communicators[0].common->name, "MPI_COMM_WORLD");
    assert_int_equal(read->communicators[0].common->made_at, PROFILE_ROOT);
    assert_path(job, read->communicators[1].common->made_at, "MPI_Comm_split");
    assert_path(job, read->requests[0].path, "halo;MPI_Irecv");
    assert_int_equal(read->requests[0].waiter, 2);
    assert_int_equal(read->threads[1].failed_polls, 9);
    assert_path(job, read->threads[1].recent[0].path, "MPI_Test");
    assert_int_equal(read->peer_count, 1);
    assert_int_equal(read->peers[0].thread, 2);
    assert_path(job, read->peers[0].sent.last_path, "halo;MPI_Isend");
    assert_path(job, read->peers[0].received.last_path, "MPI_Recv");
    assert_path(job, read->sightings[0].path, "[unknown callers];spin");
    assert_path(job, read->header.ending.path, "main;crash");
}

static void assert_shown_as(const char *recorded, const char *shown)
{
    g_autoptr(synthetic_job) made = synthetic_job_new(NULL, 1);
    synthetic_rank *rank = synthetic_rank_new(made, 0);
    synthetic_call(rank, synthetic_path(rank, recorded), synthetic_no_arguments);
    synthetic_rank_write(rank);
    g_autoptr(profile) job = synthetic_job_load(made);
    profile_path_id path = profile_series_at(profile_find_metric(job, "calls"), 0)->path;
    assert_path(job, path, shown ? shown : recorded);
    assert_int_equal(profile_path_count(job), profile_path_at(job, path)->depth + 1);
}

TEST(bindings_go_only_directly_above_their_call)
{
    assert_shown_as("f;libmpi_usempif08.so.40!;libmpi_mpifh.so.40!x;MPI_Send", "f;MPI_Send");
    assert_shown_as("f;libmpichfort.so.12!;MPI_Send", "f;MPI_Send");
    assert_shown_as("f;mpi4py/MPI.cpython-311.so!;MPI_Send", "f;MPI_Send");
    assert_shown_as("f;MPI::Comm::Send(int);MPI_Send", "f;MPI_Send");
    assert_shown_as("f;mpi_send_f08_;ompi_send_f;MPI_Send", "f;MPI_Send");
    assert_shown_as("f;oddrank::oddrank_mark;#step", "f;step");
    assert_shown_as("libmpi_mpifh.so!callback_glue;f;MPI_Send", "callback_glue;f;MPI_Send");
    assert_shown_as("f;libmpi_mpifh.so!crashed_here", "f;crashed_here");
    assert_shown_as("f;mpi_send_halo_;MPI_Send", NULL);
    assert_shown_as("f;oddrank_mark_all;MPI_Send", NULL);
}

TEST(start_up_frames_end_where_the_program_begins)
{
    assert_shown_as("_start;__libc_start_main;main;clone;MPI_Send",
                    "^_start;^__libc_start_main;main;clone;MPI_Send");
    assert_shown_as("clone3;start_thread;work", "^clone3;^start_thread;work");
    assert_shown_as("lmp!;libc.so.6!;liblammps.so!", "^lmp+0x10;^libc.so.6+0x20;liblammps.so+0x30");
    assert_shown_as("_start;libc.so.6!exit", "^_start;exit");
    assert_shown_as("?;libc.so.6!", "[unknown callers];libc.so.6+0x10");
}

TEST(any_bytes_become_valid_text)
{
    g_autoptr(synthetic_job) made = synthetic_job_new(NULL, 1);
    synthetic_rank *rank = synthetic_rank_new(made, 0);
    struct record_header *header = synthetic_header(rank);
    memset(header->host, 0xff, sizeof header->host);
    header->command = synthetic_text(rank, "caf\xe9");
    synthetic_call(rank, synthetic_path(rank, "#\xc3"), synthetic_no_arguments);
    synthetic_rank_write(rank);

    g_autoptr(profile) job = synthetic_job_load(made);
    assert_int_equal(strspn(profile_rank_at(job, 0)->header.host, "?"), sizeof header->host - 1);
    assert_string_equal(profile_rank_at(job, 0)->common->command, "caf\uFFFD");
    assert_int_equal(total_on(job, "calls", "\uFFFD"), 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ranks_share_one_tree_whatever_their_order_of_calls),
        cmocka_unit_test(equal_neighbours_share_a_run_and_one_call_less_shows),
        cmocka_unit_test(threads_and_ranks_combine_as_each_metric_declares),
        cmocka_unit_test(a_metric_declared_differently_is_not_mixed_in),
        cmocka_unit_test(ticks_become_nanoseconds_since_the_start),
        cmocka_unit_test(rings_come_oldest_first_without_the_slot_next_overwritten),
        cmocka_unit_test(evidence_refers_to_named_paths_and_to_threads),
        cmocka_unit_test(bindings_go_only_directly_above_their_call),
        cmocka_unit_test(start_up_frames_end_where_the_program_begins),
        cmocka_unit_test(any_bytes_become_valid_text),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
