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

typedef struct function_source {
    char *path;
    const char *doubt; /* why the text is missing or may be wrong; else NULL */
    GArray *lines;
} function_source;

function_source *function_source_read(const profile *job, const struct function_row *row,
                                      GError **error);
void function_source_free(function_source *source);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(function_source, function_source_free)

#endif
