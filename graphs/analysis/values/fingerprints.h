/* Questions about one fingerprint. The caller frees each text. */
#ifndef ODDRANK_VALUES_FINGERPRINTS_H
#define ODDRANK_VALUES_FINGERPRINTS_H

#include "graphs/model/profile.h"

static inline bool fingerprint_is_received(const struct record_fingerprint *print)
{
    return print->role == RECORD_RECEIVED;
}

static inline bool fingerprint_is_collective(const struct record_fingerprint *print)
{
    return print->flags & RECORD_OF_COLLECTIVE;
}

static inline bool fingerprint_is_message(const struct record_fingerprint *print)
{
    return !fingerprint_is_collective(print) && print->role != RECORD_SHOWN;
}

/* Whether it has a NaN or an infinity where the `good` one has none. */
static inline bool fingerprint_is_spoilt(const struct record_fingerprint *print,
                                         const struct record_fingerprint *good)
{
    return print->flags & ~good->flags & (RECORD_HAS_NAN | RECORD_HAS_INFINITY);
}

/* Whether the data of the two differs in just one bit, as far as their checksums can tell. */
bool fingerprint_is_flipped(const struct record_fingerprint *print,
                            const struct record_fingerprint *good);

/* Its `number_count` numbers; NULL if it has none, or only their sums. */
const double *fingerprint_numbers(const struct profile_rank *rank,
                                  const struct record_fingerprint *print);

/* Orders those of different ranks without a clock. */
int fingerprint_compare_age(const struct record_fingerprint *a, const struct record_fingerprint *b);

/* "input to MPI_Allreduce #412", "MPI_Send #7 to rank 4 (tag 2)". */
char *fingerprint_describe(const profile *job, const struct record_fingerprint *print);

/* The same with " in flux (flux.f90:88)". */
char *fingerprint_describe_site(const profile *job, const struct record_fingerprint *print);

/* With the fewest digits that tell it from every other number of its precision. */
char *fingerprint_format_number(const struct record_fingerprint *print, double number);

/* Whether any rank was recorded with ODDRANK_VALUES. */
bool fingerprints_exist(const profile *job);

/* The counts of all ranks, summed. `full` gets the ranks whose log is full, and may be NULL. */
struct record_fingerprinting fingerprints_total(const profile *job, rankset *full);

#endif
