/* Profiles that are damaged, or come from another release. */
#include <unistd.h>

#include "graphs/compare/compare.h"
#include "graphs/cstg/read.h"
#include "graphs/io/merged/chunks.h"
#include "graphs/io/merged/sections.h"
#include "graphs/report/json.h"
#include "graphs/report/text.h"
#include "tests/io/unit.h"
#include "tests/merge/random_job.h"

enum { TRIES = 1500, STEP = 7 };

static synthetic_job *job;
static GBytes *whole;    /* the file */
static GBytes *sections; /* of its one chunk */

static int set_up(void **state G_GNUC_UNUSED)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    job = random_job_new(random, 3, false);
    assert_int_equal(chdir(synthetic_job_finish(job)), 0);
    whole = merge_sources("whole", (const char *const[]){".", NULL}, NULL);
    chunk_reader *reader = chunk_reader_new(fopen("whole", "rb"), "whole", NULL);
    GString *plain = g_string_new(NULL);
    void *digest;
    for (struct section section; chunk_reader_next(reader, &section, &digest, NULL);)
        section_put(plain, section.type, section.entries, section.count, section.entry_size);
    sections = g_string_free_to_bytes(plain);
    chunk_reader_free(reader);
    return 0;
}

static int tear_down(void **state G_GNUC_UNUSED)
{
    g_bytes_unref(whole);
    g_bytes_unref(sections);
    synthetic_job_free(job);
    return 0;
}

static GString *copy_of(GBytes *bytes)
{
    return g_string_new_len(g_bytes_get_data(bytes, NULL), (gssize)g_bytes_get_size(bytes));
}

static const char *save(const char *bytes, size_t size)
{
    unlink("changed");
    assert_true(g_file_set_contents_full("changed", bytes, (gssize)size, 0, 0600, NULL));
    return "changed";
}

/* As a chunk that is not compressed, so that no checksum stands in the way. */
static const char *save_sections(const GString *plain)
{
    g_autoptr(GString) file =
        g_string_new_len(g_bytes_get_data(whole, NULL), sizeof(struct merged_header));
    struct merged_chunk head = {.stored_size = (uint32_t)plain->len};
    g_string_append_len(file, (const char *)&head, sizeof head);
    g_string_append_len(file, plain->str, (gssize)plain->len);
    return save(file->str, file->len);
}

static void assert_is_unchanged(const char *path)
{
    g_autoptr(GBytes) again = merge_sources("again", (const char *const[]){path, NULL}, NULL);
    assert_true(g_bytes_equal(again, whole));
}

TEST(the_layout_is_pinned)
{
    static const size_t facts[][2] = {
        {sizeof(struct merged_header), 16},
        {sizeof(struct merged_chunk), 8},
        {sizeof(struct merged_section), 8},
        {sizeof(struct merged_streams), 12},
        {MERGED_DIFFERENT, 2},
        {offsetof(struct merged_frame, startup), 28},
        {offsetof(struct merged_frame, installed), 32},
        {offsetof(struct merged_path, frame), 4},
        {offsetof(struct merged_state, is_flawed), 8},
        {offsetof(struct merged_end, flags), 4},
        {sizeof(struct rank_range), 8},
        {PROFILE_FRAME_CUT, 4},
        {PROFILE_DEAD, 3},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(facts); i++)
        assert_int_equal(facts[i][0], facts[i][1]);
}

TEST(a_cut_or_a_changed_byte_is_refused)
{
    g_autoptr(GString) file = copy_of(whole);
    for (size_t at = RECORD_MAGIC_SIZE; at < file->len; at += at < 40 ? 1 : STEP) {
        assert_refused(save(file->str, at), GRAPHS_ERROR_DAMAGED, "truncated");
        file->str[at] ^= 0x55;
        g_autoptr(profile) loaded = profile_load(save(file->str, file->len), NULL, NULL);
        /* A few changes to a compressed stream leave its content as it was. */
        if (loaded)
            assert_is_unchanged("changed");
        file->str[at] ^= 0x55;
    }
    g_string_append_len(file, g_bytes_get_data(whole, NULL), (gssize)file->len);
    assert_refused(save(file->str, file->len), GRAPHS_ERROR_DAMAGED, "something follows its end");
}

TEST(another_format_is_explained)
{
    g_autoptr(GString) file = copy_of(whole);
    struct merged_header *header = (void *)file->str;
    header->version++;
    assert_refused(save(file->str, file->len), GRAPHS_ERROR_FOREIGN, "upgrade oddrank");
    header->byte_order = GUINT32_SWAP_LE_BE(header->byte_order);
    assert_refused(save(file->str, file->len), GRAPHS_ERROR_FOREIGN, "other byte order");
}

/* As a later release might write them: with longer structs, and sections of new types. */
static void grow_sections(GString *grown, struct section_cursor cursor)
{
    for (struct section section; section_next(&cursor, &section);) {
        g_autoptr(GString) entries = g_string_new(NULL);
        size_t size = section.entry_size + (section.entry_size > 1 ? 8 : 0);
        if (section.type == MERGED_RANK)
            grow_sections(entries, (struct section_cursor){section.entries, section.count});
        for (size_t i = 0; section.type != MERGED_RANK && i < section.count; i++) {
            g_string_append_len(entries, section.entries + i * section.entry_size,
                                (gssize)section.entry_size);
            g_string_append_len(entries, "whatever", (gssize)(size - section.entry_size));
        }
        section_put(grown, section.type, entries->str, entries->len / size, size);
        if (section.type != MERGED_END)
            section_put(grown, 9999, "unknown", 1, 7);
    }
}

