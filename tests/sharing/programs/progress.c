/* A library with a busy thread of its own, as an MPI library may have. */
#include <pthread.h>
#include <stdlib.h>

static volatile long polls;

static void *make_progress(void *unused)
{
    while (++polls)
        continue;
    return unused;
}

__attribute__((constructor)) static void start(void)
{
    pthread_t thread;
    if (pthread_create(&thread, NULL, make_progress, NULL) != 0)
        abort();
    pthread_setname_np(thread, "progress");
}
