#include "plugin/stack/jumps.h"

#include "plugin/record/libraries.h"
#include "plugin/stack/modules.h"
#include "plugin/support/peek.h"

enum { WORDS_SEARCHED = 64 };

/* The module of the call that returns to `address`; NULL if no call does. */
static const struct module *find_call(uintptr_t address, bool is_direct)
{
    const struct module *module;
    if (modules_find_known(address - ARCH_LONGEST_CALL, &module) != CODE_IN_MODULE ||
        !module->entry || !module_holds(module, address - ARCH_LONGEST_CALL, PF_X) ||
        !module_holds(module, address, PF_X))
        return NULL;
    bool has_target = module_holds(module, arch_direct_call_target(address), PF_X);
    return (is_direct ? has_target : !has_target && arch_follows_indirect_call(address)) ? module
                                                                                         : NULL;
}

static const struct record_module *entry_of(record_ref module)
{
    return region_entry(module);
}

/* The return address of its previous call still lies beyond the end of the stack. */
static bool restore(struct walk *walk)
{
    struct walk_frame *frames = walk->frames;
    uintptr_t words[WORDS_SEARCHED];
    if (!find_call(entry_of(frames[1].module)->bias + frames[1].address, false) ||
        !peek(words, frames[0].sp - sizeof words, sizeof words))
        return false;
    for (size_t i = WORDS_SEARCHED; i-- > 0;) {
        uintptr_t address = arch_code_address(words[i]);
        const struct module *module = find_call(address, true);
        if (!module || library_kind_of(region_text(entry_of(module->entry)->path)) != LIBRARY_OTHER)
            continue;
        memmove(frames + 2, frames + 1, (walk->depth++ - 1) * sizeof *frames);
        frames[1] = (struct walk_frame){RECORD_FRAME_RETURN, PART_NONE, module->entry,
                                        address - module->bias, frames[2].sp};
        return true;
    }
    return false;
}

bool jumps_restore_frame(struct walk *walk)
{
    if (walk->depth < 2 || walk->depth == WALK_DEPTH_LIMIT || !walk->frames[0].module ||
        walk->frames[0].module != walk->frames[1].module)
        return false;
    bool is_restored = modules_hold() && restore(walk);
    modules_release();
    return is_restored;
}
