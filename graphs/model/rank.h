/* One rank's evidence: what its threads were doing, with whom, and how it ended.
 *
 * Fields mean what plugin/record/format.h says, with these changes throughout:
 * - a reference to a call path is a profile_path_id, PROFILE_ROOT if there is none;
 * - a reference to a text is a number for profile_rank_text();
 * - a reference to any other entry is its index plus 1, or 0;
 * - a record_ticks is nanoseconds since header.start_unix_ns, and still 0 for "not yet";
 * - strings in fixed arrays end in a NUL and are valid UTF-8.
 * Ranks, tags and enumerations are as the record had them: check one before indexing with it.
 */
#ifndef ODDRANK_MODEL_RANK_H
#define ODDRANK_MODEL_RANK_H

#include <stdbool.h>
#include <stddef.h>

#include "plugin/record/format.h"

/* This and the next start as their structs in the record do. */
struct profile_thread {
    uint32_t state;
    int32_t tid;
    uint64_t call_count;
    uint64_t progress;
    uint64_t failed_polls;
    record_ticks polling_since;
    record_ticks polled_at;
    size_t recent_count;
    struct record_call *recent; /* oldest first; the last is the current call if its end is 0 */
};

struct communicator_state {
    uint32_t kind;
    uint32_t freed; /* 0 or 1 */
    uint64_t id;
    uint64_t parent;
    int32_t stored_rank; /* these two are 0 in a profile, where they are the rank's own */
    int32_t size;
    int32_t stored_first_member;
    int32_t remote_size;
    int32_t remote_first_member;
    uint32_t made_at;
    char name[64]; /* may be empty */
    uint64_t entered;
    size_t recent_count;
    struct record_collective *recent; /* oldest first; the last is collective number `entered` */
    size_t checkpoint_count;
    struct record_checkpoint *checkpoints; /* by rising position */
};

/* A rank's view of a communicator. Members that have come equally far share its state. */
struct profile_communicator {
    int32_t rank;
    int32_t first_member;
    const struct communicator_state *common;
};

/* `count` is 0 without a function profile. */
struct profile_functions {
    size_t count;
    struct record_function *entries;
    size_t fact_count;
    struct record_fact *facts; /* of known kinds, each with a function */
    size_t module_count;
    struct record_module *modules;
};

/* What ODDRANK_VALUES recorded; `state.capacity` is 0 without it. Only profile_load_whole() keeps
 * the log, its numbers and the stretches. */
struct profile_fingerprints {
    struct record_fingerprinting state;
    size_t non_finite_count;
    struct record_fingerprint *non_finite;
    size_t log_count;
    struct record_fingerprint *log;
    size_t numbers_count;
    struct record_numbers *numbers;
    size_t stretch_count;
    struct record_stretch *stretches;
};

enum profile_liveness { PROFILE_ALIVE = 1, PROFILE_STOPPED, PROFILE_DEAD };

struct profile_entries {
    void *start; /* ranks may share it */
    size_t count;
};

/* This and the next have what the record's structs say of the rank. Ranks share the texts. */
struct profile_ending {
    uint32_t kind;
    int32_t code;
    int32_t signal_code;
    int32_t sender_pid;
    int32_t tid;
    uint32_t path;
    record_ticks when;
    uint64_t fault_address;
    const char *text;
};

struct profile_header {
    uint32_t flags;
    int32_t rank;
    int32_t world_size;
    int32_t pid;
    uint32_t heartbeat_interval_ms;
    uint32_t is_without_mpi; /* see record_is_without_mpi() */
    uint64_t start_unix_ns;
    uint64_t heartbeat_unix_ns;
    record_ticks heartbeat;
    uint64_t idle_ns;
    uint64_t resident_bytes;
    uint64_t memory_used_bytes;
    uint64_t memory_limit_bytes;
    uint64_t process_start;
    struct record_losses lost;
    struct record_sampling sampling;
    struct profile_ending ending;
    const char *job;
    const char *host;
};

/* What most jobs have alike in all ranks, or in none at all. Ranks that agree in it share it. */
struct profile_common {
    const char *command;     /* may be empty */
    const char *mpi_library; /* may be empty */
    /* The name and then the build of each module that made a call, then NULL. Python's module comes
     * once for each function that did, with its revision, a space and its name as the build. */
    char **builds;
    char **texts;    /* NULL unless some entry refers to one */
    char **settings; /* "NAME=VALUE", then NULL */
    size_t footprint_count;
    struct record_footprint *footprints; /* their block_bits and page_bits are below 63 */
    struct profile_functions functions;
    struct profile_fingerprints fingerprints;

    struct packed_store
        *store; /* its profile's, which holds the packed sections; NULL without one */
    /* Where each type is among the rank's `sections`, from 1; 0 if it has no entries. */
    uint8_t places[(RECORD_SECTION_TYPES + 7) / 8 * 8];
};

/* Of a rank's windows, which need no unpacking for this; zeros without any. */
struct window_summary {
    record_ticks end;
    uint64_t peak_resident_bytes;
};

struct profile_rank {
    struct profile_header header;
    const struct profile_common *common;
    const char *file; /* the record, or the merged profile */
    /* The writer held its lock, so it was alive when read. False proves nothing for a snapshot,
     * a copy, or a record that another host writes. */
    bool locked;
    uint8_t section_count;
    enum profile_liveness liveness; /* when it was merged; 0 in a record */

    struct window_summary windows;

    size_t thread_count;
    struct profile_thread *threads;
    size_t communicator_count;
    struct profile_communicator *communicators;
    size_t request_count;
    struct record_request *requests;
    size_t peer_count;
    struct record_peer *peers; /* by rising world rank */
    size_t sighting_count;
    struct record_sighting *sightings;
    size_t task_count;
    struct record_task *tasks;
    const struct profile_entries *sections; /* see profile_rank_entries() */
};

/* The entries of any section but RECORD_COMMUNICATORS, for reading only. In RECORD_CONFLICTS, a
 * global's offset counts from its variable's start. Packed sections are unpacked here, so do all
 * with one rank before turning to the next, and skim. */
struct profile_entries profile_rank_entries(const struct profile_rank *rank,
                                            enum record_section_type type);
size_t profile_rank_entry_count(const struct profile_rank *rank, enum record_section_type type);

/* Tasks and threads' recent calls lie in a file, and take memory once they are read. A loop over
 * all ranks says this before it reads a rank's, so that those of earlier ranks give their memory
 * back. Pointers stay good. profile_rank_entries() says it for the caller. */
void profile_rank_use(const struct profile_rank *rank, enum record_section_type type);

/* Entries last as long as their profile, and take room for as long. But those that are asked for
 * between this and the end of its block, of any rank of that profile, may be gone after it. */
#define PROFILE_SKIM(rank)                                                                         \
    __attribute__((cleanup(profile_skim_end), unused)) struct packed_store *const skim =           \
        profile_skim_begin(rank)
struct packed_store *profile_skim_begin(const struct profile_rank *rank);
void profile_skim_end(struct packed_store *const *store);

/* The text that an entry refers to, which may hold any bytes; PROFILE_LOST_TEXT for 0. */
const char *profile_rank_text(const struct profile_rank *rank, uint32_t number);
#define PROFILE_LOST_TEXT "[unknown]"

/* Of a rank with no ending: at that time, or else when it was merged. */
enum profile_liveness profile_rank_liveness(const struct profile_rank *rank, uint64_t now_unix_ns);

/* NULL if the rank ran without that variable. */
const char *profile_rank_setting(const struct profile_rank *rank, const char *name);

#endif
