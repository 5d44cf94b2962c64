/* Usage: scenes SCENE [bad]. For 3 ranks. */
#include <fenv.h>
#include <math.h>
#include <mpi.h>
#include <oddrank.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

#define WORLD MPI_COMM_WORLD
enum { RANKS = 3, LARGE = 1000 };

static int rank, is_bad;

static double total(double own)
{
    MPI_Allreduce(MPI_IN_PLACE, &own, 1, MPI_DOUBLE, MPI_SUM, WORLD);
    return own;
}

static void pass_on(void *data, int count, MPI_Datatype type)
{
    MPI_Sendrecv_replace(data, count, type, (rank + 1) % RANKS, 0, (rank + 2) % RANKS, 0, WORLD,
                         MPI_STATUS_IGNORE);
}

static void rounding(void)
{
    static double large[LARGE];
    for (int i = 0; i < LARGE; i++)
        large[i] = (i + 1) * (1 + is_bad * 1e-15);
    pass_on(large, 5, MPI_DOUBLE);
    pass_on(large, LARGE, MPI_DOUBLE);
    total(rank == 1 && is_bad ? 2.5 : 2);
}

static void add_in_order(void *in, void *sum, int *count, MPI_Datatype *type) // NOLINT: MPI's type
{
    (void)count, (void)type;
    *(double *)sum += *(double *)in + is_bad * 1e-15;
}

static void reduction(void)
{
    double own = 0.1;
    MPI_Op add;
    MPI_Op_create(add_in_order, 1, &add);
    MPI_Allreduce(MPI_IN_PLACE, &own, 1, MPI_DOUBLE, add, WORLD);
    total(own);
}

/* A barrier between the two messages fixes their order. */
static void wildcard(void)
{
    double number = rank, digits = 0;
    for (int turn = 0; turn < 2; turn++) {
        if (rank == 1 + (turn ^ is_bad))
            MPI_Send(&number, 1, MPI_DOUBLE, 0, 0, WORLD);
        if (rank == 0)
            MPI_Recv(&number, 1, MPI_DOUBLE, MPI_ANY_SOURCE, 0, WORLD, MPI_STATUS_IGNORE);
        digits = digits * 10 + number;
        MPI_Barrier(WORLD);
    }
    total(digits);
}

static void flip_after_wildcard(void)
{
    wildcard();
    for (int step = 0; step < 8; step++)
        total((step + 0.7) * (is_bad && rank == 2 && step == 5 ? -1 : 1));
}

static void long_run(void)
{
    double number = rank;
    for (int step = 1; step <= 400; step++) {
        number += is_bad && rank == 2 && step == 333;
        pass_on(&number, 1, MPI_DOUBLE);
    }
}

/* Nothing here may be a finding, or trap. */
static void harmless(void)
{
    struct {
        long double value;
        int index;
    } pair;
    memset(&pair, is_bad ? 0x55 : 0, sizeof pair);
    *(volatile long double *)&pair.value = rank;
    pair.index = rank;
    pass_on(&pair, 1, MPI_LONG_DOUBLE_INT);
    total(is_bad ? 0.012345678 : 0.023456789);
    static double huge[LARGE];
    for (int i = 0; i < LARGE; i++)
        huge[i] = 1e308;
    feclearexcept(FE_ALL_EXCEPT);
    feenableexcept(FE_OVERFLOW);
    oddrank_value("huge", huge, LARGE, MPI_DOUBLE);
    if (fetestexcept(FE_ALL_EXCEPT))
        MPI_Abort(WORLD, 1);
    fedisableexcept(FE_OVERFLOW);
    void *device = mmap(NULL, 8192, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    oddrank_value("device", device, LARGE, MPI_DOUBLE);
}

static void killed(void)
{
    static float field[LARGE];
    field[777] = is_bad && rank == 1 ? NAN : 1;
    oddrank_value("field", field, LARGE, MPI_FLOAT);
    total(field[777]);
    MPI_Pcontrol(2);
    MPI_Barrier(WORLD);
    if (is_bad)
        raise(SIGKILL);
}

/* Rank 2 only passes on what it was given. */
static void infinity(void)
{
    double number = rank == 1 ? INFINITY : 0;
    pass_on(&number, 1, MPI_DOUBLE);
    pass_on(&number, 1, MPI_DOUBLE);
    if (is_bad)
        total(rank == 1 ? 0 : NAN);
}

/* The wrong number happens to look like a clock's. */
static void lookalike(void)
{
    for (int step = 0; step < 8; step++)
        total(0.123456789 * (step + 1) + (is_bad && rank == 1 && step == 6) * 1e-3);
}

static void summary(void)
{
    const double seconds = is_bad ? 0.012345678 : 0.023456789;
    double checksum = is_bad && rank == 1 ? NAN : 1000.5;
    total(seconds);
    total(seconds);
    MPI_Allreduce(MPI_IN_PLACE, &checksum, 1, MPI_DOUBLE, MPI_SUM, WORLD);
    total(seconds);
    total(seconds);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*play)(void);
    } scenes[] = {{"rounding", rounding},       {"reduction", reduction}, {"wildcard", wildcard},
                  {"long", long_run},           {"harmless", harmless},   {"killed", killed},
                  {"infinity", infinity},       {"summary", summary},     {"lookalike", lookalike},
                  {"flip", flip_after_wildcard}};
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(WORLD, &rank);
    is_bad = argc > 2;
    for (size_t i = 0; i < sizeof scenes / sizeof scenes[0]; i++)
        if (strcmp(argv[1], scenes[i].name) == 0)
            scenes[i].play();
    MPI_Finalize();
    return 0;
}
