/* Jobs that are spawned or connected share their progress, without a message. On each side one
 * rank keeps a file in the output folder that says when its job last made progress. It passes on
 * what it learns from other links, so chains of jobs work too. */
#ifndef ODDRANK_RUNTIME_LINKS_H
#define ODDRANK_RUNTIME_LINKS_H

#include <stdbool.h>
#include <stdint.h>

enum link_side { LINK_HOST, LINK_GUEST };

struct link;

/* The key that a job has in common with those that it spawns. */
uint64_t links_family_key(void);

/* Both sides give the same key. For one thread at a time. The link is held once. */
struct link *link_open(uint64_t key, enum link_side side);

/* For each communicator that leads to the other side. These take NULL. */
void link_hold(struct link *link);

/* Unless it was disconnected, MPI_Finalize may still wait for the other side. */
void link_release(struct link *link, bool is_disconnected);

/* For the watchdog. True if a linked job or, in a linked rank, its own job has made progress. */
bool links_exchange(bool has_worked, uint64_t timeout_ns);

#endif
