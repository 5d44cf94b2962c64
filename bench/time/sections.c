/* sections RECORD: prints the bytes of its windows, paces and reductions, the bytes of all of it,
 * the heartbeats in its longest window, and its process's id. */
#include <stdio.h>
#include <string.h>

#include "plugin/record/format_timeline.h"

static uint32_t most_heartbeats(FILE *file, struct record_section section, uint32_t most)
{
    for (uint32_t at = sizeof section; at + section.entry_size <= section.size;
         at += section.entry_size) {
        struct record_window window;
        if (fread(&window, sizeof window, 1, file) == 1 && window.heartbeats > most)
            most = window.heartbeats;
    }
    return most;
}

static int fail(const char *path, const char *cause)
{
    fprintf(stderr, "sections: %s: %s\n", path, cause);
    return 1;
}

int main(int argc, char **argv)
{
    if (argc != 2)
        return fail("usage", "sections RECORD");
    struct record_header header;
    FILE *file = fopen(argv[1], "rb");
    if (!file || fread(&header, sizeof header, 1, file) != 1 ||
        memcmp(header.magic, RECORD_MAGIC, RECORD_MAGIC_SIZE) != 0)
        return fail(argv[1], "cannot be read as a record");
    uint32_t sizes[RECORD_SECTION_TYPES] = {0}, heartbeats = 0;
    struct record_section section;
    for (long at = header.header_size; at < header.used; at += section.size) {
        if (fseek(file, at, SEEK_SET) != 0 || fread(&section, sizeof section, 1, file) != 1 ||
            section.size < sizeof section)
            return fail(argv[1], "a section is damaged");
        if (section.type < RECORD_SECTION_TYPES)
            sizes[section.type] += section.size;
        if (section.type == RECORD_WINDOWS && section.entry_size == sizeof(struct record_window))
            heartbeats = most_heartbeats(file, section, heartbeats);
    }
    printf("%u %u %u %u %u %d\n", sizes[RECORD_WINDOWS], sizes[RECORD_PACES],
           sizes[RECORD_REDUCTIONS], header.used, heartbeats, header.pid);
    return 0;
}
