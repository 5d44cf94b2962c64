/* A stack of ours for a thread, whose own may be tiny or a fibre's. Our signals arrive on it, and
 * work that needs room is done on it. */
#ifndef ODDRANK_SUPPORT_SIDE_STACK_H
#define ODDRANK_SUPPORT_SIDE_STACK_H

#include "plugin/support/basics.h"

enum { SIDE_STACK_SIZE = 256 * 1024, SIDE_STACK_LIMIT = 1024 };

/* The lowest address of this thread's; NULL if it has none. */
extern THREAD_LOCAL char *side_stack;

/* Returns the number of one that no thread uses, below SIDE_STACK_LIMIT; -1 if none is to be had.
 * It must then be owned or given back. */
int side_stack_reserve(void);
void side_stack_give_back(int number);
char *side_stack_memory(int number);

/* Makes it this thread's, until the kernel has forgotten the thread. */
void side_stack_own(int number);

/* The pthread_t of that thread, or 0 if it has no side stack. */
uintptr_t side_stack_owner(int tid);
int side_stack_tid(uintptr_t owner); /* the reverse */

/* The thread that owns it, or 0; and how often any has been owned or left. */
int side_stack_user(int number);
uint64_t side_stack_changes(void);

/* Whether a thread other than this one has a side stack, or is about to. */
bool side_stack_has_other_users(void);

/* The program's signals wait meanwhile. A thread without a side stack stays on its own.
 * Safe in signal handlers. */
void side_stack_call(void (*function)(void *argument), void *argument);

#endif
