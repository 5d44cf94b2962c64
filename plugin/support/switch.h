/* Changes stacks. All is safe in signal handlers. */
#ifndef ODDRANK_SUPPORT_SWITCH_H
#define ODDRANK_SUPPORT_SWITCH_H

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>

#include "plugin/support/arch.h"

void switch_call(void (*function)(void *argument), void *argument, void *stack_end);

/* The frame that the kernel has built for a handler. */
struct signal_frame {
    siginfo_t *info;
    ucontext_t *context;
    uintptr_t start;      /* the stack pointer on entry to the handler */
    const void *restorer; /* where the handler returns to */
};

#define SIGNAL_FRAME(info, context)                                                                \
    ((struct signal_frame){info, context, (uintptr_t)__builtin_dwarf_cfa() - ARCH_CALL_PUSHES,     \
                           __builtin_return_address(0)})

/* False if another handler has called this one as a function. */
bool signal_frame_is_genuine(const struct signal_frame *frame);

/* False where the processor keeps return addresses on a second stack, and under Valgrind. */
bool signal_frame_is_movable(void);

/* For a frame at the top of the signal stack, with all signals blocked: copies it to just below
 * `end`, and there enters `handler` with `mask`, as if the kernel had. */
_Noreturn void signal_frame_move(const struct signal_frame *frame, uintptr_t end,
                                 void (*handler)(int), uint64_t mask);

/* Where signal_frame_move() would start the copy. */
uintptr_t signal_frame_start_below(const struct signal_frame *frame, uintptr_t end);

#endif