TEST(what_a_later_release_adds_is_skipped)
{
    g_autoptr(GString) grown = g_string_new(NULL);
    grow_sections(grown, (struct section_cursor){g_bytes_get_data(sections, NULL),
                                                 g_bytes_get_size(sections)});
    assert_is_unchanged(save_sections(grown));
}

/* Gives the first footprint among the bytes blocks of an impossible size. */
static void spoil_footprint(char *bytes, size_t size)
{
    struct record_footprint sound = {.span = RECORD_SPAN_RUN, .block_bits = 6, .page_bits = 12};
    char *found = memmem(bytes, size, &sound, offsetof(struct record_footprint, data_blocks));
    assert_non_null(found);
    found[offsetof(struct record_footprint, block_bits)] = 100;
}

static void assert_footprint_is_repaired(const char *path)
{
    g_autoptr(profile) loaded = profile_load(path, NULL, NULL);
    assert_non_null(loaded);
    assert_int_equal(profile_rank_at(loaded, 0)->common->footprints->block_bits, 62);
    assert_noted(loaded, "rank 0: damaged in places");
}

TEST(a_bad_entry_fares_alike_in_a_record_and_in_a_profile)
{
    g_autofree char *bytes = NULL;
    size_t size;
    assert_true(g_file_get_contents("rank-0.rec", &bytes, &size, NULL));
    spoil_footprint(bytes, size);
    assert_footprint_is_repaired(save(bytes, size));

    g_autoptr(GString) plain = copy_of(sections);
    spoil_footprint(plain->str, plain->len);
    assert_footprint_is_repaired(save_sections(plain));
}

/* Blanks the first entry of each section of that type within a rank. False if there is none. */
static bool blank_entries(struct section_cursor cursor, uint16_t type)
{
    bool found = false;
    for (struct section section; section_next(&cursor, &section);)
        if (section.type == MERGED_RANK) {
            found |= blank_entries((struct section_cursor){section.entries, section.count}, type);
        } else if (section.type == type) {
            memset((char *)section.entries, 0, section.entry_size);
            found = true;
        }
    return found;
}

TEST(an_entry_that_is_left_out_of_a_profile_is_noted)
{
    enum { CHECKPOINTS = 46, FINGERPRINTING = 56 };
    const uint16_t types[] = {CHECKPOINTS, FINGERPRINTING};
    for (size_t i = 0; i < G_N_ELEMENTS(types); i++) {
        g_autoptr(GString) plain = copy_of(sections);
        assert_true(blank_entries((struct section_cursor){plain->str, plain->len}, types[i]));
        g_autoptr(profile) loaded = profile_load(save_sections(plain), NULL, NULL);
        assert_non_null(loaded);
        assert_noted(loaded, "damaged in places");
    }
}

static void use(const profile *loaded)
{
    g_autoptr(job_verdict) verdict = verdict_new(loaded, UINT64_MAX / 2, VERDICT_PATIENCE_NS);
    g_autoptr(report) found = report_new(loaded, verdict, UINT64_MAX / 2, NULL, NULL);
    g_autoptr(GString) text = g_string_new(NULL);
    report_append_text(text, found, false, true);
    render_json_append(text, report_json(found));
    g_autoptr(profile) sound = profile_load_whole("whole", NULL, NULL);
    g_autoptr(comparison) compared = comparison_new((const profile *[]){sound, loaded}, 2, NULL,
                                                    &(struct value_options){0}, UINT64_MAX / 2);
    comparison_write_text(compared, text, false, true);
    assert_true(g_utf8_validate(text->str, -1, NULL));
    cstg_free(cstg_from_profile(loaded, "calls", CSTG_NODES_SITES, NULL));
}

TEST(any_content_is_refused_or_can_be_used)
{
    const char *more = g_getenv("TRIES");
    int tries = more ? (int)g_ascii_strtoll(more, NULL, 10) : TRIES, refusals = 0;
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    for (int i = 0; i < tries; i++) {
        g_autoptr(GString) plain = copy_of(sections);
        for (int changes = g_rand_int_range(random, 1, 12); changes > 0; changes--)
            plain->str[g_rand_int_range(random, 0, (int)plain->len)] =
                (char)g_rand_int_range(random, 0, g_rand_boolean(random) ? 4 : 256);
        g_autoptr(GError) error = NULL;
        g_autoptr(profile) loaded = profile_load_whole(save_sections(plain), NULL, &error);
        if (loaded)
            use(loaded);
        else
            assert_contains(error->message, "changed: ");
        refusals += !loaded;
    }
    assert_in_range(refusals, tries / 10, tries - tries / 10);
}

int main(void)
{
    g_log_set_always_fatal(G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_layout_is_pinned),
        cmocka_unit_test(a_cut_or_a_changed_byte_is_refused),
        cmocka_unit_test(another_format_is_explained),
        cmocka_unit_test(what_a_later_release_adds_is_skipped),
        cmocka_unit_test(a_bad_entry_fares_alike_in_a_record_and_in_a_profile),
        cmocka_unit_test(an_entry_that_is_left_out_of_a_profile_is_noted),
        cmocka_unit_test(any_content_is_refused_or_can_be_used),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
