/* Sends, receives, probes, waits, tests and persistent requests, round a ring. */
#include "expect.h"

#define WORLD MPI_COMM_WORLD
#define IGNORE MPI_STATUS_IGNORE
#define TO_NEXT(ints) sent, ints, MPI_INT, next, ints, WORLD
#define FROM_PREVIOUS(ints) received, ints, MPI_INT, previous, ints, WORLD

static MPI_Request requests[4];

/* Ready sends need the receive to be there first. */
static void post_receive(int ints)
{
    MOVE(ints, MPI_Irecv, FROM_PREVIOUS(ints), &requests[0]);
    CALL(MPI_Barrier, WORLD);
}

#define SEND_IN_ALL_FORMS(ints, blocking, nonblocking, persistent)                                 \
    post_receive(ints);                                                                            \
    MOVE(ints, blocking, TO_NEXT(ints));                                                           \
    wait_for(&requests[0]);                                                                        \
    note_received();                                                                               \
    post_receive((ints) + 1);                                                                      \
    MOVE((ints) + 1, nonblocking, TO_NEXT((ints) + 1), &requests[1]);                              \
    CALL(MPI_Waitall, 2, requests, MPI_STATUSES_IGNORE);                                           \
    note_received();                                                                               \
    MOVE(0, persistent, TO_NEXT((ints) + 2), &requests[1]);                                        \
    start_twice((ints) + 2)

/* A persistent request's bytes count each time it is started. */
static void start_twice(int ints)
{
    for (int i = 0; i < 2; i++) {
        post_receive(ints);
        EXPECT_AS("MPI_Start", 4 * ints, MPI_Start, &requests[1]);
        CALL(MPI_Waitall, 2, requests, MPI_STATUSES_IGNORE);
        note_received();
    }
    CALL(MPI_Request_free, &requests[1]);
}

static void sends(void)
{
    static char buffer[1 << 16];
    void *address;
    count_type size;
    MPI_Buffer_attach(buffer, sizeof buffer);
    SEND_IN_ALL_FORMS(10, MPI_Send, MPI_Isend, MPI_Send_init);
    SEND_IN_ALL_FORMS(20, MPI_Bsend, MPI_Ibsend, MPI_Bsend_init);
    SEND_IN_ALL_FORMS(30, MPI_Rsend, MPI_Irsend, MPI_Rsend_init);
    SEND_IN_ALL_FORMS(40, MPI_Ssend, MPI_Issend, MPI_Ssend_init);
    MOVE(0, MPI_Buffer_detach, &address, &size);

    MOVE(0, MPI_Send_init, TO_NEXT(7), &requests[0]);
    MOVE(0, MPI_Recv_init, FROM_PREVIOUS(7), &requests[1]);
    EXPECT_AS("MPI_Startall", 4 * 14, MPI_Startall, 2, requests);
    CALL(MPI_Waitall, 2, requests, MPI_STATUSES_IGNORE);
    CALL(MPI_Request_free, &requests[0]);
    CALL(MPI_Request_free, &requests[1]);
    note_received();
}

static void check_status(const MPI_Status *status, int ints)
{
    int count;
    MPI_Get_count(status, MPI_INT, &count);
    REQUIRE(status->MPI_SOURCE == previous && status->MPI_TAG == ints && count == ints);
}

/* A receive counts the size of its buffer, and an exchange what it sends. */
static void receives(void)
{
    MPI_Status status;
    for (int i = 0; i < 2; i++) {
        MOVE(3, MPI_Isend, TO_NEXT(3), &requests[0]);
        MOVE(9, MPI_Recv, received, 9, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD,
             i ? &status : IGNORE);
        wait_for(&requests[0]);
        note_received();
    }
    check_status(&status, 3);
    MOVE(5, MPI_Sendrecv, sent, 5, MPI_INT, next, 5, received, 50, MPI_INT, MPI_ANY_SOURCE, 5,
         WORLD, &status);
    check_status(&status, 5);
    MOVE(6, MPI_Sendrecv_replace, received, 6, MPI_INT, next, 6, previous, 6, WORLD, IGNORE);
    note_received();
}

static void probes(void)
{
    MPI_Status status;
    MPI_Message message;
    int found = 0;
    for (int i = 0; i < 3; i++)
        MOVE(i + 1, MPI_Isend, TO_NEXT(i + 1), &requests[i]);
    while (!found)
        CALL(MPI_Iprobe, previous, 1, WORLD, &found, IGNORE);
    CALL(MPI_Probe, MPI_ANY_SOURCE, 1, WORLD, &status);
    check_status(&status, 1);
    MOVE(1, MPI_Recv, FROM_PREVIOUS(1), IGNORE);
    CALL(MPI_Mprobe, MPI_ANY_SOURCE, 2, WORLD, &message, IGNORE);
    MOVE(2, MPI_Mrecv, received, 2, MPI_INT, &message, &status);
    check_status(&status, 2);
    for (found = 0; !found;)
        CALL(MPI_Improbe, MPI_ANY_SOURCE, 3, WORLD, &found, &message, IGNORE);
    MOVE(3, MPI_Imrecv, received, 3, MPI_INT, &message, &requests[3]);
    CALL(MPI_Waitall, 4, requests, MPI_STATUSES_IGNORE);
    note_received();
}

