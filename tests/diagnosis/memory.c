/* Memory that leaks, and memory that only grows for a while. */
#include <math.h>
#include <signal.h>

#include "plugin/record/format_limits.h"
#include "plugin/record/format_timeline.h"
#include "tests/diagnosis/scene.h"

#define MB 1e6
#define DAY 86400.0
#define HOARD "main@heat.c:9;remember@heat.c:40"

/* The MB that a rank has gained after that share of the run. */
typedef double shape(double part);

struct course {
    double seconds;
    shape *gained;
    double scale;      /* of `gained`; 1 if it is 0 */
    const char *place; /* where the samples fall, or NULL */
    double oversampled;
    bool makes_no_calls;
    bool is_mapped_before;
    bool calls_as_it_grows;  /* once for each kB */
    const char *other_place; /* takes every third sample */
};

static void live(scene *job, struct course course)
{
    int count = (int)MIN(course.seconds * 4, 50);
    double before = 0;
    for (int w = 0; w < count; w++) {
        double gained = MB * course.gained((w + 1.0) / count) * (course.scale ? course.scale : 1);
        struct record_window *window = synthetic_add(job->rank, RECORD_WINDOWS, sizeof *window);
        *window = (struct record_window){.heartbeats = 1,
                                         .start = SECONDS(course.seconds * w / count),
                                         .end = SECONDS(course.seconds * (w + 1) / count),
                                         .calls = course.makes_no_calls ? 0 : 1000,
                                         .resident_bytes = (uint64_t)(100 * MB + gained)};
        window->address_space_bytes =
            course.is_mapped_before ? (uint64_t)(900 * MB) : window->resident_bytes;
        window->computing_ns = window->end - window->start;
        if (course.calls_as_it_grows)
            window->calls = (uint64_t)((gained - before) / 1000);
        const char *place = course.other_place && w % 3 == 0 ? course.other_place : course.place;
        if (place && gained > before)
            window->growing[0] =
                (struct record_share){synthetic_path(job->rank, place),
                                      (float)((gained - before) * (1 + course.oversampled))};
        before = gained;
        job->header->resident_bytes = window->resident_bytes;
    }
    job->header->memory_limit_bytes = (uint64_t)(8000 * MB);
    job->header->memory_used_bytes = (uint64_t)(2000 * MB);
    synthetic_pass_time(job->rank, SECONDS(course.seconds));
}

static double flat(double part G_GNUC_UNUSED)
{
    return 0;
}

static double from_40_percent(double part)
{
    return MAX(part - 0.4, 0) * 100;
}

/* A finished job of four ranks, of which rank 2 takes that course. */
static scene *with_one(struct course course)
{
    scene *job = scene_new(4);
    for (int r = 0; scene_rank(job, r); r++) {
        live(job, r == 2 ? course : (struct course){.seconds = course.seconds, .gained = flat});
        synthetic_finalize(job->rank);
    }
    return job;
}

static const struct finding *leak_of(scene *job)
{
    const GPtrArray *findings = scene_judge(job)->findings;
    for (guint i = 0; i < findings->len; i++)
        if (g_str_equal(((const struct finding *)findings->pdata[i])->rule, "memory-leak"))
            return findings->pdata[i];
    return NULL;
}

static void one_rank_leaks(void **state G_GNUC_UNUSED)
{
    g_autoptr(scene) job =
        with_one((struct course){.seconds = 10, .gained = from_40_percent, .place = HOARD});
    assert_verdict(job, OUTCOME_FINISHED, "2",
                   "Rank 2 seems to leak memory: from 4.0 s it grew by 10 MB/s, to 160 MB. The new "
                   "memory was first touched in remember (heat.c:40). At that rate, the memory "
                   "limit of 8 GB would have been reached in another 10 min.");
}

static double after_start_up(double part)
{
    return MIN(part, 0.15) * 2000 + from_40_percent(part);
}

static double after_a_small_start_up(double part)
{
    return MIN(part, 0.2) * 70 + from_40_percent(part);
}

static double after_a_peak(double part)
{
    return (part < 0.15 ? 900 : 0) + from_40_percent(part);
}

static double with_a_jump(double part)
{
    return (part > 0.7 ? 300 : 0) + from_40_percent(part);
}

static double with_spikes(double part)
{
    return ((int)(part * 100) % 25 == 10 ? 200 : 0) + from_40_percent(part);
}

static double freed_at_the_end(double part)
{
    return part > 0.97 ? -50 : from_40_percent(part);
}

