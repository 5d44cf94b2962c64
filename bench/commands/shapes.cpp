// shapes deep|wide PATHS CALLS: calls MPI from that many call paths, on some of them CALLS times.
// Deep ones have 200 frames with long names. Wide ones have 12, out of 1,000 functions.
#include <mpi.h>

#include <array>
#include <cstdlib>
#include <map>
#include <string>
#include <utility>
#include <vector>

namespace
{
constexpr int function_count = 1000, deep_levels = 200, wide_levels = 9, fan = 4;
int calls;

void communicate(unsigned path)
{
    int value = 0;
    for (int left = path % 97 ? 1 : calls; left > 0; left--)
        MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_INT, MPI_SUM, MPI_COMM_SELF);
}

using table = std::map<std::string, std::vector<std::pair<std::string, std::vector<double>>>>;

template <int Level, class Field> struct expression {
    static void evaluate(const Field &field, unsigned path, unsigned turns)
    {
        if constexpr (Level == deep_levels)
            communicate(path);
        else if (Level % 16 != 0)
            expression<Level + 1, Field>::evaluate(field, path, turns);
        else if (turns % 2)
            expression<Level + 1, Field>::evaluate(field, path, turns / 2);
        else
            expression<Level + 1, Field>::evaluate(Field(), path, turns / 2);
    }
};

extern const std::array<void (*)(unsigned, unsigned, int), function_count> steps;

template <int Number> void step(unsigned path, unsigned turns, int level)
{
    if (level == wide_levels)
        communicate(path);
    else
        steps[(Number * 31 + turns % fan * 211 + 7) % function_count](path, turns / fan, level + 1);
}

template <int... Numbers> constexpr auto list_steps(std::integer_sequence<int, Numbers...> /*all*/)
{
    return decltype(steps){step<Numbers>...};
}

decltype(steps) steps = list_steps(std::make_integer_sequence<int, function_count>());
} // namespace

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    calls = std::atoi(argv[3]);
    for (int path = std::atoi(argv[2]); path-- > 0;)
        if (argv[1] == std::string("deep"))
            expression<0, table>::evaluate(table(), path, path);
        else
            steps[0](path, path, 0);
    MPI_Finalize();
}
