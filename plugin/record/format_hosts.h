/* A host file holds the records of the ranks of one host. docs/formats.md has the rules.
 *
 *     header | entry | entry | ... | zstd(dictionary) | zstd(sections) | zstd(sections) | ...
 *
 * Each rank's sections are a frame of their own, so that one rank is read without the others. The
 * dictionary is the start of one rank's sections, and stands for all that the ranks have in common.
 */
#ifndef ODDRANK_RECORD_FORMAT_HOSTS_H
#define ODDRANK_RECORD_FORMAT_HOSTS_H

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "plugin/record/format.h"

#define HOST_MAGIC "\211ODDHST\n"
#define HOST_VERSION 1U
#define HOST_RANK_LIMIT 1024U
#define HOST_DICTIONARY_LIMIT (512U << 10)

struct host_frame {
    uint64_t offset;
    uint32_t stored_size;
    uint32_t size; /* once inflated */
};

struct host_header {
    char magic[RECORD_MAGIC_SIZE];
    uint32_t byte_order;
    uint32_t version;
    uint32_t header_size; /* where the first entry starts */
    uint32_t entry_size;
    uint32_t rank_count;
    uint32_t segment; /* the id plus 1 of the System V memory that it was made from, or 0 */
    struct host_frame dictionary;
};

struct host_entry {
    struct host_frame sections; /* the record from header.header_size to header.used */
    struct record_header header;
};

/* A file is named after the rank that made it and a hash of the host's name, which is not 0.
 * A record of one rank has the hash 0. */
struct file_name {
    int32_t rank;
    uint32_t host;
};

enum { FILE_NAME_SIZE = 32 };

static inline void file_name_write(char text[FILE_NAME_SIZE], struct file_name name)
{
    if (name.host)
        snprintf(text, FILE_NAME_SIZE, "host-%d-%08x.rec", (int)name.rank, (unsigned)name.host);
    else
        snprintf(text, FILE_NAME_SIZE, "rank-%d.rec", (int)name.rank);
}

/* The rank is -1 for any name that the recorder would not give. */
static inline struct file_name file_name_read(const char *text)
{
    const char *dash = strchr(text, '-');
    char *end, expected[FILE_NAME_SIZE];
    struct file_name name = {-1, 0};
    if (!dash)
        return name;
    name.rank = (int32_t)strtoul(dash + 1, &end, 10);
    name.host = *end == '-' ? (uint32_t)strtoul(end + 1, NULL, 16) : 0;
    file_name_write(expected, name);
    return name.rank >= 0 && strcmp(text, expected) == 0 ? name : (struct file_name){-1, 0};
}

#endif
