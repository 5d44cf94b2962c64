/* Stores an array twice before it reads it, and once more for each argument. */
enum { CELLS = 4096 };

static _Alignas(64) volatile long cells[CELLS];

static void clear(void)
{
    for (int i = 0; i < CELLS; i++)
        cells[i] = 0; /* </script><img src=x> */
}

static void fill(void)
{
    for (int i = 0; i < CELLS; i++)
        cells[i] = i;
}

int main(int argc, char **argv)
{
    long sum = 0;
    clear();
    for (; argc > 0; argc--, argv++)
        fill();
    for (int i = 0; i < CELLS; i++)
        sum += cells[i];
    return sum == 0;
}
