/* The files that the views of a function profile decode, kept inside a merged profile. */
#ifndef ODDRANK_SYMBOLS_BINARIES_H
#define ODDRANK_SYMBOLS_BINARIES_H

#include <glib.h>
#include <stdbool.h>

#include "plugin/record/format.h"

typedef struct binaries binaries;

/* A build's code, and its debug information if that is in another file. */
enum binary_role { BINARY_CODE, BINARY_NAMES };

binaries *binaries_new(void);
void binaries_free(binaries *kept);
bool binaries_is_empty(const binaries *kept);

/* Adds a module's files, unless it is the system's. One that is left out gets a line in `notes`. */
void binaries_collect(binaries *kept, const struct record_module *module, const char *path,
                      const char *folder, GPtrArray *notes);

/* A key is "code BUILD" or "names BUILD". Of two files under one key, the larger is kept. */
void binaries_add(binaries *kept, const char *key, GBytes *bytes);

/* Visits each key with its GBytes, in the order of the keys. */
void binaries_foreach(const binaries *kept, GTraverseFunc visit, void *context);

/* A new descriptor of a file in memory, or -1 if there is none. */
int binaries_open(const binaries *kept, enum binary_role role, const struct record_module *module,
                  const char *path);

#endif
