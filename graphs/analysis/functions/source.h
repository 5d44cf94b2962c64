/* A function's source, with the instructions that each line ran. */
#ifndef ODDRANK_FUNCTIONS_SOURCE_H
#define ODDRANK_FUNCTIONS_SOURCE_H

#include "graphs/analysis/functions/table.h"

struct source_line {
    uint32_t number;
    bool has_code;
    uint64_t instructions; /* with those of what was inlined there */
    char *text;            /* valid UTF-8; NULL if the file lacks it */
};

/* Of struct source_line. `*doubt` says why their text is missing or may be wrong, or is NULL. */
GArray *function_source_read(const function_table *table, const struct function_row *row,
                             const char **doubt, GError **error);

#endif
