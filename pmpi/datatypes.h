/* The size, bounds and type signature of each datatype, worked out when it is first used. */
#ifndef ODDRANK_PMPI_DATATYPES_H
#define ODDRANK_PMPI_DATATYPES_H

#include "plugin/record/format_messages.h"
#include "pmpi/layouts.h"

struct datatype {
    uint64_t key; /* 0 in a free slot */
    uint64_t size;
    struct record_signature signature;
    uint32_t hash; /* of the signature */
    bool has_gaps; /* within an item */
    bool is_dense; /* any number of items fill the bytes from the buffer's address on */
    bool has_asked_layout;
    MPI_Count lowest, span, extent;
    struct layout *layout; /* once it has been asked for; NULL if the type cannot be followed */
};

/* A type lies in one of the DATATYPE_REACH slots from its home on. */
enum { DATATYPE_HOME_BITS = 10, DATATYPE_REACH = 8 };

extern struct datatype datatypes[(1 << DATATYPE_HOME_BITS) + DATATYPE_REACH];
extern struct datatype no_datatype;

static inline struct datatype *datatype_home(MPI_Datatype type)
{
    return &datatypes[HANDLE_KEY(type) * UINT64_C(0x9e3779b97f4a7c15) >> (64 - DATATYPE_HOME_BITS)];
}

struct datatype *datatype_search(MPI_Datatype type);

/* Of `count` items. Without any, or of an invalid type, it has no size and matches anything.
 * The caller holds library_lock(), and the result is valid until the next call. */
static inline struct datatype *datatype_of(int64_t count, MPI_Datatype type)
{
    if (UNLIKELY(count <= 0) || UNLIKELY(!type))
        return &no_datatype;
    struct datatype *home = datatype_home(type);
    return LIKELY(GLANCE(home->key) == HANDLE_KEY(type)) ? home : datatype_search(type);
}

/* Before the type is freed, as its handle may come back as another's. Takes no lock. */
void datatype_forget(MPI_Datatype type);

#endif
