/* What ranks have in common is stored once, in a file and in memory, and nothing is lost by that.
 */
#include <pthread.h>
#include <sys/resource.h>
#include <unistd.h>

#include "graphs/base/parallel.h"
#include "graphs/base/patch.h"
#include "graphs/base/pipeline.h"
#include "graphs/base/pool.h"
#include "graphs/base/statistics.h"
#include "graphs/io/merged/chunks.h"
#include "graphs/io/merged/compression.h"
#include "graphs/model/metrics.h"
#include "graphs/model/packed.h"
#include "plugin/record/format_timeline.h"
#include "tests/io/unit.h"
#include "tests/merge/random_job.h"

enum { MOST_WORDS = 200, TRIES = 2000 };

static GRand *dice;

static size_t below(size_t limit)
{
    return (size_t)g_rand_int_range(dice, 0, (int)limit);
}

/* Of any length and sign, and often in one half only. */
static uint64_t any_word(void)
{
    uint64_t word = ((uint64_t)g_rand_int(dice) << 32 | g_rand_int(dice)) >> below(64);
    return (below(2) ? word : -word) << (below(4) ? 0 : 32);
}

static void new_streams(GString **streams)
{
    for (size_t i = 0; i < DIFFERENCE_STREAMS; i++)
        streams[i] = g_string_new(NULL);
}

/* Takes the streams. Each copy has just the room that a reader may count on. */
static void open_streams(GString **streams, struct byte_cursor *cursors, GPtrArray *copies)
{
    for (size_t i = 0; i < DIFFERENCE_STREAMS; i++) {
        size_t size = streams[i]->len;
        uint8_t *copy = g_malloc0(MAX(size + (i == DIFFERENCE_BITS ? DIFFERENCE_SLACK : 0), 1));
        cursors[i] = (struct byte_cursor){memcpy(copy, streams[i]->str, size), size};
        g_ptr_array_add(copies, copy);
        g_string_free(streams[i], TRUE);
    }
}

TEST(a_difference_gives_back_any_words_and_a_cut_one_is_refused)
{
    for (int try = 0; try < TRIES; try++) {
        uint64_t like[MOST_WORDS], words[MOST_WORDS], again[MOST_WORDS], shift = any_word();
        for (size_t i = 0; i < MOST_WORDS; i++) {
            like[i] = any_word();
            words[i] = like[i] + (below(2) ? 0 : any_word() + (below(2) ? shift : 0));
        }
        struct words own = {words, 1 + below(MOST_WORDS)}, model = {like, below(MOST_WORDS)};
        GString *streams[DIFFERENCE_STREAMS];
        struct byte_cursor cursors[DIFFERENCE_STREAMS], cut[DIFFERENCE_STREAMS];
        g_autoptr(GPtrArray) copies = g_ptr_array_new_with_free_func(g_free);
        new_streams(streams);
        difference_write(streams, own, model);
        open_streams(streams, cursors, copies);
        for (size_t i = 0; i < DIFFERENCE_STREAMS; i++) {
            memcpy(cut, cursors, sizeof cut);
            assert_false(cut[i].left-- && difference_read(cut, again, own.count, model));
        }
        assert_true(difference_read(cursors, again, own.count, model));
        assert_memory_equal(again, words, own.count * sizeof *words);
        assert_int_equal(cursors[0].left + cursors[1].left + cursors[2].left, 0);
    }
}

/* ---- Chunks ---- */

enum { KEYS = 100 };

/* Each has some keys of its own in front, and `noise` bits of its own in each value. */
static GString *make_ranks(size_t count, unsigned noise)
{
    GString *sections = g_string_new(NULL);
    for (size_t rank = 0; rank < count; rank++) {
        g_autoptr(GString) inner = g_string_new(NULL);
        uint32_t keys[KEYS][3] = {{0}};
        uint64_t values[KEYS];
        size_t own = below(4);
        for (size_t i = 0; i < KEYS; i++) {
            keys[i][1] = (uint32_t)(i < own ? 1000 + i : i - own);
            values[i] = keys[i][1] * UINT64_C(0x9e3779b97f4a7c15) + below((size_t)1 << noise);
        }
        section_put_texts(inner, MERGED_COMMAND, (const char *const[]){"heat --steps 100", NULL});
        section_put(inner, MERGED_VALUE_KEYS, keys, KEYS - 4 + own, sizeof *keys);
        section_put(inner, MERGED_VALUES, values, KEYS - 4 + own, sizeof *values);
        section_put(inner, 99, values + own, below(3), 2 * sizeof *values);
        section_put(sections, MERGED_RANK, inner->str, inner->len, 1);
        section_put(sections, MERGED_NAMES, "main", below(2) * 5, 1);
    }
    return sections;
}

