/* The course of a run, in a fixed amount of room. Part of the record format: see format.h. */
#ifndef ODDRANK_RECORD_FORMAT_TIMELINE_H
#define ODDRANK_RECORD_FORMAT_TIMELINE_H

#include "plugin/record/format.h"

/* An unused one has neither a path nor an amount. */
struct record_share {
    record_ref path;
    float amount;
};

enum {
    RECORD_PACERS = 5,
    RECORD_SAMPLED_SHARES = 10,
    RECORD_WAITING_SHARES = 8,
    RECORD_GROWING_SHARES = 4,
};

/* A stretch of a rank's life. Windows follow each other without a gap, and neighbours merge when
 * there are too many. A copy taken meanwhile has some that overlap: the longer one holds. */
struct record_window {
    uint32_t heartbeats;
    uint32_t fresh_paths; /* of calls and marks, that were taken for the first time */
    record_ticks start;
    record_ticks end;
    uint64_t calls; /* completed, by all threads, without failed polls */
    uint64_t collectives;
    uint64_t failed_polls;

    /* These four add up to the window. They are of the thread that makes the most calls. */
    uint64_t mpi_ns;
    uint64_t computing_ns;
    uint64_t blocked_ns;
    uint64_t coreless_ns;

    uint64_t coreless_mpi_ns; /* the part of mpi_ns in which that thread waited for a core */
    uint64_t resident_bytes;  /* at the end */
    uint64_t read_bytes;      /* by system calls, from files, pipes and sockets */
    uint64_t written_bytes;

    /* Recurring calls and marks, by which a step can be counted, each with the number of times
     * that it was taken from the start of the run to the window's end. */
    struct record_share pacers[RECORD_PACERS];

    /* The heaviest paths. A lighter one counts for another in the same function, or else for a
     * caller, so each list keeps its sum. Path 0 stands for no caller in common. */
    struct record_share sampled[RECORD_SAMPLED_SHARES]; /* ns outside MPI, running or blocked */
    struct record_share waiting[RECORD_WAITING_SHARES]; /* ns in MPI calls */
    struct record_share growing[RECORD_GROWING_SHARES]; /* bytes of memory first touched */
    float waiting_calls[RECORD_WAITING_SHARES];         /* the calls that each of `waiting` holds */

    /* At the end, touched or not: all mappings, and those that are private and writable. */
    uint64_t address_space_bytes;
    uint64_t data_bytes;

    uint32_t sample_weight; /* the header's sampling.weight at the end */
    uint32_t reserved;
};

#define RECORD_PACE_UNIT_NS UINT64_C(10000000)

/* How regularly a call or a mark is taken, as the heartbeats see it. When there are too many paths,
 * those that recur the least give way. */
struct record_pace {
    record_ref path;
    uint32_t heartbeats;    /* at which it had been taken anew */
    uint32_t last;          /* the latest of those, in RECORD_PACE_UNIT_NS since the start */
    uint32_t longest_pause; /* between two of them, in the same unit */
};

#endif
