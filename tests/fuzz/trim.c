/* trim RECORD: writes the same record without the room that is not in use, which a fuzzer would
 * spend its time on. References are offsets, so a section's empty end stays, as a section of a type
 * that readers skip. */
#include <glib.h>
#include <stdio.h>

#include "plugin/record/format.h"

/* Returns where the part in use ends. */
static uint32_t trim_section(char *bytes, uint32_t start)
{
    struct record_section *section = (void *)(bytes + start);
    uint32_t end = start + section->size, used = start + sizeof *section;
    for (uint32_t at = used; at + section->entry_size <= end; at += section->entry_size)
        if (*(const uint32_t *)(bytes + at))
            used = at + section->entry_size;
    if (used < end) {
        *(struct record_section *)(bytes + used) =
            (struct record_section){.type = UINT16_MAX, .size = end - used};
        section->size = used - start;
    }
    return used;
}

int main(int argc, char **argv)
{
    g_autofree char *bytes = NULL;
    if (argc != 2 || !g_file_get_contents(argv[1], &bytes, NULL, NULL))
        return 2;
    struct record_header *header = (void *)bytes;
    uint32_t used = header->header_size;
    for (uint32_t start = used, next; start < header->used; start = next) {
        next = start + ((const struct record_section *)(bytes + start))->size;
        used = trim_section(bytes, start);
    }
    header->used = used;
    return fwrite(bytes, used, 1, stdout) != 1;
}
