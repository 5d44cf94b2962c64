/* hoard SECONDS LEAK[,SCRATCH]...: each rank leaks so many MB a second, and touches so many more
 * that it frees again. It fails if a sleep is cut short, or a child comes to harm. */
#include <mpi.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { BLOCK = 20000 };

static void *volatile latest;

__attribute__((noinline)) static void remember(void)
{
    latest = malloc(BLOCK);
    memset(latest, 1, BLOCK);
}

/* The array is there nearly all the time. */
__attribute__((noinline)) static void renew_scratch(size_t size)
{
    static char *array;
    static size_t held;
    if (held)
        munmap(array, held);
    array = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    held = array == MAP_FAILED ? 0 : size;
    for (size_t i = 0; i < held; i += 4096)
        array[i] = 1;
}

static int child_works(void)
{
    pid_t child = fork();
    if (child == 0) {
        for (int i = 0; i < 500; i++)
            remember();
        execlp("true", "true", NULL);
        _exit(1);
    }
    int status;
    return waitpid(child, &status, 0) == child && status == 0;
}

int main(int argc, char **argv)
{
    int rank, goes_on = 1, has_forked = 0;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    char *rest = "";
    double seconds = strtod(argv[1], NULL), start = MPI_Wtime();
    size_t leaked = 0;
    double leak = 2 + rank < argc ? strtod(argv[2 + rank], &rest) * 1e6 : 0;
    double scratch = *rest ? strtod(rest + 1, NULL) * 1e6 : 0;
    double before = 0;
    while (goes_on) {
        double now = MPI_Wtime() - start;
        for (; (double)leaked < leak * now; leaked += BLOCK)
            remember();
        if (scratch > 0)
            renew_scratch((size_t)(scratch * (now - before)));
        before = now;
        if (nanosleep(&(struct timespec){0, 20000000}, NULL) != 0)
            return 3;
        if (now > seconds / 2 && !has_forked++ && !child_works())
            return 4;
        goes_on = now < seconds;
        MPI_Allreduce(MPI_IN_PLACE, &goes_on, 1, MPI_INT, MPI_LAND, MPI_COMM_WORLD);
    }
    MPI_Finalize();
    return 0;
}
