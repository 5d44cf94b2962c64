/* The part of the record format that `--watch sharing` writes. Include format.h instead. */
#ifndef ODDRANK_RECORD_FORMAT_SHARING_H
#define ODDRANK_RECORD_FORMAT_SHARING_H

#define RECORD_SHARER_LIMIT 512

/* A thread that was sampled. The main thread is always one. */
struct record_sharer {
    uint32_t number; /* from 1 to RECORD_SHARER_LIMIT */
    int32_t tid;     /* 0 in the last, which stands for all further threads */
    char name[16];
};

/* What a thread did to a cache line that another had stored to. The bits make a kind. */
enum record_sharing_bit {
    RECORD_SHARING_WRITES = 1U << 0, /* it stored too; else it loaded */
    RECORD_SHARING_FALSE = 1U << 1,  /* it touched none of the stored bytes */
    RECORD_SHARING_KINDS = 4,
};

/* A cell of the matrices. Cells of the same two sharers add up. */
struct record_exchange {
    uint32_t writer; /* a sharer's number */
    uint32_t accessor;
    uint64_t volumes_ns[RECORD_SHARING_KINDS];
};

/* Where an access went. */
struct record_datum {
    uint32_t memory; /* enum record_memory; 0 if unknown */
    record_ref
        path; /* what allocated a heap block, or a global's frame of kind RECORD_FRAME_DATA */
    uint64_t offset; /* from the block's start, or from that frame's address */
    uint64_t size;   /* of a heap block */
};

/* How the data around a line is divided. A thread's part is what it stores in and near the line. */
struct record_layout {
    _Alignas(8) uint8_t is_known;
    uint8_t in_line;  /* where in the line the store went */
    uint16_t in_part; /* and where in its thread's part, if there is a stride */
    uint16_t width;   /* of the narrower of the two parts; 0 if unknown */
    uint16_t stride;  /* between the parts, if the same code stores both alike; else 0 */
};

/* Samples are dealt at random into batches, whose scatter gives the margins. */
#define RECORD_SHARING_BATCHES 16
#define RECORD_SHARING_GRAINS 256 /* to a sample */

/* How closely a rank was looked at. It has one. */
struct record_sharing_effort {
    uint32_t is_known;
    uint32_t reserved;
    uint64_t period_ns;
    uint64_t samples[RECORD_SHARING_BATCHES];
    uint64_t watched;         /* the grains that the watches of lines stood for, */
    uint64_t watched_squares; /* and the sum of their squares */
};

/* A store, and another thread's access to its cache line. */
struct record_conflict {
    record_ref store;
    record_ref access;
    uint32_t kind;
    uint32_t in_two_blocks; /* 1 if the two went to different heap blocks */
    struct record_datum stored;
    struct record_datum accessed;
    uint64_t volume_ns;
    uint64_t sightings;
    uint64_t sharers[RECORD_SHARER_LIMIT / 64]; /* bit n - 1 for number n */
    struct record_layout layout;                /* at the most telling of the latest sightings */
    uint64_t loop_ns;                           /* the CPU time of the loops that touch the line */
    uint32_t grains[RECORD_SHARING_BATCHES];    /* the volume in each batch */
};

#endif
