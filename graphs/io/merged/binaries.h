/* The files that the views of a function profile decode, kept inside a merged profile. */
#ifndef ODDRANK_IO_MERGED_BINARIES_H
#define ODDRANK_IO_MERGED_BINARIES_H

#include "graphs/io/merged/chunks.h"
#include "graphs/model/rank.h"

typedef struct binaries binaries;

/* A build's code, and its debug information if that is in another file. */
enum binary_role { BINARY_CODE, BINARY_NAMES };

binaries *binaries_new(void);
void binaries_free(binaries *kept);
bool binaries_is_empty(const binaries *kept);

/* Adds those in which the functions lie, but for the system's. Any other that is left out gets a
 * line in `notes`. */
void binaries_collect(binaries *kept, const struct profile_functions *functions, const char *folder,
                      GPtrArray *notes);

void binaries_write(const binaries *kept, chunk_writer *chunks);

/* Takes a copy of a section's bytes. False if they make no sense. */
bool binaries_read(binaries *kept, const char *content, size_t size);

/* A new descriptor of a file in memory, or -1 if there is none. */
int binaries_open(const binaries *kept, enum binary_role role, const struct record_module *module,
                  const char *path);

#endif
