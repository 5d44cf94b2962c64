/* solver CAUSE SECONDS RANK: takes time steps whose convergence loop lasts about SECONDS, until
 * RANK makes one endless by a `nan`, a `flag` that it never sets, or a residual that will
 * `stagnate`. At that loop's start it prints "endless UNIX_SECONDS USUAL_SECONDS". */
#include <math.h>
#include <mpi.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

/* The error halves in each of about ITERATIONS. */
enum { ITERATIONS = 20, LEAST_STEPS = 4, LEAST_SECONDS = 2 };
static const double TOLERANCE = 1e-6;

static const char *cause;
static double usual_seconds;
static int rank, size;

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_REALTIME, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

__attribute__((noinline)) static double relax(double error)
{
    static volatile unsigned cells;
    double end = now() + usual_seconds / ITERATIONS, edge;
    while (now() < end)
        for (int i = 0; i < 10000; i++)
            cells++;
    MPI_Sendrecv(&error, 1, MPI_DOUBLE, (rank + 1) % size, 0, &edge, 1, MPI_DOUBLE,
                 (rank + size - 1) % size, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    return error / 2;
}

__attribute__((noinline)) static void solve_by_residual(double error, double least_error)
{
    double residual;
    do {
        error = relax(error) + least_error;
        MPI_Allreduce(&error, &residual, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    } while (!(residual < size * TOLERANCE));
}

__attribute__((noinline)) static void solve_by_flags(double error, bool is_forgetful)
{
    int all_done;
    do {
        error = relax(error);
        int done = error < TOLERANCE && !is_forgetful;
        MPI_Allreduce(&done, &all_done, 1, MPI_INT, MPI_LAND, MPI_COMM_WORLD);
    } while (!all_done);
}

static void take_step(int step, bool is_faulty)
{
    /* Some steps take a few iterations more than others. */
    double error = ldexp(1 + 0.1 * rank / size, step * 3 % 7 - 3), mass;
    if (!strcmp(cause, "flag"))
        solve_by_flags(error, is_faulty);
    else if (!strcmp(cause, "nan"))
        solve_by_residual(is_faulty ? sqrt(-error) : error, 0);
    else
        solve_by_residual(error, is_faulty ? 1e-3 : 0);
    MPI_Reduce(&error, &mass, 1, MPI_DOUBLE, MPI_SUM, 0, MPI_COMM_WORLD);
}

int main(int argc, char **argv)
{
    usual_seconds = argc == 4 ? strtod(argv[2], NULL) : 0;
    if (usual_seconds <= 0) {
        fputs("usage: solver nan|flag|stagnate SECONDS RANK\n", stderr);
        return 2;
    }
    cause = argv[1];
    long faulty_rank = strtol(argv[3], NULL, 10);
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    int healthy_steps = (int)fmax(LEAST_STEPS, LEAST_SECONDS / usual_seconds);
    double start = now();
    for (int step = 0; step < 2 * healthy_steps; step++) {
        bool is_faulty = step == healthy_steps && rank == faulty_rank;
        if (is_faulty) {
            printf("endless %.3f %.3f\n", now(), (now() - start) / step);
            fflush(stdout);
        }
        take_step(step, is_faulty);
    }
    return MPI_Finalize();
}
