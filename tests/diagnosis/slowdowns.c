/* When a job has slowed down, who made it so, and what healthy jobs do too. */
#include <math.h>

#include "plugin/record/format_timeline.h"
#include "tests/diagnosis/scene.h"

#define STEP "main;step@heat.c:30;MPI_Allreduce"
#define RELAX "main;step@heat.c:20;relax@heat.c:5"
#define REBUILD "main;step@heat.c:21;rebuild_table@mesh.c:88"

enum { WINDOWS = 40, WINDOW_MS = 2500, USUAL_MS = 10 };

/* What a step costs one rank in one window, in ms. It waits for the rest of the step. */
struct turn {
    double relax, more, blocked, coreless, in_call, bytes, failed_polls, calls;
    const char *place; /* of `more` and `blocked` */
    const char *call;
    uint32_t fresh_paths;
};

struct script {
    int size;
    double from, to; /* in windows */
    /* Changes the usual turn, and returns the step's length. */
    double (*slow)(struct turn *turn, int rank, int window);
    double noise;
    uint32_t seed;
    int output_interval;
    int solver_turns;
    uint32_t sample_weight;
    bool migrates;  /* particles, by chance */
    int neighbours; /* if not 0, the step has no collective */
};

static void add_turn(struct record_window *window, scene *job, const struct turn *turn,
                     double step_ms, double part, double *steps)
{
    double count = part * WINDOW_MS / step_ms, ns = count * 1e6;
    double outside = turn->relax + turn->more + turn->blocked + turn->coreless;
    *steps += count;
    window->calls += (uint64_t)(count * (1 + turn->calls));
    window->failed_polls += (uint64_t)(count * turn->failed_polls);
    window->fresh_paths += turn->fresh_paths;
    window->computing_ns += (uint64_t)((turn->relax + turn->more) * ns);
    window->blocked_ns += (uint64_t)(turn->blocked * ns);
    window->coreless_ns += (uint64_t)(turn->coreless * ns);
    window->mpi_ns += (uint64_t)((step_ms - outside) * ns);
    window->written_bytes += (uint64_t)(count * turn->bytes);
    window->sampled[0].amount += (float)(turn->relax * ns);
    window->waiting[0].amount += (float)((step_ms - outside - turn->in_call) * ns);
    if (turn->more + turn->blocked > 0)
        window->sampled[1] = (struct record_share){synthetic_path(job->rank, turn->place),
                                                   (float)((turn->more + turn->blocked) * ns)};
    if (turn->call)
        window->waiting[1] = (struct record_share){synthetic_path(job->rank, turn->call),
                                                   (float)(turn->in_call * ns)};
}

static void play_rank(scene *job, const struct script *script, int rank)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(script->seed);
    record_ref step =
        synthetic_path(job->rank, script->neighbours ? "main;halo@heat.c:9;MPI_Send" : STEP);
    record_ref output = synthetic_path(job->rank, "main@heat.c:90;MPI_Gather");
    double steps = 0;
    struct record_share migration = {synthetic_path(job->rank, "main@heat.c:70;MPI_Send"), 0};
    for (int w = 0; w < WINDOWS; w++) {
        struct record_window window = {.heartbeats = 10,
                                       .start = SECONDS(w * WINDOW_MS / 1e3) + 1,
                                       .end = SECONDS((w + 1) * WINDOW_MS / 1e3) + 1,
                                       .sampled = {{synthetic_path(job->rank, RELAX), 0}},
                                       .waiting = {{step, 0}},
                                       .sample_weight = script->sample_weight};
        double drift = 1 + script->noise * g_rand_double_range(random, -1, 1);
        double slow_part = MAX(0, MIN(w + 1, script->to) - MAX(w, script->from));
        struct turn turn = {.relax = 0.9 * USUAL_MS * drift, .place = REBUILD};
        add_turn(&window, job, &turn, USUAL_MS * drift, 1 - slow_part, &steps);
        if (slow_part > 0) {
            double step_ms = script->slow(&turn, rank, w) + USUAL_MS * (drift - 1);
            add_turn(&window, job, &turn, step_ms, slow_part, &steps);
        }
        window.pacers[1] =
            (struct record_share){step, floorf((float)steps) * (float)MAX(1, script->neighbours)};
        if (script->solver_turns)
            window.pacers[2] = (struct record_share){
                synthetic_path(job->rank, "main;step;pressure;solve;dot;MPI_Allreduce"),
                floorf((float)steps * (float)script->solver_turns)};
        if (script->migrates) {
            migration.amount += (float)g_rand_int_range(random, 0, 9);
            window.pacers[2] = migration;
        }
        if (script->output_interval)
            window.pacers[0] =
                (struct record_share){output, floorf((float)(steps / script->output_interval))};
        *(struct record_window *)synthetic_add(job->rank, RECORD_WINDOWS, sizeof window) = window;
    }
    job->header->sampling.weight = script->sample_weight;
    snprintf(job->header->host, sizeof job->header->host, "n%d", rank / 4);
    synthetic_pass_time(job->rank, SECONDS(WINDOWS * WINDOW_MS / 1e3));
    synthetic_finalize(job->rank);
}

