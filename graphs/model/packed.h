/* Keeps the large sections of a profile's ranks as patches to a model, mostly in a file, and
 * unpacks them when they are asked for. Once it is settled, any thread may ask. */
#ifndef ODDRANK_MODEL_PACKED_H
#define ODDRANK_MODEL_PACKED_H

#include "graphs/base/arena.h"
#include "graphs/model/rank.h"

typedef struct packed_store packed_store;

packed_store *packed_store_new(void);
void packed_store_free(packed_store *store);

/* For any thread. The result lies in `memory`, and is for packed_store_add(). `size` is that of all
 * entries, and a multiple of 8. */
void *packed_store_pack(packed_store *store, enum record_section_type type, const void *entries,
                        size_t size, struct arena *memory);

/* Returns what stands for the entries from now on. */
void *packed_store_add(packed_store *store, enum record_section_type type, const void *packed);

/* A copy as it is, for reading only, which lasts as long as the store. */
void *packed_store_spill(packed_store *store, enum record_section_type type, const void *entries,
                         size_t size);

/* Ends the adding and spilling. Nothing can be read before. */
void packed_store_settle(packed_store *store);

/* The entries, which last until the thread's outermost skim ends, or else as long as the store. */
void *packed_store_get(packed_store *store, enum record_section_type type, const void *packed);

/* As spill_use(), for a copy that was spilled. */
void packed_store_use(packed_store *store, enum record_section_type type, const void *copy);

#endif
