#include "plugin/watch/x86/lanes.h"

uint64_t lanes_mask(struct machine *machine, const struct lanes *lanes)
{
    if (lanes->masking == UNMASKED)
        return UINT64_MAX;
    if (lanes->masking == MASKED_BY_BITS)
        return machine_get(machine, &(struct operand){OPERAND_MASK, 8, .base = lanes->mask});
    uint64_t mask = 0;
    for (unsigned lane = 0; lane < lanes->count; lane++) {
        unsigned sign = (lane + 1) * lanes->size - 1;
        mask |= (uint64_t)(machine->vectors[lanes->mask][sign] >> 7) << lane;
        machine->is_tainted |= machine->unknown_vectors[lanes->mask] >> sign & 1;
    }
    return mask;
}

static uintptr_t element_offset(struct machine *machine, const struct lanes *lanes,
                                const struct operand *memory, unsigned lane)
{
    const unsigned size = lanes->index_size, start = lane * size;
    uint64_t index = 0;
    copy_briefly(&index, machine->vectors[lanes->indices] + start, size);
    machine->is_stuck |= low_bits(machine->unknown_vectors[lanes->indices] >> start, size) != 0;
    return (uint64_t)sign_extended(index, size) * memory->scale;
}

/* A bit for each element in memory. A broadcast gives one element to several lanes. */
static uint64_t elements_under(const struct lanes *lanes, unsigned elements, uint64_t mask)
{
    mask = low_bits(mask, lanes->count);
    if (lanes->is_packed)
        return low_bits(UINT64_MAX, (unsigned)__builtin_popcountll(mask));
    for (unsigned lane = elements; lane < lanes->count; lane += elements)
        mask |= mask >> lane;
    return low_bits(mask, elements);
}

size_t lanes_split(struct machine *machine, const struct lanes *lanes, const struct operand *memory,
                   uint64_t mask, struct piece pieces[PIECE_LIMIT])
{
    const uintptr_t start = machine_address(machine, memory);
    const unsigned elements = lanes->index_size ? lanes->count : memory->size / lanes->size;
    size_t count = 0;
    mask = elements_under(lanes, elements, mask);
    for (unsigned i = 0; i < elements; i++) {
        const uint8_t offset = (uint8_t)(i * lanes->size);
        if (!(mask >> i & 1))
            continue;
        if (lanes->index_size)
            pieces[count++] = (struct piece){start + element_offset(machine, lanes, memory, i),
                                             offset, lanes->size};
        else if (i && mask >> (i - 1) & 1)
            pieces[count - 1].size += lanes->size;
        else
            pieces[count++] = (struct piece){start + offset, offset, lanes->size};
    }
    return count;
}
