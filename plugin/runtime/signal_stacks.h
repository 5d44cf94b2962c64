/* The kernel knows one signal stack for a thread, and is given the side stack. The program goes on
 * setting and seeing its own, and its handlers are moved to where the kernel would have run them.
 * All but signal_stack_equip() is safe in signal handlers. */
#ifndef ODDRANK_RUNTIME_SIGNAL_STACKS_H
#define ODDRANK_RUNTIME_SIGNAL_STACKS_H

#include "plugin/support/switch.h"

/* Makes a reserved side stack this thread's, or gives it back. */
void signal_stack_equip(int number);

/* In a handler: a stack that was set by a bare system call becomes the program's, as any other. */
void signal_stack_regain(ucontext_t *context);

/* The address below which the kernel would have put this frame for a handler of the program's;
 * 0 if it is to stay where it is. `is_for_go`: the program counts on the side stack as its own. */
uintptr_t signal_stack_place_for(const struct signal_frame *frame, bool has_onstack_flag,
                                 bool is_for_go);

#endif
