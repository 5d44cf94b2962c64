/* The record format, for writers and readers. docs/formats.md has the rules.
 *
 * A record is a header and a chain of sections; a section is an array of entries of one type.
 * Every entry starts with a 32-bit word that is zero until the rest is filled in.
 * Released fields never move: a struct grows at its end, and anything else is a new section type.
 * This header needs no C library, so that any engine can write records.
 */
#ifndef ODDRANK_RECORD_FORMAT_H
#define ODDRANK_RECORD_FORMAT_H

#include <stdint.h>

#define RECORD_MAGIC "\211ODDREC\n"
#define RECORD_MAGIC_SIZE 8
#define RECORD_BYTE_ORDER 0x01020304U
#define RECORD_VERSION 1U
#define RECORD_ALIGNMENT 8U
#define RECORD_SIZE_LIMIT (1U << 30)

/* The byte offset of an entry in its record; 0 refers to nothing. */
typedef uint32_t record_ref;

/* A reading of the writer's clock, to be scaled by ticks_per_second; 0 means "not yet". */
typedef uint64_t record_ticks;

/* ---- Header ---- */

enum record_flag {
    RECORD_SNAPSHOT = 1U << 0,    /* a copy taken at heartbeat_unix_ns, not the live memory */
    RECORD_INITIALIZED = 1U << 1, /* MPI_Init has returned */
    RECORD_FINALIZED = 1U << 2,   /* MPI_Finalize has returned */
    RECORD_USES_MPI = 1U << 3,    /* MPI_Init was called */
    RECORD_UNSETTLED = 1U << 4,   /* entries were added during the copy, and may be missing */
    RECORD_OUTDATED = 1U << 5,    /* the sections are of an earlier snapshot than the header */
    RECORD_DEEP_STACK = 1U << 6,  /* some stack was too deep, and its outer frames are unknown */
    RECORD_LINKED = 1U << 7,      /* the progress of spawned or connected jobs counts as its own */
    RECORD_LINK_UNSEEN = 1U << 8, /* it is connected to a job whose progress it cannot see */
    RECORD_LAUNCHED = 1U << 9,    /* it is recorded since a launcher gave it a rank, not for MPI */
    RECORD_TALKS = 1U << 10,      /* outside MPI, it has used a socket that may lead to a rank */
    RECORD_LISTENS = 1U << 11,    /* likewise, it has opened a port for others to connect to */
    RECORD_WAITS = 1U << 12,      /* it talks, and now uses next to no processor time */
    RECORD_POLLS = 1U << 13,      /* its main thread has lately only repeated its messages */
    RECORD_ACCEPTS = 1U << 14,    /* it listens, if only on a Unix socket */
};

enum record_ending_kind {
    RECORD_ENDING_NONE,      /* still running, or killed without notice */
    RECORD_ENDING_EXIT,      /* code is the exit status */
    RECORD_ENDING_SIGNAL,    /* code is the signal's number, and text its name */
    RECORD_ENDING_ABORT,     /* code is MPI_Abort's argument */
    RECORD_ENDING_MPI_ERROR, /* code is the error class, and text MPI's description */
    RECORD_ENDING_TIMEOUT,   /* ended by ODDRANK_TIMEOUT; code is that many seconds */
};

struct record_ending {
    uint32_t kind;
    int32_t code;
    int32_t signal_code; /* si_code */
    int32_t sender_pid;  /* who sent the signal; 0 for a fault or the kernel */
    int32_t tid;
    record_ref path;
    record_ticks when;
    uint64_t fault_address;
    char text[128];
};

/* What did not fit into the record. */
struct record_losses {
    uint64_t calls; /* counted without their call path, or not at all */
    uint64_t requests;
    uint64_t communicators;
    uint64_t messages; /* missing from the counts by peer */
};

enum record_sampling_kind {
    RECORD_SAMPLES_NONE,
    RECORD_SAMPLES_CLOCK, /* perf's CPU clock; the period is in nanoseconds */
    RECORD_SAMPLES_TIMER, /* a POSIX timer, likewise */
    RECORD_SAMPLES_EVENT, /* the event that the setting ODDRANK_SAMPLE names */
};

/* What one unit of the metric `samples` stands for. */
struct record_sampling {
    uint32_t kind;
    uint32_t weight; /* the units that a sample stands for at the lowest rate so far; 0 means 1 */
    uint64_t period;
};

