/* What a rank has begun with others, beyond single calls. Part of the record format: see format.h.
 */
#ifndef ODDRANK_RECORD_FORMAT_EPOCHS_H
#define ODDRANK_RECORD_FORMAT_EPOCHS_H

#include "plugin/record/format.h"

/* The root of a collective on an intercommunicator, as a call's `destination`. */
enum record_root_value {
    RECORD_ROOT_HERE = -3,   /* MPI_ROOT */
    RECORD_ROOT_BESIDE = -4, /* MPI_PROC_NULL */
};

enum record_epoch_kind {
    RECORD_EPOCH_WINDOW = 1, /* `size` and `unit` of this rank's part */
    RECORD_EPOCH_LOCK,       /* on the peer, or on RECORD_ANY; open while `begun` exceeds `ended` */
    RECORD_EPOCH_ACCESS,     /* counts MPI_Win_start and MPI_Win_complete towards the peer */
    RECORD_EPOCH_EXPOSURE,   /* counts MPI_Win_post and MPI_Win_wait towards the peer */
    RECORD_EPOCH_LATEST,     /* `displacement` and `bytes` of the latest access to a window */
    RECORD_EPOCH_FURTHEST,   /* the same of the one that reached furthest */
    RECORD_EPOCH_STARTS,     /* `begun` counts the starts of a persistent collective */
    RECORD_EPOCH_PARTITIONS, /* of a send to the peer: how many are `ready` since its start */
    RECORD_EPOCH_SPIN,       /* a row of `calls` that only look, and has `lasted_ns`: see below */
};

/* In place of a spin's flags: what its most telling call does, from the least telling. `path`,
 * `communicator`, `peer` and `tag` are of that call. */
enum record_spin_kind {
    RECORD_SPIN_ALONE = 1, /* reduces the same numbers, on a communicator of one member */
    RECORD_SPIN_PROBES,    /* finds a message, and leaves it */
    RECORD_SPIN_FLUSHES,
    RECORD_SPIN_LOCKS,
    RECORD_SPIN_SYNCS,
    RECORD_SPIN_READS, /* the same from a window, perhaps with an atomic operation */
};

enum record_epoch_flag {
    RECORD_EPOCH_EXCLUSIVE = 1U << 0,
    RECORD_EPOCH_UNCHECKED = 1U << 1, /* MPI_MODE_NOCHECK: it waits for no one */
    RECORD_EPOCH_GRANTED = 1U << 2,   /* a flush has shown that MPI did not put the lock off */
    RECORD_EPOCH_PARTIAL = 1U << 3,   /* some epochs of this window are not on record */
    RECORD_EPOCH_UNSIZED = 1U << 4,   /* a dynamic window */
    RECORD_EPOCH_STARTED = 1U << 5,   /* a partitioned send */
};

struct record_epoch {
    uint32_t kind;
    uint32_t flags;
    uint64_t communicator; /* or window */
    int32_t peer;          /* a rank of that */
    int32_t tag;           /* of a persistent collective, its call's `send_tag`: see below */
    record_ref path;       /* of the call that made it, or last opened it */
    uint32_t reserved;
    union {
        uint64_t begun, size, displacement, ready, lasted_ns;
    };
    union {
        uint64_t ended, unit, bytes, partitions, calls;
    };
};

/* Members know a persistent collective by the position of the call that made it. */
static inline int32_t record_persistent_tag(uint64_t position)
{
    return (int32_t)(position & INT32_MAX);
}

enum record_join_kind {
    RECORD_JOIN_LEADERS = 1, /* two groups, each through its leader */
    RECORD_JOIN_GROUP,       /* the members of one group */
    RECORD_JOIN_ACCEPT,
    RECORD_JOIN_CONNECT,
};

/* A call in progress that makes a communicator of ranks that need not share one.
 * Ranks are those of the world, or RECORD_NOBODY. */
struct record_join {
    uint32_t kind;
    int32_t tid;
    uint64_t through; /* the id of a leader's peer communicator or a group's parent, or 0 */
    uint64_t name;    /* a hash of the port or the string tag, or 0 */
    int32_t tag;
    int32_t leader;        /* or root */
    int32_t remote_leader; /* known only to the leader */
    int32_t group_size;    /* this and the rest are 0 unless the call takes a group */
    uint64_t group;        /* a hash of its members */
    int32_t previous;      /* this rank's neighbours in it, as in a ring */
    int32_t next;
};

#endif
