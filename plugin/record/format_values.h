/* The part of the record format that ODDRANK_VALUES adds. Include format.h instead.
 * A rank numbers its calls that carry data from 1, in the order in which it makes them. */
#ifndef ODDRANK_RECORD_FORMAT_VALUES_H
#define ODDRANK_RECORD_FORMAT_VALUES_H

/* A record has one of these, if it has any of the others. */
struct record_fingerprinting {
    uint32_t capacity;   /* about how many fingerprints the log has room for */
    uint32_t is_full;    /* the log has turned one away, and all after it */
    uint64_t first_call; /* the range of calls that the log is for */
    uint64_t last_call;
    uint64_t calls;
    uint64_t unreadable; /* buffers that the host could not read */
    uint64_t unfollowed; /* one-sided and file transfers, and those that the recorder lost */
};

enum record_fingerprint_role {
    RECORD_SENT = 1, /* a message, or the input to a collective */
    RECORD_RECEIVED, /* a message, or a collective's result */
    RECORD_SHOWN,    /* given to oddrank_value */
};

enum record_fingerprint_flag {
    RECORD_OF_COLLECTIVE = 1U << 0,
    RECORD_OF_REDUCTION = 1U << 1,
    RECORD_OF_WILDCARD = 1U << 2, /* the receive, or a probe before it, left source or tag open */
    RECORD_UNREAD = 1U << 3,      /* only the size is known */
    RECORD_HAS_NAN = 1U << 4,
    RECORD_HAS_INFINITY = 1U << 5,
    RECORD_OF_FLOATS = 1U << 6, /* its numbers are of single precision */
    RECORD_HAS_CHECKSUMS = 1U << 7,
};

#define RECORD_OWN_NUMBERS 2
#define RECORD_KEPT_NUMBERS 16

/* The data of one call, in one direction. The log has them in the order in which the program gave
 * or got the data. RECORD_NON_FINITE has the first of each direction with a NaN, and with an
 * infinity, in the same order. */
struct record_fingerprint {
    uint16_t role;
    uint16_t flags;
    record_ref path; /* of the call that named the buffer */
    uint64_t call;
    uint64_t communicator; /* its id; for RECORD_SHOWN, a hash of the tag */
    /* A collective's place on its communicator. Else it counts from 1 those of the same role,
     * communicator, peer and tag, and is 0 if there were too many such counts. */
    uint64_t position;
    /* A world rank. In a collective's input its operation, and in its result how many gave input.
     */
    int32_t peer;
    int32_t tag; /* counts the starts of a persistent collective */
    uint64_t bytes;
    uint64_t hash;           /* of all the data, without gaps and padding */
    uint32_t other_hash;     /* of all but the floating-point numbers */
    uint32_t epoch;          /* how many collectives the rank had entered on MPI_COMM_WORLD */
    uint32_t number_count;   /* of floating-point numbers; stops at UINT32_MAX */
    record_ref more_numbers; /* all of them, if there are too many for `numbers` and they fit */
    /* Up to RECORD_OWN_NUMBERS numbers; of more, their sum and the sum of their magnitudes. */
    double numbers[RECORD_OWN_NUMBERS];
    /* The exclusive or and the sum of the data's 32-bit words. Unlike a hash, they show whether
     * just one bit has changed. */
    uint32_t parity, checksum;
};

struct record_numbers {
    uint32_t count;
    uint32_t reserved;
    double numbers[RECORD_KEPT_NUMBERS];
};

/* Stands for consecutive calls, whether the log has them or not. Stored in rising order. */
struct record_stretch {
    uint32_t length;       /* in calls */
    uint32_t fingerprints; /* how many were added so far */
    uint64_t first_call;
    uint64_t given; /* hashes that do not depend on the order of completion */
    uint64_t received;
};

#endif
