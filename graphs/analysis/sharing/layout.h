/* Why an object's threads meet in a cache line, although they use different bytes. */
#ifndef ODDRANK_SHARING_LAYOUT_H
#define ODDRANK_SHARING_LAYOUT_H

#include "graphs/analysis/sharing/sharing.h"

enum layout_fault {
    LAYOUT_UNPADDED,    /* each thread has a part, which is not known to fill whole lines */
    LAYOUT_MISALIGNED,  /* the parts would fill whole lines, if they started with one */
    LAYOUT_FIELDS,      /* different code uses the two places */
    LAYOUT_INTERLEAVED, /* the threads meet in far more lines than their parts could have ends */
};

struct layout {
    enum layout_fault fault;
    uint64_t offsets[2]; /* of two fields, the lower first */

    /* Of misaligned parts. Their holder is the global or the heap block. */
    unsigned stride; /* 0 if unknown */
    unsigned shift;  /* how far into a line they start */
    bool is_holder_aligned;
    bool is_inset; /* they do not start at a multiple of a line within the holder */
};

struct layout layout_of(const profile *job, const struct shared_object *object);

/* "unpadded", "misaligned", "fields" or "interleaved". */
const char *layout_name(enum layout_fault fault);

#endif
