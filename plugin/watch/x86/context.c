/* Takes a thread's registers from the kernel's signal frame. */
#include <cpuid.h>
#include <stddef.h>
#include <string.h>

#include "plugin/support/basics.h"
#include "plugin/watch/x86/machine.h"

enum { XSAVE_MAGIC_AT = 464, XSAVE_PARTS_AT = 512, XSAVE_MAGIC = 0x46505853, XSAVE_LEAF = 0xd };
enum { UNUSUAL_ROUNDING = 0x6000, FLUSHING = 0x8040 };

/* What later processors added to the xmm registers, by the numbers that XSAVE gives them. */
enum part { YMM_UPPER_HALVES = 2, MASKS = 5, ZMM_UPPER_HALVES, UPPER_ZMMS, PARTS };

/* NULL for a part that is all zeros. Intel and AMD place them differently, and a hypervisor takes
 * long to say where. */
static const uint8_t *find_part(const struct _libc_fpstate *saved, enum part part)
{
    static unsigned offsets[PARTS];
    const uint8_t *area = (const uint8_t *)saved;
    uint32_t magic;
    memcpy(&magic, area + XSAVE_MAGIC_AT, sizeof magic);
    if (magic != XSAVE_MAGIC || !(area[XSAVE_PARTS_AT] >> part & 1))
        return NULL;
    unsigned offset = LOAD(offsets[part]), size, flags, unused;
    if (!offset) {
        __cpuid_count(XSAVE_LEAF, part, size, offset, flags, unused);
        STORE(offsets[part], offset);
    }
    return area + offset;
}

static void copy_entry(void *to, const uint8_t *part, size_t index, size_t size)
{
    static const uint8_t zeros[VECTOR_SIZE];
    copy_briefly(to, part ? part + index * size : zeros, size);
}

static void copy_vectors(struct machine *machine, const struct _libc_fpstate *saved)
{
    const uint8_t *ymms = find_part(saved, YMM_UPPER_HALVES), *masks = find_part(saved, MASKS);
    const uint8_t *zmms = find_part(saved, ZMM_UPPER_HALVES), *upper = find_part(saved, UPPER_ZMMS);
    for (size_t i = 0; i < REGISTER_COUNT; i++) {
        memcpy(machine->vectors[i], &saved->_xmm[i], LANE_SIZE);
        copy_entry(machine->vectors[i] + LANE_SIZE, ymms, i, LANE_SIZE);
        copy_entry(machine->vectors[i] + VECTOR_SIZE / 2, zmms, i, VECTOR_SIZE / 2);
        copy_entry(machine->vectors[REGISTER_COUNT + i], upper, i, VECTOR_SIZE);
    }
    for (size_t i = 0; i < MASK_COUNT; i++)
        copy_entry(&machine->masks[i], masks, i, sizeof *machine->masks);
    machine->has_usual_rounding = !(saved->mxcsr & UNUSUAL_ROUNDING);
    machine->flushes_to_zero = saved->mxcsr & FLUSHING;
}

void machine_start(struct machine *machine, const ucontext_t *context, struct shadow *memory)
{
    static const uint8_t places[] = {REG_RAX, REG_RCX, REG_RDX, REG_RBX, REG_RSP, REG_RBP,
                                     REG_RSI, REG_RDI, REG_R8,  REG_R9,  REG_R10, REG_R11,
                                     REG_R12, REG_R13, REG_R14, REG_R15};
    const greg_t *saved = context->uc_mcontext.gregs;
    memset(machine, 0, offsetof(struct machine, vectors));
    machine->ip = (uintptr_t)saved[REG_RIP];
    machine->flags = (uint32_t)saved[REG_EFL];
    machine->memory = memory;
    __asm__("mov %%fs:0, %0" : "=r"(machine->thread_pointer));
    for (size_t i = 0; i < REGISTER_COUNT; i++)
        machine->general[i] = (uint64_t)saved[places[i]];
    if (context->uc_mcontext.fpregs) {
        copy_vectors(machine, context->uc_mcontext.fpregs);
    } else {
        memset(machine->unknown_vectors, 0xff, sizeof machine->unknown_vectors);
        machine->unknown_masks = UINT8_MAX;
    }
}
