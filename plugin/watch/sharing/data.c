#include "plugin/watch/sharing/data.h"

#include <sys/auxv.h>
#include <sys/resource.h>

#include "plugin/record/paths.h"
#include "plugin/sample/sampled.h"
#include "plugin/stack/modules.h"
#include "plugin/watch/sharing/allocations.h"
#include "plugin/watch/sharing/blocks.h"

enum { LARGEST_STACK = 1 << 30 };

static uintptr_t main_stack_end, main_stack_size;

void data_start(void)
{
    struct rlimit limit = {0};
    getrlimit(RLIMIT_STACK, &limit);
    main_stack_end = getauxval(AT_RANDOM); /* the kernel puts it above the first frame */
    main_stack_size = MINIMUM(limit.rlim_cur, LARGEST_STACK);
    allocations_start();
}

static bool is_on_stack(uintptr_t address)
{
    const struct sampled_thread *thread;
    for (size_t i = 0; (thread = sampled_at(i)); i++)
        if (LOAD(thread->tid) && address >= LOAD(thread->walk.stack.start) &&
            address < LOAD(thread->walk.stack.end))
            return true;
    return main_stack_end - address < main_stack_size;
}

uintptr_t data_describe(uintptr_t address, struct record_datum *datum)
{
    struct block block;
    const struct module *module;
    if (blocks_find(address, &block)) {
        *datum = (struct record_datum){RECORD_MEMORY_HEAP, block.path, address - block.start,
                                       block.size};
        return block.start;
    }
    if (!modules_are_changing() && modules_find_known(address, &module) != CODE_UNKNOWN) {
        struct record_frame frame = {
            .kind = RECORD_FRAME_DATA, .object = module->entry, .address = address - module->bias};
        *datum =
            (struct record_datum){.memory = RECORD_MEMORY_STATIC,
                                  .path = frame.object ? paths_extend(frame, REGION_SAMPLES) : 0};
    } else {
        *datum = (struct record_datum){.memory = is_on_stack(address) ? RECORD_MEMORY_STACK : 0};
    }
    return 0;
}
