// Fills as many words as its argument says. Two functions share the name `step`.
#include <cstdlib>

struct Grid {
    volatile long *words;
    __attribute__((noinline)) void fill(long count)
    {
        for (long i = 0; i < count; i++)
            words[i] = i;
    }
};

__attribute__((noinline)) static void step(long *sum)
{
#pragma omp parallel num_threads(1)
    *sum += 1;
#pragma omp parallel num_threads(1)
    *sum *= 2;
}

int main(int, char **argv)
{
    long count = std::atol(argv[1]), sum = 0;
    Grid grid{static_cast<long *>(aligned_alloc(64, count * sizeof(long)))};
    grid.fill(count);
    step(&sum);
    return 0;
}
