/* RECORD_BLOCKERS: what a thread that was sighted asleep outside MPI waits for. */
#ifndef ODDRANK_RECORD_FORMAT_BLOCKERS_H
#define ODDRANK_RECORD_FORMAT_BLOCKERS_H

#include "plugin/record/format.h"

enum record_blocker_kind {
    RECORD_BLOCKER_NONE,

    /* These have an `object`, and perhaps its `name`. */
    RECORD_BLOCKER_OPEN,
    RECORD_BLOCKER_READ,      /* `holder` is a child process at the other end of a pipe */
    RECORD_BLOCKER_WRITE,     /* likewise */
    RECORD_BLOCKER_FILE_LOCK, /* `holder` is a process */
    RECORD_BLOCKER_ACCEPT,    /* `name` is the socket's own address, and not its peer's */
    RECORD_BLOCKER_CONNECT,

    RECORD_BLOCKER_POLL,  /* `amount` counts the descriptors, if that is known */
    RECORD_BLOCKER_CHILD, /* `holder` is the process */
    RECORD_BLOCKER_SLEEP, /* `amount` is its length in nanoseconds, if that is known */
    RECORD_BLOCKER_SIGNAL,

    /* These are told by the shape of a futex. `amount` is its address, and `holder` a thread. */
    RECORD_BLOCKER_MUTEX,
    RECORD_BLOCKER_RWLOCK, /* no holder is known while readers have it */
    RECORD_BLOCKER_JOIN,
    RECORD_BLOCKER_SEMAPHORE,
    RECORD_BLOCKER_OPENMP_LOCK,     /* if the thread is in the OpenMP runtime */
    RECORD_BLOCKER_OPENMP_CRITICAL, /* likewise */
    RECORD_BLOCKER_GIL, /* Python's; it is steady if it has not changed hands since the last look */
};

enum record_blocker_object {
    RECORD_OBJECT_UNKNOWN,
    RECORD_OBJECT_FILE,
    RECORD_OBJECT_FIFO,
    RECORD_OBJECT_PIPE,
    RECORD_OBJECT_SOCKET,
    RECORD_OBJECT_STDIN,
    RECORD_OBJECT_STDOUT,
    RECORD_OBJECT_STDERR,
};

enum record_blocker_flag {
    RECORD_BLOCKER_STEADY = 1U << 0,   /* it did not run while all other threads were looked at */
    RECORD_BLOCKER_TIMED = 1U << 1,    /* the wait for a futex has a time limit */
    RECORD_BLOCKER_REPEATED = 1U << 2, /* it has run since the last look, and is back here */
    RECORD_BLOCKER_WRITING = 1U << 3,  /* it opens for writing */
    RECORD_BLOCKER_ORPHANED = 1U << 4, /* the thread that holds the lock has exited */
    RECORD_BLOCKER_FOREIGN = 1U << 5,  /* that thread is of another process */
    /* The function of the second frame has ended in a jump, and is shown at its call before. */
    RECORD_BLOCKER_JUMPED = 1U << 6,
};

/* It goes with the sighting that has the same `tid` and `path`. */
struct record_blocker {
    uint32_t kind;
    int32_t tid;
    record_ref path;
    uint32_t flags;
    uint32_t object;
    int32_t holder; /* 0 if unknown */
    uint64_t amount;
    char holder_name[16]; /* of a process */
    char name[152];       /* a longer one loses its start to "..." */
};

#endif