static double in_chunks(double part)
{
    return 7 * floor(from_40_percent(part) / 7 + 0.5);
}

static void the_onset_is_found(void **state G_GNUC_UNUSED)
{
    shape *const shapes[] = {from_40_percent, after_start_up,        after_a_peak,
                             with_a_jump,     with_spikes,           freed_at_the_end,
                             in_chunks,       after_a_small_start_up};
    const double lengths[] = {4, 60, 5 * DAY};
    for (size_t s = 0; s < G_N_ELEMENTS(shapes); s++) {
        for (size_t i = 0; i < G_N_ELEMENTS(lengths); i++) {
            g_autoptr(scene) job =
                with_one((struct course){.seconds = lengths[i], .gained = shapes[s]});
            assert_verdict(job, OUTCOME_FINISHED, "2", "No samples tell where.");
            assert_in_range(leak_of(job)->since_ns, SECONDS(0.35 * lengths[i]),
                            SECONDS(0.45 * lengths[i]));
        }
    }
}

static void a_megabyte_a_second_is_enough(void **state G_GNUC_UNUSED)
{
    g_autoptr(scene) job =
        with_one((struct course){.seconds = 4, .gained = from_40_percent, .scale = 0.04});
    assert_verdict(job, OUTCOME_FINISHED, "2", "Rank 2 seems to leak memory");
    assert_in_range(finding_get(leak_of(job), "bytes_per_second"), 950000, 1050000);
}

static double from_80_percent(double part)
{
    return MAX(part - 0.8, 0) * 10;
}

static void so_is_the_last_second(void **state G_GNUC_UNUSED)
{
    g_autoptr(scene) job = with_one((struct course){.seconds = 5, .gained = from_80_percent});
    assert_verdict(job, OUTCOME_FINISHED, "2", "from 4.0 s it grew by 2 MB/s");
}

static double start_up(double part)
{
    return MIN(part, 0.5) * 2000;
}

static double one_off(double part)
{
    return part > 0.9 ? 500 : 0;
}

static double steps(double part)
{
    return 100 * floor(part * 4.2);
}

static double saw(double part)
{
    return 1000 * fmod(part, 0.334);
}

static double long_tooth(double part)
{
    return 1000 * fmod(part, 0.55);
}

static double cache(double part)
{
    return 500 * (1 - exp(-2 * part));
}

static double full_cache(double part)
{
    return 500 * MIN(part, 0.8);
}

static double logarithm(double part)
{
    return 100 * log(1 + 50 * part);
}

static double creep(double part)
{
    return 2 * part;
}

static void other_growth_is_no_leak(void **state G_GNUC_UNUSED)
{
    shape *const shapes[] = {flat,       start_up, one_off,    steps,     saw,
                             long_tooth, cache,    full_cache, logarithm, creep};
    const double lengths[] = {4, 60, 5 * DAY};
    for (size_t s = 0; s < G_N_ELEMENTS(shapes); s++) {
        for (size_t i = 0; i < G_N_ELEMENTS(lengths); i++) {
            g_autoptr(scene) job =
                with_one((struct course){.seconds = lengths[i], .gained = shapes[s]});
            if (leak_of(job))
                fail_msg("shape %zu, %g s: %s", s, lengths[i], leak_of(job)->summary);
        }
    }
}

static void nor_is_filling_memory_before_the_first_step(void **state G_GNUC_UNUSED)
{
    g_autoptr(scene) job =
        with_one((struct course){.seconds = 10, .gained = from_40_percent, .makes_no_calls = true});
    assert_null(leak_of(job));
}

static void a_little_growth_in_mpi_is_its_buffers(void **state G_GNUC_UNUSED)
{
    struct course course = {
        .seconds = 5, .gained = from_40_percent, .place = "main@heat.c:9;MPI_Isend", .scale = 0.1};
    g_autoptr(scene) little = with_one(course);
    assert_null(leak_of(little));
    course.scale = 1;
    g_autoptr(scene) much = with_one(course);
    assert_verdict(much, OUTCOME_FINISHED, "2", "touched in MPI_Isend in main (heat.c:9).");
}

static void a_place_that_touches_far_more_is_not_named(void **state G_GNUC_UNUSED)
{
    g_autoptr(scene) job = with_one((struct course){
        .seconds = 10, .gained = from_40_percent, .place = HOARD, .oversampled = 5});
    assert_verdict(job, OUTCOME_FINISHED, "2", "No samples tell where.");
}

