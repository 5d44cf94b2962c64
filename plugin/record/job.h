/* What the launcher tells a process about its job. */
#ifndef ODDRANK_RECORD_JOB_H
#define ODDRANK_RECORD_JOB_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "plugin/record/ancestry.h"

struct job_place {
    int rank;
    int size;
};

/* Rank 0 of 1 if no known launcher started this process. */
struct job_place job_guess_place(void);

/* How many of the ranks this host may have. */
int job_guess_local_size(int job_size);

/* Whether this process is recorded even if it never calls MPI: `oddrank run` started it, by itself
 * or through a launcher that started nothing else. */
bool job_is_command(void);

bool job_is_launched(void);

/* Whether it is one of several by RANK and WORLD_SIZE alone, which mean nothing to MPI. The second
 * also wants a sign that they are not just left over. */
bool job_is_plain(void);
bool job_has_plain_launcher(void);

/* Whether this process is a launcher that is known by its name. */
bool job_is_launcher(void);

/* For a launched process: the launcher's child, from which it inherits its rank. */
struct process job_first_process(void);

enum { JOB_LAUNCHER_KINDS = 4 };
const char *job_rank_variable(size_t kind);

/* A name that all ranks of a launch derive alike with no message, and the next launch does not.
 * Without a launcher, a job of one process is named after that and `start_unix_ns`. */
void job_name(char *name, size_t name_size, int job_size, uint64_t start_unix_ns);

/* For a launch whose name another may have too: its ranks on one host share a `key` and a `value`,
 * and those of another launch there have the same key and another value. */
struct job_badge {
    uint64_t key;
    uint64_t value;
};

/* False if the name is enough, or the launcher offers nothing more. */
bool job_find_badge(struct job_badge *badge, int job_size);

#endif
