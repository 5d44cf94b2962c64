/* What the recorder knows about processors, but for how to change stacks. */
#ifndef ODDRANK_SUPPORT_ARCH_H
#define ODDRANK_SUPPORT_ARCH_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>
#include <ucontext.h>

/* What it takes to start unwinding. */
struct registers {
    uintptr_t ip;
    uintptr_t sp;
    uintptr_t fp;
    uintptr_t link; /* where the processor has a link register */
};

/* The registers of the current function's caller, as they will be on return. */
#define CALLER_REGISTERS()                                                                         \
    ((struct registers){(uintptr_t)__builtin_return_address(0), (uintptr_t)__builtin_dwarf_cfa(),  \
                        *(uintptr_t *)__builtin_frame_address(0), 0})

#if defined(__x86_64__)

enum {
    ARCH_DWARF_FP = 6,
    ARCH_DWARF_LINK = -1,
    ARCH_CALL_PUSHES = 8,
    ARCH_CALL_SIZE = 5,
    ARCH_LONGEST_CALL = 7,
    ARCH_RED_ZONE = 128,
    ARCH_LEAST_TICKS = 8, /* that a recorded call takes */
};

static inline uint64_t arch_ticks(void)
{
    return __builtin_ia32_rdtsc();
}

static inline struct registers arch_registers(const ucontext_t *context)
{
    const greg_t *saved = context->uc_mcontext.gregs;
    return (struct registers){saved[REG_RIP], saved[REG_RSP], saved[REG_RBP], 0};
}

static inline long arch_system_call_result(const ucontext_t *context)
{
    return context->uc_mcontext.gregs[REG_RAX];
}

static inline uintptr_t arch_code_address(uintptr_t return_address)
{
    return return_address;
}

/* The target of the direct call that ends at `address`, or 0 if there is none. */
static inline uintptr_t arch_direct_call_target(uintptr_t address)
{
    const uint8_t *call = (const uint8_t *)address - ARCH_CALL_SIZE;
    int32_t distance;
    memcpy(&distance, call + 1, sizeof distance);
    return call[0] == 0xe8 ? address + distance : 0;
}

/* Where a function leads that only jumps to another; else the function itself. */
static inline uintptr_t arch_follow_jump(uintptr_t function)
{
    static const uint8_t landing_pad[] = {0xf3, 0x0f, 0x1e, 0xfa};
    const uint8_t *jump = (const uint8_t *)function;
    if (memcmp(jump, landing_pad, sizeof landing_pad) == 0)
        jump += sizeof landing_pad;
    int32_t distance;
    memcpy(&distance, jump + 1, sizeof distance);
    return jump[0] == 0xe9   ? (uintptr_t)jump + ARCH_CALL_SIZE + distance
           : jump[0] == 0xeb ? (uintptr_t)jump + 2 + (int8_t)distance
                             : function;
}

/* Whether a call through a register or memory, FF /2, may end at `address`. */
static inline bool arch_follows_indirect_call(uintptr_t address)
{
    const uint8_t *end = (const uint8_t *)address;
    for (const uint8_t *call = end - ARCH_LONGEST_CALL; call + 1 < end; call++)
        if (call[0] == 0xff && (call[1] & 0x38) == 0x10)
            return true;
    return false;
}

#elif defined(__aarch64__)

enum {
    ARCH_DWARF_FP = 29,
    ARCH_DWARF_LINK = 30,
    ARCH_CALL_PUSHES = 0,
    ARCH_CALL_SIZE = 4,
    ARCH_LONGEST_CALL = 4,
    ARCH_RED_ZONE = 0,
    ARCH_LEAST_TICKS = 0,
};

static inline uint64_t arch_ticks(void)
{
    uint64_t ticks;
    __asm__ volatile("mrs %0, cntvct_el0" : "=r"(ticks));
    return ticks;
}

static inline struct registers arch_registers(const ucontext_t *context)
{
    const mcontext_t *saved = &context->uc_mcontext;
    return (struct registers){saved->pc, saved->sp, saved->regs[29], saved->regs[30]};
}

static inline long arch_system_call_result(const ucontext_t *context)
{
    return (long)context->uc_mcontext.regs[0];
}

/* Drops the pointer authentication code. */
static inline uintptr_t arch_code_address(uintptr_t return_address)
{
    return return_address & (((uintptr_t)1 << 48) - 1);
}

static inline uintptr_t arch_direct_call_target(uintptr_t address)
{
    uint32_t call;
    memcpy(&call, (const uint8_t *)address - ARCH_CALL_SIZE, sizeof call);
    int32_t distance = (int32_t)(call << 6) / 16;
    return call >> 26 == 0x25 ? address - ARCH_CALL_SIZE + distance : 0;
}

static inline uintptr_t arch_follow_jump(uintptr_t function)
{
    const uint32_t landing_pad = 0xd503245f;
    const uint32_t *jump = (const uint32_t *)function;
    jump += *jump == landing_pad;
    return *jump >> 26 == 5 ? (uintptr_t)jump + (int32_t)(*jump << 6) / 16 : function;
}

/* BLR, with or without pointer authentication. */
static inline bool arch_follows_indirect_call(uintptr_t address)
{
    uint32_t call;
    memcpy(&call, (const uint8_t *)address - ARCH_CALL_SIZE, sizeof call);
    return (call & 0xfefff000) == 0xd63f0000;
}

#endif

#endif
