/* posts sleep|die, on one rank under slow_posts.c: dense rows of sends, few of which are timed. */
#include <mpi.h>
#include <string.h>

#include "posts.h"

enum { ROWS = 1000, ROW = 50, ODD_ONE = 40 };

static MPI_Request requests[ROW];

/* The very last row has `odd_tag` in it. */
__attribute__((always_inline)) static inline void send_rows(int tag, int odd_tag)
{
    static int sent, received;
    for (int row = 1; row <= ROWS; row++) {
        for (int i = 0; i < ROW; i++)
            MPI_Isend(&sent, 1, MPI_INT, 0, row == ROWS && i == ODD_ONE ? odd_tag : tag,
                      MPI_COMM_WORLD, &requests[i]);
        for (int i = 0; i < ROW; i++) {
            MPI_Recv(&received, 1, MPI_INT, 0, MPI_ANY_TAG, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
            MPI_Wait(&requests[i], MPI_STATUS_IGNORE);
        }
    }
}

__attribute__((noinline)) static void spinning(void)
{
    send_rows(TAG_SPIN, TAG_SPIN);
}

__attribute__((noinline)) static void stalling(int odd_tag)
{
    send_rows(TAG_PLAIN, odd_tag);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    stalling(strcmp(argv[1], "die") == 0 ? TAG_DIE : TAG_SLEEP);
    spinning();
    MPI_Finalize();
    return 0;
}
