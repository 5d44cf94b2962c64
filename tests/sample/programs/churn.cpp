// Threads that throw, allocate, fork and load libraries at once. The output is always the same.
#include <dlfcn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <map>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

namespace
{

// NOLINTNEXTLINE(misc-no-recursion)
__attribute__((noinline)) size_t descend(size_t depth)
{
    const std::string note(100 + depth, 'x');
    if (depth == 0)
        throw std::runtime_error(note);
    return descend(depth - 1) + note.size();
}

size_t throw_and_catch(size_t round)
{
    try {
        return descend(round % 20);
    } catch (const std::runtime_error &error) {
        return std::string(error.what()).size();
    }
}

size_t allocate(size_t round)
{
    std::map<size_t, std::vector<char>> blocks;
    for (size_t i = 0; i < 200; i++)
        blocks[(i * 7919 + round) % 101].resize(1 + (i * round) % 5000);
    return blocks.size() + blocks.begin()->second.size();
}

size_t load(size_t round)
{
    void *library = dlopen(round % 2 ? "libresolv.so.2" : "libunwind.so.8", RTLD_NOW);
    return library && dlclose(library) == 0;
}

size_t run_child(size_t round)
{
    const pid_t child = fork();
    if (child == 0)
        _exit(static_cast<int>(round % 100));
    int status = -1;
    return waitpid(child, &status, 0) == child ? static_cast<size_t>(status) : 1;
}

size_t work(size_t first)
{
    size_t sum = 0;
    for (size_t round = first; round < first + 100; round++)
        sum = sum * 31 + throw_and_catch(round) + allocate(round) + load(round) +
              (round % 50 ? 0 : run_child(round));
    return sum;
}

} // namespace

int main()
{
    for (size_t wave = 0; wave < 2; wave++) {
        std::vector<size_t> sums(4);
        std::vector<std::thread> threads;
        threads.reserve(sums.size());
        for (size_t i = 0; i < sums.size(); i++)
            threads.emplace_back([&sums, i, wave] { sums[i] = work(1000 * wave + 110 * i); });
        for (size_t i = 0; i < sums.size(); i++) {
            threads[i].join();
            std::printf("%zu\n", sums[i]);
        }
    }
}