static void append_section(void *sections, const struct section *section)
{
    section_put(sections, section->type, section->entries, section->count, section->entry_size);
}

/* Returns the stored size. */
static size_t assert_comes_back(const GString *sections)
{
    g_autoptr(GBytes) stored =
        chunk_compress((struct section_cursor){sections->str, sections->len});
    struct merged_chunk head = {g_bytes_get_size(stored), sections->len};
    g_autoptr(GString) again = g_string_new(NULL);
    assert_null(
        chunk_expand(MERGED_VERSION, head, g_bytes_get_data(stored, NULL), append_section, again));
    assert_true(g_string_equal(again, sections));
    assert_true(head.size / MERGED_BEST_RATIO <= head.stored_size);
    return head.stored_size;
}

TEST(a_rank_takes_little_more_than_its_noise)
{
    enum { RANKS = 200 };
    g_autoptr(GString) alike = make_ranks(RANKS, 0), noisy = make_ranks(RANKS, 16);
    assert_in_range(assert_comes_back(alike), 1, RANKS * 50);
    assert_in_range(assert_comes_back(noisy), RANKS * 190, RANKS * 290);
}

TEST(a_chunk_of_nothing_is_not_too_small_to_be_believed)
{
    g_autoptr(GString) sections = g_string_new(NULL);
    memset(section_add(sections, MERGED_BINARY, 1 << 20, 1), 0, 1 << 20);
    assert_comes_back(sections);
}

static int digests;

static void *count_digest(const void *context G_GNUC_UNUSED, uint32_t version G_GNUC_UNUSED,
                          const struct section *section)
{
    g_atomic_int_inc(&digests);
    return g_memdup2(section->entries, sizeof(uint32_t));
}

TEST(a_chunk_of_countless_sections_is_digested_only_as_far_as_it_is_read)
{
    enum { SECTIONS = 50000, READ = 10000 };
    FILE *file = tmpfile();
    chunk_writer *writer = chunk_writer_new(file);
    GString *sections = g_string_new(NULL);
    for (uint32_t i = 0; i < SECTIONS; i++)
        section_put(sections, MERGED_NAMES, &i, 1, sizeof i);
    chunk_writer_add(writer, sections);
    chunk_writer_close(writer);

    chunk_reader *reader = chunk_reader_new(file, "countless", NULL);
    chunk_reader_digest(reader, (struct chunk_digester){count_digest, g_free, NULL});
    for (uint32_t i = 0; i < READ; i++) {
        g_autofree void *digest = NULL;
        assert_true(chunk_reader_next(reader, &(struct section){0}, &digest, NULL));
        assert_int_equal(*(uint32_t *)digest, i);
    }
    chunk_reader_free(reader);
    assert_int_equal(digests, READ);
}

/* No checksum stands in the way here. */
TEST(any_streams_are_refused_or_give_whole_sections)
{
    g_autoptr(GString) sections = make_ranks(4, 16);
    int refusals = 0;
    for (int try = 0; try < TRIES; try++) {
        GString *streams[DIFFERENCE_STREAMS];
        struct byte_cursor cursors[DIFFERENCE_STREAMS];
        g_autoptr(GPtrArray) copies = g_ptr_array_new_with_free_func(g_free);
        new_streams(streams);
        squeeze_sections(streams, (struct section_cursor){sections->str, sections->len});
        for (size_t changes = 1 + below(8); changes; changes--) {
            GString *stream = streams[below(4) ? DIFFERENCE_MAP : below(DIFFERENCE_STREAMS)];
            stream->str[below(stream->len)] = (char)below(below(2) ? 4 : 256);
        }
        open_streams(streams, cursors, copies);
        g_autoptr(GString) again = g_string_new(NULL);
        if (unsqueeze_sections(cursors, sections->len, append_section, again))
            assert_int_equal(again->len, sections->len);
        else
            refusals++;
    }
    assert_in_range(refusals, TRIES / 20, TRIES - TRIES / 20);
}

