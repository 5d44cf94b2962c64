/* All waste lies in a small block that comes through a wrapper. */
#include <stdlib.h>
#include <time.h>

enum { COUNT = 64 };

static void *xmalloc(size_t size)
{
    void *block = malloc(size);
    if (!block)
        abort();
    return block;
}

int main(void)
{
    volatile long *cells = xmalloc(COUNT * sizeof *cells);
    while (clock() < CLOCKS_PER_SEC / 5)
        for (long i = 0; i < 1000000; i++)
            cells[i % COUNT] = i;
    free((void *)cells);
}
