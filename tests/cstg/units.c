#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "graphs/base/alignment.h"
#include "graphs/base/error.h"
#include "graphs/base/statistics.h"
#include "graphs/cstg/odd_ranks.h"
#include "graphs/render/dot.h"
#include "graphs/render/layout.h"
#include "graphs/render/table.h"

enum { RANKS = 24 };

/* Adds the same random runs to a tally and to a plain array. */
static void fill(GRand *random, struct tally *tally, int64_t *values, enum record_combine how)
{
    bool seen[RANKS] = {0};
    for (int count = g_rand_int_range(random, 0, 1 << g_rand_int_range(random, 1, 8)); count--;) {
        int first = g_rand_int_range(random, 0, RANKS);
        struct profile_run run = {first, g_rand_int_range(random, first, RANKS),
                                  g_rand_int_range(random, -2, 3)};
        assert_true(tally_add_run(tally, run, how));
        for (int rank = run.first; rank <= run.last; seen[rank++] = true)
            values[rank] = seen[rank] ? profile_combine(how, values[rank], run.value) : run.value;
    }
    assert_true(tally_settle(tally, how));
    assert_true(tally_total_runs(tally, how));
}

static void tallies_agree_with_arrays(void **state G_GNUC_UNUSED)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int round = 0; round < 1000; round++) {
        enum record_combine how = round % 3;
        struct tally tally = {0}, parsed = {0};
        int64_t values[RANKS] = {0};
        fill(random, &tally, values, how);
        g_autofree char *text = tally_format_runs(&tally);
        assert_true(tally_parse_runs(&parsed, text));
        for (int rank = 0; rank < RANKS; rank++) {
            g_autoptr(rankset) only = rankset_new();
            rankset_add(only, rank);
            struct tally part = {0};
            assert_true(tally_narrow(&part, &parsed, only, how));
            assert_int_equal(part.total, values[rank]);
            tally_clear(&part);
        }
        tally_clear(&tally);
        tally_clear(&parsed);
    }
}

static void odd_ranks_are_those_outside_a_large_majority(void **state G_GNUC_UNUSED)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    int marked = 0;
    for (int round = 0; round < 1000; round++) {
        g_autoptr(cstg) graph = cstg_new();
        graph->ranks = rankset_new();
        rankset_add_range(graph->ranks, 0, RANKS - 1);
        struct cstg_edge *edge = cstg_edge(graph, cstg_node(graph, "a"), cstg_node(graph, "b"));
        int64_t values[RANKS] = {0};
        fill(random, &edge->weight, values, RECORD_COMBINE_SUM);

        g_autoptr(rankset) expected = rankset_new();
        for (int rank = 0; rank < RANKS; rank++) {
            int alike = 0;
            for (int other = 0; other < RANKS; other++)
                alike += values[other] == values[rank];
            if (alike < RANKS - RANKS / 4)
                rankset_add(expected, rank);
        }
        g_autoptr(GPtrArray) all = odd_ranks_find(graph);
        const odd_ranks *odd = all->pdata[0];
        /* Those that are far off together with rank 0 share its role. */
        if (rankset_contains(expected, 0) && rankset_count(expected) < RANKS)
            continue;
        assert_int_equal(odd != NULL, rankset_count(expected) % RANKS != 0);
        assert_true(!odd || rankset_equal(odd->ranks, expected));
        marked += odd != NULL;
    }
    assert_in_range(marked, 50, 950);
}

static void medians_agree_with_counting(void **state G_GNUC_UNUSED)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int count = 1; count <= RANKS; count++) {
        int64_t all[RANKS];
        g_auto(distribution) values = {0};
        for (int i = 0; i < count; i++) {
            all[i] = INT64_MAX - g_rand_int_range(random, 0, 6);
            distribution_add(&values, all[i], 1);
        }
        for (enum middle middle = MIDDLE_LOWER; middle <= MIDDLE_UPPER; middle++) {
            int64_t median = (int64_t)distribution_median(&values, middle);
            int below = 0, equal = 0, place = middle == MIDDLE_LOWER ? (count - 1) / 2 : count / 2;
            for (int i = 0; i < count; i++) {
                below += all[i] < median;
                equal += all[i] == median;
            }
            assert_in_range(place, below, below + equal - 1);
            assert_int_equal(distribution_find(&values, median)->ranks, equal);
        }
    }
}

static void an_odd_value_clears_every_bar(void **state G_GNUC_UNUSED)
{
    static const struct {
        struct norm norm;
        int last_normal;
    } cases[] = {
        {{.usual = 100}, 100},
        {{.usual = 100, .scatter = 7}, 107},
        {{.usual = 100, .scatter = 7, .least_gap = 20}, 119},
        {{.usual = 100, .least_gap = 20, .least_share = 0.5}, 149},
        {{.usual = 100, .least_share = 0.5, .grain = 1}, 164},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        assert_false(norm_is_odd(&cases[i].norm, cases[i].last_normal));
        assert_true(norm_is_odd(&cases[i].norm, cases[i].last_normal + 1));
        assert_true(norm_is_odd(&cases[i].norm, 0));
    }
    assert_false(samples_exceed(0, 100));
}