/* ---- Memory ---- */

TEST(a_patch_gives_back_any_words_and_holds_only_those_that_differ)
{
    for (int try = 0; try < TRIES; try++) {
        size_t count = 1 + below(MOST_WORDS), size = count * sizeof(uint64_t), halves = 0;
        g_autofree uint64_t *like = g_malloc(size), *words = g_malloc(size),
                            *again = g_malloc(size);
        g_autofree void *patch = g_malloc(patch_bound(size));
        for (size_t i = 0, rarity = 1 + below(4); i < count; i++) {
            uint64_t change = below(rarity) ? 0 : any_word();
            words[i] = (like[i] = any_word()) ^ change;
            halves += ((uint32_t)change != 0) + (change >> 32 != 0);
        }
        assert_int_equal(patch_make(patch, words, like, size),
                         patch_bound(size) - size + (halves + 1) / 2 * 8);
        patch_apply(patch, again, like, size);
        assert_memory_equal(again, words, size);
    }
}

TEST(a_pool_shares_what_is_common_amid_countless_things_that_are_not)
{
    enum { THINGS = 50000 };
    struct pool pool = {0};
    const char *common = pool_keep_text(&pool, "common");
    g_autofree const size_t **kept = g_new(const size_t *, THINGS);
    for (size_t i = 0; i < THINGS; i++) {
        kept[i] = pool_keep(&pool, &i, sizeof i);
        assert_ptr_equal(pool_keep_text(&pool, "common"), common);
    }
    for (size_t i = 0; i < THINGS; i++)
        assert_int_equal(*kept[i], i);
    assert_string_equal(pool_keep_text(&pool, "commo"), "commo");
    assert_null(pool_keep_text(&pool, NULL));
    pool_clear(&pool);
}

static void count_visit(void *visits, size_t index)
{
    g_atomic_int_inc((int *)visits + index);
}

TEST(a_parallel_loop_visits_each_index_once)
{
    enum { MOST = 500 };
    for (size_t count = 0; count < MOST; count += 1 + count / 4) {
        int visits[MOST] = {0};
        parallel_for(count, 1 + below(8), count_visit, visits);
        for (size_t i = 0; i < MOST; i++)
            assert_int_equal(visits[i], i < count);
    }
}

static void note_thread(void *item)
{
    *(GThread **)item = g_thread_self();
}

/* This comes first, as GLib keeps the threads of earlier pools. */
TEST(work_gets_done_where_no_thread_can_start)
{
    enum { ITEMS = 20, PATIENCE_SECONDS = 60 };
    pthread_attr_t usual, impossible;
    pthread_getattr_default_np(&usual);
    pthread_attr_init(&impossible);
    pthread_attr_setstacksize(&impossible, SIZE_MAX / 4 + 1);
    assert_int_equal(pthread_setattr_default_np(&impossible), 0);
    alarm(PATIENCE_SECONDS);

    GThread *workers[ITEMS] = {NULL};
    pipeline *line = pipeline_new(note_thread, NULL);
    for (size_t i = 0; i < ITEMS; i++)
        pipeline_push(line, &workers[i]);
    for (size_t i = 0; i < ITEMS; i++) {
        assert_ptr_equal(pipeline_take(line), &workers[i]);
        assert_ptr_equal(workers[i], g_thread_self());
    }
    pipeline_free(line);
    int visits[ITEMS] = {0};
    parallel_for(ITEMS, 1, count_visit, visits);
    for (size_t i = 0; i < ITEMS; i++)
        assert_int_equal(visits[i], 1);

    alarm(0);
    pthread_setattr_default_np(&usual);
    pthread_attr_destroy(&usual);
    pthread_attr_destroy(&impossible);
}

enum { ALIKE_RANKS = 300, ODD_RANK = 250, WINDOWS = 60 };