static scene *play(struct script script)
{
    script.size = script.size ? script.size : 8;
    script.from = script.from ? script.from : 16.4;
    script.to = script.to ? script.to : WINDOWS;
    scene *job = scene_new(script.size);
    for (int r = 0; scene_rank(job, r); r++)
        play_rank(job, &script, r);
    return job;
}

static void expect(struct script script, const char *suspects, const char *summary)
{
    g_autoptr(scene) job = play(script);
    assert_verdict(job, OUTCOME_FINISHED, suspects, summary);
}

static void expect_nothing(struct script script)
{
    g_autoptr(scene) job = play(script);
    assert_verdict(job, OUTCOME_FINISHED, "", "finished.");
    assert_int_equal(scene_judge(job)->findings->len, 0);
}

#define SLOW(name, step_ms, ...)                                                                   \
    static double name(struct turn *turn G_GNUC_UNUSED, int rank G_GNUC_UNUSED,                    \
                       int window G_GNUC_UNUSED)                                                   \
    {                                                                                              \
        __VA_ARGS__;                                                                               \
        return step_ms;                                                                            \
    }

SLOW(one_computes, 31, turn->more = rank == 5 ? 21 : 0)
SLOW(one_computes_a_little, 15, turn->more = rank == 5 ? 5 : 0)
SLOW(one_relaxes, 30, turn->relax += rank == 5 ? 20 : 0)
SLOW(one_relaxes_a_little, 15, turn->relax += rank == 5 ? 5 : 0)
SLOW(one_sleeps, 30, turn->blocked = rank == 5 ? 20 : 0;
     turn->place = "main;wait_licence@key.c:7;libc.so.6!nanosleep")
SLOW(one_writes, 30, turn->more = rank == 5 ? 20 : 0; turn->bytes = 1e6 * turn->more)
SLOW(one_flushes, 30, turn->blocked = rank == 5 ? 20 : 0;
     turn->place = "main;save@log.c:7;libc.so.6!fsync")
SLOW(one_shares_a_core, 20, turn->coreless = rank == 5 ? 10 : 0)
SLOW(a_host_shares_cores, 20, turn->coreless = rank >= 4 ? 10 : 0)
SLOW(a_host_computes, 30, turn->relax += rank >= 4 ? 20 : 0)
SLOW(all_compute, 30, turn->more = 20)
SLOW(all_wait, 30, (void)0)
SLOW(each_step_another, 34, turn->more = 24.0 / 8)
SLOW(each_window_another, 30, turn->more = window % 4 == rank ? 20 : 0)
SLOW(more_rounds, 30, turn->relax += 10; turn->calls = 2)
SLOW(all_write_together, 30, turn->call = "main;save@io.c:9;MPI_File_write_all"; turn->in_call = 20;
     turn->bytes = 1e6; turn->fresh_paths = window == 16)
