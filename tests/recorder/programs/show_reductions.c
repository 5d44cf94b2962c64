/* Prints the reductions in a record, one a line:
 * POSITION INPUTS -> RESULTS same INPUTS RESULTS [gave|got NUMBER at POSITION] */
#include <inttypes.h>
#include <stdio.h>

#include "plugin/record/format_reductions.h"

static void show_side(const double *numbers, int count)
{
    for (int i = 0; i < count; i++)
        printf(" %g", numbers[i]);
}

static void show(const struct record_reduction *entry)
{
    printf("%" PRIu64, entry->position);
    show_side(entry->inputs, entry->flags & RECORD_REDUCTION_HAS_INPUTS ? entry->count : 0);
    printf(" ->");
    show_side(entry->results, entry->flags & RECORD_REDUCTION_HAS_RESULTS ? entry->count : 0);
    printf(" same %u %u", entry->same_inputs, entry->same_results);
    if (entry->bad_position)
        printf(" %s %g at %" PRIu64, entry->flags & RECORD_REDUCTION_GAVE_BAD ? "gave" : "got",
               entry->bad_number, entry->bad_position);
    puts(entry->flags & RECORD_REDUCTION_IS_PENDING ? " pending" : "");
}

int main(int argc, char **argv)
{
    static uint64_t words[1 << 20];
    FILE *file = argc == 2 ? fopen(argv[1], "r") : NULL;
    if (!file || !fread(words, 1, sizeof words, file))
        return 1;
    const char *record = (const char *)words;
    const struct record_header *header = (const void *)record;
    const struct record_section *section;
    for (uint32_t at = header->header_size; at < header->used; at += section->size) {
        section = (const void *)(record + at);
        const struct record_reduction *entry = (const void *)(section + 1);
        for (size_t i = 0; section->type == RECORD_REDUCTIONS && i < section->size / sizeof *entry;
             i++)
            if (entry[i].path)
                show(&entry[i]);
    }
    return fclose(file);
}
