// Sends what differs in any two runs, around a repeatable computation. For 3 ranks.
// FAULT names what goes wrong, and ROUNDING disturbs the numbers as the order of threads would.
#include <mpi.h>
#include <unistd.h>

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <string>

namespace
{

constexpr int ranks = 3, steps = 30;
int rank;

bool strikes(const std::string &fault, int victim)
{
    const char *chosen = std::getenv("FAULT");
    return chosen && chosen == fault && rank == victim;
}

long now()
{
    return std::chrono::steady_clock::now().time_since_epoch().count();
}

template <typename Item> void gather(const Item &own)
{
    Item all[ranks];
    MPI_Gather(&own, sizeof own, MPI_BYTE, all, sizeof own, MPI_BYTE, 0, MPI_COMM_WORLD);
}

double total(double own)
{
    MPI_Allreduce(MPI_IN_PLACE, &own, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    return own;
}

// Only the first number is ever set, and what lies behind it is sometimes left over from elsewhere.
void pass_padded(int step)
{
    double own[3] = {step + 0.7, 0, step == 4 && rank == 1 ? static_cast<double>(now()) / 7 : 0};
    double all[3 * ranks];
    own[0] = step == 20 && strikes("flip", 2) ? -own[0] : own[0];
    MPI_Allgather(own, 3, MPI_DOUBLE, all, 3, MPI_DOUBLE, MPI_COMM_WORLD);
}

struct Settings {
    long operator()(long setting) const
    {
        MPI_Bcast(&setting, 1, MPI_LONG, 0, MPI_COMM_WORLD);
        return setting;
    }
};

struct Seed {
    long operator*() const
    {
        return Settings()(strikes("seed", 0) ? 8 : 7);
    }
};

} // namespace

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    struct {
        char text[64];
    } name = {};
    std::snprintf(name.text, sizeof name.text, "node.%d", getpid());
    gather(name);
    Settings()(now());
    int verbosity = strikes("unused", 0);
    MPI_Bcast(&verbosity, 1, MPI_INT, 0, MPI_COMM_WORLD);
    total(rank);
    const long seed = *Seed();
    long cells = rank;
    const double rounding = std::getenv("ROUNDING") ? std::atof(std::getenv("ROUNDING")) : 0;
    for (int step = 0; step < steps; step++) {
        cells += step + (step == 12 && strikes("count", 1));
        total((static_cast<double>(seed + step) + 0.1) * (1 + rounding) +
              (step == 9 && strikes("number", 2)));
        MPI_Sendrecv_replace(&cells, 1, MPI_LONG, (rank + 1) % ranks, 0, (rank + 2) % ranks, 0,
                             MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        gather(now());
        pass_padded(step);
    }
    gather(static_cast<int>(cells + strikes("result", 2)));
    total(static_cast<double>(now()));
    MPI_Finalize();
}
