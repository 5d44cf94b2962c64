/* A rank that computes in two threads, handles a signal, and has no memory error. */
#include "observe.h"

static void do_nothing(int number)
{
    (void)number;
}

/* MPI libraries leak. */
const char *__asan_default_options(void);

const char *__asan_default_options(void)
{
    return "detect_leaks=0";
}

WORKER(work, 150)

/* It is no error to pass on a value that is undefined. */
static void reduce_undefined(void)
{
    double undefined, sum;
    MPI_Allreduce(&undefined, &sum, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
}

int main(int argc, char **argv)
{
    int level;
    if (argc > 1)
        MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &level);
    pthread_t other = start_thread(work);
    work(NULL);
    pthread_join(other, NULL);
    handle(SIGFPE, do_nothing, 0);
    raise(SIGFPE);
    for (int i = 0; argc > 1 && i < 3; i++)
        MPI_Barrier(MPI_COMM_WORLD);
    if (argc > 1) {
        reduce_undefined();
        MPI_Finalize();
    }
    puts("ok");
    return 0;
}
