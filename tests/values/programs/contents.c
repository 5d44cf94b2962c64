/* After each call, shows as plain doubles what the recorder should have seen, under the tag "want".
 * All other memory is filled with numbers that must not count. For 3 ranks. */
#include <mpi.h>
#include <oddrank.h>
#include <stdbool.h>
#include <stddef.h>
#include <string.h>

enum { RANKS = 3, ROOM = 4096 };
#define WORLD MPI_COMM_WORLD
#define D MPI_DOUBLE

static int rank, next, previous;
static double out[ROOM], in[ROOM];

static void refill(void)
{
    static int round;
    round++;
    for (int i = 0; i < ROOM; i++) {
        out[i] = round * 1e5 + rank * 1e4 + i;
        in[i] = -out[i];
    }
}

static void want(const double *data, int count)
{
    oddrank_value("want", data, count, D);
}

/* MPI_Pack is the judge of what a type holds. */
static void want_packed(const double *data, int count, MPI_Datatype type)
{
    static double packed[ROOM];
    int size = 0;
    MPI_Pack(data, count, type, packed, sizeof packed, &size, WORLD);
    want(packed, size / (int)sizeof(double));
}

static void pass_type(MPI_Datatype type)
{
    MPI_Request request;
    MPI_Datatype copy;
    refill();
    MPI_Type_commit(&type);
    MPI_Type_dup(type, &copy);
    MPI_Irecv(in + 100, 3, copy, previous, 0, WORLD, &request);
    MPI_Type_free(&copy);
    MPI_Send(out + 100, 2, type, next, 0, WORLD);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    want_packed(out + 100, 2, type);
    want_packed(in + 100, 2, type);
    MPI_Type_free(&type);
}

/* Intel MPI 2021.17 packs items of other ranks from this distributed array, so it is no judge. */
static bool packs_wrongly(int order)
{
    static char version[MPI_MAX_LIBRARY_VERSION_STRING];
    MPI_Get_library_version(version, &(int){0});
    return order == MPI_ORDER_C && strstr(version, "Intel");
}

static void pass_types(void)
{
    const int lengths[] = {2, 1, 3}, places[] = {9, 0, 4};
    const MPI_Aint addresses[] = {9000, 8, 64};
    MPI_Datatype type, inner;
#define PASS(constructor, ...) (MPI_Type_##constructor(__VA_ARGS__, &type), pass_type(type))
    PASS(contiguous, 700, D);
    PASS(vector, 200, 2, 3, D);
    PASS(vector, 4, 1, -3, D);
    PASS(create_hvector, 3, 2, 40, D);
    PASS(indexed, 3, lengths, places, D);
    PASS(create_hindexed, 3, lengths, addresses, D);
    PASS(create_indexed_block, 3, 2, places, D);
    PASS(create_hindexed_block, 3, 2, addresses, D);
    MPI_Type_create_resized(D, -8, 24, &inner);
    PASS(create_struct, 3, lengths, addresses, ((MPI_Datatype[]){D, MPI_C_DOUBLE_COMPLEX, inner}));
    PASS(vector, 3, 2, 4, inner);
#if MPI_VERSION >= 4
    PASS(vector_c, 5, 2, 3, D);
    PASS(create_subarray_c, 2, ((MPI_Count[]){5, 6}), ((MPI_Count[]){2, 3}), ((MPI_Count[]){1, 2}),
         MPI_ORDER_C, D);
#endif
    for (int i = 0; i < 2; i++) {
        int order = i ? MPI_ORDER_C : MPI_ORDER_FORTRAN;
        PASS(create_subarray, 3, ((int[]){4, 5, 6}), lengths, ((int[]){1, 3, 2}), order, D);
        if (packs_wrongly(order))
            continue;
        PASS(create_darray, 6, 3 + i, 2, ((int[]){11, 10}),
             ((int[]){MPI_DISTRIBUTE_CYCLIC, MPI_DISTRIBUTE_BLOCK}),
             ((int[]){2, MPI_DISTRIBUTE_DFLT_DARG}), ((int[]){2, 3}), order, D);
    }
}

