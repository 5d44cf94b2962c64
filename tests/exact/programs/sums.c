/* Each store of clear() and of nested() is dead. The comments name lines for the tests. */
#include <stdlib.h>

enum { COUNT = 1000 };

static long table[COUNT], other[COUNT];

__attribute__((noinline)) static void clear(volatile long *cells)
{
    for (int i = 0; i < COUNT; i++) /* clear's loop */
        cells[i] = 0;               /* clear's store */
}

__attribute__((noinline)) static long fill(volatile long *cells)
{
    long sum = 0;
    for (int i = 0; i < COUNT; i++) {
        cells[i] = i;
        sum += cells[i];
    }
    return sum;
}

__attribute__((noinline)) static void nested(volatile long *cells)
{
    for (int row = 0; row < COUNT; row += 10) { /* outer loop */
        cells[row] = 0;
        for (int i = row + 1; i < row + 9; i += 2) { /* inner loop */
            cells[i] = 0;
            cells[i + 1] = 0;
        }
        cells[row + 9] = 0;
    }
}

static void renew(long *cells)
{
    clear(cells);
    fill(cells);
}

int main(int argc, char **argv)
{
    for (long rounds = argc > 1 ? atol(argv[1]) : 1; rounds > 0; rounds--) {
        long *block = malloc(sizeof table); /* first block */
        renew(block);
        free(block);
        block = malloc(sizeof table); /* second block, at the same address */
        renew(block);
        renew(block);
        free(block);
        renew(table);
        nested(other);
        fill(other);
    }
    return 0;
}
