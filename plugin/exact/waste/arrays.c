/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "plugin/exact/waste/arrays.h"

#include <pub_tool_oset.h>

#include "plugin/exact/record.h"

enum { OTHER_MEMORY = 1, STACKS, FIRST_NAMED };

struct array {
    VgHashNode node; /* its key is the path, the global's start, or the module of nameless data */
    array_id id;
    struct path *allocation; /* NULL for static data */
    struct code data;
    record_ref written;
};

static struct array *arrays[UINT16_MAX + 1];
static VgHashTable *by_key;
static OSet *blocks; /* of struct heap_block, by address */

static array_id number(Addr key, struct path *allocation, struct code data)
{
    struct array *array = VG_(HT_lookup)(by_key, key);
    if (array)
        return array->id;
    size_t id = FIRST_NAMED + VG_(HT_count_nodes)(by_key);
    if (id >= COUNT_OF(arrays))
        return OTHER_MEMORY;
    array = arrays[id] = new_permanent(sizeof *array);
    *array = (struct array){{.key = key}, id, allocation, data, 0};
    VG_(HT_add_node)(by_key, array);
    return array->id;
}

/* Only where the shadow is there already. */
static void note(Addr address, size_t size, array_id array)
{
    Addr end = VG_MIN(address + size, (Addr)1 << ADDRESS_BITS);
    for (Addr stop; address < end; address = stop) {
        struct chunk *chunk = shadow_chunk(address);
        stop = VG_MIN(end, (address | ((1 << CHUNK_BITS) - 1)) + 1);
        for (Addr grain = address / ARRAY_GRAIN; chunk && grain * ARRAY_GRAIN < stop; grain++)
            if (chunk->arrays[grain % CHUNK_GRAINS] != array)
                chunk->arrays[grain % CHUNK_GRAINS] = array;
    }
}

static bool is_on_stack(Addr address)
{
    ThreadId id;
    Addr low, high;
    VG_(thread_stack_reset_iter)(&id);
    while (VG_(thread_stack_next)(&id, &low, &high))
        if (high - address < VG_(thread_get_stack_size)(id))
            return true;
    return false;
}

static array_id find_outside_heap(Addr address)
{
    struct code data = code_at(address);
    if (!data.module)
        return is_on_stack(address) ? STACKS : OTHER_MEMORY;
    const char *name;
    PtrdiffT offset;
    bool is_named = VG_(get_datasym_and_offset)(VG_(current_DiEpoch)(), address, &name, &offset);
    return number(is_named ? address - offset : (Addr)data.module, NULL, data);
}

array_id arrays_find(Addr address)
{
    enum { STRIDE = 4096 };
    const struct heap_block *block = VG_(OSetGen_Lookup)(blocks, &address);
    array_id array = block ? number((Addr)block->path, block->path, (struct code){0})
                           : find_outside_heap(address);
    note(address, block ? VG_MIN(block->address + block->size - address, STRIDE) : 1, array);
    return array;
}

void arrays_describe(array_id id, struct record_waste_part *part)
{
    struct array *array = arrays[id];
    if (!array) {
        part->memory = id == STACKS ? RECORD_MEMORY_STACK : 0;
        return;
    }
    if (!array->written)
        array->written = array->allocation ? record_callers(array->allocation)
                                           : record_code(0, RECORD_FRAME_DATA, array->data);
    part->memory = array->allocation ? RECORD_MEMORY_HEAP : RECORD_MEMORY_STATIC;
    part->place = array->written;
}

/* ---- Following the heap ---- */

static Word compare_with_block(const void *key, const void *element)
{
    const struct heap_block *block = element;
    Addr address = *(const Addr *)key;
    return address < block->address ? -1 : address - block->address >= block->size;
}

static void forget(Addr address, size_t size)
{
    note(address, size, 0);
}

static void release(struct thread *thread, const struct heap_block *block)
{
    for (struct heap_block *kept; (kept = VG_(OSetGen_Remove)(blocks, &block->address));) {
        forget(kept->address, kept->size);
        VG_(OSetGen_FreeNode)(blocks, kept);
    }
}

static void allocate(struct thread *thread, const struct heap_block *block)
{
    if (!block->size)
        return;
    release(thread, block); /* any that were freed unseen */
    forget(block->address, block->size);
    struct heap_block *kept = VG_(OSetGen_AllocNode)(blocks, sizeof *kept);
    *kept = *block;
    VG_(OSetGen_Insert)(blocks, kept);
}

/* It runs whenever waste is looked for, which has then made the shadow. */
static bool start(unsigned *needs)
{
    if (!chunks)
        return false;
    by_key = VG_(HT_construct)("arrays");
    blocks = VG_(OSetGen_Create)(offsetof(struct heap_block, address), compare_with_block,
                                 VG_(malloc), "oddrank", VG_(free));
    return true;
}

const struct analysis arrays_analysis = {
    .start = start, .allocate = allocate, .release = release, .unmap = forget};