static void an_allocator_is_named_with_its_callers(void **state G_GNUC_UNUSED)
{
    g_autoptr(scene) job = with_one(
        (struct course){.seconds = 10,
                        .gained = from_40_percent,
                        .place = HOARD ";xcalloc@util.c:3",
                        .other_place = "main@heat.c:20;refine@heat.c:70;xcalloc@util.c:3"});
    assert_verdict(job, OUTCOME_FINISHED, "2",
                   "in xcalloc (util.c:3) from remember (heat.c:40) and refine (heat.c:70).");
}

static void an_allocator_counts_for_the_caller_that_fills_the_block(void **state G_GNUC_UNUSED)
{
    g_autoptr(scene) job = with_one((struct course){.seconds = 10,
                                                    .gained = from_40_percent,
                                                    .place = HOARD,
                                                    .other_place = HOARD ";xmalloc@util.c:3"});
    assert_verdict(job, OUTCOME_FINISHED, "2", "touched in remember (heat.c:40). At that");
}

static double slower_from_halfway(double part)
{
    return 100 * MIN(part, 0.5) + 20 * MAX(part - 0.5, 0);
}

static void a_leak_in_each_step_began_before_the_steps_slowed(void **state G_GNUC_UNUSED)
{
    g_autoptr(scene) job = with_one(
        (struct course){.seconds = 10, .gained = slower_from_halfway, .calls_as_it_grows = true});
    assert_verdict(job, OUTCOME_FINISHED, "2", "At the latest rate of 2 MB/s,");
    assert_in_range(leak_of(job)->since_ns, 1, SECONDS(0.5));
    assert_in_range(finding_get(leak_of(job), "time_left_ns"), SECONDS(2990), SECONDS(3010));
}

/* Rank 2 has grown by 60 MB in 6 s, and has 1,000 MB left under its ulimit -v. */
static scene *with_untouched(double bytes)
{
    scene *job = scene_new(4);
    for (int r = 0; scene_rank(job, r); r++) {
        live(job, (struct course){.seconds = 10, .gained = r == 2 ? from_40_percent : flat});
        uint64_t resident = job->header->resident_bytes;
        uint64_t used = resident + (uint64_t)(300 * MB + (r == 2 ? bytes : 0));
        *(struct record_limits *)synthetic_add(job->rank, RECORD_LIMITS,
                                               sizeof(struct record_limits)) =
            (struct record_limits){.moment = RECORD_LIMITS_HEARTBEAT,
                                   .resident = resident,
                                   .address_space = {used, used + (uint64_t)(1000 * MB)}};
        synthetic_finalize(job->rank);
    }
    return job;
}

static void untouched_blocks_count_against_a_ulimit(void **state G_GNUC_UNUSED)
{
    g_autoptr(scene) thread = with_untouched(72 * MB);
    assert_verdict(thread, OUTCOME_FINISHED, "2", "At that rate, the ulimit -v");
    assert_contains(thread->verdict->summary, "in another 100 s.");
    g_autoptr(scene) blocks = with_untouched(540 * MB);
    assert_verdict(blocks, OUTCOME_FINISHED, "2", "540 MB more untouched address space");
    assert_contains(blocks->verdict->summary, "in another 10 s.");
}

static void ranks_that_all_leak_share_the_limit(void **state G_GNUC_UNUSED)
{
    g_autoptr(scene) job = scene_new(4);
    job->read_ns = SECONDS(10.1);
    for (int r = 0; scene_rank(job, r); r++) {
        live(job, (struct course){.seconds = 10, .gained = from_40_percent, .place = HOARD});
        g_strlcpy(job->header->host, r < 3 ? "n0" : "n1", sizeof job->header->host);
        collective(job, "main;MPI_Barrier");
        job->header->heartbeat = synthetic_pass_time(job->rank, 1);
    }
    assert_verdict(job, OUTCOME_RUNNING, "", "All 4 ranks seem to leak memory");
    assert_contains(job->verdict->summary, "remember (heat.c:40) from main (heat.c:9).");
    assert_contains(job->verdict->summary, "the memory limit of 8 GB is reached in 200 s.");
}

static void a_far_quicker_rank_is_odd_among_them(void **state G_GNUC_UNUSED)
{
    g_autoptr(scene) job = scene_new(4);
    for (int r = 0; scene_rank(job, r); r++) {
        live(job,
             (struct course){.seconds = 10, .gained = from_40_percent, .scale = r == 1 ? 10 : 1});
        synthetic_finalize(job->rank);
    }
    assert_verdict(job, OUTCOME_FINISHED, "1", "grew by 100 MB/s");
    assert_verdict_note(job, "Ranks 0,2-3 seem to leak memory");
}

