/* Short loops that store equally many bytes at very different speeds. None can be timed.
 * Only the stores of `dead` are wasted, so half of all are. */
#include <stdint.h>
#include <string.h>
#include <time.h>

enum { COUNT = 512 };

static volatile uint64_t unread[COUNT], kept[COUNT];
static uint64_t state = 1;

static __attribute__((noinline)) void dead(void)
{
    for (size_t i = 0; i < COUNT; i++)
        unread[i] = i;
}

static __attribute__((noinline)) void dividing(void)
{
    double value = 3;
    for (size_t i = 0; i < COUNT; i++) {
        value = 7 / value + 1;
        kept[i] = (uint64_t)(int64_t)value;
        (void)kept[i];
    }
}

static __attribute__((noinline)) void branching(void)
{
    uint64_t bits = state;
    for (size_t i = 0; i < COUNT; i++) {
        bits = bits * 6364136223846793005U + 1;
        if (bits >> 63)
            __asm__ volatile("nop");
        kept[i] = bits;
        (void)kept[i];
    }
    state = bits;
}

int main(int argc, char **argv)
{
    void (*slow)(void) = argc > 1 && strcmp(argv[1], "dividing") == 0 ? dividing : branching;
    while (argc > 1 && clock() < CLOCKS_PER_SEC / 2)
        for (int i = 0; i < 1000; i++)
            dead(), slow();
}
