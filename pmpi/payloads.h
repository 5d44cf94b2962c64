/* The data that a call gives and takes. Only arguments that MPI calls significant on this rank are
 * read. Callers hold library_lock(). */
#ifndef ODDRANK_PMPI_PAYLOADS_H
#define ODDRANK_PMPI_PAYLOADS_H

#include "pmpi/call.h"
#include "pmpi/layouts.h"

struct block {
    uintptr_t address;
    int64_t count;
    struct layout *layout;
};

/* It needs none of the call's arrays or types later. A zeroed one does not exist. */
struct payload {
    bool exists;
    bool is_lost;  /* a type could not be followed, or there was no memory */
    bool is_shown; /* MPI does not read it, so nothing but us would fault on it */
    size_t block_count;
    struct block *blocks;
};

/* For a message or a collective with a datatype. Both payloads start zeroed. */
void payloads_find(const struct call *call, struct payload *given, struct payload *taken);

/* For one buffer. */
void payload_set(struct payload *payload, uintptr_t address, int64_t count, MPI_Datatype type);

void payload_clear(struct payload *payload);

/* How many ranks give input to a collective. */
int payloads_giver_count(const struct call *call);

#endif
