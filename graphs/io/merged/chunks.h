/* The outer layer of a merged profile: a header, and chunks that all cores compress or expand. */
#ifndef ODDRANK_IO_MERGED_CHUNKS_H
#define ODDRANK_IO_MERGED_CHUNKS_H

#include <glib.h>
#include <stdbool.h>
#include <stdio.h>

#include "graphs/base/error.h"
#include "graphs/io/merged/sections.h"

/* "NAME: damaged: CAUSE; ...". Always FALSE. */
#define merged_damaged(name, error, cause)                                                         \
    graphs_fail(error, GRAPHS_ERROR_DAMAGED, "%s: damaged: %s; copy or merge it again", name, cause)

typedef struct chunk_writer chunk_writer;

/* Writes the header. The stream stays the caller's, who checks it for errors. */
chunk_writer *chunk_writer_new(FILE *stream);

/* Takes `sections`, of at most MERGED_CHUNK_LIMIT bytes. */
void chunk_writer_add(chunk_writer *writer, GString *sections);

/* Writes what is still under way. */
void chunk_writer_close(chunk_writer *writer);

typedef struct chunk_reader chunk_reader;

/* Takes a stream that can seek, and checks the header. `name` must outlive the reader. */
chunk_reader *chunk_reader_new(FILE *stream, const char *name, GError **error);
void chunk_reader_free(chunk_reader *reader);

/* Works on a section, mostly in the thread that has expanded it. NULL leaves the section as it is.
 */
struct chunk_digester {
    void *(*digest)(const void *context, uint32_t version, const struct section *section);
    GDestroyNotify free;
    const void *context;
};

/* Before the first section is read. */
void chunk_reader_digest(chunk_reader *reader, struct chunk_digester digester);

/* The next section, which lasts until the call after. If it has a digest, that is the caller's, and
 * its entries may be gone. The end of the file is an error, as the caller stops at MERGED_END. */
gboolean chunk_reader_next(chunk_reader *reader, struct section *section, void **digest,
                           GError **error);

/* How much of the file was handed out, from 0 to 1. It is 1 only at the very end. */
double chunk_reader_share(const chunk_reader *reader);

#endif
