/* For each code address, how to get from a frame to its caller's. */
#ifndef ODDRANK_STACK_RULES_H
#define ODDRANK_STACK_RULES_H

#include "plugin/stack/modules.h"

enum rule_base { BASE_UNKNOWN, BASE_SP, BASE_FP, BASE_LINK, BASE_CALLER_SP };

/* base + offset, or with `load` the word at that address plus `addend`. */
struct rule_value {
    int32_t offset;
    int16_t addend;
    uint8_t base;
    bool load;
};

enum rule_kind {
    RULE_CALLED,      /* the values below describe the caller */
    RULE_SIGNAL,      /* they describe the code that a signal interrupted */
    RULE_OUTERMOST,   /* there is no caller */
    RULE_UNAVAILABLE, /* the code has no usable unwind information */
    RULE_NOT_CODE,
};

struct frame_rule {
    struct rule_value sp;
    struct rule_value ip;
    struct rule_value fp;
    uint16_t kind;
    uint16_t part; /* enum interpreter_part; rule_cache_find sets it */
    record_ref module;
    uintptr_t bias;
    uintptr_t function; /* its first address, or 0 */
};

/* Opens libunwind. If that fails, it warns and every rule is RULE_UNAVAILABLE. */
void rules_start(void);

/* Whether the code at `address` is libunwind's. */
bool rules_is_unwinder(uintptr_t address);

/* Derives the rule from the module's unwind tables, in some microseconds. */
struct frame_rule rules_derive(const struct module *module, uintptr_t address);

#endif