static void pass_messages(void)
{
    MPI_Request requests[2];
    MPI_Message message;
    MPI_Recv_init(in, 9, D, MPI_ANY_SOURCE, 1, WORLD, &requests[0]);
    MPI_Send_init(out, 4, D, next, 1, WORLD, &requests[1]);
    for (int round = 0, is_done = 0; round < 2; round++, is_done = 0) {
        refill();
        MPI_Startall(2, requests);
        while (!is_done)
            MPI_Testall(2, requests, &is_done, MPI_STATUSES_IGNORE);
        want(out, 4), want(in, 4);
    }
    MPI_Request_free(&requests[0]);
    MPI_Request_free(&requests[1]);
    MPI_Irecv(in, 1, D, previous, 2, WORLD, &requests[0]);
    MPI_Cancel(&requests[0]);
    MPI_Wait(&requests[0], MPI_STATUS_IGNORE);
    MPI_Sendrecv(out, 1, D, MPI_PROC_NULL, 0, in, 1, D, MPI_PROC_NULL, 0, WORLD, MPI_STATUS_IGNORE);
    MPI_Isend(out, 5, D, next, 3, WORLD, &requests[0]);
    MPI_Mprobe(previous, 3, WORLD, &message, MPI_STATUS_IGNORE);
    MPI_Mrecv(in, 8, D, &message, MPI_STATUS_IGNORE);
    MPI_Wait(&requests[0], MPI_STATUS_IGNORE);
    want(out, 5), want(in, 5), want(out, 6);
    MPI_Sendrecv_replace(out, 6, D, next, 4, previous, 4, WORLD, MPI_STATUS_IGNORE);
    want(out, 6);
}

static void reduce(void)
{
    MPI_Request request;
    refill(), want(in, 3);
    MPI_Iallreduce(MPI_IN_PLACE, in, 3, D, MPI_SUM, WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    want(in, 3);
    MPI_Reduce(out, rank == 1 ? in : NULL, 2, D, MPI_MAX, 1, WORLD), want(out, 2);
    if (rank == 1)
        want(in, 2);
    MPI_Exscan(out, in, 2, D, MPI_SUM, WORLD), want(out, 2);
    if (rank > 0)
        want(in, 2);
    MPI_Reduce_scatter(out, in, (int[]){1, 2, 3}, D, MPI_SUM, WORLD);
    want(out, 6), want(in, rank + 1);
    MPI_Reduce_scatter_block(out, in, 2, D, MPI_SUM, WORLD), want(out, 6), want(in, 2);
}

static void distribute(void)
{
    const int counts[] = {2, 2, 2}, places[] = {8, 0, 4}, bytes[] = {64, 0, 32};
    const MPI_Datatype types[] = {D, D, D};
    MPI_Datatype spread;
    MPI_Comm line;
    MPI_Type_indexed(RANKS, counts, places, D, &spread);
    MPI_Type_commit(&spread);
    refill(), MPI_Bcast(out, 20, D, 2, WORLD), want(out, 20);
    refill(), MPI_Gatherv(rank ? out : MPI_IN_PLACE, 2, D, in, counts, places, D, 0, WORLD);
    want(rank ? out : in + 8, 2);
    if (rank == 0)
        want_packed(in, 1, spread), want(out, 6);
    MPI_Scatter(out, 2, D, rank ? in : MPI_IN_PLACE, 2, D, 0, WORLD);
    if (rank > 0)
        want(in, 2);
    refill(), MPI_Allgather(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, in, 2, D, WORLD);
    want(&in[(ptrdiff_t)2 * rank], 2), want(in, 6);
    MPI_Alltoall(out, 2, D, in, 2, D, WORLD), want(out, 6), want(in, 6);
    MPI_Alltoallw(out, counts, bytes, types, in, counts, bytes, types, WORLD);
    want_packed(out, 1, spread), want_packed(in, 1, spread);
    MPI_Cart_create(WORLD, 1, (int[]){RANKS}, (int[]){0}, 0, &line);
    MPI_Neighbor_allgather(out, 2, D, in, 2, D, line);
    want(out, 2), want(rank ? in : in + 2, rank == 1 ? 4 : 2);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(WORLD, &rank);
    next = (rank + 1) % RANKS;
    previous = (rank + RANKS - 1) % RANKS;
    pass_types();
    pass_messages();
    reduce();
    distribute();
    MPI_Finalize();
    return 0;
}
