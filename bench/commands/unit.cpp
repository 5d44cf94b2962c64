// A compilation unit with as much debug information as those of a large C++ code. Linked many times
// over, it makes a program that calls MPI from each copy.
#include <mpi.h>

#include <regex>
#include <vector>

inline std::vector<void (*)(const char *)> units;

static void work(const char *text)
{
    int matches = *text && std::regex_match(text, std::regex("[0-9]+"));
    MPI_Allreduce(MPI_IN_PLACE, &matches, 1, MPI_INT, MPI_SUM, MPI_COMM_SELF);
}

[[maybe_unused]] static const bool is_listed = (units.push_back(work), true);

[[gnu::weak]] int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    for (auto unit : units)
        unit("");
    MPI_Finalize();
}
