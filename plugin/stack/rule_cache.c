#include "plugin/stack/rule_cache.h"

#include "plugin/stack/interpreted.h"
#include "plugin/support/side_stack.h"

enum { SET_BITS_OF_HASH = 10, WAYS = 4 };

/* `version` is odd while a slot is written. Whoever meets that moves on and does not wait. */
static struct slot {
    uint32_t version;
    uint32_t epoch;
    uintptr_t address;
    struct frame_rule rule;
} sets[1 << SET_BITS_OF_HASH][WAYS];

static bool read_slot(const struct slot *slot, uintptr_t address, uint32_t epoch,
                      struct frame_rule *rule)
{
    uint32_t version = LOAD(slot->version);
    if (slot->address != address || slot->epoch != epoch || version == 0 || version % 2)
        return false;
    *rule = slot->rule;
    __atomic_thread_fence(__ATOMIC_ACQUIRE);
    return version == LOAD(slot->version);
}

static void write_to_set(struct slot *set, uintptr_t address, uint32_t epoch,
                         const struct frame_rule *rule)
{
    struct slot *slot = set;
    for (int way = 1; way < WAYS; way++)
        if (set[way].version < slot->version)
            slot = &set[way];
    uint32_t version = LOAD(slot->version) & ~1U;
    if (!COMPARE_SWAP(slot->version, version, version + 1))
        return;
    slot->address = address;
    slot->epoch = epoch;
    slot->rule = *rule;
    STORE(slot->version, version + 2);
}

struct question {
    uintptr_t address;
    struct frame_rule *rule;
    enum code_kind kind;
};

static void derive(void *argument)
{
    struct question *question = argument;
    const struct module *module = NULL;
    question->kind = modules_find(question->address, &module);
    *question->rule =
        question->kind == CODE_IN_MODULE
            ? rules_derive(module, question->address)
            : (struct frame_rule){.kind = question->kind == CODE_NONE ? RULE_NOT_CODE
                                                                      : RULE_UNAVAILABLE};
    if (question->kind == CODE_IN_MODULE)
        question->rule->part = interpreted_part(module, question->rule);
}

bool rule_cache_find(uintptr_t address, struct frame_rule *rule)
{
    uint32_t epoch = LOAD(modules_epoch);
    struct slot *set = sets[hash_add(0, address) >> (64 - SET_BITS_OF_HASH)];
    for (int way = 0; way < WAYS; way++)
        if (read_slot(&set[way], address, epoch, rule))
            return true;

    struct question question = {.address = address, .rule = rule};
    side_stack_call(derive, &question);
    if (question.kind == CODE_UNKNOWN)
        return false;
    write_to_set(set, address, epoch, rule);
    return true;
}
