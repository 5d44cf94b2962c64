/* Finds the binary that a function lies in. */
#ifndef ODDRANK_FUNCTIONS_CODE_H
#define ODDRANK_FUNCTIONS_CODE_H

#include "graphs/analysis/functions/table.h"
#include "graphs/symbols/machine_code.h"

/* Fails unless the very build that ran is found. It lives as long as the table. */
const machine_code *function_code(const function_table *table, const struct function_row *row,
                                  GError **error);

#endif
