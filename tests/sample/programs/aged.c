/* Moves the start of its own record back, so that the recorder takes it for an old rank. It then
 * computes for 1.6 s in late(), and for 0.3 s in a new thread. */
#include <stddef.h>

#include "tests/sample/programs/own_record.h"
#include "tests/sample/programs/work.h"

enum { AGE_SECONDS = 50 };

WORKER(early, 1050)
WORKER(late, 1600)
WORKER(newcomer, 300)

int main(int argc, char **argv)
{
    const volatile struct record_header *header = (const void *)map_record(0);
    live_task *task = await_task(0, getpid());
    AWAIT(header->ticks_per_second && header->heartbeat > header->start);
    record_ticks start = header->start - AGE_SECONDS * header->ticks_per_second;
    glob_t found;
    REQUIRE(glob("out/*/rank-0.rec", 0, NULL, &found) == 0); // NOLINT(concurrency-mt-unsafe)
    REQUIRE(pwrite(open(found.gl_pathv[0], O_WRONLY), &start, sizeof start,
                   offsetof(struct record_header, start)) == sizeof start);
    early(NULL);
    /* The sources are looked after just before the accounts. */
    for (int update = 0; update < 2 && !header->sampling.weight; update++) {
        uint64_t wall_ns = task->wall_ns;
        AWAIT(task->wall_ns != wall_ns || header->sampling.weight);
    }
    if (argc > 1 && strcmp(argv[1], "early") == 0)
        return 0;
    /* A timer runs by the kernel's ticks of user time. */
    if (argc > 1 && strcmp(argv[1], "ticks") == 0)
        work_clock = OWN_TICKED_USER_TIME;
    late(NULL);
    return pthread_join(start_thread(newcomer), NULL);
}