/* Strings in fixed arrays end in a NUL when sound; a reader must not rely on it. */
struct record_header {
    char magic[RECORD_MAGIC_SIZE];
    uint32_t byte_order;
    uint32_t version;
    uint32_t header_size; /* where the first section starts */
    uint32_t flags;
    uint32_t used;    /* where the last section ends; a shorter file is truncated */
    uint32_t changes; /* counts published entries: a copy is whole if this held still */
    int32_t rank;
    int32_t world_size;
    int32_t pid;
    uint32_t heartbeat_interval_ms; /* the longest gap between heartbeats of a live writer */
    uint64_t start_unix_ns;
    record_ticks start;
    uint64_t ticks_per_second;
    uint64_t heartbeat_unix_ns;
    record_ticks heartbeat;
    uint64_t progress; /* completed calls other than failed polls, at the heartbeat */
    uint64_t idle_ns;  /* running time without progress of any kind, at the heartbeat */
    uint64_t resident_bytes;
    uint64_t memory_used_bytes;  /* by all that share the limit below */
    uint64_t memory_limit_bytes; /* of the control group, or else of the host */
    struct record_losses lost;
    struct record_ending ending;
    record_ref command;     /* text: the command line */
    record_ref mpi_library; /* text: its name and version */
    char job[64];
    char host[72];
    char run[32]; /* the same in all jobs that one `oddrank run` started; else empty */
    struct record_sampling sampling;
    uint64_t process_start; /* field 22 of /proc/PID/stat: tells the process from a later one */
};

/* One of several ranks that a launcher started, and that has not called MPI_Init. */
static inline int record_is_without_mpi(const struct record_header *header)
{
    return (header->flags & (RECORD_LAUNCHED | RECORD_USES_MPI)) == RECORD_LAUNCHED &&
           header->world_size > 1;
}

/* ---- Sections ---- */

enum record_section_type {
    RECORD_TEXT = 1,
    RECORD_MODULES,
    RECORD_FRAMES,
    RECORD_METRICS,
    RECORD_VALUES,
    RECORD_THREADS,
    RECORD_COMMUNICATORS,
    RECORD_REQUESTS,
    RECORD_PEERS,
    RECORD_SIGHTINGS,
    RECORD_TASKS,
    RECORD_SETTINGS,
    RECORD_FOOTPRINTS,
    RECORD_FUNCTIONS,
    RECORD_FACTS,
    RECORD_FINGERPRINTING,
    RECORD_FINGERPRINTS,
    RECORD_NUMBERS,
    RECORD_STRETCHES,
    RECORD_NON_FINITE,
    RECORD_SHARERS,
    RECORD_EXCHANGES,
    RECORD_CONFLICTS,
    RECORD_OUTPUT,
    RECORD_EXCEPTIONS,
    RECORD_LIMITS,
    RECORD_BLOCKERS,
    RECORD_EPOCHS,
    RECORD_JOINS,
    RECORD_CHANNELS,
    RECORD_SIGNATURES,
    RECORD_HANDLES,
    RECORD_MISUSES,
    RECORD_WINDOWS,
    RECORD_PACES,
    RECORD_REDUCTIONS,
    RECORD_WASTE_PARTS,
    RECORD_SHARING_EFFORT,
    RECORD_SECTION_TYPES /* one more than the last */
};

struct record_section {
    uint16_t type;
    uint16_t entry_size; /* a reader zero-fills a shorter entry and ignores a longer one's tail */
    uint32_t size;       /* with this header */
};

struct record_text {
    uint32_t size; /* with the final NUL */
    char bytes[];
};

#define RECORD_BUILD_ID_MAX 32

/* An executable or shared library in which some frame lies. */
struct record_module {
    record_ref path; /* text: absolute, or a name in brackets such as [vdso] */
    uint32_t build_id_size;
    uint8_t build_id[RECORD_BUILD_ID_MAX];
    uint64_t bias; /* run-time address minus ELF address, when first seen */
    uint64_t start;
    uint64_t end;
    uint64_t file_size; /* with modified_unix_ns, tells builds apart that have no build id */
    uint64_t modified_unix_ns;
};

/* ---- Call paths ---- */

enum record_frame_kind {
    RECORD_FRAME_RETURN = 1,  /* address follows a call: look up address - 1 */
    RECORD_FRAME_INSTRUCTION, /* address is where the thread was interrupted */
    RECORD_FRAME_CALL,        /* an MPI function; object is its C name */
    RECORD_FRAME_MARK,        /* a point of interest; object is its tag */
    RECORD_FRAME_CUT,         /* stands for outer frames that are unknown */
    RECORD_FRAME_ENTRY,       /* a function as a whole; address is where it starts */
    RECORD_FRAME_DATA,        /* no code, and with no caller: address lies in a global variable */
    RECORD_FRAME_PYTHON,      /* object is the function's name; format_python.h has the rest */
};

