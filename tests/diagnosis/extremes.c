/* Very large jobs, and evidence that makes no sense. */
#include "tests/diagnosis/scene.h"

enum { MANY = 10000, GARBAGE_JOBS = 400 };

TEST(a_long_chain_is_followed_to_its_end)
{
    g_autoptr(scene) job = scene_new(MANY);
    for (int r = 0; scene_rank(job, r); r++)
        r == MANY - 1 ? spin(job, "main;solve") : await(job, "main;MPI_Recv", r + 1, 7);
    assert_verdict(job, OUTCOME_HUNG, "9999", "9999 ranks have waited");
    assert_int_equal(job->verdict->waits->len, 2);
}

/* Mostly small, so that ranks often agree by chance, and sometimes at the limits of each type. */
static uint64_t wild(GRand *random)
{
    static const int64_t limits[] = {-1,         -2,        INT32_MIN, INT32_MAX,
                                     UINT32_MAX, INT64_MAX, INT64_MIN};
    return g_rand_int_range(random, 0, 6)
               ? g_rand_int_range(random, 0, 4)
               : limits[g_rand_int_range(random, 0, G_N_ELEMENTS(limits))];
}

static bool one_in(GRand *random, int count)
{
    return g_rand_int_range(random, 0, count) == 0;
}

static record_ref wild_path(scene *job, GRand *random)
{
    static const char *const paths[] = {
        "main;MPI_Send",       "main;MPI_Recv",    "main;MPI_Sendrecv", "main;MPI_Irecv",
        "main;MPI_Waitall",    "main;MPI_Waitany", "main;MPI_Test",     "main;MPI_Iprobe",
        "main;MPI_Barrier",    "main;MPI_Bcast",   "MPI_Allreduce",     "main;MPI_Put",
        "main;MPI_Iallreduce", "main;MPI_Init",    "?;libfoo.so!",      "main"};
    return synthetic_path(job->rank, paths[g_rand_int_range(random, 0, G_N_ELEMENTS(paths))]);
}

static struct record_arguments wild_arguments(GRand *random)
{
    struct record_arguments arguments;
    arguments.communicator = one_in(random, 3) ? wild(random) : RECORD_WORLD_ID;
    arguments.position = one_in(random, 3) ? wild(random) : 0;
    arguments.bytes = wild(random);
    arguments.destination = (int32_t)wild(random);
    arguments.send_tag = (int32_t)wild(random);
    arguments.source = (int32_t)wild(random);
    arguments.receive_tag = (int32_t)wild(random);
    return arguments;
}

static void add_wild_communicator(scene *job, GRand *random)
{
    struct record_communicator *entry = synthetic_communicator(job->rank, wild(random), 0, 0, 0);
    int32_t *fields[] = {&entry->rank, &entry->size, &entry->first_member, &entry->remote_size,
                         &entry->remote_first_member};
    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++)
        *fields[i] = (int32_t)wild(random);
    entry->entered = wild(random);
    entry->checkpoints[0].position = wild(random);
    entry->checkpoints[0].hash = wild(random);
}

static struct record_call *do_something_wild(scene *job, GRand *random)
{
    record_ref path = wild_path(job, random);
    struct record_arguments arguments = wild_arguments(random);
    struct record_peer *peer = synthetic_peer(job->rank, (int32_t)wild(random));
    peer->sent = (struct record_traffic){wild(random), 0, 1, 0, arguments.send_tag, path};
    peer->received.messages = wild(random);
    if (one_in(random, 4))
        synthetic_request(job->rank, wild_path(job, random), wild_arguments(random), true);
    if (one_in(random, 6))
        add_wild_communicator(job, random);
    if (one_in(random, 12))
        synthetic_new_thread(job->rank)->state = (uint32_t)wild(random);
    if (one_in(random, 8))
        return synthetic_failed_polls(job->rank, path, arguments, 1, SECONDS(70));
    if (!one_in(random, 3))
        return synthetic_call(job->rank, path, arguments);
    return rooted(job, one_in(random, 4) ? "main;MPI_Bcast" : "main;MPI_Allreduce",
                  one_in(random, 4) ? arguments.destination : 0, 8);
}

static void script_wild_rank(scene *job, GRand *random)
{
    struct record_call *last = NULL;
    for (int calls = g_rand_int_range(random, 0, 8); calls > 0; calls--)
        last = do_something_wild(job, random);
    if (last && !one_in(random, 8))
        stay(last);
    if (one_in(random, 8))
        *synthetic_value(job->rank, wild_path(job, random), SYNTHETIC_CALLS) =
            (int64_t)wild(random);
    if (one_in(random, 10))
        job->header->flags = (uint32_t)wild(random);
    if (one_in(random, 16))
        fail_by_truncation(job);
    else if (one_in(random, 16))
        synthetic_ending(job->rank, (uint32_t)wild(random), 1, 0)->when = wild(random);
}

TEST(garbage_always_gets_a_verdict)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    size_t with_suspects = 0;
    for (int i = 0; i < GARBAGE_JOBS; i++) {
        g_autoptr(scene) job = scene_new(g_rand_int_range(random, 1, 6));
        job->absent = job->size > 1 && one_in(random, 5) ? 0 : -1;
        for (int r = 0; scene_rank(job, r); r++)
            script_wild_rank(job, random);
        const struct verdict *verdict = scene_judge(job);
        assert_true(*verdict->headline && g_str_has_suffix(verdict->summary, "."));
        for (guint s = 0; s < verdict->suspects->len; s++) {
            const struct suspect *suspect = &g_array_index(verdict->suspects, struct suspect, s);
            assert_in_range(suspect->rank, 0, job->size - 1);
            assert_in_range(suspect->path, 0, profile_path_count(job->loaded) - 1);
        }
        with_suspects += verdict->suspects->len > 0;
    }
    /* The garbage must get past the reader, and into the reasoning. */
    assert_true(with_suspects > GARBAGE_JOBS / 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_long_chain_is_followed_to_its_end),
        cmocka_unit_test(garbage_always_gets_a_verdict),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
