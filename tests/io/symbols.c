/* Readable names, ranges of addresses, and the file of saved names. */
#include "tests/io/unit.h"

#include "graphs/symbols/demangle.h"
#include "graphs/symbols/name_table.h"
#include "graphs/symbols/spans.h"

TEST(symbols_become_what_the_programmer_wrote)
{
    static const char *const pairs[][2] = {
        {"f", "f"},
        {"solve.constprop.0.isra.0", "solve"},
        {"solve.part.3.cold", "solve"},
        {"solve._omp_fn.1", "solve [OpenMP]"},
        {"_Z5solvei._omp_fn.0.cold", "solve(int) [OpenMP]"},
        {"__halo_MOD_exchange._omp_fn.2", "halo::exchange [OpenMP]"},
        {"solve.omp_outlined_debug__.3", "solve [OpenMP]"},
        {"solve.lto_priv.0", "solve"},
        {"memcpy@@GLIBC_2.14", "memcpy"},
        {"runtime.main", "runtime.main"},
        {"_ZN4mesh4Grid6refineEi.cold", "mesh::Grid::refine(int)"},
        {"_Znot_mangled", "_Znot_mangled"},
        {"MAIN__", "MAIN"},
        {"__halo_MOD_exchange.constprop.0", "halo::exchange"},
        {"_QMhaloPexchange", "halo::exchange"},
        {"halo_mp_exchange_", "halo::exchange"},
        {"big_mp_add", "big_mp_add"},
        {"x_mp_", "x_mp_"},
        {"pdgesv_", "pdgesv_"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(pairs); i++) {
        g_autofree char *name = demangle(pairs[i][0]);
        assert_string_equal(name, pairs[i][1]);
    }
}

TEST(an_address_belongs_only_to_a_range_that_holds_it)
{
    spans *table = spans_new();
    spans_add(table, 100, 200, 2, 'a');
    spans_add(table, 100, 200, 1, 'b');
    spans_add(table, 100, 200, 3, 'c');
    spans_add(table, 120, 130, 9, 'd');
    spans_add(table, 300, 300, 0, 'e');
    static const uint64_t owners[][2] = {{99, 0},    {100, 'b'}, {120, 'd'}, {130, 'b'},
                                         {199, 'b'}, {200, 0},   {300, 0},   {301, 0}};
    for (size_t i = 0; i < G_N_ELEMENTS(owners); i++) {
        uint64_t owner = 0;
        assert_int_equal(spans_find(table, owners[i][0], &owner), owners[i][1] != 0);
        assert_int_equal(owner, owners[i][1]);
    }
    spans_free(table);
}

static gboolean save(const char *folder, uint64_t address, const char *function, const char *file)
{
    g_autoptr(name_table) table = name_table_new();
    g_autoptr(GArray) places = places_new();
    places_add(places, function, file, 7);
    name_table_add(table, "abcd", address, places);
    return name_table_save(table, folder, NULL);
}

static void assert_saved(const char *folder, uint64_t address, const char *function)
{
    g_autoptr(name_table) table = name_table_load(folder, NULL);
    assert_non_null(table);
    const GArray *places = name_table_find(table, "abcd", address);
    assert_string_equal(g_array_index(places, struct source_place, 0).function, function);
}

TEST(saving_adds_names_and_detail_and_takes_none_away)
{
    g_autoptr(synthetic_job) made = synthetic_job_new(NULL, 1);
    const char *folder = synthetic_job_finish(made);
    assert_true(save(folder, 1, "with \"file\"\n", "a.c") && save(folder, 1, "bare", NULL));
    assert_true(save(folder, UINT64_MAX, "bare", NULL) &&
                save(folder, UINT64_MAX, "better", "a.c"));
    assert_saved(folder, 1, "with \"file\"\n");
    assert_saved(folder, UINT64_MAX, "better");
}

TEST(saved_names_survive_an_editor)
{
    static const char text[] = "\xef\xbb\xbf\r\n{\"schema\":1, \"later\":0,\r\n\r\n\t\"builds\": "
                               "{\"abcd\": {\"0x1A\": [{\"function\": \"f\"}]}}}\r\n\r\n";
    g_autoptr(synthetic_job) made = synthetic_job_new(NULL, 1);
    const char *folder = synthetic_job_finish(made);
    g_autofree char *path = g_build_filename(folder, NAME_TABLE_FILE, NULL);
    write_file(path, text, strlen(text));
    assert_saved(folder, 0x1a, "f");
}

TEST(unreadable_saved_names_are_noted_and_left_alone)
{
    static const char *const cases[][2] = {
        {"", "names.json: damaged"},
        {"[]", "names.json: damaged"},
        {"{\"schema\": 1, \"builds\": {\"a\": {\"0x1\": [{\"line\": 3}]}}}", "names.json: damaged"},
        {"{\"schema\": 1, \"builds\": {\"a\": {\"one\": []}}}", "names.json: damaged"},
        {"{\"schema\": 2}", "upgrade oddrank"},
    };
    g_autoptr(synthetic_job) made = synthetic_job_new(NULL, 1);
    synthetic_rank_write(plain_rank(made, 0));
    const char *folder = synthetic_job_finish(made);
    g_autofree char *path = g_build_filename(folder, NAME_TABLE_FILE, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        write_file(path, cases[i][0], strlen(cases[i][0]));
        g_autoptr(profile) job = profile_load(folder, NULL, NULL);
        assert_noted(job, cases[i][1]);
        assert_false(profile_save_names(job, NULL));
        g_autofree char *text = NULL;
        assert_true(g_file_get_contents(path, &text, NULL, NULL));
        assert_string_equal(text, cases[i][0]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(symbols_become_what_the_programmer_wrote),
        cmocka_unit_test(an_address_belongs_only_to_a_range_that_holds_it),
        cmocka_unit_test(saving_adds_names_and_detail_and_takes_none_away),
        cmocka_unit_test(saved_names_survive_an_editor),
        cmocka_unit_test(unreadable_saved_names_are_noted_and_left_alone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
