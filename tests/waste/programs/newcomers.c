/* Half of the stores are dead. Each time, a new thread reads the other half. */
#include <pthread.h>

#include "common.h"

enum { N = 1 << 19 };

static uint64_t data[N];

// clang-format off
FILLER(dead) FILLER(used)

static void *read_all(void *argument)
// clang-format on
{
    for (size_t i = 0; i < N; i++)
        KEEP(data[i]);
    return argument;
}

int main(void)
{
    FOR_SECONDS(0.3)
    {
        pthread_t reader;
        dead(data, N);
        used(data, N);
        CHECK(pthread_create(&reader, NULL, read_all, NULL) == 0);
        pthread_join(reader, NULL);
    }
    return 0;
}
