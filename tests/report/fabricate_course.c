/* fabricate_course FOLDER RANKS SECONDS [MARK]: a finished job with 40 windows.
 *
 * A step takes a 24th of a window, and three times as long in the second half, in which rank 5
 * also rebuilds a table and the others wait for it. Rank 2 leaks throughout. The last rank but one
 * is blocked for one window, and the last one's windows end after three quarters of the run. */
#include <stdlib.h>

#include "plugin/record/format_timeline.h"
#include "tests/io/synthetic.h"

#define MAIN "libc.so.6!__libc_start_main;main@heat.c:3;"
#define MB UINT64_C(1000000)

enum { WINDOWS = 40, STEPS = 24, SLOW_RANK = 5, LEAKING_RANK = 2, BLOCKED_WINDOW = 10 };

struct script {
    synthetic_rank *rank;
    int number, size;
    uint64_t window_ns;
    const char *step;
    uint64_t steps;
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
    script->steps += steps;
    struct record_window window = {
        .heartbeats = 10,
        .start = index * length,
        .end = (index + 1) * length,
        .calls = 5 * steps,
        .collectives = steps,
        .mpi_ns = waiting,
        .computing_ns = relaxing + rebuilding,
        .blocked_ns = blocked,
        .resident_bytes = 100 * MB + index * leaked,
        .written_bytes = blocked ? 8 * MB : 0,
        .pacers = {share(script, script->step, script->steps)},
        .sampled = {share(script, MAIN "relax@heat.c:9", relaxing / 3 * 2),
                    share(script, MAIN "relax@heat.c:8", relaxing / 3),
                    share(script, MAIN "remesh@heat.c:20;rebuild_table@heat.c:25", rebuilding),
                    share(script, MAIN "save@heat.c:28;libc.so.6!write", blocked)},
        .waiting = {share(script, MAIN "relax@heat.c:10;MPI_Allreduce", waiting)},
        .growing = {share(script, MAIN "remember@heat.c:16", leaked)},
        .waiting_calls = {(float)steps},
    };
    *(struct record_window *)synthetic_add(script->rank, RECORD_WINDOWS, sizeof window) = window;
}

static void add_pace(const struct script *script, const char *frames, uint64_t last, uint64_t pause)
{
    struct record_pace pace = {synthetic_path(script->rank, frames), 9,
                               (uint32_t)(last * script->window_ns / RECORD_PACE_UNIT_NS),
                               (uint32_t)(pause * script->window_ns / RECORD_PACE_UNIT_NS)};
    *(struct record_pace *)synthetic_add(script->rank, RECORD_PACES, sizeof pace) = pace;
}

static void fill(struct script script)
{
    uint64_t windows = script.number == script.size - 1 ? WINDOWS * 3 / 4 : WINDOWS;
    for (uint64_t index = 0; index < windows; index++)
        add_window(&script, index);
    add_pace(&script, MAIN "save@heat.c:27;MPI_Barrier", WINDOWS / 2, 5);
    add_pace(&script, script.step, windows, 1);
    *synthetic_value(script.rank, synthetic_path(script.rank, script.step), SYNTHETIC_CALLS) =
        (int64_t)script.steps;
    synthetic_pass_time(script.rank, windows * script.window_ns);
    synthetic_finalize(script.rank);
    synthetic_rank_write(script.rank);
}

int main(int argc, char **argv)
{
    if (argc < 4)
        return 2;
    int size = atoi(argv[2]);
    g_autofree char *step = argc > 4 ? g_strconcat(MAIN "#", argv[4], NULL)
                                     : g_strdup(MAIN "relax@heat.c:10;MPI_Allreduce");
    g_autoptr(synthetic_job) job = synthetic_job_new(argv[1], size);
    for (int number = 0; number < size; number++)
        fill((struct script){synthetic_rank_new(job, number), number, size,
                             (uint64_t)(atof(argv[3]) * 1e9 / WINDOWS), step, 0});
    synthetic_job_finish(job);
    return 0;
}
