/* Jobs that released recorders wrote must open whole for ever, so never replace one. They ran
 * programs/sample.c; their names were saved, and their host names overwritten. */
#include "tests/io/unit.h"

#define MAIN                                                                                       \
    "^_start;^__libc_start_main@libc-start.c:360;"                                                 \
    "^__libc_start_call_main@libc_start_call_main.h:58;main@sample.c:"
#define SENDRECV MAIN "26;exchange@sample.c:11;MPI_Sendrecv"
#define ALLREDUCE MAIN "26;exchange@sample.c:13;MPI_Allreduce"

static void check_metrics(const profile *job)
{
    assert_int_equal(profile_metric_count(job), 5);
    assert_int_equal(profile_series_count(profile_find_metric(job, "calls")), 7);
    assert_int_equal(total_on(job, "calls", ALLREDUCE), 200);
    assert_int_equal(total_on(job, "bytes", ALLREDUCE), 200 * 2 * sizeof(double));
    assert_int_equal(total_on(job, "calls", MAIN "27;stepped"), 2);
    assert_in_range(total_on(job, "time", MAIN "21;MPI_Init"), 1e6, 12e9);
    assert_true(total_on(job, "first_seen", SENDRECV) < total_on(job, "first_seen", ALLREDUCE));
}

static void check_evidence(const profile *job)
{
    const struct profile_rank *rank = profile_find_rank(job, 0);
    assert_string_equal(rank->common->command, "./sample");
    assert_string_equal(rank->common->mpi_library, "Open MPI v4.1.4");
    assert_string_equal(rank->header.host, "node");
    assert_int_equal(rank->header.flags, RECORD_USES_MPI | RECORD_INITIALIZED);
    assert_int_equal(rank->header.ending.kind, RECORD_ENDING_NONE);
    assert_false(rank->locked);

    const struct record_call *call = &rank->threads->recent[rank->threads->recent_count - 1];
    assert_path(job, call->path, MAIN "31;MPI_Wait");
    assert_int_equal(call->end, 0);

    assert_int_equal(rank->communicator_count, 3);
    const struct profile_communicator *pair = &rank->communicators[2];
    assert_string_equal(pair->common->name, "pair");
    assert_path(job, pair->common->made_at, MAIN "23;MPI_Comm_dup");
    assert_int_equal(pair->common->entered, 100);
    assert_int_equal(pair->common->id, profile_find_rank(job, 1)->communicators[2].common->id);
    assert_int_equal(pair->common->recent[0].operation, RECORD_OP_MAX);

    assert_int_equal(rank->requests->state, RECORD_REQUEST_PENDING);
    assert_int_equal(rank->requests->waiter, 1);
    assert_int_equal(rank->requests->arguments.receive_tag, 9);
    assert_int_equal(rank->peers->world_rank, 1);
    assert_int_equal(rank->peers->received.messages, 100);
    assert_path(job, rank->peers->sent.last_path, SENDRECV);
}

TEST(format_1_opens_whole)
{
    g_autofree char *folder = g_build_filename(g_getenv("srcdir"), "format-1", NULL);
    g_autoptr(profile) job = profile_load(folder, NULL, NULL);
    assert_non_null(job);
    assert_noted(job, NULL);
    assert_int_equal(profile_rank_count(job), 2);
    assert_int_equal(profile_world_size(job), 2);
    check_metrics(job);
    check_evidence(job);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(format_1_opens_whole),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
