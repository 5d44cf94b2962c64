/* Compares fabricated runs. A run is lines of "RANKS CALLS BYTES PATH", each a later first call. */
#include "tests/io/unit.h"

#include "graphs/compare/compare.h"

#define SEND " main@a.c:9;halo@a.c:3;MPI_Send\n"
#define RECEIVE " main@a.c:9;halo@a.c:4;MPI_Recv\n"
#define SUM " main@a.c:10;MPI_Allreduce\n"
#define LOOP(ranks, steps)                                                                         \
    ranks " " steps " 80" SEND ranks " " steps " 80" RECEIVE ranks " " steps " 8" SUM
#define USUAL LOOP("0-7", "1000")
#define NOTHING "No rank changed its calls in a way that healthy runs do not."

/* A later line overrides an earlier one. CALLS of -1 is a crash on that path. */
static void write_rank(synthetic_job *job, int number, char **lines, bool ends)
{
    synthetic_rank *rank = synthetic_rank_new(job, number);
    for (int64_t line = 0; *lines[line]; line++) {
        g_auto(GStrv) words = g_strsplit(lines[line], " ", 4);
        g_autoptr(rankset) ranks = rankset_parse(words[0], NULL);
        if (!rankset_contains(ranks, number))
            continue;
        record_ref path = synthetic_path(rank, words[3]);
        int64_t calls = g_ascii_strtoll(words[1], NULL, 10);
        if (calls < 0) {
            strcpy(synthetic_ending(rank, RECORD_ENDING_SIGNAL, 11, path)->text, "SIGSEGV");
            continue;
        }
        *synthetic_value(rank, path, SYNTHETIC_CALLS) = calls;
        *synthetic_value(rank, path, SYNTHETIC_BYTES) = calls * g_ascii_strtoll(words[2], NULL, 10);
        if (*synthetic_value(rank, path, SYNTHETIC_FIRST_SEEN) == 0)
            *synthetic_value(rank, path, SYNTHETIC_FIRST_SEEN) = 1000 * (line + 1);
    }
    if (ends)
        synthetic_finalize(rank);
    synthetic_rank_write(rank);
}

static synthetic_job *fabricate(int ranks, const char *run)
{
    synthetic_job *job = synthetic_job_new(NULL, ranks);
    g_auto(GStrv) lines = g_strsplit(run, "\n", 0);
    for (int number = 0; number < ranks; number++)
        write_rank(job, number, lines, !strstr(run, " -1 "));
    return job;
}

struct example {
    const char *name;
    const char *good, *bad;
    const char *suspects; /* in order; NULL for no finding */
    const char *summary;  /* a part of it */
    int bad_ranks;        /* 8 if 0, as the good run has */
    const char *screen;
    const char *findings; /* each one's rule, ranks and the line of its call */
    const char *also_good;
};

static char *list_findings(const comparison *compared)
{
    GString *list = g_string_new(NULL);
    json_t *whole = comparison_json(compared), *findings = json_object_get(whole, "findings");
    assert_int_equal(json_array_size(findings) > 0, compared->differs);
    for (size_t i = 0; i < json_array_size(findings); i++) {
        const char *rule, *ranks;
        json_t *stack = NULL;
        assert_false(json_unpack(json_array_get(findings, i), "{ss ss s?o}", "rule", &rule, "ranks",
                                 &ranks, "stack", &stack));
        json_t *line = json_object_get(json_array_get(stack, json_array_size(stack) - 2), "line");
        g_string_append_printf(list, "%s %s %d;", rule, ranks, (int)json_integer_value(line));
    }
    json_decref(whole);
    return g_string_free(list, FALSE);
}

static void check_example(void **state)
{
    const struct example *example = *state;
    g_autoptr(synthetic_job) before = fabricate(8, example->good);
    g_autoptr(synthetic_job) after =
        fabricate(example->bad_ranks ? example->bad_ranks : 8, example->bad);
    g_autoptr(profile) good = synthetic_job_load(before);
    g_autoptr(profile) bad = synthetic_job_load(after);
    g_autoptr(synthetic_job) again = example->also_good ? fabricate(8, example->also_good) : NULL;
    g_autoptr(profile) second = again ? synthetic_job_load(again) : NULL;
    g_autoptr(comparison) compared =
        comparison_new((const profile *[]){good, second ? second : bad, bad}, second ? 3 : 2, NULL,
                       &(struct value_options){0}, 2 * SYNTHETIC_START_UNIX_NS);
    g_autoptr(GString) suspects = g_string_new(NULL);
    for (guint i = 0; i < compared->suspects->len; i++)
        g_string_append_printf(suspects, "%s%d", i ? " " : "",
                               g_array_index(compared->suspects, struct suspect, i).rank);
    assert_contains(compared->summary, example->summary);
    assert_string_equal(suspects->str, example->suspects ? example->suspects : "");
    assert_int_equal(compared->differs, example->suspects != NULL);
    g_autofree char *findings = list_findings(compared);
    if (example->findings)
        assert_string_equal(findings, example->findings);

    g_autoptr(GString) screen = g_string_new(NULL);
    comparison_write_text(compared, screen, false, false);
    assert_contains(screen->str, example->screen ? example->screen : "was not compared: ");
}

