/* Shared by the files of the synthetic library only. */
#ifndef ODDRANK_TESTS_SYNTHETIC_STATE_H
#define ODDRANK_TESTS_SYNTHETIC_STATE_H

#include "graphs/symbols/name_table.h"
#include "tests/io/synthetic.h"

struct synthetic_job {
    char *folder;
    bool is_temporary;
    int world_size;
    name_table *names;
    GHashTable *addresses; /* a frame's text -> its address */
};

struct synthetic_rank {
    synthetic_job *job;
    struct record_header *header;
    record_ticks now;
    uint32_t metric_count;
    struct record_thread *thread;
    struct record_communicator *world;
    GPtrArray *threads;
    GHashTable *known;  /* a path, `!module` or `"text` -> its reference */
    GHashTable *values; /* a pair of thread and path -> struct record_values */
    GHashTable *peers;  /* a pair of thread and rank -> struct record_peer */
};

void *synthetic_entry(const synthetic_rank *rank, record_ref reference);

/* Without a last call that was marked as not having returned. */
uint64_t synthetic_thread_progress(const struct record_thread *thread);

#endif
