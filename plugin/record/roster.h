/* The memory that a job's ranks on one host share: a roster, and a slot for each rank's record.
 *
 * It is a System V segment that is marked for removal as soon as it is made. So it has no name and
 * needs no descriptor, Linux still lets others attach it, and it goes with its last rank.
 * All but roster_enter() is safe in signal handlers. */
#ifndef ODDRANK_RECORD_ROSTER_H
#define ODDRANK_RECORD_ROSTER_H

#include "plugin/record/format_hosts.h"
#include "plugin/record/job_folder.h"
#include "plugin/support/basics.h"

enum seat_stage {
    STAGE_ABSENT, /* its slot holds no record yet, or no longer */
    STAGE_STARTED,
    STAGE_INITIALIZED,
    STAGE_FINALIZED,
    STAGE_ENDED,
};

/* Only its own rank writes to a seat, and after that rank's end its parent. */
struct seat {
    _Alignas(64) uint32_t holder; /* the rank plus 1 */
    uint32_t stage;
    uint32_t watchdog; /* a robust futex: the thread's id, until the kernel notes its death */
    uint32_t flags;    /* with idle_ns, as the record's header had them at beat_ns */
    uint64_t idle_ns;
    uint64_t beat_ns;
    int32_t pid;
    uint32_t raw_status; /* plus 1, or 0; see raw_exits.h */
};

/* What the ranks of a host are doing, as far as that decides when its file is written. */
struct host_survey {
    uint64_t stages;  /* a hash */
    uint32_t killed;  /* how many are gone without an ending; twice once their status is known */
    uint32_t running; /* how many have a heartbeat, have called MPI_Init and have not left MPI */
    /* The least of those that have a heartbeat and have not left; UINT64_MAX if there is none. */
    uint64_t idle_ns;
    uint64_t unlinked_idle_ns;
};

enum roster_state { ROSTER_NEW, ROSTER_READY, ROSTER_REFUSED };

struct roster {
    uint64_t key;
    uint32_t seats_taken;

    /* The rank in the first seat fills these in. */
    uint32_t state;
    bool is_local;
    bool has_rivals; /* the folder held records of single ranks */
    struct file_name file;
    char output_folder[PATH_MAX];
    struct job_folder folder;

    /* See lease.h. */
    uint64_t lease;
    uint64_t renewed_ns;
    uint32_t finished;
    uint32_t takeovers;
    uint32_t last_cleared; /* no lease up to this one has a draft that it could still rename */

    /* Of the latest file. */
    uint64_t written_ns; /* when it was begun */
    uint64_t writing_ns; /* how long that took */
    uint64_t written_size;
    struct host_survey told;
    int32_t write_error;

    /* For the leading rank. */
    uint64_t longest_stall_ns;
    uint32_t stalled_lease; /* the first whose file shows that stall */
    uint32_t is_ordered_to_end;

    struct seat seats[];
};

/* As lease_next(), for any roster. */
static inline uint32_t roster_next_lease(const struct roster *some)
{
    __atomic_thread_fence(__ATOMIC_SEQ_CST);
    return (uint32_t)(LOAD(some->lease) >> 32) + 1;
}

/* NULL unless this process has a seat. */
extern struct roster *roster;
extern struct seat *roster_own_seat;

/* Takes a seat among the processes of this user that give the same key and sizes. A roster that is
 * full or has this rank already is passed over. Returns the slot, for the caller to move or unmap,
 * or NULL. */
void *roster_enter(uint64_t key, int rank, uint32_t seat_count, size_t slot_size);
void roster_leave(void);

/* In a forked child, which has none of that memory. */
void roster_forget(void);

/* The roster lies one page into it. */
int roster_segment_id(void);

uint32_t roster_seats_taken(void);
size_t roster_slot_size(void);

/* Shows one slot at a time, so that the address space and the resident size stay small. It starts
 * zeroed, and only moves forward. */
struct slot_window {
    char *pages;
    uint32_t next_seat;
};

/* NULL on failure. */
const struct record_header *slot_window_move(struct slot_window *window, uint32_t seat);
void slot_window_close(struct slot_window *window);

#endif
