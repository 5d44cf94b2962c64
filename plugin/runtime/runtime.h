/* Starts the recording of this process. A process that never asks leaves no trace. */
#ifndef ODDRANK_RUNTIME_RUNTIME_H
#define ODDRANK_RUNTIME_RUNTIME_H

#include <stdbool.h>

#include "plugin/record/rivals.h"

/* Starts on the first call. False if this process is not recorded. */
bool runtime_start(void);

/* The same without starting. */
bool runtime_is_on(void);

/* The program has used a socket as a rank does, in the ways that the record's `flags` name. That
 * may start the recording, or win the record back from a rival. The first tells cheaply whether it
 * could matter. */
bool runtime_may_claim(void);
void runtime_claim(uint32_t flags);

/* Keeps it from starting. If it has, the record is removed, and no timeout ends the process. */
void runtime_forbid(void);

/* Before MPI starts. */
void runtime_begin_mpi(void);

/* Corrects what the launcher's variables suggested. False if MPI has only this process, which stays
 * a rank of a job without MPI. */
bool runtime_set_place(struct job_place place);

/* Brings the record's file up to date. Safe in signal handlers. */
void runtime_flush(void);

#endif