static double score_letters(const void *a, const void *b)
{
    return *(const char *)a != *(const char *)b ? 0 : *(const char *)a == '!' ? 10 : 1;
}

static void strike_letters(void *a, void *b)
{
    *(char *)a = *(char *)b = '.';
}

static void alignment_keeps_order_and_takes_the_heaviest(void **state G_GNUC_UNUSED)
{
    char words[2][8] = {"ab!cxd", "!abcd"};
    g_autoptr(GPtrArray) first = g_ptr_array_new();
    g_autoptr(GPtrArray) second = g_ptr_array_new();
    for (int side = 0; side < 2; side++)
        for (char *letter = words[side]; *letter; letter++)
            g_ptr_array_add(side ? second : first, letter);
    alignment_find(first, second, score_letters, strike_letters);
    assert_string_equal(words[0], "ab..x.");
    assert_string_equal(words[1], ".ab..");
}

static void users_text_is_drawn_as_it_is(void **state G_GNUC_UNUSED)
{
    const char *const formats[] = {"svg", NULL}, *const text = "a\"]<b>&lt;\\N\033\\";
    for (int is_html = 0; is_html < 2; is_html++) {
        dot_writer *dot = dot_new("test", DOT_SPACES, NULL);
        dot_node(dot, "%s", "node");
        dot_label(dot, is_html ? DOT_HTML : DOT_PLAIN);
        dot_text(dot, text, 100);
        g_autofree char *source = dot_finish(dot);
        g_autoptr(GPtrArray) pictures = layout_render(source, formats, 30, NULL);
        assert_non_null(pictures);
        gsize size;
        const char *svg = g_bytes_get_data(pictures->pdata[0], &size);
        assert_non_null(
            g_strstr_len(svg, (gssize)size, ">a&quot;]&lt;b&gt;&amp;lt;\\N\\x1b\\</text>"));
    }
}

static void a_failure_of_graphviz_is_an_error(void **state G_GNUC_UNUSED)
{
    const char *const formats[] = {"svg", NULL};
    g_autoptr(GError) error = NULL;
    assert_null(layout_render("digraph { a ->", formats, 30, &error));
    assert_true(g_error_matches(error, GRAPHS_ERROR, GRAPHS_ERROR_LAYOUT));
    assert_non_null(g_strrstr(error->message, "syntax error"));
}

static void describe_size(struct table_row *row, const void *item)
{
    g_autoptr(rankset) none = rankset_new();
    table_text(row, NULL, "Name", "a\tb");
    table_amount(row, "size", "Size", RECORD_UNIT_BYTES, *(const int *)item);
    if (*(const int *)item == 0)
        table_show_as(row, "-");
    table_ranks(row, "late", "Late", none);
    table_value(row, "exact", json_true());
}

static void assert_json(json_t *taken, const char *expected)
{
    g_autofree char *text = json_dumps(taken, JSON_COMPACT);
    json_decref(taken);
    assert_string_equal(g_strdelimit(text, "\"", '\''), expected);
}

static void a_table_is_text_json_and_page_data(void **state G_GNUC_UNUSED)
{
    const struct table table = {"sizes", "Sizes", "size", 2, true, NULL, describe_size};
    g_autoptr(GArray) items = g_array_new(false, false, sizeof(int));
    g_array_append_vals(items, ((int[]){1500, 0, 7}), 3);
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(page) out = page_new(text, false, PAGE_USUAL_ROOM);
    table_write(out, &table, NULL, items);
    assert_string_equal(text->str, "  Name    Size\n"
                                   "  a b   1.5 kB\n"
                                   "  a b        -\n"
                                   "  ... 1 more size (--full)\n");
    assert_json(table_json(&table, NULL, items),
                "[{'size':1500,'exact':true},{'size':0,'exact':true},{'size':7,'exact':true}]");
    json_t *data = json_object();
    table_add_to_page(data, &table, NULL, items, 1);
    assert_json(data, "{'tables':{'sizes':{'heading':'Sizes','thing':'size','rows':["
                      "{'Name':{'text':'a\\tb'},'Size':{'bytes':1500},'Late':{}}],"
                      "'left_out':{'rows':2}}}}");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tallies_agree_with_arrays),
        cmocka_unit_test(odd_ranks_are_those_outside_a_large_majority),
        cmocka_unit_test(medians_agree_with_counting),
        cmocka_unit_test(an_odd_value_clears_every_bar),
        cmocka_unit_test(alignment_keeps_order_and_takes_the_heaviest),
        cmocka_unit_test(users_text_is_drawn_as_it_is),
        cmocka_unit_test(a_failure_of_graphviz_is_an_error),
        cmocka_unit_test(a_table_is_text_json_and_page_data),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
