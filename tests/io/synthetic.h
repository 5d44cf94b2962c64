/* Fabricates jobs for tests and benchmarks, with no MPI and no binaries. Link libsynthetic.la.
 *
 *     g_autoptr(synthetic_job) job = synthetic_job_new(NULL, 4);
 *     for (int number = 0; number < 4; number++) {
 *         synthetic_rank *rank = synthetic_rank_new(job, number);
 *         record_ref path = synthetic_path(rank, "main@heat.c:81;MPI_Barrier");
 *         synthetic_collective(rank, synthetic_world(rank), path, synthetic_barrier)->end = 0;
 *         synthetic_rank_write(rank);
 *     }
 *     g_autoptr(profile) hung = synthetic_job_load(job);
 *
 * Functions return the record's own structs, whose fields may be changed until the rank is
 * written. A tick is a nanosecond, and a rank starts at tick 0. Any failure ends the program.
 */
#ifndef ODDRANK_TESTS_SYNTHETIC_H
#define ODDRANK_TESTS_SYNTHETIC_H

#include "graphs/model/profile.h"

#define SYNTHETIC_START_UNIX_NS UINT64_C(1700000000000000000)
#define SYNTHETIC_CALL_TICKS 1000

/* ---- Jobs ---- */

typedef struct synthetic_job synthetic_job;

/* Makes the job's folder. With NULL, it is a temporary one that goes when the job is freed. */
synthetic_job *synthetic_job_new(const char *folder, int world_size);
void synthetic_job_free(synthetic_job *job);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(synthetic_job, synthetic_job_free)

/* Saves the names of the frames, once the ranks are written. Returns the folder. */
const char *synthetic_job_finish(synthetic_job *job);

/* The same, and loads all ranks. */
profile *synthetic_job_load(synthetic_job *job);

/* Removes a folder and all that is in it. */
void synthetic_remove_folder(const char *folder);

/* ---- Ranks ---- */

typedef struct synthetic_rank synthetic_rank;

/* A rank past MPI_Init, on host "n0", with one thread, MPI_COMM_WORLD and the recorder's metrics.
 */
synthetic_rank *synthetic_rank_new(synthetic_job *job, int number);

/* Writes rank-N.rec and frees the rank. A heartbeat that was left at 0 is taken now. */
void synthetic_rank_write(synthetic_rank *rank);

/* The record starts here, and has `used` bytes. */
struct record_header *synthetic_header(synthetic_rank *rank);

/* Moves the rank's clock on, as each call also does, and returns it. */
record_ticks synthetic_pass_time(synthetic_rank *rank, record_ticks ticks);

/* A zeroed entry of any type and size. It counts once its first word is set. */
void *synthetic_add(synthetic_rank *rank, uint16_t type, uint16_t entry_size);
record_ref synthetic_reference(const synthetic_rank *rank, const void *entry);
record_ref synthetic_text(synthetic_rank *rank, const char *text);

/* `text` is "NAME=VALUE". */
void synthetic_setting(synthetic_rank *rank, const char *text);

/* ---- Call paths and metrics ---- */

/* Frames from the outermost inwards, with ";" between them:
 *
 *     solve, solve@heat.c:77    a function of the module "app"
 *     libfoo.so!solve           of another module
 *     libfoo.so!                code with no name
 *     MPI_Isend                 a call, of the class that the recorder gives the common ones
 *     #tag                      a mark
 *     ?                         unknown callers
 */
record_ref synthetic_path(synthetic_rank *rank, const char *frames);

enum synthetic_metric {
    SYNTHETIC_CALLS = 1,
    SYNTHETIC_BYTES,
    SYNTHETIC_TIME,
    SYNTHETIC_FAILED_POLLS,
    SYNTHETIC_FIRST_SEEN,
};

/* Where the current thread keeps one of those metrics for a path. */
int64_t *synthetic_value(synthetic_rank *rank, record_ref path, enum synthetic_metric metric);

/* Declares another metric, whose `number` is set and returned here, and gives it a value. */
uint32_t synthetic_metric(synthetic_rank *rank, struct record_metric metric);
void synthetic_other_value(synthetic_rank *rank, uint32_t metric, record_ref path,
                           record_ref second_path, int64_t value);

/* ---- Evidence ---- */

/* The thread that makes the calls below. A new one becomes the current one. */
struct record_thread *synthetic_thread(synthetic_rank *rank);
struct record_thread *synthetic_new_thread(synthetic_rank *rank);

/* No communicator, peer or tag: a start for the arguments of a call. */
extern const struct record_arguments synthetic_no_arguments;

/* A completed and counted call. Set its `end` to 0 for one that has not returned: the thread's
 * progress then leaves it out. */
struct record_call *synthetic_call(synthetic_rank *rank, record_ref path,
                                   struct record_arguments arguments);

/* Polls that found nothing, from now until `ticks` later. */
struct record_call *synthetic_failed_polls(synthetic_rank *rank, record_ref path,
                                           struct record_arguments arguments, uint64_t count,
                                           record_ticks ticks);

struct record_communicator *synthetic_world(synthetic_rank *rank);

/* An intracommunicator made from the world, in which this rank is number `place` of `size`. */
struct record_communicator *synthetic_communicator(synthetic_rank *rank, uint64_t id, int place,
                                                   int size, int first_member);

/* A call that also enters the communicator's ring, hash and checkpoints. Of `collective`, only the
 * root, operation and size count. The hashes agree between synthetic ranks only. */
extern const struct record_collective synthetic_barrier;
struct record_call *synthetic_collective(synthetic_rank *rank,
                                         struct record_communicator *communicator, record_ref path,
                                         struct record_collective collective);

/* A pending request, which the current thread's next call waits for or tests if `awaited`. */
struct record_request *synthetic_request(synthetic_rank *rank, record_ref path,
                                         struct record_arguments arguments, bool awaited);

/* The current thread's messages with a rank. */
struct record_peer *synthetic_peer(synthetic_rank *rank, int world_rank);

/* The current thread, seen outside MPI now. */
struct record_sighting *synthetic_sighting(synthetic_rank *rank, record_ref path,
                                           enum record_sighting_state state);

/* The current thread ends the rank now. */
struct record_ending *synthetic_ending(synthetic_rank *rank, enum record_ending_kind kind, int code,
                                       record_ref path);

/* MPI_Finalize has returned, and the rank has exited with 0. */
void synthetic_finalize(synthetic_rank *rank);

#endif
