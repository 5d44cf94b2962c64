/* Finding a job's records, and saying which are absent. */
#include "tests/io/unit.h"

#include <stdio.h>

static synthetic_job *make_job(const char *folder, int size, const char *written, int start_second)
{
    synthetic_job *job = synthetic_job_new(folder, size);
    g_autoptr(rankset) ranks = rankset_parse(written, NULL);
    for (int number = 0; number < size; number++)
        if (rankset_contains(ranks, number)) {
            synthetic_rank *rank = plain_rank(job, number);
            synthetic_header(rank)->start_unix_ns += start_second * INT64_C(1000000000);
            synthetic_rank_write(rank);
        }
    return job;
}

static profile *load(const char *source, const char *only)
{
    g_autoptr(rankset) ranks = only ? rankset_parse(only, NULL) : NULL;
    g_autoptr(GError) error = NULL;
    profile *job = profile_load(source, ranks, &error);
    if (!job)
        fail_msg("%s", error->message);
    return job;
}

TEST(an_output_folder_means_the_job_that_started_last)
{
    g_autoptr(synthetic_job) holder = synthetic_job_new(NULL, 1);
    const char *output = synthetic_job_finish(holder);
    assert_refused(output, GRAPHS_ERROR_USAGE, "holds no records");

    g_autofree char *later_folder = g_build_filename(output, "job-a", NULL);
    g_autoptr(synthetic_job) later = make_job(later_folder, 3, "0-2", 60);
    g_autoptr(profile) only_one = load(output, NULL);
    assert_string_equal(profile_folder(only_one), later_folder);

    /* Its files are newer and its name sorts last. */
    g_autofree char *earlier_folder = g_build_filename(output, "job-b", NULL);
    g_autoptr(synthetic_job) earlier = make_job(earlier_folder, 2, "0-1", 0);
    g_autoptr(profile) latest = load(output, NULL);
    assert_int_equal(profile_world_size(latest), 3);
    assert_noted(latest, "holds 2 jobs; reading the latest");
}

TEST(what_started_a_job_is_no_second_job)
{
    g_autoptr(synthetic_job) holder = synthetic_job_new(NULL, 1);
    const char *output = synthetic_job_finish(holder);
    g_autoptr(GPtrArray) made = g_ptr_array_new_with_free_func((GDestroyNotify)synthetic_job_free);
    for (int i = 0; i < 3; i++) {
        g_autofree char *folder = g_strdup_printf("%s/job-%d", output, i);
        g_ptr_array_add(made, synthetic_job_new(folder, 1));
        synthetic_rank *rank = plain_rank(made->pdata[i], 0);
        struct record_header *header = synthetic_header(rank);
        header->start_unix_ns += (uint64_t)i;
        header->flags = i == 2 ? header->flags : 0;
        g_strlcpy(header->run, i == 0 ? "earlier" : "this", sizeof header->run);
        synthetic_rank_write(rank);
    }
    g_autoptr(profile) latest = load(output, NULL);
    assert_noted(latest, "holds 2 jobs; reading the latest");
}

TEST(one_record_misses_no_other_rank)
{
    g_autoptr(synthetic_job) made = make_job(NULL, 4, "0-3", 0);
    g_autofree char *path = folder_record_path(synthetic_job_finish(made), 2);
    g_autofree char *renamed = g_strconcat(path, ".copy", NULL);
    assert_int_equal(rename(path, renamed), 0);
    assert_true(profile_is_source(renamed));
    g_autoptr(profile) job = load(renamed, NULL);
    assert_int_equal(profile_rank_count(job), 1);
    assert_int_equal(profile_world_size(job), 4);
    assert_int_equal(profile_series_value(series_on(job, "calls", "main;MPI_Send"), 2), 1);
    assert_noted(job, NULL);

    write_file(renamed, "main\n", 5);
    assert_false(profile_is_source(renamed));
    assert_true(profile_is_source(path));
}

