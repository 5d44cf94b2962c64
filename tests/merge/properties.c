/* What must hold for any job. Each test tries the seeds from 1 to SEEDS. */
#include <unistd.h>

#include "graphs/cstg/combine.h"
#include "graphs/cstg/read.h"
#include "graphs/model/descriptor.h"
#include "tests/io/unit.h"
#include "tests/merge/random_job.h"

enum { SEEDS = 25, MOST_RANKS = 12 };

#define SOURCES(...) ((const char *const[]){__VA_ARGS__, NULL})
#define SAME(field) assert_memory_equal(&a->field, &b->field, sizeof a->field)
#define SAME_TEXT(field) assert_int_equal(g_strcmp0(a->field, b->field), 0)
#define SAME_TEXTS(field) assert_true(g_strv_equal((void *)a->field, (void *)b->field))
#define SAME_ARRAY(field, count)                                                                   \
    do {                                                                                           \
        SAME(count);                                                                               \
        assert_memory_equal(a->field, b->field, a->count * sizeof *a->field);                      \
    } while (0)

static void assert_same_state(const struct communicator_state *a,
                              const struct communicator_state *b)
{
    SAME(kind), SAME(freed), SAME(id), SAME(parent), SAME(size);
    SAME(remote_size), SAME(remote_first_member), SAME(made_at), SAME_TEXT(name), SAME(entered);
    SAME_ARRAY(recent, recent_count);
    SAME_ARRAY(checkpoints, checkpoint_count);
}

static void assert_same_rank(const struct profile_rank *a, const struct profile_rank *b)
{
    assert_memory_equal(&a->header, &b->header, offsetof(struct profile_header, ending.text));
    SAME_TEXT(header.ending.text), SAME_TEXT(header.job), SAME_TEXT(header.host);
    SAME_TEXT(common->command), SAME_TEXT(common->mpi_library), SAME(common->fingerprints.state);
    SAME_TEXTS(common->settings), SAME_TEXTS(common->builds), SAME(thread_count),
        SAME(communicator_count);
    for (size_t i = 0; i < a->thread_count; i++) {
        assert_memory_equal(&a->threads[i], &b->threads[i],
                            offsetof(struct profile_thread, recent));
        SAME_ARRAY(threads[i].recent, threads[i].recent_count);
    }
    for (size_t i = 0; i < a->communicator_count; i++) {
        SAME(communicators[i].rank), SAME(communicators[i].first_member);
        assert_same_state(a->communicators[i].common, b->communicators[i].common);
    }
    for (const struct section_descriptor *section = section_descriptors; section->entry_size;
         section++) {
        struct profile_entries left = profile_rank_entries(a, section->type);
        struct profile_entries right = profile_rank_entries(b, section->type);
        assert_int_equal(left.count, right.count);
        if (!section->parts)
            assert_memory_equal(left.start, right.start, left.count * section->entry_size);
    }
    assert_int_equal(!a->common->texts, !b->common->texts);
    if (a->common->texts)
        SAME_TEXTS(common->texts);
}

static void assert_same_path(const struct profile_path *a, const struct profile_path *b)
{
    SAME(parent), SAME(first_child), SAME(next_sibling), SAME(frame->index), SAME(frame->line);
    SAME_TEXT(frame->function), SAME_TEXT(frame->routine), SAME_TEXT(frame->file_path);
    SAME_TEXT(frame->module), SAME(frame->kind), SAME(frame->call_class), SAME(frame->startup);
}

static void assert_same_series(const struct profile_series *a, const struct profile_series *b)
{
    SAME(path), SAME(second_path);
    SAME(run_count);
    for (size_t i = 0; i < a->run_count; i++) {
        struct profile_run runs[] = {profile_series_run(a, i), profile_series_run(b, i)};
        assert_memory_equal(&runs[0], &runs[1], sizeof *runs);
    }
}

static void assert_same_metric(const struct profile_metric *a, const struct profile_metric *b)
{
    SAME_TEXT(name), SAME(unit), SAME(across_paths), SAME(across_ranks), SAME(depends_on_timing);
    assert_int_equal(profile_series_count(a), profile_series_count(b));
    for (size_t i = 0; i < profile_series_count(a); i++)
        assert_same_series(profile_series_at(a, i), profile_series_at(b, i));
}

static void assert_same_profile(const profile *a, const profile *b)
{
    assert_non_null(a);
    assert_non_null(b);
    assert_int_equal(profile_world_size(a), profile_world_size(b));
    assert_true(rankset_equal(profile_missing_ranks(a), profile_missing_ranks(b)));
    assert_true(rankset_equal(profile_damaged_ranks(a), profile_damaged_ranks(b)));
    assert_int_equal(g_strv_length((char **)profile_notes(a)),
                     g_strv_length((char **)profile_notes(b)));
    assert_int_equal(profile_rank_count(a), profile_rank_count(b));
    for (size_t i = 0; i < profile_rank_count(a); i++)
        assert_same_rank(profile_rank_at(a, i), profile_rank_at(b, i));
    assert_int_equal(profile_path_count(a), profile_path_count(b));
    for (profile_path_id id = PROFILE_ROOT + 1; id < profile_path_count(a); id++)
        assert_same_path(profile_path_at(a, id), profile_path_at(b, id));
    assert_int_equal(profile_metric_count(a), profile_metric_count(b));
    for (size_t i = 0; i < profile_metric_count(a); i++)
        assert_same_metric(profile_metric_at(a, i), profile_metric_at(b, i));
}

struct trial {
    GRand *random;
    int size;
    const char *folder;
};

