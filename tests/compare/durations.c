/* Asks why fabricated runs are slower. A run is lines of "RANKS CALLS MILLISECONDS PATH". A path
 * without calls has samples, and "kernel" and "core" are times without a path. */
#include "tests/io/unit.h"

#include "graphs/compare/compare.h"

#define MS INT64_C(1000000)
enum { RANKS = 4, SAMPLE_MS = 10 };

static void add_line(synthetic_rank *rank, struct record_task *task, uint32_t samples, char **words)
{
    int64_t calls = g_ascii_strtoll(words[1], NULL, 10), ms = g_ascii_strtoll(words[2], NULL, 10);
    task->wall_ns += ms * MS;
    if (g_str_equal(words[3], "kernel")) {
        task->kernel_ns += ms * MS;
    } else if (g_str_equal(words[3], "core")) {
        task->runnable_ns += ms * MS;
    } else {
        record_ref path = synthetic_path(rank, words[3]);
        task->user_ns += ms * MS;
        task->samples[calls ? RECORD_IN_MPI : RECORD_IN_PROGRAM] += ms / SAMPLE_MS;
        task->mpi_ns += calls ? ms * MS : 0;
        synthetic_other_value(rank, samples, path, 0, ms / SAMPLE_MS);
        if (calls) {
            *synthetic_value(rank, path, SYNTHETIC_CALLS) = calls;
            *synthetic_value(rank, path, SYNTHETIC_TIME) = ms * MS;
        }
    }
}

static profile *fabricate(synthetic_job *job, const char *run)
{
    g_auto(GStrv) lines = g_strsplit(run, "\n", 0);
    for (int number = 0; number < RANKS; number++) {
        synthetic_rank *rank = synthetic_rank_new(job, number);
        struct record_header *header = synthetic_header(rank);
        header->sampling = (struct record_sampling){RECORD_SAMPLES_CLOCK, 0, SAMPLE_MS * MS};
        uint32_t samples = synthetic_metric(
            rank, (struct record_metric){.depends_on_timing = true, .name = "samples"});
        struct record_task *task = synthetic_add(rank, RECORD_TASKS, sizeof *task);
        *task = (struct record_task){.state = RECORD_THREAD_LIVE, .tid = header->pid, .threads = 1};
        for (char **line = lines; **line; line++) {
            g_auto(GStrv) words = g_strsplit(*line, " ", 4);
            g_autoptr(rankset) ranks = rankset_parse(words[0], NULL);
            if (rankset_contains(ranks, number))
                add_line(rank, task, samples, words);
        }
        synthetic_pass_time(rank, task->wall_ns);
        synthetic_finalize(rank);
        synthetic_rank_write(rank);
    }
    return synthetic_job_load(job);
}

struct example {
    const char *name;
    const char *runs[3]; /* the bad one last */
    const char *start;   /* of the text, whatever its line breaks */
    const char *causes;  /* "CAUSE FUNCTION MILLISECONDS;" for each */
    const char *waited_for;
};

static char *list_causes(json_t *time)
{
    GString *list = g_string_new(NULL);
    json_t *causes = json_object_get(time, "causes");
    for (size_t i = 0; i < json_array_size(causes); i++) {
        const char *kind, *function = "-";
        json_int_t good, bad;
        assert_false(json_unpack(json_array_get(causes, i), "{ss s?s sI sI}", "cause", &kind,
                                 "function", &function, "good_ns", &good, "bad_ns", &bad));
        g_string_append_printf(list, "%s %s %.0f;", kind, function, (double)(bad - good) / MS);
    }
    return g_string_free(list, FALSE);
}

static void check_example(void **state)
{
    const struct example *example = *state;
    g_autoptr(GPtrArray) jobs = g_ptr_array_new_with_free_func((GDestroyNotify)synthetic_job_free);
    g_autoptr(GPtrArray) runs = g_ptr_array_new_with_free_func((GDestroyNotify)profile_free);
    for (size_t i = 0; i < G_N_ELEMENTS(example->runs) && example->runs[i]; i++) {
        g_ptr_array_add(jobs, synthetic_job_new(NULL, RANKS));
        g_ptr_array_add(runs, fabricate(jobs->pdata[i], example->runs[i]));
    }
    g_autoptr(comparison) compared =
        comparison_new((const profile *const *)runs->pdata, runs->len, NULL,
                       &(struct value_options){0}, 2 * SYNTHETIC_START_UNIX_NS);
    g_autoptr(GString) screen = g_string_new(NULL);
    comparison_write_text(compared, screen, false, false);
    g_string_replace(screen, "\n  ", " ", 0);
    assert_string_equal(g_string_truncate(screen, strlen(example->start))->str, example->start);

    json_t *whole = comparison_json(compared), *time = json_object_get(whole, "time");
    g_autofree char *causes = list_causes(time);
    assert_string_equal(causes, example->causes);
    const char *waited_for = json_string_value(json_object_get(time, "waited_for"));
    assert_string_equal(waited_for ? waited_for : "",
                        example->waited_for ? example->waited_for : "");
    json_decref(whole);
}

