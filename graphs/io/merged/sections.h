/* Puts sections into bytes, and finds them there. */
#ifndef ODDRANK_IO_MERGED_SECTIONS_H
#define ODDRANK_IO_MERGED_SECTIONS_H

#include <glib.h>
#include <stdbool.h>

#include "graphs/base/arena.h"
#include "graphs/io/merged/format.h"

/* Returns the room for its entries. */
char *section_add(GString *bytes, uint16_t type, size_t count, size_t size);

/* These write nothing for nothing. */
void section_put(GString *bytes, uint16_t type, const void *entries, size_t count, size_t size);
void section_put_texts(GString *bytes, uint16_t type, const char *const *texts);

struct section {
    uint16_t type;
    size_t entry_size;
    size_t count;
    const char *entries; /* not aligned */
};

struct section_cursor {
    const char *at;
    size_t left;
};

/* False at the end, and where what is left is no whole section. */
bool section_next(struct section_cursor *cursor, struct section *section);

/* Copies an entry into a struct of `size` bytes, whatever size the writer gave it. */
void section_copy(const struct section *section, size_t index, void *copy, size_t size);

/* Format 1 has bulky sections in planes: the first byte of each entry, then the second, and so on.
 * This gives their entries, for g_free(). */
char *section_join_planes(const struct section *section);

/* A list of the texts, which may be any bytes, and then NULL. */
char **section_texts(const struct section *section, struct arena *memory);

#endif
