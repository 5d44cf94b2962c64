#include <inttypes.h>
#include <string.h>

#include "graphs/export/rows.h"

/* Readers take a line that starts with "#" for a comment, trim blanks, and take a number at the end
 * of a stack for the first of two counts. */
static void write_stack(FILE *stream, const char *stack)
{
    const char *blank = strrchr(stack, ' ');
    bool ends_in_number = blank && !blank[1 + strspn(blank + 1, "0123456789.")];
    if (*stack == '#' || *stack == ' ')
        fprintf(stream, "\\x%02x", *stack++);
    if (ends_in_number && blank >= stack) {
        fprintf(stream, "%.*s\\x20", (int)(blank - stack), stack);
        stack = blank + 1;
    }
    fputs(stack, stream);
}

gboolean export_folded(const struct export_request *request, FILE *stream, GError **error)
{
    g_autoptr(stack_names) stacks = stack_names_new(request->job, request->nodes);
    g_autoptr(GPtrArray) rows = export_rows(request, stacks, request->metric, false, error);
    for (guint i = 0; rows && i < rows->len; i++) {
        const struct export_row *row = rows->pdata[i];
        if (row->values.total <= 0)
            continue;
        write_stack(stream, stack_names_spell(stacks, row->path));
        fprintf(stream, " %" PRId64 "\n", row->values.total);
    }
    return rows != NULL;
}