static struct record_window window_of(int rank, uint64_t index)
{
    return (struct record_window){.calls = 7 + index, .resident_bytes = 4096 * (rank + index % 9)};
}

static void assert_alike_but_for_one(const profile *job)
{
    for (int i = 0; i < ALIKE_RANKS; i++) {
        const struct profile_rank *rank = profile_find_rank(job, i);
        const struct profile_rank *before = profile_find_rank(job, MAX(i - 1, 0));
        assert_int_equal(rank->common != before->common, i == ODD_RANK || i == ODD_RANK + 1);
        assert_string_equal(profile_rank_setting(rank, "ODDRANK_SAMPLE"),
                            i == ODD_RANK ? "1" : "2");
        assert_ptr_equal(rank->header.host, before->header.host);
        assert_ptr_equal(rank->communicators->common, before->communicators->common);
        assert_int_equal(rank->communicators->rank, i);
        PROFILE_SKIM(rank);
        struct profile_entries entries = profile_rank_entries(rank, RECORD_WINDOWS);
        const struct record_window *windows = entries.start;
        assert_int_equal(entries.count, WINDOWS);
        for (size_t w = 0; w < WINDOWS; w++) {
            assert_int_equal(windows[w].resident_bytes, window_of(i, w).resident_bytes);
            assert_path(job, windows[w].pacers[0].path,
                        i == ODD_RANK ? "odd;MPI_Recv" : "main;MPI_Send");
        }
        assert_int_equal(rank->windows.end, windows[WINDOWS - 1].end);
        assert_int_equal(rank->windows.peak_resident_bytes, window_of(i, 8).resident_bytes);
    }
}

/* The profile has several chunks, so most of its ranks are packed as they are expanded. The odd one
 * cannot be, as it brings a new path. */
TEST(ranks_share_what_they_have_alike_and_keep_what_they_do_not)
{
    g_autoptr(synthetic_job) job = synthetic_job_new(NULL, ALIKE_RANKS);
    for (int i = 0; i < ALIKE_RANKS; i++) {
        synthetic_rank *rank = plain_rank(job, i);
        synthetic_setting(rank, i == ODD_RANK ? "ODDRANK_SAMPLE=1" : "ODDRANK_SAMPLE=2");
        for (size_t w = 0; w < WINDOWS; w++) {
            struct record_window *window = synthetic_add(rank, RECORD_WINDOWS, sizeof *window);
            *window = window_of(i, w);
            window->heartbeats = 1;
            window->start = synthetic_pass_time(rank, 1000);
            window->end = synthetic_pass_time(rank, 1000);
            window->pacers[0].path =
                synthetic_path(rank, i == ODD_RANK ? "odd;MPI_Recv" : "main;MPI_Send");
        }
        synthetic_rank_write(rank);
    }
    g_autoptr(profile) records = synthetic_job_load(job);
    assert_alike_but_for_one(records);
    g_autofree char *path = g_build_filename(profile_folder(records), "all", NULL);
    g_bytes_unref(merge_sources(path, (const char *const[]){profile_folder(records), NULL}, NULL));
    g_autoptr(profile) merged = profile_load(path, NULL, NULL);
    assert_alike_but_for_one(merged);
}

TEST(a_long_series_keeps_each_rank_s_value)
{
    enum { RANKS = 9 * RUN_BLOCK_LENGTH };
    int64_t values[RANKS] = {INT64_MIN, INT64_MAX};
    struct profile_metric *metric = metric_new((struct profile_metric){.name = "time"});
    for (int32_t rank = 0; rank < RANKS; rank++) {
        bool is_dense = rank / (RANKS / 3) == 1;
        if (rank > 1)
            values[rank] = is_dense   ? 1000 * rank + (int64_t)below(999)
                           : below(2) ? values[rank - 1]
                                      : (int64_t)(any_word() * below(2));
        metric_add(metric, 1, 0, rank, values[rank]);
    }
    metric_finish(metric);
    const struct profile_series *series = profile_series_at(metric, 0);
    assert_true(series->block_count > 3);
    for (int32_t rank = -1; rank <= RANKS; rank++)
        assert_int_equal(profile_series_value(series, rank),
                         rank >= 0 && rank < RANKS ? values[rank] : 0);
    metric_free(metric);
}