/* Small sends that are complete at once may all be given the same handle. */
static void post_pairs(void)
{
    for (int i = 0; i < 2; i++) {
        MOVE(1, MPI_Irecv, &received[i], 1, MPI_INT, MPI_ANY_SOURCE, 1, WORLD, &requests[i]);
        MOVE(1, MPI_Isend, TO_NEXT(1), &requests[2 + i]);
    }
}

static void completions(void)
{
    MPI_Status statuses[4];
    int done, index, indices[4];
    post_pairs();
    for (int i = 0; i < 5; i++)
        CALL(MPI_Waitany, 4, requests, &index, IGNORE);
    REQUIRE(index == MPI_UNDEFINED);
    post_pairs();
    for (done = 0; done != MPI_UNDEFINED;)
        CALL(MPI_Waitsome, 4, requests, &done, indices, MPI_STATUSES_IGNORE);
    post_pairs();
    for (done = 0; !done;)
        CALL(MPI_Request_get_status, requests[0], &done, IGNORE);
    for (int i = 0; i < 4; i++)
        for (done = 0; !done;)
            CALL(MPI_Test, &requests[i], &done, IGNORE);
    post_pairs();
    for (done = 0; !done;)
        CALL(MPI_Testall, 4, requests, &done, statuses);
    check_status(&statuses[1], 1);
    post_pairs();
    for (done = 0; !done || index != MPI_UNDEFINED;)
        CALL(MPI_Testany, 4, requests, &index, &done, IGNORE);
    post_pairs();
    for (done = 0; done != MPI_UNDEFINED;)
        CALL(MPI_Testsome, 4, requests, &done, indices, MPI_STATUSES_IGNORE);
    note_received();

    MOVE(99, MPI_Irecv, FROM_PREVIOUS(99), &requests[0]);
    CALL(MPI_Cancel, &requests[0]);
    wait_for(&requests[0]);
    CALL(MPI_Waitall, 0, requests, MPI_STATUSES_IGNORE);
}

/* The second type may get the handle of the first; the last send is beyond 32 bits. */
static void derived_types(void)
{
    static const int lengths[] = {2, 3, 1 << 20};
    for (size_t i = 0; i < COUNT_OF(lengths); i++) {
        MPI_Datatype type;
        MPI_Type_vector(2, lengths[i], 2 * lengths[i], MPI_INT, &type);
        MPI_Type_commit(&type);
        MOVE(2L * 5000 * lengths[i], MPI_Send, sent, 5000, type, MPI_PROC_NULL, 0, WORLD);
        MPI_Type_free(&type);
    }
}

#if HAS_MPI_4_CALLS
static void nonblocking_exchanges(void)
{
    MOVE(5, MPI_Isendrecv, sent, 5, MPI_INT, next, 5, FROM_PREVIOUS(5), &requests[0]);
    wait_for(&requests[0]);
    MOVE(6, MPI_Isendrecv_replace, received, 6, MPI_INT, next, 6, previous, 6, WORLD, &requests[0]);
    wait_for(&requests[0]);
    note_received();
}

static void partitions(void)
{
    int last = 3, arrived = 0;
    CALL(MPI_Psend_init, sent, 4, 2, MPI_INT, next, 0, WORLD, MPI_INFO_NULL, &requests[0]);
    CALL(MPI_Precv_init, received, 4, 2, MPI_INT, previous, 0, WORLD, MPI_INFO_NULL, &requests[1]);
    EXPECT_AS("MPI_Startall", 4 * 16, MPI_Startall, 2, requests);
    CALL(MPI_Pready, 0, requests[0]);
    CALL(MPI_Pready_range, 1, 2, requests[0]);
    CALL(MPI_Pready_list, 1, &last, requests[0]);
    while (!arrived)
        CALL(MPI_Parrived, requests[1], 0, &arrived);
    CALL(MPI_Waitall, 2, requests, MPI_STATUSES_IGNORE);
    CALL(MPI_Request_free, &requests[0]);
    CALL(MPI_Request_free, &requests[1]);
    note_received();
}
#endif

/* Neither succeeds in the program's sight, and each takes a message. */
static void freed_and_truncated_receives(void)
{
    static int unseen;
    MOVE(1, MPI_Irecv, &unseen, 1, MPI_INT, previous, 900, WORLD, &requests[0]);
    CALL(MPI_Request_free, &requests[0]);
    MOVE(1, MPI_Ssend, sent, 1, MPI_INT, next, 900, WORLD);

    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
    MOVE(2, MPI_Isend, sent, 2, MPI_INT, next, 901, WORLD, &requests[0]);
    fputs("MPI_Recv 4\n", expected);
    REQUIRE(MPI_Recv(received, 1, MPI_INT, previous, 901, WORLD, MPI_STATUS_IGNORE) != MPI_SUCCESS);
    wait_for(&requests[0]);
    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_ARE_FATAL);
}

int main(void)
{
    start();
    sends();
    receives();
    probes();
    completions();
    derived_types();
    freed_and_truncated_receives();
#if HAS_MPI_4_CALLS
    nonblocking_exchanges();
    partitions();
#endif
    return finish();
}
