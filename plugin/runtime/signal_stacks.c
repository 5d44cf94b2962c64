#undef _FORTIFY_SOURCE

#include "plugin/runtime/signal_stacks.h"

#include <errno.h>
#include <setjmp.h>

#include "plugin/support/masks.h"
#include "plugin/support/next.h"
#include "plugin/support/side_stack.h"

/* What longjmp is called in a program built with _FORTIFY_SOURCE. */
_Noreturn void __longjmp_chk(sigjmp_buf target, int value);

DEFINE_NEXT(sigaltstack)
DEFINE_NEXT(__longjmp_chk)

/* SS_AUTODISARM: such a stack counts as unused while a handler runs on it. */
#define IS_DISARMED_IN_USE (1U << 31)

static THREAD_LOCAL stack_t programs;

static bool holds(const stack_t *stack, uintptr_t sp)
{
    return sp - 1 - (uintptr_t)stack->ss_sp < stack->ss_size;
}

static bool is_on_programs(void)
{
    return holds(&programs, (uintptr_t)__builtin_frame_address(0));
}

static stack_t as_signal_stack(char *memory)
{
    return (stack_t){.ss_sp = memory, .ss_size = SIDE_STACK_SIZE};
}

/* With all signals blocked. What the kernel has, unless that is ours, becomes the program's. */
static bool take_over(char *memory)
{
    stack_t ours = as_signal_stack(memory), found;
    if (syscall(SYS_sigaltstack, &ours, &found) != 0)
        return false;
    if (found.ss_sp != memory)
        programs = found;
    return true;
}

void signal_stack_equip(int number)
{
    uint64_t mask = mask_change(SIG_BLOCK, ALL_SIGNALS);
    if (take_over(side_stack_memory(number)))
        side_stack_own(number);
    else
        side_stack_give_back(number);
    mask_change(SIG_SETMASK, mask);
}

/* The kernel sets the stack in the context when the handler returns. */
void signal_stack_regain(ucontext_t *context)
{
    if (side_stack && context->uc_stack.ss_sp != side_stack) {
        programs = context->uc_stack;
        programs.ss_flags = programs.ss_size ? programs.ss_flags & ~SS_ONSTACK : SS_DISABLE;
        context->uc_stack = as_signal_stack(side_stack);
    }
}

uintptr_t signal_stack_place_for(const struct signal_frame *frame, bool has_onstack_flag,
                                 bool is_for_go)
{
    const stack_t *kernels = &frame->context->uc_stack;
    uintptr_t sp = arch_registers(frame->context).sp;
    if (!signal_frame_is_genuine(frame) || !holds(kernels, frame->start) || holds(kernels, sp) ||
        !signal_frame_is_movable())
        return 0;
    if (!has_onstack_flag)
        return sp - ARCH_RED_ZONE;
    if (kernels->ss_sp != side_stack)
        return 0;
    if (!programs.ss_size)
        return is_for_go ? 0 : sp - ARCH_RED_ZONE;
    uintptr_t end =
        holds(&programs, sp) ? sp - ARCH_RED_ZONE : (uintptr_t)programs.ss_sp + programs.ss_size;
    return holds(&programs, signal_frame_start_below(frame, end)) ? end : 0;
}

/* The kernel checks the new stack, and has it for a moment in which no signal arrives. */
static int set_programs(const stack_t *stack)
{
    uint64_t mask = mask_change(SIG_BLOCK, ALL_SIGNALS);
    int result = next_sigaltstack()(stack, NULL);
    if (result == 0)
        take_over(side_stack);
    mask_change(SIG_SETMASK, mask);
    return result;
}

EXPORTED int sigaltstack(const stack_t *stack, stack_t *previous)
{
    stack_t seen;
    if (!side_stack || (next_sigaltstack()(NULL, &seen) == 0 && seen.ss_sp != side_stack))
        return next_sigaltstack()(stack, previous);
    seen = programs;
    if (is_on_programs())
        seen = (unsigned)seen.ss_flags & IS_DISARMED_IN_USE
                   ? (stack_t){.ss_flags = SS_DISABLE}
                   : (stack_t){seen.ss_sp, SS_ONSTACK, seen.ss_size};
    if (stack && seen.ss_flags & SS_ONSTACK) {
        errno = EPERM;
        return -1;
    }
    int result = stack ? set_programs(stack) : 0;
    if (result == 0 && previous)
        *previous = seen;
    return result;
}

/* It lets a jump go to a lower address only from the signal stack that the kernel knows. */
EXPORTED void __longjmp_chk(sigjmp_buf target, int value)
{
    if (is_on_programs())
        siglongjmp(target, value);
    next___longjmp_chk()(target, value);
    __builtin_unreachable();
}