static void one_steady_rank_among_caches_is_chance(void **state G_GNUC_UNUSED)
{
    g_autoptr(scene) job = scene_new(8);
    for (int r = 0; scene_rank(job, r); r++) {
        live(job,
             (struct course){.seconds = 10, .gained = r ? cache : from_40_percent, .scale = 1});
        synthetic_finalize(job->rank);
    }
    assert_null(leak_of(job));
}

/* Rank 2 leaks, and rank 1 vanishes. */
static scene *with_a_loss(double used)
{
    scene *job = scene_new(4);
    job->read_ns = SECONDS(100);
    for (int r = 0; scene_rank(job, r); r++) {
        live(job, (struct course){.seconds = 10, .gained = r == 2 ? from_40_percent : flat});
        job->header->memory_used_bytes = (uint64_t)used;
        job->header->heartbeat = synthetic_pass_time(job->rank, r == 1 ? 1 : SECONDS(3));
        if (r != 1)
            end(job, RECORD_ENDING_SIGNAL, SIGTERM, "main");
    }
    return job;
}

static void it_is_why_a_rank_vanished_at_the_limit(void **state G_GNUC_UNUSED)
{
    g_autoptr(scene) full = with_a_loss(7900 * MB);
    assert_verdict(full, OUTCOME_KILLED, "2", "Rank 2 seems to leak memory");
    assert_contains(full->verdict->summary, "Rank 1 vanished, probably killed for want of memory");
    g_autoptr(scene) roomy = with_a_loss(2000 * MB);
    assert_verdict(roomy, OUTCOME_KILLED, "1", "probably sent SIGKILL");
    assert_verdict_note(roomy, "Rank 2 seems to leak memory");
}

static void it_is_why_a_rank_failed_at_its_ulimit(void **state G_GNUC_UNUSED)
{
    g_autoptr(scene) job = scene_new(4);
    for (int r = 0; scene_rank(job, r); r++) {
        live(job, (struct course){.seconds = 10, .gained = r == 2 ? from_40_percent : flat});
        if (r != 2) {
            stay(collective(job, "main;MPI_Barrier"));
            continue;
        }
        *(struct record_limits *)synthetic_add(
            job->rank, RECORD_LIMITS, sizeof(struct record_limits)) = (struct record_limits){
            .moment = RECORD_LIMITS_ENDING, .address_space = {199000000, 200000000}};
        end(job, RECORD_ENDING_SIGNAL, SIGSEGV, HOARD);
    }
    assert_verdict(job, OUTCOME_CRASHED, "2", "ulimit -v allows. Rank 2 seems to leak memory");
}

TEST(the_first_use_of_an_array_is_no_leak)
{
    g_autoptr(scene) job = with_one((struct course){10, from_40_percent, .is_mapped_before = true});
    assert_verdict(job, OUTCOME_FINISHED, "", "All 4 ranks finished.");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_first_use_of_an_array_is_no_leak),
        cmocka_unit_test(one_rank_leaks),
        cmocka_unit_test(the_onset_is_found),
        cmocka_unit_test(a_megabyte_a_second_is_enough),
        cmocka_unit_test(so_is_the_last_second),
        cmocka_unit_test(other_growth_is_no_leak),
        cmocka_unit_test(nor_is_filling_memory_before_the_first_step),
        cmocka_unit_test(a_little_growth_in_mpi_is_its_buffers),
        cmocka_unit_test(a_place_that_touches_far_more_is_not_named),
        cmocka_unit_test(an_allocator_is_named_with_its_callers),
        cmocka_unit_test(an_allocator_counts_for_the_caller_that_fills_the_block),
        cmocka_unit_test(a_leak_in_each_step_began_before_the_steps_slowed),
        cmocka_unit_test(untouched_blocks_count_against_a_ulimit),
        cmocka_unit_test(ranks_that_all_leak_share_the_limit),
        cmocka_unit_test(a_far_quicker_rank_is_odd_among_them),
        cmocka_unit_test(one_steady_rank_among_caches_is_chance),
        cmocka_unit_test(it_is_why_a_rank_vanished_at_the_limit),
        cmocka_unit_test(it_is_why_a_rank_failed_at_its_ulimit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
