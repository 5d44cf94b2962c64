/* How often each instruction of a function ran, on all ranks together. */
#ifndef ODDRANK_FUNCTIONS_FLOW_H
#define ODDRANK_FUNCTIONS_FLOW_H

#include "graphs/analysis/functions/code.h"

/* For flow_count() alone. */
GArray *flow_counts(const struct function_row *row);
uint64_t flow_count(const GArray *counts, uint64_t address);

struct counted_step {
    struct step step;
    uint64_t count;
};

/* An array of struct counted_step by rising address, with those that never ran. It leaves out the
 * padding between them. */
GArray *flow_steps(const struct function_row *row, const machine_code *code);

#endif