SLOW(one_falls_behind, rank == 5 ? 30 : USUAL_MS, turn->more = rank == 5 ? 20 : 0)
SLOW(others_poll, 30, turn->more = 20; turn->failed_polls = rank == 5 ? 0 : 1e5)

TEST(the_turns_of_a_steady_solver_are_not_the_steps)
{
    expect((struct script){.slow = one_computes, .solver_turns = 800}, "5", "(about step 4,100)");
}

TEST(a_slow_rank_is_named_with_its_onset_step_and_function)
{
    g_autoptr(scene) job = play((struct script){.slow = one_computes});
    assert_verdict(
        job, OUTCOME_FINISHED, "5",
        "From 41 s (about step 4,100) a step took 3.1 times as long; the others wait for "
        "rank 5, which computes more, in rebuild_table (mesh.c:88).");
    const struct finding *found = scene_judge(job)->findings->pdata[0];
    assert_in_range(found->since_ns, SECONDS(40.8), SECONDS(41.2));
    assert_verdict_note(job, "Steps are counted by MPI_Allreduce at heat.c:30.");
}

TEST(the_way_of_being_slow_is_told)
{
    expect((struct script){.slow = one_relaxes}, "5", "computes more, in relax (heat.c:5)");
    expect((struct script){.slow = one_sleeps}, "5",
           "is blocked for longer, in wait_licence (key.c:7)");
    expect((struct script){.slow = one_writes}, "5", "more time on I/O, in rebuild_table");
    expect((struct script){.slow = one_flushes}, "5", "more time on I/O, in save (log.c:7)");
    expect((struct script){.slow = one_shares_a_core}, "5", "lost its core for 50% of the time");
}

TEST(a_function_is_named_only_if_enough_samples_were_taken)
{
    expect((struct script){.slow = one_relaxes, .sample_weight = 16}, "5", "more, in relax");
    expect((struct script){.slow = one_computes_a_little, .sample_weight = 16}, "5", "in rebuild");
    expect((struct script){.slow = one_relaxes, .sample_weight = 1000}, "5", "computes more.");
    expect((struct script){.slow = one_sleeps, .sample_weight = 1000}, "5", "in wait_licence");
}

TEST(a_host_turns_and_all_together_are_told_from_a_rank)
{
    expect((struct script){.slow = a_host_computes}, "4...", "ranks 4-7 on host n1, which compute");
    expect((struct script){.slow = a_host_shares_cores}, "4...", "on host n1, which have lost");
    expect((struct script){.slow = all_compute}, "", "all ranks together compute more, in rebuild");
    expect((struct script){.slow = all_wait}, "",
           "all ranks together wait longer, in MPI_Allreduce");
    expect((struct script){.slow = each_step_another}, "", "the ranks take turns");
    expect((struct script){.slow = each_window_another}, "", "ranks 0-3 take turns");
}

TEST(more_rounds_and_collective_files_lie_with_all)
{
    expect((struct script){.slow = more_rounds}, "",
           "together compute more, in relax (heat.c:5), with 3.0 times as many MPI calls");
    expect((struct script){.slow = all_write_together}, "",
           "more time on I/O, in MPI_File_write_all in save");
}

TEST(a_slow_rank_that_nobody_waits_for_is_named)
{
    expect((struct script){.slow = one_falls_behind}, "5",
           "3.0 times as long; it lies with rank 5");
}

TEST(ranks_that_straggle_in_turn_need_no_onset)
{
    expect((struct script){.slow = each_window_another, .from = -1}, "",
           "ranks 0-3 took turns to hold up the rest: the slowest needed 3.2 times as long for its "
           "part of a step, in rebuild_table");
    expect_nothing((struct script){.slow = one_computes, .from = -1});
}

TEST(a_rank_that_polls_only_waits)
{
    expect((struct script){.slow = others_poll}, "5", "the others wait for rank 5,");
}