/* What an MPI function does, so that readers need no list of names. */
enum record_call_class {
    RECORD_CALL_OTHER,
    RECORD_CALL_INIT,
    RECORD_CALL_FINALIZE,
    RECORD_CALL_ABORT,
    RECORD_CALL_SEND,
    RECORD_CALL_RECEIVE,
    RECORD_CALL_SEND_RECEIVE,
    RECORD_CALL_PROBE,
    RECORD_CALL_COLLECTIVE, /* also makes and frees communicators, windows and files */
    RECORD_CALL_WAIT_ALL,   /* for all the requests it was given */
    RECORD_CALL_WAIT_ANY,
    RECORD_CALL_START,
    RECORD_CALL_ONE_SIDED,
    RECORD_CALL_FILE,
    RECORD_CALL_CLASS_MASK = 0xff,

    RECORD_CALL_POLLS = 1U << 8,       /* returns at once if there is nothing: tests and Iprobe */
    RECORD_CALL_NONBLOCKING = 1U << 9, /* starts a request */
    RECORD_CALL_PERSISTENT = 1U << 10, /* makes a request for MPI_Start */
    RECORD_CALL_NEIGHBOURS = 1U << 11, /* a collective that involves only neighbours */
};

/* A call path is a reference to its innermost frame. Equal frames may be stored twice. */
struct record_frame {
    uint32_t kind;
    record_ref parent; /* the caller; 0 for an outermost frame */
    record_ref object; /* a module (0 for generated code), or a text */
    uint32_t call_class;
    uint64_t address;        /* in the module's ELF file; 0 without a module */
    uint32_t writer_only[2]; /* readers ignore these */
};

/* ---- Metrics ---- */

enum record_unit {
    RECORD_UNIT_COUNT,
    RECORD_UNIT_BYTES,
    RECORD_UNIT_DURATION, /* in ticks */
    RECORD_UNIT_MOMENT,   /* a record_ticks */
};

enum record_combine {
    RECORD_COMBINE_SUM,
    RECORD_COMBINE_MINIMUM,
    RECORD_COMBINE_MAXIMUM,
    RECORD_COMBINE_NEVER,
};

struct record_metric {
    uint32_t number; /* from 1, and meaningful only in this record */
    uint8_t unit;
    uint8_t across_paths; /* and across threads */
    uint8_t across_ranks;
    uint8_t depends_on_timing;
    char name[32];
};

/* Consecutive metrics of one thread on one path, as many as the entry's size holds. */
struct record_values {
    uint32_t first_metric;
    record_ref thread; /* 0 if they are of all threads together */
    record_ref path;
    record_ref second_path; /* for metrics on a pair of paths */
    int64_t values[];
};

/* ---- Evidence: what each thread is doing, and with whom ---- */

/* Peers and roots are ranks in the call's communicator (its remote group, if it has one). */
enum record_peer_value {
    RECORD_NOBODY = -1, /* no such argument, or MPI_PROC_NULL */
    RECORD_ANY = -2,    /* MPI_ANY_SOURCE, and MPI_ANY_TAG among tags */
};

enum record_operation {
    RECORD_OP_NONE,
    RECORD_OP_SUM,
    RECORD_OP_MAX,
    RECORD_OP_MIN,
    RECORD_OP_PROD,
    RECORD_OP_LAND,
    RECORD_OP_BAND,
    RECORD_OP_LOR,
    RECORD_OP_BOR,
    RECORD_OP_LXOR,
    RECORD_OP_BXOR,
    RECORD_OP_MAXLOC,
    RECORD_OP_MINLOC,
    RECORD_OP_REPLACE,
    RECORD_OP_OTHER,
};

#define RECORD_WORLD_ID 1U

/* The arguments of a call. */
struct record_arguments {
    uint64_t communicator; /* its id; 0 if none or unknown */
    uint64_t position;     /* of a collective among those on its communicator, from 1 */
    uint64_t bytes;
    int32_t destination; /* or a collective's root, or a one-sided call's target */
    int32_t send_tag;
    int32_t source;
    int32_t receive_tag;
};

struct record_call {
    record_ref path;
    uint32_t failed_poll; /* stands for all failed polls on this path until the next progress */
    record_ticks start;
    record_ticks end; /* 0 while the thread is in the call */
    struct record_arguments arguments;
};

#define RECORD_RECENT_CALLS 32

enum record_thread_state { RECORD_THREAD_LIVE = 1, RECORD_THREAD_EXITED };

/* A thread that has made a call. A new thread takes over the entry of one that has exited. */
struct record_thread {
    uint32_t state;
    int32_t tid;
    uint64_t call_count; /* call n, from 0, is recent[n % RECORD_RECENT_CALLS] */
    uint64_t progress;
    uint64_t failed_polls;
    record_ticks polling_since; /* the first failed poll since the last progress, or 0 */
    record_ticks polled_at;     /* the last heartbeat at which failed_polls had grown */
    struct record_call recent[RECORD_RECENT_CALLS]; /* the oldest may be half overwritten */
};

