/* Several processes inherit one rank from a launcher: wrappers, the program and its helpers. The
 * one with the best claim has the record. Not for signal handlers. */
#ifndef ODDRANK_RECORD_RIVALS_H
#define ODDRANK_RECORD_RIVALS_H

#include "plugin/record/job.h"

/* Weakest first. */
enum claim {
    CLAIM_STARTED,
    CLAIM_TALKS,
    CLAIM_LISTENS,
    CLAIM_MPI, /* or it was asked for, and so never gives way */
};

/* Whether this process may have the record of `place` in the output folder. If so, those of its
 * rivals are removed. */
bool rivals_give_way(const char *output, struct job_place place, enum claim claim);

/* Whether a process between the launcher and this one is recorded. It asks only /proc. */
bool rivals_include_ancestor(void);

/* For an MPI rank. Its wrapper may have started it in another folder, where a relative `output`
 * leads elsewhere. */
void rivals_dismiss_wrapper(const char *output, struct job_place place);

/* Removes the record of an ancestor that has a rank itself, and has turned out to launch others. */
void rivals_dismiss_launcher(const char *output);

#endif
