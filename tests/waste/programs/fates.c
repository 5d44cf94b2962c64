/* Each function that is named on the command line gives its stores one fate. */
#include <fcntl.h>
#include <math.h>
#include <sys/mman.h>
#include <sys/uio.h>

#include "common.h"

enum { N = 8192 };

static uint64_t words[N], turn;
static int sink, zeros;
static FILE *stream;

// clang-format off
FILLER(overwritten) FILLER(loaded) FILLER(incremented) FILLER(freed) FILLER(unmapped) FILLER(popped)
FILLER(on_live_stack) FILLER(to_write) FILLER(to_writev) FILLER(to_fwrite) FILLER(read_over)
FILLER(faulting) FILLER(refilled) FILLER(changed)

APART void increment(volatile uint64_t *places)
// clang-format on
{
    for (size_t i = 0; i < N; i++)
        __asm__ volatile("incq %0" : "+m"(places[i]));
}

APART void load(volatile uint64_t *places)
{
    for (size_t i = 0; i < N; i++)
        (void)places[i];
}

APART void use_frame(int times)
{
    uint64_t local[N];
    if (!times)
        popped(local, N);
    while (times--)
        on_live_stack(local, N);
}

APART void at_once(void)
{
    for (size_t i = 0; i < N; i++) {
        *(volatile uint64_t *)words = i;
        KEEP(0);
    }
}

APART void repeated(void)
{
    void *place = words;
    size_t count = sizeof words;
    __asm__ volatile("rep stosb" : "+D"(place), "+c"(count) : "a"(7) : "memory");
}

APART void printed(void)
{
    for (size_t i = 0; i < N; i++)
        putc_unlocked((int)i, stream);
}

#define REALS(name, type, even, odd)                                                               \
    APART void name(void)                                                                          \
    {                                                                                              \
        static volatile type values[N];                                                            \
        volatile type value = turn % 2 ? (odd) : (even);                                           \
        const type copy = value;                                                                   \
        for (size_t i = 0; i < N; i++)                                                             \
            values[i] = copy + copy;                                                               \
    }

REALS(near_doubles, double, 1, 1.005)
REALS(near_floats, float, 1, 1.005F)
REALS(far_doubles, double, 1, 1.03)
REALS(not_numbers, double, 1, NAN)
REALS(near_integers, long, 0x2000000000000000, 0x2000000000000001)

APART void zeroed(volatile uint64_t *places, size_t count)
{
    for (size_t i = 0; i < count; i++)
        places[i] = 0;
}

static void fill_fresh_pages(void)
{
    const size_t count = 16 * N, size = count * sizeof *words;
    uint64_t *block =
        mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
    zeroed(block, count);
    unmapped(block, count);
    for (int i = 0; i < 4; i++) {
        changed(block, count);
        faulting(block, count);
    }
    for (int i = 0; i < 10; i++)
        refilled(block, count);
    munmap(block, size);
}

/* Nine in ten stores are dead, and take a small part of the time. */
static void store_at_two_speeds(void)
{
    enum { COUNT = 16 * N };
    static volatile uint64_t fast[COUNT], slow[COUNT];
    for (int i = 0; i < 9; i++)
        overwritten(fast, COUNT);
    for (size_t i = 0; i < COUNT; i++) {
        double real = (double)i;
        __asm__ volatile("sqrtsd %0, %0; sqrtsd %0, %0; sqrtsd %0, %0; sqrtsd %0, %0" : "+x"(real));
        slow[i] = i;
        (void)slow[i];
    }
}

static void run_with_memory(const char *name)
{
    uint64_t *block;
    if (strcmp(name, "freed") == 0) {
        CHECK(block = malloc(sizeof words));
        freed(block, N);
        free(block);
    } else if (strcmp(name, "unmapped") == 0 || strcmp(name, "faulting") == 0) {
        const int flags = MAP_PRIVATE | MAP_ANONYMOUS | (*name == 'u' ? MAP_POPULATE : 0);
        block = mmap(NULL, sizeof words, PROT_READ | PROT_WRITE, flags, -1, 0);
        (*name == 'u' ? unmapped : faulting)(block, N);
        if (*name == 'f')
            overwritten(block, N / 4), load(block);
        munmap(block, sizeof words);
    }
}

static void run(const char *name)
{
#define CASE(function, ...)                                                                        \
    if (strcmp(name, #function) == 0) {                                                            \
        __VA_ARGS__;                                                                               \
    }
#define PLAIN(function) CASE(function, function())
    // clang-format off
    CASE(overwritten, overwritten(words, N))
    CASE(loaded, loaded(words, N), load(words))
    CASE(incremented, incremented(words, N), increment(words))
    CASE(popped, use_frame(0))
    CASE(on_live_stack, use_frame(100))
    CASE(to_write, to_write(words, N), CHECK(write(sink, words, sizeof words) > 0))
    CASE(to_writev, to_writev(words, N), CHECK(writev(sink, &(struct iovec){words, sizeof words}, 1) > 0))
    CASE(to_fwrite, to_fwrite(words, N), CHECK(fwrite(words, sizeof words, 1, stream)))
    CASE(read_over, read_over(words, N), CHECK(read(zeros, words, sizeof words) > 0))
    PLAIN(at_once) PLAIN(repeated) PLAIN(printed) PLAIN(near_doubles) PLAIN(near_floats)
    PLAIN(fill_fresh_pages) PLAIN(store_at_two_speeds)
    PLAIN(far_doubles) PLAIN(not_numbers) PLAIN(near_integers)
    run_with_memory(name);
    // clang-format on
}

int main(int argc, char **argv)
{
    sink = open("/dev/null", O_WRONLY);
    zeros = open("/dev/zero", O_RDONLY);
    CHECK(stream = fopen("/dev/null", "w"));
    for (int i = 1; i < argc; i++) {
        FOR_SECONDS(0.15)
        {
            for (int round = 0; round < 10; round++, turn++)
                run(argv[i]);
        }
    }
    return 0;
}
