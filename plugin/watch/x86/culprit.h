/* Finds the instruction that triggered a watchpoint, which the trap has left behind. For the
 * thread's signal handler, on its side stack. */
#ifndef ODDRANK_WATCH_X86_CULPRIT_H
#define ODDRANK_WATCH_X86_CULPRIT_H

#include "plugin/watch/x86/lookahead.h"

/* Sets the address, size, instruction, call and flags of the access to `address`. Afterwards
 * look->memory holds what the access left. There are no flags if the processor trapped on a lane
 * that was masked off. False if they cannot be told: after a jump through memory, an instruction
 * that has lost its mask, or a signal that came late. */
bool culprit_find(struct lookahead *look, const ucontext_t *context, uintptr_t address,
                  struct access *access);

/* Whether nothing has touched `address` after all. */
bool culprit_was_masked_off(struct lookahead *look, const ucontext_t *context, uintptr_t address);

/* The path that ends in that instruction, or in the MPI call that it is part of; 0 if it cannot be
 * taken. Outside MPI it leaves the stack in the thread's walk. */
record_ref culprit_path(struct sampled_thread *thread, const ucontext_t *context,
                        uintptr_t instruction);

/* Whether the trap came from within an MPI call. */
bool culprit_is_mpi(const ucontext_t *context);

#endif
