/* This rank's parts of shared windows. Ranks pass data through them without any call. */
#ifndef ODDRANK_RUNTIME_SEGMENTS_H
#define ODDRANK_RUNTIME_SEGMENTS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct segment;

/* For one thread at a time. NULL, which may be removed too, if there is no room. */
struct segment *segment_add(const void *start, size_t size);
void segment_remove(struct segment *segment);

/* For the watchdog: whether some of their pages differ from what the last call found. */
bool segments_have_changed(void);

/* Of what that compares. */
uint64_t segments_hash(void);

/* The same for all the shared memory that the process has mapped, which takes longer to find. */
bool segments_have_changed_outside_mpi(void);

#endif
