/* victim SEED THREADS: makes calls on ever new paths, until SIGKILL comes at an instant that the
 * seed picks. Leaves its own counts in the file `truth`. */
#include <fcntl.h>
#include <math.h>
#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#include "../../recorder/programs/common.h"
#include "truth.h"

enum { THREAD_LIMIT = 8, DEPTH = 14, CALLS_PER_COMMUNICATOR = 200 };

static struct truth *truth;

static void die_after(double seconds)
{
    timer_t timer;
    struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGKILL};
    struct itimerspec delay = {.it_value.tv_nsec = 1 + (long)(seconds * 1e9)};
    REQUIRE(timer_create(CLOCK_MONOTONIC, &event, &timer) == 0);
    REQUIRE(timer_settime(timer, 0, &delay, NULL) == 0);
}

FRAME static void descend(int depth, long turns, MPI_Comm comm)
{
    char sent[MESSAGE_SIZE] = "", received[MESSAGE_SIZE];
    if (depth == 0) {
        truth->begun++;
        MPI_Sendrecv(sent, MESSAGE_SIZE, MPI_CHAR, 0, 0, received, MESSAGE_SIZE, MPI_CHAR, 0, 0,
                     comm, MPI_STATUS_IGNORE);
        truth->finished++;
    } else if (turns % 2) {
        descend(depth - 1, turns / 2, comm);
        __asm__ volatile("# one call site" ::: "memory");
    } else {
        descend(depth - 1, turns / 2, comm);
        __asm__ volatile("# and another" ::: "memory");
    }
}

static void make_calls(MPI_Comm parent)
{
    MPI_Comm comm;
    MPI_Comm_dup(parent, &comm);
    for (int i = 0; i < CALLS_PER_COMMUNICATOR; i++)
        descend(DEPTH, random(), comm);
    MPI_Comm_free(&comm);
}

static void *work(void *parent)
{
    for (;;)
        make_calls(*(MPI_Comm *)parent);
    return NULL;
}

int main(int argc, char **argv)
{
    REQUIRE(argc == 3);
    srandom(strtoul(argv[1], NULL, 10));
    long threads = strtol(argv[2], NULL, 10);
    int file = open("truth", O_RDWR | O_CREAT | O_TRUNC, 0666);
    REQUIRE(threads <= THREAD_LIMIT && ftruncate(file, sizeof *truth) == 0);
    truth = mmap(NULL, sizeof *truth, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);

    /* From 0.1 to 100 ms, with each scale as likely, so that the recorder's start is hit too. */
    double delay = 1e-4 * pow(1000, (double)random() / RAND_MAX);
    int is_early = random() % 4 == 0;
    if (is_early)
        die_after(delay);
    int provided;
    MPI_Init_thread(NULL, NULL, threads > 1 ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE, &provided);
    truth->initialized = 1;
    if (!is_early)
        die_after(delay);

    static MPI_Comm parents[THREAD_LIMIT];
    for (int i = 1; i < threads; i++) {
        pthread_t thread;
        MPI_Comm_dup(MPI_COMM_SELF, &parents[i]);
        REQUIRE(pthread_create(&thread, NULL, work, &parents[i]) == 0);
    }
    for (;;) {
        make_calls(MPI_COMM_SELF);
        long finished = truth->finished;
        MPI_Pcontrol(2);
        truth->saved = finished;
    }
}
