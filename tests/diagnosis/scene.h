/* Scripts a synthetic job rank by rank, and checks its verdict.
 *
 *     g_autoptr(scene) job = scene_new(4);
 *     for (int r = 0; scene_rank(job, r); r++)
 *         r == 2 ? spin(job, "main;find_cell") : stay(collective(job, "main;MPI_Barrier"));
 *     assert_verdict(job, OUTCOME_HUNG, "2", "running in find_cell");
 */
#ifndef ODDRANK_TESTS_DIAGNOSIS_SCENE_H
#define ODDRANK_TESTS_DIAGNOSIS_SCENE_H

#include "graphs/analysis/diagnosis/verdict.h"
#include "tests/io/unit.h"

#define SECONDS(count) ((uint64_t)((count)*1e9))

typedef struct scene {
    /* For a test to change. */
    uint64_t stall_ns; /* how long a rank with no ending lives on after its last call; 70 s */
    uint64_t read_ns;  /* when the records are read; just after that */
    int absent;        /* a rank that leaves no record */
    int locked;        /* a rank whose process holds the lock on its record */
    struct record_communicator *communicator; /* of the calls; each rank starts with the world */

    synthetic_job *job;
    int size;
    synthetic_rank *rank;
    struct record_header *header;
    profile *loaded;
    struct verdict *verdict;
} scene;

scene *scene_new(int size);
void scene_free(scene *job);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(scene, scene_free)

/* Ends the script of the rank before, and starts this one's. False past the last rank. */
bool scene_rank(scene *job, int number);

const struct verdict *scene_judge(scene *job);

/* `suspects` is all of them in order, as "2,0"; ending in "...", only the first ones. */
void assert_verdict(scene *job, enum outcome outcome, const char *suspects, const char *summary);

/* One of the verdict's notes contains `part`. With NULL, there are none. */
void assert_verdict_note(scene *job, const char *part);

/* ---- What a rank does. A call returns, unless it is given to stay(). ---- */

void stay(struct record_call *call);

struct record_call *collective(scene *job, const char *path);
struct record_call *rooted(scene *job, const char *path, int root, uint64_t bytes);

/* The peer is a rank of the world. Only a receive that returned counts as received. */
struct record_call *send_to(scene *job, const char *path, int peer, int tag);
void receive_from(scene *job, const char *path, int peer, int tag);
void await(scene *job, const char *path, int peer, int tag);
struct record_arguments receive_arguments(const scene *job, int peer, int tag);

void spin(scene *job, const char *path);
struct record_ending *end(scene *job, enum record_ending_kind kind, int code, const char *path);
void fail_by_truncation(scene *job);

#endif
