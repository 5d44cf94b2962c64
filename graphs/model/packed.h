/* Keeps the large sections of a profile's ranks as differences from a model, mostly in a file, and
 * unpacks them when they are asked for. Once all are added, any thread may ask. */
#ifndef ODDRANK_MODEL_PACKED_H
#define ODDRANK_MODEL_PACKED_H

#include "graphs/model/rank.h"

typedef struct packed_store packed_store;

packed_store *packed_store_new(void);
void packed_store_free(packed_store *store);

/* Returns what stands for the entries from now on. `size` is that of all, and a multiple of 8. */
void *packed_store_add(packed_store *store, enum record_section_type type, const void *entries,
                       size_t size);

/* The entries, which last until the thread's outermost skim ends, or else as long as the store. */
void *packed_store_get(packed_store *store, enum record_section_type type, const void *packed);

/* A copy as it is, for reading only, which lasts as long as the store. */
void *packed_store_spill(packed_store *store, enum record_section_type type, const void *entries,
                         size_t size);

/* As spill_use(), for such a copy. */
void packed_store_use(packed_store *store, enum record_section_type type, const void *copy);

#endif