#define INPUT(bytes) "0 1 " bytes " main@a.c:2;MPI_Send\n1-7 1 " bytes " main@a.c:3;MPI_Recv\n"
#define DEALT(bytes, calls)                                                                        \
    "4 9 8 main;atoms;MPI_Send\n4 9 8 main;forces;MPI_Send\n4 9 8 main;mesh;MPI_Send\n"            \
    "3 9 " bytes " main;atoms;MPI_Send\n3 9 " bytes " main;forces;MPI_Send\n3 " calls              \
    " 8 main;mesh;MPI_Send\n"
#define POLLED(call) " main@a.c:9;drain@a.c:" call "\n"
#define MOVED_SEND " new!main@a.c:19;new!halo@a.c:4;MPI_Send\n"
#define OTHER_SEND " new!main@a.c:19;new!halo@a.c:5;MPI_Send\n"

static const struct example examples[] = {
    {.name = "equal runs", USUAL, USUAL, NULL, NOTHING},
    {.name = "a skipped step",
     USUAL,
     USUAL "2 999 80" RECEIVE "5 999 80" SEND,
     "5",
     "Rank 5 called MPI_Send in halo (a.c:3) 999 times, against 1,000 in the good run.",
     .screen = "Followed, with only other receives or waits: rank 2.",
     .findings = "calls-changed 5 3;calls-changed 2 4;"},
    {.name = "a skipped exchange with both neighbours",
     "0-7 2000 80" SEND,
     "0-7 2000 80" SEND "3,5 1999 80" SEND "4 1998 80" SEND,
     "4 3 5",
     "Rank 4 called"},
    {.name = "new paths, earliest first",
     USUAL,
     USUAL "6 1 0 main@a.c:11;#retry\n1 1 4 main@a.c:12;MPI_Send\n0 1001 80" SEND,
     "6 1 0",
     "Rank 6 took a new path, to the mark retry in main (a.c:11)."},
    {.name = "another branch of one build",
     USUAL "3 5 8 main@a.c:20;MPI_Send\n",
     USUAL "3 5 8 main@a.c:22;MPI_Send\n",
     "3",
     "a new path, to MPI_Send in main (a.c:22)",
     .findings = "path-new 3 22;path-gone 3 20;"},
    {.name = "other sizes",
     USUAL,
     USUAL "1 1000 88" RECEIVE "7 1000 88" SEND,
     "7",
     "Rank 7 passed 88 bytes a call to MPI_Send in halo (a.c:3), against 80"},
    {.name = "all ranks pass other sizes",
     USUAL,
     USUAL "0-7 1000 16" SUM,
     "",
     "changed alike, so none is to blame",
     .findings = "size-changed 0-7 10;"},
    {.name = "all ranks skip one call of a loop",
     USUAL "0-7 1000 0 main@a.c:11;MPI_Barrier\n",
     USUAL "0-7 999 0 main@a.c:11;MPI_Barrier\n",
     "",
     "changed alike"},
    {.name = "all ranks take a new path",
     USUAL,
     USUAL "0-7 1 0 main@a.c:11;MPI_Barrier\n",
     "",
     "Ranks 0-7 took a new path"},
    {.name = "twice as long",
     USUAL "0 11 8 main@a.c:12;MPI_Send\n",
     LOOP("0-7", "2000") "0 21 8 main@a.c:12;MPI_Send\n",
     NULL,
     "2 times as long"},
    {.name = "twice as long, with a skipped step",
     USUAL,
     LOOP("0-7", "2000") "5 1999 80" SEND,
     "5",
     "1,999 times, against 2,000 going by the other ranks. Counted in calls, the bad run was 2 "
     "times as long"},
    {.name = "more ranks",
     USUAL "0 7 8 main@a.c:12;MPI_Recv\n",
     LOOP("0-31", "1000") "0 31 8 main@a.c:12;MPI_Recv\n0-31 1000 20" SEND "31 1000 24" SEND,
     NULL,
     NOTHING,
     32},
    {.name = "more ranks, with a skipped step",
     USUAL "1-6 2000 80" SEND,
     LOOP("0-31", "1000") "1-30 2000 80" SEND "17 1999 80" SEND,
     "17",
     "1,999 times",
     32},
    {.name = "fewer ranks and longer, with a skipped step",
     USUAL,
     LOOP("0-3", "3000") "0 2999 80" SEND,
     "0",
     "3 times as long",
     4},
    {.name = "more ranks, with a new path",
     USUAL,
     LOOP("0-31", "1000") "9 1 8 main@a.c:12;MPI_Send\n",
     "9",
     "new path",
     32},
    {.name = "shifted lines",
     "0-7 10 80" SEND "0-7 20 8 main@a.c:9;halo@a.c:4;MPI_Send\n",
     "0-7 10 80" MOVED_SEND "0-7 20 8" OTHER_SEND,
     NULL,
     NOTHING,
     .screen = "The builds differ"},
    {.name = "shifted lines, with a new call",
     "0-7 10 80" SEND,
     "2 1 80" MOVED_SEND "0-7 10 80" OTHER_SEND,
     "2",
     "new path, to MPI_Send in halo (a.c:4)"},
    {.name = "a peeled loop without names",
     "0-7 1000 80" SEND,
     "0-7 1 80 new!;new!;MPI_Send\n0-7 999 80 new!;new!;new!;MPI_Send\n4 998 80 "
     "new!;new!;new!;MPI_Send\n",
     "4",
     "999 times, against 1,000"},
    {.name = "inlined without debug information",
     "0-7 10 80 main;halo;MPI_Send\n",
     "0-7 10 80 new!main;MPI_Send\n",
     NULL,
     NOTHING},
    {.name = "a crash",
     USUAL "0-7 1 0 main@a.c:30;MPI_Barrier\n",
     LOOP("0-7", "400") "1,2 401 80" SEND "6 1 0 main@a.c:11;#retry\n3 -1 0 main@a.c:8\n",
     "3 6",
     "The bad run crashed. Rank 3"},
    {.name = "polling cuts the same data otherwise",
     "0-7 50 0" POLLED("1;MPI_Testsome") "0-7 10 80" POLLED("2;MPI_Isend"),
     "0-7 70 0" POLLED("1;MPI_Testsome") "0-7 10 80" POLLED("2;MPI_Isend") "3 5 80" POLLED(
         "2;MPI_Isend") "3 1 400" POLLED("3;MPI_Isend") "4 1 400" POLLED("4;MPI_Irecv"),
     NULL,
     NOTHING},
    {.name = "polling does not hide lost data",
     "0-7 50 0" POLLED("1;MPI_Testsome") "0-7 10 80" POLLED("2;MPI_Isend"),
     "0-7 70 0" POLLED("1;MPI_Testsome") "0-7 10 80" POLLED("2;MPI_Isend") "3 9 80" POLLED(
         "2;MPI_Isend"),
     "3",
     "9 times"},
    {.name = "even and odd ranks grow alike at their own sites",
     "0,2,4,6 9 8" SEND "1,3,5,7 9 8 main@a.c:20;MPI_Send\n",
     "0,2,4,6 9 16" SEND "1,3,5,7 9 16 main@a.c:20;MPI_Send\n",
     "",
     "changed alike"},
    {.name = "two ranks talk until a clock stops them",
     "0-7 5 0 main@a.c:8;wait@a.c:1;MPI_Test\n0,7 45 8" SEND "0,7 45 8" RECEIVE,
     "0-7 5 0 main@a.c:8;wait@a.c:1;MPI_Test\n0,7 74 8" SEND "0,7 74 8" RECEIVE,
     NULL,
     NOTHING},
    {.name = "many skipped exchanges in a program that polls",
     "0-7 5 0 main@a.c:8;wait@a.c:1;MPI_Test\n" USUAL,
     "0-7 5 0 main@a.c:8;wait@a.c:1;MPI_Test\n" USUAL "3,5 950 80" SEND "3,5 950 80" RECEIVE
     "4 900 80" SEND "4 900 80" RECEIVE,
     "4 3 5",
     "Rank 4 called"},
    {.name = "a timed loop is announced once more",
     "0-7 5 0 main@a.c:8;wait@a.c:1;MPI_Test\n0-7 45 8" SEND
     "0-7 5 4 main@a.c:9;halo@a.c:2;MPI_Send\n",
     "0-7 5 0 main@a.c:8;wait@a.c:1;MPI_Test\n0-7 74 8" SEND
     "0-7 5 4 main@a.c:9;halo@a.c:2;MPI_Send\n0 6 4 main@a.c:9;halo@a.c:2;MPI_Send\n",
     NULL,
     NOTHING},
    {.name = "a longer run has a longer input",
     "0-7 1 700 main@a.c:2;MPI_Bcast\n" USUAL,
     "0-7 1 701 main@a.c:2;MPI_Bcast\n" LOOP("0-7", "10000"),
     NULL,
     "10 times as long"},
    {.name = "a few bytes of input do not outrank a loop",
     INPUT("666") USUAL "0-7 50 8 main@a.c:11;MPI_Barrier\n",
     INPUT("682") LOOP("0-7", "3000") "0-7 50 8 main@a.c:11;MPI_Barrier\n0-7 3000 160" SEND,
     "",
     "passed 160 bytes a call to MPI_Send in halo",
     .screen = "Small changes at start-up, as from another input\n  rank 0  682 bytes",
     .findings = "size-changed 0-7 3;size-changed 0 2;"},
    {.name = "a few bytes of input do not outrank a skipped step",
     INPUT("666") USUAL,
     INPUT("667") LOOP("0-7", "2000") "5 1999 80" SEND,
     "5",
     "Rank 5 called"},
    {.name = "a few bytes at start-up are blamed if nothing else changed",
     INPUT("666") USUAL,
     INPUT("682") USUAL,
     "0",
     "Rank 0 passed 682 bytes"},
    {.name = "shared changes go by weight",
     "0-7 63 8 main@a.c:2;MPI_Bcast\n" USUAL,
     "0-7 65 8 main@a.c:2;MPI_Bcast\n" USUAL "0-7 1000 120" SEND,
     "",
     "passed 120 bytes",
     .findings = "size-changed 0-7 3;calls-changed 0-7 2;"},
    {.name = "sites behind one wrapper are told apart",
     "0-7 9 8 main;fluxes;sum;MPI_Allreduce\n0-7 9 8 main;limits;sum;MPI_Allreduce\n",
     "0-7 9 16 main;fluxes;sum;MPI_Allreduce\n0-7 9 24 main;limits;sum;MPI_Allreduce\n",
     "",
     "changed alike",
     .screen = "MPI_Allreduce in sum, from limits"},
    {.name = "what differs among good runs is passed over",
     USUAL "3 1000 88" SEND,
     USUAL "6 1000 72" SEND "2 1 8 main@a.c:12;MPI_Send\n",
     NULL,
     NOTHING,
     .screen = "what differs among the good runs too",
     .also_good = USUAL "4 1000 96" SEND "1 1 8 main@a.c:12;MPI_Send\n"},
    {.name = "sizes that vary among good runs hide no count",
     USUAL "3 1000 88" SEND,
     USUAL "6 1000 72" SEND "5 999 80" SEND,
     "5",
     "Rank 5 called",
     .findings = "calls-changed 5 3;",
     .also_good = USUAL "4 1000 96" SEND},
    {.name = "variation in many functions spreads to like sizes and to their other messages",
     USUAL DEALT("80", "20") "0 1 800 main;collect;MPI_Recv\n",
     USUAL DEALT("72", "22") "0 1 880 main;collect;MPI_Recv\n2 3 8 main;forces;MPI_Isend\n0-7 1 8 "
                             "main;balance;gather;MPI_Gather\n",
     NULL,
     NOTHING,
     .also_good = USUAL DEALT("96", "21") "0 1 800 main;collect;MPI_Recv\n"},
    {.name = "but not to the counts elsewhere",
     USUAL DEALT("80", "20"),
     USUAL DEALT("72", "22") "5 999 80" SEND,
     "5",
     "Rank 5 called",
     .also_good = USUAL DEALT("96", "21")},
    {.name = "good runs of other lengths hide no skipped step",
     USUAL,
     LOOP("0-7", "2000") "5 1999 80" SEND,
     "5",
     "Rank 5 called",
     .also_good = LOOP("0-7", "1500")},
    {.name = "work on demand",
     "1-7 10 8" SEND "1 12 8" SEND,
     "1-7 10 8" SEND "2,3 11 8" SEND,
     NULL,
     NOTHING,
     .screen = "the same work on other ranks"},
};

int main(void)
{
    struct CMUnitTest tests[G_N_ELEMENTS(examples)];
    for (size_t i = 0; i < G_N_ELEMENTS(examples); i++)
        tests[i] = (struct CMUnitTest){.name = examples[i].name,
                                       .test_func = check_example,
                                       .initial_state = (void *)&examples[i]};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
