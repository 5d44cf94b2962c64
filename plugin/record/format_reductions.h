/* The numbers in small reductions. Part of the record format: see format.h. */
#ifndef ODDRANK_RECORD_FORMAT_REDUCTIONS_H
#define ODDRANK_RECORD_FORMAT_REDUCTIONS_H

#include "plugin/record/format.h"

enum { RECORD_REDUCED_NUMBERS = 4 };

enum record_reduction_flag {
    RECORD_REDUCTION_HAS_INPUTS = 1U << 0,
    RECORD_REDUCTION_HAS_RESULTS = 1U << 1,
    RECORD_REDUCTION_IS_REAL = 1U << 2,    /* else the numbers were integers or truth values */
    RECORD_REDUCTION_GAVE_BAD = 1U << 3,   /* `bad_number` was among its own inputs */
    RECORD_REDUCTION_IS_PENDING = 1U << 4, /* it has not ended: the results are of the one before */
    RECORD_REDUCTION_IS_CUT = 1U << 5,     /* it had more numbers, which count but are not kept */
};

/* The latest call of one path on one communicator. A complex number counts as two, and so does a
 * value with its index. */
struct record_reduction {
    record_ref path;
    uint8_t operation; /* enum record_operation */
    uint8_t count;     /* of numbers */
    uint16_t flags;
    uint64_t communicator; /* its id */
    uint64_t position;     /* among the collectives on it; for a persistent one, of its making */
    uint32_t same_inputs;  /* how many calls in a row, before it, had the same */
    uint32_t same_results;
    double inputs[RECORD_REDUCED_NUMBERS];
    double results[RECORD_REDUCED_NUMBERS];

    /* The first call with a NaN on either side, or else with an infinity; 0 if there was none. */
    uint64_t bad_position;
    record_ticks bad_when;
    double bad_number;

    record_ticks inputs_since; /* the start of the first call in the row that had these inputs */
};

#endif
