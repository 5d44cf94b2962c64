// As cases.c, for blocks that come from new, a vector and an allocator.
#include <omp.h>

#include <memory>
#include <string>
#include <vector>

#ifdef FIXED
#define ALIGNED alignas(64)
#else
#define ALIGNED
#endif

struct Count {
    ALIGNED long value;
};

struct Queue {
    ALIGNED long head;
    ALIGNED long tail;
};

template <class T> struct Pool : std::allocator<T> {
    template <class U> struct rebind {
        using other = Pool<U>;
    };
    T *allocate(size_t count)
    {
        return std::allocator<T>::allocate(count);
    }
};

static const long steps = 200000000;

static void count_up(volatile Count *counts)
{
#pragma omp parallel num_threads(2)
    for (long i = 0, me = omp_get_thread_num(); i < steps; i++)
        counts[me].value = counts[me].value + 1;
}

static void advance(volatile Queue *queue)
{
#pragma omp parallel num_threads(2)
    for (long i = 0, me = omp_get_thread_num(); i < steps; i++) {
        if (me)
            queue->head = queue->head + 1;
        else
            queue->tail = queue->tail + 1;
    }
}

int main(int argc, char **argv)
{
    std::string name = argc == 2 ? argv[1] : "";
    if (name == "vector_counts")
        count_up(std::vector<Count>(2).data());
    else if (name == "pool_counts")
        count_up(std::vector<Count, Pool<Count>>(2).data());
    else if (name == "new_fields")
        advance(std::make_unique<Queue>().get());
    else
        return 2;
}
