/* One record: damaged, foreign, from other releases, and while it is written. */
#include "tests/io/unit.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "graphs/io/record/record.h"

enum { MUTANTS = 3000, SEED = 20240229, LIVE_READS = 1000 };

typedef struct {
    synthetic_job *job;
    char *path;
    char *bytes;
    size_t size;
} specimen;

static void specimen_clear(specimen *sample)
{
    synthetic_job_free(sample->job);
    g_free(sample->path);
    g_free(sample->bytes);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(specimen, specimen_clear)

/* A record with every kind of section, after `change` has had its way. */
static specimen make_specimen(void (*change)(synthetic_rank *))
{
    specimen sample = {.job = synthetic_job_new(NULL, 1)};
    synthetic_rank *rank = plain_rank(sample.job, 0);
    record_ref path = synthetic_path(rank, "main;libm.so!;solve@a.c:4;MPI_Barrier");
    synthetic_collective(rank, synthetic_world(rank), path, synthetic_barrier);
    synthetic_request(rank, path, synthetic_no_arguments, true);
    synthetic_peer(rank, 0)->sent.last_path = path;
    synthetic_sighting(rank, synthetic_path(rank, "?;#tag"), RECORD_SIGHTING_BLOCKED);
    synthetic_ending(rank, RECORD_ENDING_ABORT, 3, path);
    if (change)
        change(rank);
    synthetic_rank_write(rank);
    sample.path = folder_record_path(synthetic_job_finish(sample.job), 0);
    assert_true(g_file_get_contents(sample.path, &sample.bytes, &sample.size, NULL));
    return sample;
}

static void assert_word_refused(size_t offset, uint32_t word, int code, const char *cause)
{
    g_auto(specimen) sample = make_specimen(NULL);
    memcpy(sample.bytes + offset, &word, sizeof word);
    write_file(sample.path, sample.bytes, sample.size);
    assert_refused(sample.path, code, cause);
}

#define AT(field) offsetof(struct record_header, field)

TEST(a_bad_header_or_section_is_refused_with_its_cause)
{
    enum { FOREIGN = GRAPHS_ERROR_FOREIGN, DAMAGED = GRAPHS_ERROR_DAMAGED };
    const size_t section = sizeof(struct record_header);
    assert_word_refused(AT(magic), 0x464c457f, FOREIGN, "not an oddrank record");
    assert_word_refused(AT(byte_order), 0x04030201, FOREIGN, "other byte order");
    assert_word_refused(AT(version), 4, FOREIGN, "format 4, this build reads up to 1; upgrade");
    assert_word_refused(AT(header_size), 8, DAMAGED, "a header of 8 bytes");
    assert_word_refused(AT(used), RECORD_SIZE_LIMIT, DAMAGED, "truncated");
    assert_word_refused(AT(rank), -1, DAMAGED, "rank -1 of 1");
    assert_word_refused(AT(world_size), INT32_MAX, GRAPHS_ERROR_LIMIT, "the limit is 16777216");
    assert_word_refused(AT(ticks_per_second), 0, DAMAGED, "clock");
    assert_word_refused(section, RECORD_TEXT, DAMAGED, "no valid section");
    assert_word_refused(section + 4, 0, DAMAGED, "no valid section");
    assert_word_refused(section + 4, 0xfffffff8, DAMAGED, "no valid section");
}

TEST(every_truncation_is_refused)
{
    g_auto(specimen) sample = make_specimen(NULL);
    for (size_t size = sample.size; size-- > 0;) {
        assert_int_equal(truncate(sample.path, (off_t)size), 0);
        g_autoptr(GError) error = NULL;
        assert_null(record_read(sample.path, &error));
        assert_contains(error->message, size ? "truncated" : "empty");
    }
}

TEST(a_pipe_is_refused_without_waiting)
{
    g_auto(specimen) sample = make_specimen(NULL);
    assert_int_equal(unlink(sample.path), 0);
    assert_refused(sample.path, GRAPHS_ERROR_SYSTEM, "cannot read");
    assert_int_equal(mkfifo(sample.path, 0600), 0);
    assert_refused(sample.path, GRAPHS_ERROR_FOREIGN, "not a regular file");
}

static struct record_frame *frame_of(synthetic_rank *rank, const char *path)
{
    return (void *)((char *)synthetic_header(rank) + synthetic_path(rank, path));
}

static void tie_a_loop(synthetic_rank *rank)
{
    frame_of(rank, "main")->parent = synthetic_path(rank, "main;MPI_Send");
}

TEST(a_loop_of_callers_is_refused)
{
    g_auto(specimen) sample = make_specimen(tie_a_loop);
    assert_refused(sample.path, GRAPHS_ERROR_DAMAGED, "loops");
}

static void lose_a_caller(synthetic_rank *rank)
{
    frame_of(rank, "main;MPI_Send")->parent = synthetic_header(rank)->command;
}

TEST(a_broken_reference_loses_no_count)
{
    g_auto(specimen) sample = make_specimen(lose_a_caller);
    g_autoptr(profile) job = synthetic_job_load(sample.job);
    assert_int_equal(total_on(job, "calls", "[unknown callers];MPI_Send"), 1);
    assert_noted(job, "rank 0: damaged in places");
}

static void write_as_other_releases(synthetic_rank *rank)
{
    enum { EXTRA = 24, UNKNOWN_TYPE = 999 };
    memset(synthetic_add(rank, UNKNOWN_TYPE, 64), 0xff, 64);

    struct record_frame *longer = synthetic_add(rank, RECORD_FRAMES, sizeof *longer + EXTRA);
    memset(longer + 1, 0xff, EXTRA);
    /* Its caller is stored after it. */
    *longer = (struct record_frame){RECORD_FRAME_MARK, synthetic_path(rank, "late"),
                                    .object = synthetic_text(rank, "tag")};
    *synthetic_value(rank, synthetic_reference(rank, longer), SYNTHETIC_CALLS) = 5;

    struct record_peer *shorter =
        synthetic_add(rank, RECORD_PEERS, offsetof(struct record_peer, sent));
    shorter->thread = synthetic_reference(rank, synthetic_thread(rank));
    shorter->world_rank = 7;

    struct record_request *unpublished = synthetic_add(rank, RECORD_REQUESTS, sizeof *unpublished);
    unpublished->path = 12345;
}

TEST(entries_of_other_sizes_and_types_are_read_or_skipped)
{
    g_auto(specimen) sample = make_specimen(write_as_other_releases);
    g_autoptr(profile) job = synthetic_job_load(sample.job);
    assert_noted(job, NULL);
    assert_int_equal(total_on(job, "calls", "late;tag"), 5);
    const struct profile_rank *rank = profile_rank_at(job, 0);
    assert_int_equal(rank->peers[1].world_rank, 7);
    assert_int_equal(rank->peers[1].sent.messages, 0);
    assert_int_equal(rank->request_count, 1);
}

TEST(a_longer_header_is_skipped)
{
    g_auto(specimen) sample = make_specimen(NULL);
    struct record_header *header = (void *)sample.bytes;
    struct record_section *command = (void *)(header + 1);
    header->command = 0;
    header->header_size += command->size;
    memset(command, 0xff, command->size);
    write_file(sample.path, sample.bytes, sample.size);
    g_autoptr(profile) job = synthetic_job_load(sample.job);
    assert_noted(job, NULL);
    assert_int_equal(total_on(job, "calls", "main;MPI_Send"), 1);
}

static bool is_locked(const char *path)
{
    g_autoptr(record) stored = record_read(path, NULL);
    return stored->rank.locked;
}

TEST(the_writers_lock_shows_that_it_lives)
{
    g_auto(specimen) sample = make_specimen(NULL);
    int writer = open(sample.path, O_RDWR);
    assert_int_equal(flock(writer, LOCK_SH), 0);
    assert_false(is_locked(sample.path)); /* that is another reader */
    assert_int_equal(flock(writer, LOCK_EX), 0);
    assert_true(is_locked(sample.path));
    close(writer);
    assert_false(is_locked(sample.path));
}

static record_ref world_offset;
static gint writer_must_stop;

static void find_world(synthetic_rank *rank)
{
    world_offset = synthetic_reference(rank, synthetic_world(rank));
    synthetic_world(rank)->recent[1].hash = 1;
}

static void *enter_collectives(void *entry)
{
    struct record_communicator *world = entry;
    for (uint64_t position = 2; !g_atomic_int_get(&writer_must_stop); position++) {
        world->recent[position % RECORD_RECENT_COLLECTIVES].hash = position;
        __atomic_store_n(&world->entered, position, __ATOMIC_SEQ_CST);
    }
    return NULL;
}

TEST(collectives_overwritten_during_the_copy_are_left_out)
{
    g_auto(specimen) sample = make_specimen(find_world);
    int descriptor = open(sample.path, O_RDWR);
    assert_int_equal(flock(descriptor, LOCK_EX), 0);
    char *mapped = mmap(NULL, sample.size, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
    GThread *writer = g_thread_new(NULL, enter_collectives, mapped + world_offset);
    size_t wrong = 0;
    for (int i = 0; i < LIVE_READS; i++) {
        g_autoptr(record) stored = record_read(sample.path, NULL);
        const struct communicator_state *world = stored->rank.communicators;
        for (size_t back = 0; back < world->recent_count; back++)
            wrong += world->recent[world->recent_count - 1 - back].hash != world->entered - back;
    }
    g_atomic_int_set(&writer_must_stop, TRUE);
    g_thread_join(writer);
    munmap(mapped, sample.size);
    close(descriptor);
    assert_int_equal(wrong, 0);
}

static void assert_sound_path(const profile *job, profile_path_id path)
{
    assert_true(path < profile_path_count(job));
    g_autofree char *text = path_text(job, path);
    assert_true(g_utf8_validate(text, -1, NULL));
}

static void assert_sound(const profile *job)
{
    for (profile_path_id path = 1; path < profile_path_count(job); path++) {
        assert_true(profile_path_at(job, path)->parent < path);
        assert_sound_path(job, path);
    }
    const struct profile_rank *rank = profile_rank_at(job, 0);
    assert_sound_path(job, rank->header.ending.path);
    for (size_t i = 0; i < rank->thread_count; i++)
        for (size_t call = 0; call < rank->threads[i].recent_count; call++)
            assert_sound_path(job, rank->threads[i].recent[call].path);
    for (size_t i = 0; i < rank->request_count; i++) {
        assert_sound_path(job, rank->requests[i].path);
        assert_true(rank->requests[i].waiter <= rank->thread_count);
    }
}

/* Most of a record is zeros, so this aims at words in use, and often gives them the value of
 * another, which makes references and sizes that are nearly right. */
static void mutate(uint32_t *words, size_t count, GRand *random)
{
    uint32_t *picks[2];
    for (size_t i = 0; i < G_N_ELEMENTS(picks); i++)
        do
            picks[i] = &words[g_rand_int_range(random, 0, (int)count)];
        while (!*picks[i] && g_rand_int_range(random, 0, 20));
    const uint32_t choices[] = {0,
                                UINT32_MAX,
                                *picks[1],
                                *picks[1],
                                *picks[0] + 8,
                                *picks[0] - 8,
                                *picks[0] ^ 1U << g_rand_int_range(random, 0, 32),
                                g_rand_int(random)};
    *picks[0] = choices[g_rand_int_range(random, 0, G_N_ELEMENTS(choices))];
}

TEST(mutants_are_refused_or_give_a_sound_profile)
{
    g_auto(specimen) sample = make_specimen(write_as_other_releases);
    g_autoptr(GRand) random = g_rand_new_with_seed(SEED);
    g_autofree uint32_t *words = g_malloc(sample.size);
    int descriptor = open(sample.path, O_WRONLY);
    int refused = 0;
    for (int i = 0; i < MUTANTS; i++) {
        memcpy(words, sample.bytes, sample.size);
        for (int change = 0; change <= i % 8; change++)
            mutate(words, sample.size / sizeof *words, random);
        assert_int_equal(pwrite(descriptor, words, sample.size, 0), sample.size);
        g_autoptr(GError) error = NULL;
        g_autoptr(profile) job = profile_load(sample.path, NULL, &error);
        if (job)
            assert_sound(job);
        else
            assert_contains(error->message, sample.path);
        refused += !job;
    }
    close(descriptor);
    assert_in_range(refused, MUTANTS / 10, MUTANTS - MUTANTS / 10);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_bad_header_or_section_is_refused_with_its_cause),
        cmocka_unit_test(every_truncation_is_refused),
        cmocka_unit_test(a_pipe_is_refused_without_waiting),
        cmocka_unit_test(a_loop_of_callers_is_refused),
        cmocka_unit_test(a_broken_reference_loses_no_count),
        cmocka_unit_test(entries_of_other_sizes_and_types_are_read_or_skipped),
        cmocka_unit_test(a_longer_header_is_skipped),
        cmocka_unit_test(the_writers_lock_shows_that_it_lives),
        cmocka_unit_test(collectives_overwritten_during_the_copy_are_left_out),
        cmocka_unit_test(mutants_are_refused_or_give_a_sound_profile),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