static void try_seeds(void (*check)(const struct trial *trial), bool has_gaps)
{
    for (guint32 seed = 1; seed <= SEEDS; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        int size = g_rand_int_range(random, 3, MOST_RANKS + 1);
        g_autoptr(synthetic_job) job = random_job_new(random, size, has_gaps);
        const char *folder = synthetic_job_finish(job);
        assert_int_equal(chdir(folder), 0);
        check(&(struct trial){random, size, folder});
        assert_int_equal(chdir("/"), 0);
    }
}

static void check_reading_back(const struct trial *trial)
{
    g_bytes_unref(merge_sources("all", SOURCES(trial->folder), NULL));
    g_autoptr(rankset) some = rankset_new();
    for (int rank = 0; rank <= trial->size; rank++)
        if (rank == 0 || g_rand_boolean(trial->random))
            rankset_add(some, rank);
    const rankset *choices[] = {NULL, some};
    for (size_t i = 0; i < 2 * G_N_ELEMENTS(choices); i++) {
        __auto_type load = i % 2 ? profile_load_whole : profile_load;
        g_autoptr(profile) records = load(trial->folder, choices[i / 2], NULL);
        g_autoptr(profile) merged = load("all", choices[i / 2], NULL);
        assert_same_profile(records, merged);
    }
}

TEST(writing_and_reading_changes_nothing)
{
    try_seeds(check_reading_back, true);
}

static void assert_merges_to(GBytes *expected, const char *const *sources)
{
    g_autoptr(GBytes) bytes = merge_sources("result", sources, NULL);
    assert_true(g_bytes_equal(bytes, expected));
}

/* Three parts that hold every rank between them, and some twice. */
static void merge_parts(const struct trial *trial)
{
    rankset *parts[] = {rankset_new(), rankset_new(), rankset_new()};
    for (int rank = 0; rank < trial->size; rank++) {
        int holders = rank ? g_rand_int_range(trial->random, 1, 8) : 7;
        for (int part = 0; part < 3; part++)
            if (holders >> part & 1)
                rankset_add(parts[part], rank);
    }
    for (int part = 0; part < 3; part++) {
        const char name[] = {(char)('a' + part), '\0'};
        g_bytes_unref(merge_sources(name, SOURCES(trial->folder), parts[part]));
        rankset_free(parts[part]);
    }
}

static void check_grouping(const struct trial *trial)
{
    g_autoptr(GBytes) all = merge_sources("all", SOURCES(trial->folder), NULL);
    merge_parts(trial);
    g_autoptr(GBytes) ab = merge_sources("ab", SOURCES("a", "b"), NULL);
    g_autoptr(GBytes) bc = merge_sources("bc", SOURCES("b", "c"), NULL);
    assert_merges_to(ab, SOURCES("b", "a"));
    assert_merges_to(bc, SOURCES("c", "b"));
    assert_merges_to(all, SOURCES("ab", "c"));
    assert_merges_to(all, SOURCES("a", "bc"));
    assert_merges_to(all, SOURCES("c", "a", "b"));
    assert_merges_to(all, SOURCES("all", "all"));
    assert_merges_to(all, SOURCES("b", trial->folder));
}

TEST(merging_is_associative_and_commutative)
{
    try_seeds(check_grouping, true);
}

static void check_single_records(const struct trial *trial)
{
    g_autoptr(GBytes) all = merge_sources("all", SOURCES(trial->folder), NULL);
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    for (int rank = 0; rank < trial->size; rank++)
        g_ptr_array_insert(paths, g_rand_int_range(trial->random, 0, rank + 1),
                           folder_record_path(".", rank));
    g_ptr_array_add(paths, NULL);
    assert_merges_to(all, (const char *const *)paths->pdata);

    g_bytes_unref(merge_sources("one", SOURCES("rank-1.rec"), NULL));
    g_autoptr(profile) alone = profile_load("rank-1.rec", NULL, NULL);
    g_autoptr(profile) merged = profile_load("one", NULL, NULL);
    assert_same_profile(alone, merged);
}

TEST(records_in_any_order_come_to_their_folder)
{
    try_seeds(check_single_records, false);
}

static void check_difference(const struct trial *trial)
{
    g_bytes_unref(merge_sources("all", SOURCES(trial->folder), NULL));
    g_autoptr(profile) records = profile_load(trial->folder, NULL, NULL);
    g_autoptr(profile) merged = profile_load("all", NULL, NULL);
    enum cstg_nodes kind = g_rand_boolean(trial->random) ? CSTG_NODES_SITES : CSTG_NODES_FUNCTIONS;
    g_autoptr(cstg) first = cstg_from_profile(records, "calls", kind, NULL);
    g_autoptr(cstg) second = cstg_from_profile(merged, "calls", kind, NULL);
    g_autoptr(cstg) difference = cstg_diff(first, second, "all", NULL);
    assert_true(first->edges->len > 0);
    assert_int_equal(difference->edges->len, first->edges->len);
    for (guint i = 0; i < difference->edges->len; i++) {
        const struct cstg_edge *edge = difference->edges->pdata[i];
        size_t count;
        const struct profile_run *runs = tally_runs(&edge->weight, &count);
        for (size_t r = 0; r < count; r++)
            assert_int_equal(runs[r].value, 0);
        assert_int_equal(edge->weight.total, 0);
        assert_int_equal(edge->callee->side, CSTG_BOTH);
    }
}

TEST(a_graph_minus_itself_is_zero)
{
    try_seeds(check_difference, true);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(writing_and_reading_changes_nothing),
        cmocka_unit_test(merging_is_associative_and_commutative),
        cmocka_unit_test(records_in_any_order_come_to_their_folder),
        cmocka_unit_test(a_graph_minus_itself_is_zero),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