#define ALL "0-3 "
#define OUTER(steps, ms)                                                                           \
    ALL "1 0 main;MPI_Bcast\n" ALL steps " 0 main;courant;MPI_Allreduce\n" ALL "0 " ms             \
        " main;assemble\n"
#define SOLVER(solves, turns, ms)                                                                  \
    ALL solves " 0 main;solve;norm;MPI_Allreduce\n" ALL turns                                      \
               " 0 main;solve;dot;MPI_Allreduce\n" ALL turns                                       \
               " 0 main;solve;product;MPI_Sendrecv\n" ALL "0 " ms " main;solve;product\n"
#define USUAL OUTER("100", "2000") SOLVER("100", "5000", "8000")
#define SET_UP                                                                                     \
    ALL "1 0 main@a.c:1;solve;norm;MPI_Allreduce\n" ALL                                            \
        "9 0 main@a.c:1;solve;product;MPI_Sendrecv\n"
#define SWEEPS(line, turns, ms)                                                                    \
    ALL turns " 0 main;sweep@a.c:" line ";MPI_Sendrecv\n" ALL "0 " ms " main;sweep@a.c:" line "\n"
#define WAIT(ranks, ms) ranks " 100 " ms " main;MPI_Barrier\n"
#define RELAX(ranks, ms) ranks " 0 " ms " main@a.c:9;step@a.c:5;relax@a.c:2\n"
#define TWICE "SLOWER: The bad run took 20 s, against 10 s: 2 times as long. "

