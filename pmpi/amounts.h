/* How much data a call names. Only arguments that MPI calls significant on this rank are read. */
#ifndef ODDRANK_PMPI_AMOUNTS_H
#define ODDRANK_PMPI_AMOUNTS_H

#include "pmpi/communicators.h"

/* The roles that describe one of a call's two buffers. */
struct side {
    enum role count, counts, type, types;
};

extern const struct side own_side, other_side;

/* Of an array of counts or displacements. */
static inline int64_t amount_entry(word array, int index, bool is_large)
{
    return is_large ? ((const MPI_Count *)array)[index] : ((const int *)array)[index];
}

static inline uint64_t amount_of(int64_t count, MPI_Datatype type)
{
    MPI_Count size = 0;
    if (count > 0 && library_is_type(type))
        mpi.Type_size_x(type, &size);
    return size > 0 ? (uint64_t)count * (uint64_t)size : 0;
}

static inline int64_t amount_count(const struct call *call, enum role role)
{
    return call_is(call, TRAIT_LARGE) ? (int64_t)call_word(call, role) : call_int(call, role);
}

/* For all but collectives. Atomic one-sided calls have no count. */
static inline uint64_t amount_of_call(const struct call *call)
{
    return amount_of(call_has(call, ROLE_COUNT) ? amount_count(call, ROLE_COUNT) : 1,
                     (MPI_Datatype)call_word(call, ROLE_TYPE));
}

struct collective_amount {
    uint64_t bytes;
    uint64_t agreed_bytes; /* or RECORD_SIZES_DIFFER */
};

struct collective_amount amount_of_collective(const struct call *call);

#endif