TEST(a_long_spell_is_told_with_its_end)
{
    expect((struct script){.slow = one_computes, .from = 16, .to = 28}, "5",
           "(about step 4,000) to 70 s");
}

TEST(neither_output_nor_a_chance_message_is_the_step)
{
    expect((struct script){.slow = one_computes, .migrates = true}, "5", "about step 4,100");
    expect((struct script){.slow = one_computes, .output_interval = 10}, "5", "about step 4,100");
}

TEST(messages_to_six_neighbours_are_one_step)
{
    expect((struct script){.slow = one_computes, .neighbours = 6, .noise = 0.01}, "5",
           "step 4,100");
    expect((struct script){.slow = one_computes, .neighbours = 1, .from = 36}, "5", "step 9,000");
}

SLOW(all_share_cores, 30, turn->coreless = 20)
SLOW(now_one_now_another_shares, 20, turn->coreless = window / 6 % 2 == rank ? 10 : 0)
SLOW(checkpoints, window % 5 ? USUAL_MS : 100, turn->blocked = rank == 0 && !(window % 5) ? 90 : 0)
SLOW(new_calls, 30, turn->relax += 20; turn->fresh_paths = window == 16 ? 9 : 0)
SLOW(other_function, 30, turn->relax = 0; turn->more = 29)
SLOW(quicker, 5, turn->relax = 4)

TEST(what_healthy_jobs_do_is_no_finding)
{
    expect_nothing((struct script){.slow = all_share_cores});
    expect_nothing((struct script){.slow = now_one_now_another_shares, .size = 2});
    expect_nothing((struct script){.slow = one_shares_a_core, .to = 30});
    expect_nothing((struct script){.slow = one_relaxes_a_little});
    expect_nothing((struct script){.slow = checkpoints});
    expect_nothing((struct script){.slow = one_writes, .from = 16, .to = 21});
    expect_nothing((struct script){.slow = new_calls});
    expect_nothing((struct script){.slow = other_function});
    expect_nothing((struct script){.slow = quicker});
    expect_nothing((struct script){.slow = one_computes, .from = -1, .to = 8});
}

TEST(noise_hides_no_onset_and_makes_none)
{
    for (uint32_t seed = 1; seed <= 20; seed++) {
        double from = 8 + 1.17 * seed;
        g_autoptr(scene) job = play(
            (struct script){6, from, .slow = one_computes_a_little, .noise = 0.2, .seed = seed});
        assert_verdict(job, OUTCOME_FINISHED, "5", "rebuild_table");
        const struct finding *found = scene_judge(job)->findings->pdata[0];
        assert_in_range(found->since_ns, SECONDS(2.5 * from - 2.5), SECONDS(2.5 * from + 2.5));
        expect_nothing((struct script){2, WINDOWS, .slow = quicker, .noise = 0.4, .seed = seed});
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_slow_rank_is_named_with_its_onset_step_and_function),
        cmocka_unit_test(the_way_of_being_slow_is_told),
        cmocka_unit_test(a_function_is_named_only_if_enough_samples_were_taken),
        cmocka_unit_test(a_host_turns_and_all_together_are_told_from_a_rank),
        cmocka_unit_test(more_rounds_and_collective_files_lie_with_all),
        cmocka_unit_test(a_slow_rank_that_nobody_waits_for_is_named),
        cmocka_unit_test(ranks_that_straggle_in_turn_need_no_onset),
        cmocka_unit_test(a_rank_that_polls_only_waits),
        cmocka_unit_test(a_long_spell_is_told_with_its_end),
        cmocka_unit_test(the_turns_of_a_steady_solver_are_not_the_steps),
        cmocka_unit_test(neither_output_nor_a_chance_message_is_the_step),
        cmocka_unit_test(messages_to_six_neighbours_are_one_step),
        cmocka_unit_test(what_healthy_jobs_do_is_no_finding),
        cmocka_unit_test(noise_hides_no_onset_and_makes_none),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
