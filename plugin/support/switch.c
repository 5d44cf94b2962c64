#include "plugin/support/switch.h"

#include "plugin/support/basics.h"
#include "plugin/support/valgrind.h"

/* The saved vector registers need it. */
enum { FRAME_ALIGNMENT = 64 };

#define ROUTINE(name, body)                                                                        \
    __asm__(".pushsection .text\n.globl " #name "\n.hidden " #name "\n.type " #name                \
            ", %function\n"                                                                        \
            ".p2align 4\n" #name ":\n.cfi_startproc\n" body ".cfi_endproc\n"                       \
            ".size " #name ", . - " #name "\n.popsection")

/* Changes the stack first and the mask after, so that the next signal finds the signal stack free.
 */
_Noreturn void switch_to_handler(const uint64_t *mask, siginfo_t *info, ucontext_t *context,
                                 void (*handler)(int), uintptr_t sp, const void *link);

#if defined(__x86_64__)

ROUTINE(switch_call, "push %rbp\n"
                     ".cfi_def_cfa_offset 16\n"
                     ".cfi_offset %rbp, -16\n"
                     "mov %rsp, %rbp\n"
                     ".cfi_def_cfa_register %rbp\n"
                     "mov %rdx, %rsp\n"
                     "mov %rdi, %rax\n"
                     "mov %rsi, %rdi\n"
                     "call *%rax\n"
                     "leave\n"
                     ".cfi_def_cfa %rsp, 8\n"
                     "ret\n");

ROUTINE(switch_to_handler, "mov %r8, %rsp\n"
                           "mov %rsi, %r12\n"
                           "mov %rdx, %r13\n"
                           "mov %rcx, %r14\n"
                           "mov %rdi, %rsi\n"
                           "mov $2, %edi\n" /* SIG_SETMASK */
                           "xor %edx, %edx\n"
                           "mov $8, %r10d\n"
                           "mov $14, %eax\n" /* rt_sigprocmask */
                           "syscall\n"
                           "mov (%r12), %edi\n"
                           "mov %r12, %rsi\n"
                           "mov %r13, %rdx\n"
                           "jmp *%r14\n");

bool signal_frame_is_genuine(const struct signal_frame *frame)
{
    return (uintptr_t)frame->context == frame->start + ARCH_CALL_PUSHES;
}

bool signal_frame_is_movable(void)
{
    /* RDSSP, which does nothing without a shadow stack. */
    uintptr_t shadow_sp = 0;
    __asm__ volatile(".byte 0xf3, 0x48, 0x0f, 0x1e, 0xc8" : "+a"(shadow_sp));
    return !shadow_sp && !is_under_valgrind();
}

static void adjust_pointers(ucontext_t *context, uintptr_t distance)
{
    if (context->uc_mcontext.fpregs)
        context->uc_mcontext.fpregs =
            (fpregset_t)((uintptr_t)context->uc_mcontext.fpregs + distance);
}

#elif defined(__aarch64__)

ROUTINE(switch_call, "stp x29, x30, [sp, -16]!\n"
                     ".cfi_def_cfa_offset 16\n"
                     ".cfi_offset 29, -16\n"
                     ".cfi_offset 30, -8\n"
                     "mov x29, sp\n"
                     ".cfi_def_cfa_register 29\n"
                     "mov sp, x2\n"
                     "mov x16, x0\n"
                     "mov x0, x1\n"
                     "blr x16\n"
                     "mov sp, x29\n"
                     "ldp x29, x30, [sp], 16\n"
                     ".cfi_def_cfa 31, 0\n"
                     ".cfi_restore 29\n"
                     ".cfi_restore 30\n"
                     "ret\n");

/* The frame pointer is the interrupted code's, which lies at 416 in the context. */
_Static_assert(offsetof(ucontext_t, uc_mcontext.regs[29]) == 416, "the frame pointer has moved");
ROUTINE(switch_to_handler, "mov sp, x4\n"
                           "mov x30, x5\n"
                           "ldr x29, [x2, 416]\n"
                           "mov x19, x1\n"
                           "mov x20, x2\n"
                           "mov x16, x3\n"
                           "mov x1, x0\n"
                           "mov x0, 2\n" /* SIG_SETMASK */
                           "mov x2, 0\n"
                           "mov x3, 8\n"
                           "mov x8, 135\n" /* rt_sigprocmask */
                           "svc 0\n"
                           "ldr w0, [x19]\n"
                           "mov x1, x19\n"
                           "mov x2, x20\n"
                           "br x16\n");

bool signal_frame_is_genuine(const struct signal_frame *frame)
{
    return (uintptr_t)frame->info == frame->start;
}

bool signal_frame_is_movable(void)
{
    /* CHKFEAT, which clears the bit if there is a guarded control stack. */
    register uint64_t lacks_shadow __asm__("x16") = 1;
    __asm__ volatile("hint 40" : "+r"(lacks_shadow));
    return lacks_shadow && !is_under_valgrind();
}

/* Long vector registers lie beyond the context, where one of its records points. */
static void adjust_pointers(ucontext_t *context, uintptr_t distance)
{
    struct _aarch64_ctx *record = (struct _aarch64_ctx *)context->uc_mcontext.__reserved;
    while (record->magic && record->magic != EXTRA_MAGIC)
        record = (struct _aarch64_ctx *)((char *)record + record->size);
    if (record->magic)
        ((struct extra_context *)record)->datap += distance;
}

#endif

static uintptr_t end_of(const struct signal_frame *frame)
{
    return (uintptr_t)frame->context->uc_stack.ss_sp + frame->context->uc_stack.ss_size;
}

uintptr_t signal_frame_start_below(const struct signal_frame *frame, uintptr_t end)
{
    return frame->start + ((end - end_of(frame)) & -(uintptr_t)FRAME_ALIGNMENT);
}

void signal_frame_move(const struct signal_frame *frame, uintptr_t end, void (*handler)(int),
                       uint64_t mask)
{
    uintptr_t start = signal_frame_start_below(frame, end), distance = start - frame->start;
    /* Not by memcpy: AddressSanitizer's would judge what lies below the stack pointer. */
    const uint64_t *from = (const uint64_t *)frame->start;
    volatile uint64_t *to = (uint64_t *)start;
    for (size_t i = 0, count = (end_of(frame) - frame->start) / sizeof *from; i < count; i++)
        to[i] = from[i];
    ucontext_t *context = (ucontext_t *)((uintptr_t)frame->context + distance);
    adjust_pointers(context, distance);
    switch_to_handler(&mask, (siginfo_t *)((uintptr_t)frame->info + distance), context, handler,
                      start, frame->restorer);
}
