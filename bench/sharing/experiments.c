/* Threads whose sharing is known: experiments NAME THREADS PROBABILITY CPU_SECONDS.
 * They are ComDetective's four experiments, and p is the probability. The main thread is thread 0.
 *
 * Write volume: each step stores to a common word with p, else to a private line. The volume is
 *   proportional to p.
 * False sharing: it adds to the thread's own word of one line with p, else to a common word; plain,
 *   atomic, or with both in one line. The false share is p. Scattered, it does so in any of
 *   thousands of lines, so that only watchpoints find it.
 * Read-write: thread 0 stores to a word; the others load it with p, else store. The volume of loads
 *   is proportional to p, and at 1 only thread 0's row and column remain.
 * Point to point: threads 0 and 1 store to one word with p, and 2 and 3 to another with 1 - p. Only
 *   those cells are filled, each in proportion to its probability. */
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { MOST_THREADS = 8, LINE_WORDS = 8, BATCH = 100000 };

struct line {
    _Alignas(64) volatile uint64_t words[LINE_WORDS];
};

static struct line common, adjacent, pairs[MOST_THREADS / 2], privates[MOST_THREADS];
static struct {
    _Alignas(64) volatile uint32_t own[MOST_THREADS];
    volatile uint32_t common;
} mixed;

static struct line scattered[2][1 << 12];

static uint64_t threshold;
static double seconds_each;
static void (*run_batch)(long thread, uint64_t *state);
static pthread_barrier_t start;

/* Defines a batch of steps, in each of which `is_chosen` holds with the probability. */
#define EXPERIMENT(name, step)                                                                     \
    static void name(long thread, uint64_t *state)                                                 \
    {                                                                                              \
        uint64_t random = *state, below = threshold;                                               \
        for (int i = 0; i < BATCH; i++) {                                                          \
            random = random * 6364136223846793005U + 1442695040888963407U;                         \
            int is_chosen = random >> 32 < below;                                                  \
            step;                                                                                  \
        }                                                                                          \
        *state = random;                                                                           \
    }

#define ADD(word) __atomic_fetch_add(word, 1, __ATOMIC_RELAXED)

EXPERIMENT(write_volume, (is_chosen ? &common : &privates[thread])->words[0] = random)
EXPERIMENT(false_plain, *(is_chosen ? &adjacent.words[thread] : common.words) += 1)
EXPERIMENT(false_atomic, ADD(is_chosen ? &adjacent.words[thread] : common.words))
EXPERIMENT(false_one_line, ADD(is_chosen ? &mixed.own[thread] : &mixed.common))
EXPERIMENT(false_scattered,
           scattered[is_chosen][random >> 20 & 0xfff].words[is_chosen ? thread : 0] += 1)
EXPERIMENT(read_write, if (thread && is_chosen)(void) common.words[0];
           else common.words[0] = random)
EXPERIMENT(point_to_point, (is_chosen != thread / 2 % 2 ? &pairs[thread / 2] : &privates[thread])
                               ->words[0] = random)

static void *work(void *argument)
{
    uint64_t state = (uintptr_t)argument;
    struct timespec used;
    pthread_barrier_wait(&start);
    do {
        run_batch((long)argument, &state);
        clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    } while ((double)used.tv_sec + (double)used.tv_nsec / 1e9 < seconds_each);
    return NULL;
}

int main(int argc, char **argv)
{
#define NAMED(name)                                                                                \
    {                                                                                              \
#name, name                                                                                \
    }
    static const struct {
        const char *name;
        void (*run_batch)(long thread, uint64_t *state);
    } experiments[] = {NAMED(write_volume),   NAMED(false_plain), NAMED(false_atomic),
                       NAMED(false_one_line), NAMED(read_write),  NAMED(point_to_point),
                       NAMED(false_scattered)};
    for (size_t i = 0; argc == 5 && i < sizeof experiments / sizeof *experiments; i++)
        if (strcmp(argv[1], experiments[i].name) == 0)
            run_batch = experiments[i].run_batch;
    long count = run_batch ? strtol(argv[2], NULL, 10) : 0;
    if (count < 1 || count > MOST_THREADS) {
        fputs("usage: experiments NAME THREADS PROBABILITY CPU_SECONDS\n", stderr);
        return 2;
    }
    threshold = (uint64_t)(strtod(argv[3], NULL) * 0x1p32);
    seconds_each = strtod(argv[4], NULL) / (double)count;
    pthread_t threads[MOST_THREADS];
    pthread_barrier_init(&start, NULL, (unsigned)count);
    for (long i = 1; i < count; i++)
        pthread_create(&threads[i], NULL, work, (void *)i);
    work(NULL);
    for (long i = 1; i < count; i++)
        pthread_join(threads[i], NULL);
    return 0;
}
