/* bad_calls FAULT: rank 1 makes one call that MPI forbids, or all ranks do. */
#include <mpi.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static const char *fault;

static bool is(const char *name)
{
    return strcmp(fault, name) == 0;
}

/* One page, and none after it. */
static char *short_buffer(void)
{
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    char *start = mmap(NULL, 1 << 21, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    mprotect(start, page, PROT_READ | PROT_WRITE);
    return start;
}

/* Most of these polls are not timed, and the last is not the one that goes wrong. */
static void poll_until_fault(void)
{
    int item, flag;
    MPI_Request request;
    MPI_Irecv(&item, 1, MPI_INT, 0, 1, MPI_COMM_WORLD, &request);
    for (int turn = 0; turn < 1000; turn++) {
        MPI_Iprobe(turn == 999 && is("poll") ? 7 : 0, 0, MPI_COMM_WORLD, &flag, MPI_STATUS_IGNORE);
        MPI_Test(&request, &flag, MPI_STATUS_IGNORE);
    }
    *(volatile char *)(short_buffer() + (1 << 20)) = 0;
}

static void go_wrong(MPI_Comm without_me)
{
    static char room[1 << 20];
    int item = 0, one = 1, before = -2000000000;
    MPI_Datatype pair;
    MPI_Type_contiguous(2, MPI_INT, &pair);
    if (is("returned"))
        MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    if (is("rank") || is("returned"))
        MPI_Send(&item, 1, MPI_INT, -7, 0, MPI_COMM_WORLD);
    if (is("tag"))
        MPI_Send(&item, 1, MPI_INT, 0, -5, MPI_COMM_WORLD);
    if (is("count"))
        MPI_Send(&item, -294967296, MPI_INT, 0, 0, MPI_COMM_WORLD);
    if (is("root"))
        MPI_Bcast(&item, 1, MPI_INT, 2, MPI_COMM_WORLD);
    if (is("type"))
        MPI_Send(room, 1, pair, 0, 0, MPI_COMM_WORLD);
    if (is("null"))
        MPI_Barrier(without_me);
    if (is("local"))
        MPI_Comm_size(without_me, &item);
    if (is("displacement"))
        MPI_Gatherv(&item, 1, MPI_INT, room, &one, &before, MPI_INT, 0, MPI_COMM_SELF);
    if (is("buffer"))
        MPI_Gather(short_buffer(), sizeof room, MPI_BYTE, room, sizeof room, MPI_BYTE, 0,
                   MPI_COMM_SELF);
    if (is("poll") || is("polled"))
        poll_until_fault();
    if (is("handled")) {
        MPI_File file;
        MPI_File_open(MPI_COMM_SELF, "data", MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &file);
        if (MPI_File_set_view(file, 0, MPI_INT, MPI_INT, "packed", MPI_INFO_NULL) != MPI_SUCCESS)
            MPI_File_set_view(file, 0, MPI_INT, MPI_INT, "native", MPI_INFO_NULL);
        MPI_File_close(&file);
    }
    MPI_Type_free(&pair);
}

static void *synchronize(void *unused)
{
    (void)unused;
    MPI_Barrier(MPI_COMM_SELF);
    return NULL;
}

#ifndef OPEN_MPI
static ssize_t write_late(void *unused, const char *bytes, size_t size)
{
    (void)unused;
    usleep(300000);
    return write(STDERR_FILENO, bytes, size);
}
#endif

/* MPICH ends all ranks as soon as one has complained, perhaps before they have made the fault. */
static void delay_complaints(void)
{
#ifndef OPEN_MPI
    stderr = fopencookie(NULL, "w", (cookie_io_functions_t){.write = write_late});
    setvbuf(stderr, NULL, _IONBF, 0);
#endif
}

int main(int argc, char **argv)
{
    int rank, level;
    MPI_Comm others;
    fault = argv[1];
    if (is("twice"))
        delay_complaints();
    if (is("before"))
        MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Init_thread(&argc, &argv, is("none") ? MPI_THREAD_SERIALIZED : MPI_THREAD_FUNNELED, &level);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_split(MPI_COMM_WORLD, rank == 1 ? MPI_UNDEFINED : 0, 0, &others);
    if (rank == 1)
        go_wrong(others);
    if (is("thread") || is("none")) {
        pthread_t thread;
        pthread_create(&thread, NULL, synchronize, NULL);
        pthread_join(thread, NULL);
    }
    if (is("twice"))
        MPI_Init(&argc, &argv);
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Finalize();
    if (is("after"))
        MPI_Barrier(MPI_COMM_WORLD);
    return 0;
}
