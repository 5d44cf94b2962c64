/* Finds the loops in a binary's machine code. Each function is looked at once, when it is needed.
 */
#ifndef ODDRANK_GRAPHS_SYMBOLS_LOOPS_H
#define ODDRANK_GRAPHS_SYMBOLS_LOOPS_H

#include "graphs/symbols/machine_code.h"

typedef struct loop_finder loop_finder;

/* Takes `code`. */
loop_finder *loop_finder_new(machine_code *code);
void loop_finder_free(loop_finder *finder);

/* The branch that decides whether the innermost loop around an address goes on; 0 if the address is
 * in no loop of its function. */
uint64_t loop_finder_branch(loop_finder *finder, uint64_t address);

#endif
