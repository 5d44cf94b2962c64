/* Until the file "release" appears, each thread is stuck in another way. Exits with 1 if any sleep
 * or read was cut short. */
#include <mpi.h>
#include <poll.h>
#include <pthread.h>
#include <stdatomic.h>
#include <time.h>
#include <unistd.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static atomic_int is_released, interruptions;
static int ends[2];

static void *spin_in_loop(void *unused)
{
    while (!is_released)
        continue;
    return unused;
}

static void *doze(void *unused)
{
    while (!is_released)
        interruptions += nanosleep(&(struct timespec){0, 700000000}, NULL) != 0;
    return unused;
}

static void *take_lock(void *unused)
{
    pthread_mutex_lock(&lock);
    pthread_mutex_unlock(&lock);
    return unused;
}

static void *read_pipe(void *unused)
{
    char byte;
    interruptions += read(ends[0], &byte, 1) != 1;
    return unused;
}

/* It is often seen running just before it sleeps, and no handler restarts poll. */
static void *fidget(void *unused)
{
    while (!is_released) {
        for (volatile int i = 0; i < 1000000; i++)
            continue;
        interruptions += poll(NULL, 0, 1) != 0;
    }
    return unused;
}

int main(int argc, char **argv)
{
    void *(*const bodies[])(void *) = {spin_in_loop, doze, take_lock, read_pipe, fidget};
    enum { COUNT = sizeof bodies / sizeof *bodies };
    pthread_t threads[COUNT];
    int level;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &level);
    if (pipe(ends) != 0)
        return 2;
    pthread_mutex_lock(&lock);
    for (int i = 0; i < COUNT; i++)
        pthread_create(&threads[i], NULL, bodies[i], NULL);
    while (access("release", F_OK) != 0)
        interruptions += usleep(50000) != 0;
    is_released = 1;
    pthread_mutex_unlock(&lock);
    interruptions += write(ends[1], "", 1) != 1;
    for (int i = 0; i < COUNT; i++)
        pthread_join(threads[i], NULL);
    MPI_Finalize();
    return interruptions > 0;
}
