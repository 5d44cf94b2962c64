/* fabricate_course [--crash | --sparse] FOLDER RANKS SECONDS [MARK]: a job with 40 windows, or none
 * in 0 s.
 *
 * A step takes a 24th of a window, and three times as long in the second half, in which rank 5
 * also rebuilds a table and the others wait for it. Rank 2 leaks throughout, but stays below rank
 * 0. The last rank but one is blocked for one window, and the last one's windows end after three
 * quarters of the run.
 *
 * With --crash, rank 1 starts a window late. Rank 5 has half a core for one window, and a function
 * with a hostile name, and in the end it crashes while the others wait.
 *
 * With --sparse, the ranks compute with half a core, and only every other window has samples. */
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "plugin/record/format_timeline.h"
#include "tests/io/synthetic.h"

#define MAIN "libc.so.6!__libc_start_main;main@heat.c:3;"
#define MB UINT64_C(1000000)
#define SECOND UINT64_C(1000000000)

enum { WINDOWS = 40, STEPS = 24, BLOCKED_WINDOW = 10, SHARED_WINDOW = 22 };
enum { LATE_RANK = 1, LEAKING_RANK = 2, SLOW_RANK = 5 };

struct script {
    synthetic_rank *rank;
    int number, size;
    uint64_t window_ns;
    const char *step;
    bool crashes, is_sparse;
    uint64_t first_window, steps;
};

static struct record_share share(const struct script *script, const char *frames, uint64_t amount)
{
    return (struct record_share){amount ? synthetic_path(script->rank, frames) : 0, (float)amount};
}

static void add_window(struct script *script, uint64_t index)
{
    uint64_t length = script->window_ns, steps = index < WINDOWS / 2 ? STEPS : STEPS / 3;
    uint64_t relaxing = length * 9 / 10 * steps / STEPS;
    uint64_t rebuilding = script->number == SLOW_RANK && steps < STEPS ? length * 2 / 3 : 0;
    uint64_t blocked =
        script->number == script->size - 2 && index == BLOCKED_WINDOW ? length / 20 : 0;
    uint64_t leaked = script->number == LEAKING_RANK ? 5 * MB : 0;
    uint64_t waiting = length - relaxing - rebuilding - blocked;
    uint64_t coreless = 0;
    if (script->crashes && rebuilding && index == SHARED_WINDOW) {
        relaxing /= 2;
        rebuilding /= 2;
        coreless = relaxing + rebuilding;
    }
    const char *rebuild = script->crashes ? MAIN "rebuild\"\033@heat.c:25"
                                          : MAIN "remesh@heat.c:20;rebuild_table@heat.c:25";
    script->steps += steps;
    struct record_window window = {
        .heartbeats = 10,
        .start = (index - script->first_window) * length,
        .end = (index - script->first_window + 1) * length,
        .calls = 5 * steps,
        .collectives = steps,
        .mpi_ns = waiting,
        .computing_ns = relaxing + rebuilding,
        .blocked_ns = blocked,
        .coreless_ns = coreless,
        .resident_bytes = (script->number ? 100 : 300) * MB + index * leaked,
        .written_bytes = blocked ? 8 * MB : 0,
        .pacers = {share(script, script->step, script->steps)},
        .sampled = {share(script, MAIN "relax@heat.c:9", relaxing / 3 * 2),
                    share(script, MAIN "relax@heat.c:8", relaxing / 3),
                    share(script, rebuild, rebuilding),
                    share(script, MAIN "save@heat.c:28;libc.so.6!write", blocked)},
        .waiting = {share(script, MAIN "relax@heat.c:10;MPI_Allreduce", waiting)},
        .growing = {share(script, MAIN "remember@heat.c:16", leaked)},
        .waiting_calls = {(float)steps},
    };
    if (script->is_sparse) {
        window.sample_weight = 16;
        window.coreless_ns = window.computing_ns /= 2;
        if (index % 2 == 0)
            memset(window.sampled, 0, sizeof window.sampled);
    }
    *(struct record_window *)synthetic_add(script->rank, RECORD_WINDOWS, sizeof window) = window;
}

static void add_pace(const struct script *script, const char *frames, uint64_t last, uint64_t pause)
{
    struct record_pace pace = {synthetic_path(script->rank, frames), 9,
                               (uint32_t)(last * script->window_ns / RECORD_PACE_UNIT_NS),
                               (uint32_t)(pause * script->window_ns / RECORD_PACE_UNIT_NS)};
    *(struct record_pace *)synthetic_add(script->rank, RECORD_PACES, sizeof pace) = pace;
}

static void add_last_calls(const struct script *script)
{
    synthetic_rank *rank = script->rank;
    struct record_arguments send = synthetic_no_arguments;
    send.destination = 1;
    send.send_tag = 7;
    send.bytes = 80;
    synthetic_call(rank, synthetic_path(rank, MAIN "halo@heat.c:13;MPI_Send"), send);
    if (script->number == SLOW_RANK)
        g_strlcpy(synthetic_ending(rank, RECORD_ENDING_SIGNAL, SIGFPE,
                                   synthetic_path(rank, MAIN "check@heat.c:14"))
                      ->text,
                  "SIGFPE", 8);
    else
        synthetic_collective(rank, synthetic_world(rank), synthetic_path(rank, MAIN "MPI_Barrier"),
                             synthetic_barrier)
            ->end = 0;
    synthetic_header(rank)->heartbeat = synthetic_pass_time(rank, 2 * SECOND);
}

static void fill(struct script script)
{
    uint64_t end = script.number == script.size - 1 ? WINDOWS * 3 / 4 : WINDOWS;
    script.first_window = script.crashes && script.number == LATE_RANK;
    synthetic_header(script.rank)->start_unix_ns +=
        script.first_window * (script.window_ns ? script.window_ns : SECOND);
    for (uint64_t index = script.first_window; script.window_ns && index < end; index++)
        add_window(&script, index);
    add_pace(&script, MAIN "save@heat.c:27;MPI_Barrier", WINDOWS / 2, 5);
    add_pace(&script, script.step, end - script.first_window, 1);
    *synthetic_value(script.rank, synthetic_path(script.rank, script.step), SYNTHETIC_CALLS) =
        (int64_t)script.steps;
    synthetic_pass_time(script.rank, (end - script.first_window) * script.window_ns);
    if (script.crashes)
        add_last_calls(&script);
    else
        synthetic_finalize(script.rank);
    synthetic_rank_write(script.rank);
}

int main(int argc, char **argv)
{
    bool crashes = argc > 1 && g_str_equal(argv[1], "--crash");
    bool is_sparse = argc > 1 && g_str_equal(argv[1], "--sparse");
    argc -= crashes || is_sparse;
    argv += crashes || is_sparse;
    if (argc < 4)
        return 2;
    int size = atoi(argv[2]);
    g_autofree char *step = argc > 4 ? g_strconcat(MAIN "#", argv[4], NULL)
                                     : g_strdup(MAIN "relax@heat.c:10;MPI_Allreduce");
    g_autoptr(synthetic_job) job = synthetic_job_new(argv[1], size);
    for (int number = 0; number < size; number++)
        fill((struct script){synthetic_rank_new(job, number), number, size,
                             (uint64_t)(atof(argv[3]) * 1e9 / WINDOWS), step, .crashes = crashes,
                             .is_sparse = is_sparse});
    synthetic_job_finish(job);
    return 0;
}
