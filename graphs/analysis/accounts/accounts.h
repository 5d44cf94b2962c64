/* Splits a thread's wall time into parts that do not overlap. */
#ifndef ODDRANK_ACCOUNTS_ACCOUNTS_H
#define ODDRANK_ACCOUNTS_ACCOUNTS_H

#include "graphs/model/profile.h"

enum account_part {
    ACCOUNT_COMPUTING,
    ACCOUNT_MPI,
    ACCOUNT_OPENMP,
    ACCOUNT_KERNEL,  /* outside MPI */
    ACCOUNT_BLOCKED, /* outside MPI and OpenMP */
    ACCOUNT_NO_CORE, /* ready to run, wherever it was */
    ACCOUNT_PARTS,
};

/* "computing", "no_core" and so on. */
const char *account_part_key(enum account_part part);

/* "in the kernel", "waiting for a core" and so on. */
const char *account_part_phrase(enum account_part part);

/* Nanoseconds, summed over some threads. */
struct account {
    double threads;
    double wall;
    double parts[ACCOUNT_PARTS];
};

struct account account_of_task(const struct profile_rank *rank, const struct record_task *task);

/* Adds the rank's first thread to `main`, and to `others` those that did not just sleep, as MPI's
 * helpers do. */
void account_add_rank(const struct profile_rank *rank, struct account *main,
                      struct account *others);

struct account account_of_main_thread(const struct profile_rank *rank);

static inline double account_share(const struct account *account, enum account_part part)
{
    return account->wall > 0 ? account->parts[part] / account->wall : 0;
}

/* The processors that a thread may run on, as "0-3,8". The caller frees it. */
char *account_format_cores(const struct record_task *task);

#endif
