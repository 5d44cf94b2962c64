/* Keeps data that no longer changes in a nameless temporary file, of which only the parts that were
 * used last take memory. What cannot be written stays in memory. Not for several threads. */
#ifndef ODDRANK_BASE_SPILL_H
#define ODDRANK_BASE_SPILL_H

#include <stdbool.h>
#include <stddef.h>

typedef struct spill spill;

spill *spill_new(void);
void spill_free(spill *store);

/* A copy for reading only, which keeps its address until spill_free(). It cannot be read before
 * spill_settle(), after which adding is slower. */
void *spill_add(spill *store, const void *data, size_t size);
void spill_settle(spill *store);

struct spill_block {
    char *start;
    size_t size;
    bool is_written;
};

/* The blocks that one thread has read last, of any spills, the latest first. Zeroed at first. */
struct spill_reader {
    struct spill_block recent[16];
};

/* A reader says with one of these that it is about to read a copy, so that others give up their
 * memory. The first needs no spill and thus no lock, and is false if it takes the second. */
bool spill_use_again(struct spill_reader *reader, const void *copy);
void spill_use(struct spill_reader *reader, const spill *store, const void *copy);

#endif