enum record_communicator_kind {
    RECORD_INTRACOMMUNICATOR = 1,
    RECORD_INTERCOMMUNICATOR,
    RECORD_WINDOW,
    RECORD_FILE,
};

#define RECORD_SIZES_DIFFER UINT64_MAX

struct record_collective {
    record_ref path;
    int32_t root;
    uint32_t operation;
    uint32_t reserved;
    uint64_t agreed_bytes; /* the size that MPI requires to be equal, or RECORD_SIZES_DIFFER */
    uint64_t hash;         /* of function, root, operation and size of all up to this one */
};

#define RECORD_RECENT_COLLECTIVES 64
#define RECORD_CHECKPOINTS 32

struct record_checkpoint {
    uint64_t position; /* 0 if unused */
    uint64_t hash;
};

/* Members derive the same id without a message. Entries of freed ones are reused, oldest first. */
struct record_communicator {
    uint32_t kind;
    uint32_t freed;
    uint64_t id;
    uint64_t parent;
    int32_t rank;
    int32_t size;
    int32_t first_member;        /* the world rank of rank 0; tells an intercommunicator's sides */
    int32_t remote_size;         /* 0 but for intercommunicators */
    int32_t remote_first_member; /* RECORD_NOBODY if none, or in another job */
    record_ref made_at;          /* a call path */
    char name[64];               /* predefined, from MPI_Comm_set_name, or a file's; may be empty */
    uint64_t entered; /* collective n, from 1, is recent[n % RECORD_RECENT_COLLECTIVES] */
    struct record_collective recent[RECORD_RECENT_COLLECTIVES]; /* the oldest may be half gone */
    struct record_checkpoint checkpoints[RECORD_CHECKPOINTS];   /* evenly spread, in no order */
};

enum record_request_state {
    RECORD_REQUEST_UNUSED,
    RECORD_REQUEST_INACTIVE, /* persistent, and not started */
    RECORD_REQUEST_PENDING,
};

struct record_request {
    uint32_t state;
    record_ref path;   /* of the call that made it */
    record_ref waiter; /* the thread that last waited for it or tested it, */
    uint32_t reserved;
    uint64_t waiter_progress; /* and that thread's progress then: if equal now, it still waits */
    record_ticks start;
    struct record_arguments arguments;
};

struct record_traffic {
    uint64_t messages;
    uint64_t bytes;
    uint64_t last_communicator;
    uint64_t last_bytes;
    int32_t last_tag;
    record_ref last_path;
};

/* The point-to-point messages with one rank, over all threads and communicators.
 * Sends count when they start and receives when they complete. */
struct record_peer {
    record_ref thread; /* the first that had to do with that rank */
    int32_t world_rank;
    struct record_traffic sent;
    struct record_traffic received;
};

enum record_sighting_state {
    RECORD_SIGHTING_UNUSED,
    RECORD_SIGHTING_RUNNING,
    RECORD_SIGHTING_BLOCKED,
};

/* Where a thread outside MPI was last seen. Taken while the rank makes no progress, and
 * current only if `progress` equals the sum of the threads' progress. */
struct record_sighting {
    uint32_t state;
    int32_t tid;
    record_ref path; /* 0 if the stack could not be taken */
    uint32_t reserved;
    record_ticks when;
    uint64_t progress;
    char thread_name[16];
};

/* ---- Where the time goes ---- */

enum record_activity { RECORD_IN_PROGRAM, RECORD_IN_MPI, RECORD_IN_OPENMP, RECORD_ACTIVITIES };

/* Any thread, whether it calls MPI or not, from when it was found to when it was last looked at. */
struct record_task {
    uint32_t state;   /* enum record_thread_state */
    int32_t tid;      /* 0 in the one entry that sums up threads that have ended */
    uint64_t threads; /* how many it stands for */
    uint64_t wall_ns;
    uint64_t user_ns;
    uint64_t kernel_ns;
    uint64_t runnable_ns; /* waiting for a core; the rest of wall_ns it was blocked */
    uint64_t mpi_ns;      /* the part of wall_ns in MPI calls, in whichever of those states */
    uint64_t involuntary_switches;
    uint64_t samples[RECORD_ACTIVITIES];       /* divide user_ns, if they are of a clock */
    uint64_t blocked_looks[RECORD_ACTIVITIES]; /* divide the blocked time */
    uint64_t affinity[16];                     /* a bit for each processor that it may run on */
    char name[16];
    uint64_t
        spared_samples; /* the part of `samples` that a lowered rate did not take, but weighed */
};

struct record_setting {
    record_ref text; /* "NAME=VALUE", from the environment */
    uint32_t reserved;
};

/* ---- Analyses that are off by default ---- */

#include "plugin/record/format_exact.h"
#include "plugin/record/format_sharing.h"
#include "plugin/record/format_values.h"
#include "plugin/record/format_waste.h"

#endif
