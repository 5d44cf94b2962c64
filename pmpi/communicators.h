/* The communicators, windows and files of this rank, and their identities. Members derive an id
 * alike, without a message. Lists of members are not stored, since they grow with the job.
 * Callers hold library_lock(). */
#ifndef ODDRANK_PMPI_COMMUNICATORS_H
#define ODDRANK_PMPI_COMMUNICATORS_H

#include "plugin/record/job.h"
#include "plugin/runtime/links.h"
#include "plugin/runtime/segments.h"
#include "pmpi/call.h"
#include "pmpi/library.h"
#include "pmpi/windows.h"

/* Never freed, but reused: check entry->id after the call that found it. One that lies idle may
 * lend its entry to another. Until it is next found, it then looks freed and has id 0 there. */
struct communicator {
    struct record_communicator *entry;
    uint64_t id;
    MPI_Comm handle;           /* not for windows and files */
    uint64_t group;            /* the id of the first that had the same peers in the same order */
    uint64_t made;             /* how many it has been the parent of */
    struct map subgroups_made; /* how many of each kind, by MPI_Comm_create_group */
    struct link *link;         /* to another job that it may lead to */
    struct segment *segment;   /* of a shared window */
    uint64_t checkpoint_stride;
    int out_degree; /* -1 until it is needed */
    bool is_in_use; /* it was found since the last search for an idle one passed it */
    struct window window;
    struct communicator *next_freed;
    struct { /* what its entry held */
        char head[offsetof(struct record_communicator, recent)];
        struct record_collective last;
    } saved;
};

/* Adds MPI_COMM_WORLD and MPI_COMM_SELF. */
void communicators_start(void);

/* Adds an entry for the world that no handle leads to, unless there is one. */
void communicators_start_session(struct job_place place);

extern struct communicator *world_communicator;

/* By the HANDLE_KEY of a communicator, window or file; NULL if it is not known. */
struct communicator *communicator_find(uint64_t key);

struct communicator *communicator_search(const struct call *call);

/* The one that the call names; NULL if it names none, or one that is not known. */
static inline struct communicator *communicator_of(const struct call *call)
{
    bool is_world = (MPI_Comm)call_word(call, ROLE_COMM) == mpi.world;
    return LIKELY(is_world && !call_is(call, TRAIT_FREES)) ? world_communicator
                                                           : communicator_search(call);
}

/* Before a call that frees the one that it names. */
void communicator_forget(struct call *call);

/* The call that freed it, if that was of late; else 0. */
record_ref communicator_freed_at(uint64_t key);

/* After a call that has made one. */
void communicator_adopt(const struct call *call);

/* RECORD_NOBODY for a rank that does not exist, or belongs to another job. */
int communicator_world_rank(const struct communicator *communicator, int rank);

/* How many ranks a neighbourhood collective sends to. */
int communicator_out_degree(struct communicator *communicator);

#endif