static const struct example examples[] = {
    {.name = "equal runs",
     {USUAL, USUAL},
     "NO FINDING: No rank changed its calls in a way that healthy runs do not. The bad run took 10 "
     "s, against 10 s.",
     ""},
    {.name = "a solver goes round more often",
     {USUAL, OUTER("100", "2000") SOLVER("100", "15000", "24000")},
     "SLOWER: The bad run took 26 s, against 10 s: 2.6 times as long. The ranks spent 16 s more in "
     "solve, which took 3.0 times as many turns.",
     "turns solve 16000;"},
    {.name = "more steps are not the solver's doing",
     {USUAL, OUTER("200", "4000") SOLVER("200", "10000", "16000")},
     TWICE "The ranks spent 10 s more in main, which took 2.0 times as many turns.",
     "turns main 10000;"},
    {.name = "more steps, and more turns in each",
     {USUAL, OUTER("200", "4000") SOLVER("200", "30000", "48000")},
     "SLOWER",
     "turns solve 32000;turns main 10000;"},
    {.name = "more turns do not answer for slower turns",
     {USUAL, OUTER("100", "2000") SOLVER("100", "6000", "18000")},
     TWICE,
     "function product 8400;turns solve 1600;"},
    {.name = "more steps, with a start-up through the same functions",
     {USUAL SET_UP, OUTER("200", "4000") SOLVER("200", "10000", "16000") SET_UP},
     TWICE,
     "turns main 10000;"},
    {.name = "more turns in another copy of the loop",
     {OUTER("100", "2000") SWEEPS("1", "100", "8000"),
      OUTER("100", "2000") SWEEPS("2", "225", "18000")},
     "DIFFERENT: The bad run took 20 s",
     "turns sweep 10000;"},
    {.name = "turns that are cheaper leave a small gap, which still leads",
     {USUAL, OUTER("100", "2000") SOLVER("100", "15000", "9000")},
     "SLOWER: The bad run took 11 s, against 10 s: 10% longer. The ranks spent 1 s more in solve, "
     "which took 3.0 times",
     "turns solve 1000;"},
    {.name = "a callee counts with all that it calls",
     {USUAL, USUAL ALL "0 3500 main;report;defects;sort\n" ALL
                       "0 3500 main;report;defects;search\n" ALL "0 3000 main;report\n"},
     TWICE "The ranks spent 10 s more in report, much of it in defects.",
     "function report 10000;"},
    {.name = "a faster run",
     {OUTER("100", "2000") SOLVER("100", "15000", "24000"), USUAL},
     "FASTER: The bad run took 10 s, against 26 s: 61.5% shorter. The ranks spent 16 s less in "
     "solve, which took 67% fewer turns.",
     "turns solve -16000;"},
    {.name = "new work goes by the way into it, and a library by its caller",
     {USUAL, USUAL ALL "0 7000 main;save;write_field;libz.so!deflate;libz.so!\n" ALL
                       "0 3000 main;save;format;libc.so.6!printf\n"},
     TWICE "The ranks spent 10 s more in save, much of it in deflate.",
     "function save 10000;"},
    {.name = "with lines, the innermost function is named",
     {USUAL, USUAL RELAX("0-3", "10000")},
     TWICE "The ranks spent 10 s more in relax (a.c:2).",
     "function relax 10000;"},
    {.name = "a library without names counts for its caller",
     {USUAL, USUAL ALL "0 10000 main;solve;product;libblas.so!;libblas.so!\n"},
     TWICE "The ranks spent 10 s more in product, much of it in libblas.so.",
     "function product 10000;"},
    {.name = "one function under two callers",
     {USUAL, USUAL ALL "0 3000 main@a.c:1;left@a.c:2;relax@a.c:3\n" ALL
                       "0 3000 main@a.c:1;right@a.c:4;relax@a.c:3\n" ALL "0 4000 kernel\n"},
     TWICE,
     "function relax 6000;kernel - 4000;"},
    {.name = "the others wait for one rank",
     {USUAL WAIT("0-3", "0"), USUAL RELAX("2", "10000") WAIT("2", "0") WAIT("0,1,3", "10000")},
     TWICE "The others waited longer for rank 2, most of all in MPI_Barrier in main. Rank 2 spent "
           "10 s more in relax (a.c:2).",
     "function relax 10000;",
     "2"},
    {.name = "work that is spread less evenly",
     {RELAX("0-3", "10000") WAIT("0-3", "0"),
      RELAX("0", "22000") RELAX("1-3", "6000") WAIT("0", "0") WAIT("1-3", "16000")},
     "SLOWER: The bad run took 22 s, against 10 s: 2.2 times as long. The others waited longer for "
     "rank 0, most of all in MPI_Barrier in main. The work was spread less evenly: rank 0 had 22 s "
     "of it, and the others 6 s each.",
     "function relax 12000;",
     "0"},
    {.name = "all ranks spend longer in MPI",
     {USUAL WAIT("0-3", "0"), USUAL WAIT("0-3", "10000")},
     TWICE "The ranks spent 10 s more in MPI_Barrier in main.",
     "mpi MPI_Barrier 10000;"},
    {.name = "a busy machine",
     {USUAL, USUAL ALL "0 10000 core\n"},
     TWICE "The ranks spent 10 s more waiting for a core.",
     "no_core - 10000;"},
    {.name = "on cores that are always shared, the wait goes with the work",
     {RELAX("0-3", "2500") ALL "0 7500 core\n", RELAX("0-3", "5000") ALL "0 15000 core\n"},
     TWICE,
     "function relax 10000;"},
    {.name = "a busy good run does not make a function outlast the bad run",
     {RELAX("0-3", "2500") ALL "0 7500 core\n", RELAX("0-3", "20000")},
     TWICE "The ranks spent 17.5 s more in relax (a.c:2).",
     "function relax 17500;no_core - -7500;"},
    {.name = "more turns are found in a run that was faster even so",
     {USUAL ALL "0 30000 core\n", OUTER("100", "2000") SOLVER("100", "15000", "24000")},
     "FASTER",
     "no_core - -30000;turns solve 16000;"},
    {.name = "a few samples foretell the time of more turns only roughly",
     {OUTER("100", "500") SOLVER("100", "1000", "40"),
      OUTER("100", "500") SOLVER("100", "20000", "1300")},
     "SLOWER",
     "turns solve 1260;"},
    {.name = "a finding is told if it does not explain the time",
     {USUAL, USUAL ALL "1 0 main;MPI_Scan\n" ALL "0 10000 core\n"},
     "DIFFERENT: The bad run took 20 s, against 10 s: 2 times as long. Ranks 0-3 took a new path",
     "no_core - 10000;"},
    {.name = "good runs that vary as much",
     {RELAX("0-3", "10000"), RELAX("0-3", "16000"), RELAX("0-3", "20000")},
     "NO FINDING: No rank changed its calls in a way that healthy runs do not. The bad run took 20 "
     "s, against 10 s to 16 s.",
     ""},
    {.name = "a function that varies among good runs is no cause",
     {USUAL, USUAL ALL "0 4000 main;assemble;licence\n",
      USUAL ALL "0 4500 main;assemble;licence\n" RELAX("0-3", "10000")},
     "SLOWER: The bad run took 24.5 s, against 10 s to 14 s",
     "function relax 10000;"},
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