TEST(missing_and_damaged_ranks_are_named_and_the_rest_loads)
{
    g_autoptr(synthetic_job) made = make_job(NULL, 100, "1-89", 0);
    const char *folder = synthetic_job_finish(made);
    for (int rank = 10; rank < 50; rank++) {
        g_autofree char *path = folder_record_path(folder, rank);
        write_file(path, RECORD_MAGIC, RECORD_MAGIC_SIZE);
    }
    g_autoptr(profile) job = load(folder, NULL);
    assert_int_equal(total_on(job, "calls", "main;MPI_Send"), 49);
    assert_ranks(profile_missing_ranks(job), "0,90-99");
    assert_ranks(profile_damaged_ranks(job), "10-49");
    assert_noted(job, "ranks 0,90-99: no record");
    assert_noted(job, "rank-10.rec: truncated");
    assert_noted(job, "ranks 15-49: cannot be read either");
    assert_int_equal(g_strv_length((char **)profile_notes(job)), 7);
}

TEST(a_job_with_no_readable_record_fails)
{
    g_autoptr(synthetic_job) made = synthetic_job_new(NULL, 1);
    g_autofree char *path = folder_record_path(synthetic_job_finish(made), 0);
    write_file(path, "", 0);
    assert_refused(synthetic_job_finish(made), GRAPHS_ERROR_DAMAGED, "rank-0.rec: empty");
}

TEST(a_filter_narrows_what_is_read_and_what_is_missed)
{
    g_autoptr(synthetic_job) made = make_job(NULL, 8, "0-5", 0);
    const char *folder = synthetic_job_finish(made);
    g_autoptr(profile) job = load(folder, "1,5-6,8-2000000000");
    assert_int_equal(profile_rank_count(job), 2);
    assert_int_equal(profile_world_size(job), 8);
    assert_ranks(profile_missing_ranks(job), "6");
    assert_noted(job, "ranks 8-2000000000: beyond the job's last rank, 7");

    g_autoptr(rankset) absent = rankset_parse("7", NULL);
    g_autoptr(GError) error = NULL;
    assert_null(profile_load(folder, absent, &error));
    assert_contains(error->message, "none of the ranks asked for; it has ranks 0-5");
}

TEST(odd_records_are_pointed_out)
{
    g_autoptr(synthetic_job) made = make_job(NULL, 5, "2-3", 0);
    synthetic_rank *stranger = plain_rank(made, 0), *full = plain_rank(made, 1);
    synthetic_header(stranger)->world_size = 64;
    synthetic_header(full)->lost.calls = 12;
    synthetic_header(stranger)->lost.requests = 1;
    synthetic_rank_write(stranger);
    synthetic_rank_write(full);
    const char *folder = synthetic_job_finish(made);
    g_autofree char *right = folder_record_path(folder, 3), *wrong = folder_record_path(folder, 4);
    assert_int_equal(rename(right, wrong), 0);

    g_autoptr(profile) job = load(folder, NULL);
    assert_int_equal(profile_world_size(job), 5);
    assert_noted(job, "rank 0: recorded in another job");
    assert_noted(job, "rank 1: the call path of 12 calls did not fit");
    assert_noted(job, "rank 0: some requests, communicators or peers could not be followed");
    assert_noted(job, "rank-4.rec: holds the record of rank 3");
}

TEST(notes_hold_no_control_characters)
{
    g_autoptr(synthetic_job) made = synthetic_job_new(NULL, 1);
    const char *folder = synthetic_job_finish(made);
    synthetic_rank *rank = synthetic_rank_new(made, 0);
    synthetic_call(rank, synthetic_path(rank, "a\033[2J\nb!f"), synthetic_no_arguments);
    synthetic_rank_write(rank);
    g_autoptr(profile) job = load(folder, NULL);
    assert_noted(job, "/synthetic/a?[2J?b: not found");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_output_folder_means_the_job_that_started_last),
        cmocka_unit_test(what_started_a_job_is_no_second_job),
        cmocka_unit_test(one_record_misses_no_other_rank),
        cmocka_unit_test(missing_and_damaged_ranks_are_named_and_the_rest_loads),
        cmocka_unit_test(a_job_with_no_readable_record_fails),
        cmocka_unit_test(a_filter_narrows_what_is_read_and_what_is_missed),
        cmocka_unit_test(odd_records_are_pointed_out),
        cmocka_unit_test(notes_hold_no_control_characters),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