static void fill_section(uint64_t *words, size_t count, size_t rank)
{
    for (size_t i = 0; i < count; i++)
        words[i] = (rank / 2 * count + i) * UINT64_C(0x9e3779b97f4a7c15);
}

/* Enough to go to the file, and each section twice. */
static void pack_and_unpack(const char *folder)
{
    enum { RANKS = 3000, WORDS = 500 };
    g_setenv("TMPDIR", folder, TRUE);
    packed_store *store = packed_store_new();
    struct profile_rank rank = {.common = &(struct profile_common){.store = store}};
    const void *packed[RANKS], *kept[RANKS], *spilled[RANKS];
    uint64_t words[WORDS + RANKS / 100];
    for (size_t i = 0; i < RANKS; i++) {
        fill_section(words, WORDS + i / 100, i);
        ARENA_SCOPED struct arena memory = {0};
        packed[i] = packed_store_add(
            store, RECORD_PACES,
            packed_store_pack(store, RECORD_PACES, words, (WORDS + i / 100) * 8, &memory));
        spilled[i] = packed_store_spill(store, RECORD_TASKS, words, (WORDS + i / 100) * 8);
    }
    packed_store_settle(store);
    assert_ptr_equal(packed[2], packed[3]);
    for (size_t i = 0; i < RANKS; i++)
        kept[i] = packed_store_get(store, RECORD_PACES, packed[i]);
    for (size_t i = 0; i < RANKS; i++) {
        PROFILE_SKIM(&rank);
        fill_section(words, WORDS + i / 100, i);
        size_t size = (WORDS + i / 100) * 8;
        assert_true(!memcmp(packed_store_get(store, RECORD_PACES, packed[i]), words, size));
        assert_true(!memcmp(kept[i], words, size));
        packed_store_use(store, RECORD_TASKS, spilled[i * 7 % RANKS]);
        assert_true(!memcmp(spilled[i], words, size));
    }
    packed_store_free(store);
}

TEST(packed_sections_come_back_whether_or_not_a_file_takes_them)
{
    pack_and_unpack(".");
    pack_and_unpack("missing");
    struct rlimit limit;
    getrlimit(RLIMIT_FSIZE, &limit);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){MIN(limit.rlim_cur, 1 << 20), limit.rlim_max});
    pack_and_unpack(".");
    setrlimit(RLIMIT_FSIZE, &limit);
}

TEST(a_quantile_is_the_same_without_sorting)
{
    for (int try = 0; try < TRIES; try++) {
        g_auto(distribution) values = {0};
        for (size_t count = 1 + below(50), spread = 1 + below(50); count; count--)
            distribution_add(&values, below(spread), 1 + (int64_t)below(3));
        int64_t place = (int64_t)below((size_t)values.ranks + 1);
        long double selected = distribution_at(&values, place);
        distribution_bins(&values, &(size_t){0});
        assert_true(selected == distribution_at(&values, place));
    }
}

int main(void)
{
    dice = g_rand_new_with_seed(1);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(work_gets_done_where_no_thread_can_start),
        cmocka_unit_test(a_difference_gives_back_any_words_and_a_cut_one_is_refused),
        cmocka_unit_test(a_rank_takes_little_more_than_its_noise),
        cmocka_unit_test(a_chunk_of_nothing_is_not_too_small_to_be_believed),
        cmocka_unit_test(a_chunk_of_countless_sections_is_digested_only_as_far_as_it_is_read),
        cmocka_unit_test(any_streams_are_refused_or_give_whole_sections),
        cmocka_unit_test(a_patch_gives_back_any_words_and_holds_only_those_that_differ),
        cmocka_unit_test(a_pool_shares_what_is_common_amid_countless_things_that_are_not),
        cmocka_unit_test(a_parallel_loop_visits_each_index_once),
        cmocka_unit_test(ranks_share_what_they_have_alike_and_keep_what_they_do_not),
        cmocka_unit_test(a_long_series_keeps_each_rank_s_value),
        cmocka_unit_test(packed_sections_come_back_whether_or_not_a_file_takes_them),
        cmocka_unit_test(a_quantile_is_the_same_without_sorting),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
