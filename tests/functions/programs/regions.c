/* Two regions in one function, and one that is never started. It allocates nothing. */
static double cells[64];

__attribute__((noinline)) static void step(void)
{
#pragma omp parallel for num_threads(3)
    for (int i = 0; i < 64; i++)
        cells[i] += i;
#pragma omp parallel for num_threads(3)
    for (int i = 0; i < 64; i++)
        cells[i] /= 2;
}

__attribute__((noinline)) static void reset(void)
{
#pragma omp parallel for
    for (int i = 0; i < 64; i++)
        cells[i] = i;
}

int main(int argc, char **argv)
{
    (void)argv;
    for (int round = 0; round < 10; round++)
        step();
    if (argc > 1)
        reset();
    return cells[1] < 0;
}
