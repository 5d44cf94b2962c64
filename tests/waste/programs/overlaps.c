/* The C library covers these lengths with vectors that overlap. Each call stores new values, and
 * only cleared_twice() wastes any. Arguments: the rounds, or 0 for a time; then the case. */
#include "common.h"

enum { ROWS = 32, PITCH = 320 };

static unsigned char rows[ROWS][PITCH], copies[ROWS][PITCH];
static volatile size_t lengths[] = {68, 5, 33, 290};
static unsigned char turn;

#define EACH_ROW for (size_t row = 0, length; length = lengths[row % 4], row < ROWS; row++)

/* Every byte, and each once. */
APART void load(unsigned char (*table)[PITCH])
{
    EACH_ROW
    for (size_t i = 0; i < length; i += sizeof(uint64_t))
        (void)*(volatile uint64_t *)&table[row][i];
}

APART void clear(void)
{
    turn++;
    EACH_ROW memset(rows[row], turn, length);
}

APART void copy(void)
{
    EACH_ROW memmove(copies[row], rows[row], length);
}

static void run(const char *name)
{
    clear();
    if (strcmp(name, "cleared_twice") == 0)
        clear();
    if (strcmp(name, "copied") == 0)
        copy();
    load(strcmp(name, "copied") == 0 ? copies : rows);
}

int main(int argc, char **argv)
{
    for (int round = 0; argc > 2 && round < atoi(argv[1]); round++)
        run(argv[2]);
    FOR_SECONDS(argc > 2 && !atoi(argv[1]) ? 0.15 : 0)
    {
        for (int round = 0; round < 1000; round++)
            run(argv[2]);
    }
    return 0;
}
