#include "plugin/stack/walk.h"

#include "plugin/python/interpreter.h"
#include "plugin/record/paths.h"
#include "plugin/stack/interpreted.h"
#include "plugin/stack/mappings.h"
#include "plugin/stack/rule_cache.h"
#include "plugin/support/files.h"
#include "plugin/support/side_stack.h"

/* After a stack overflow, sp lies below the stack by up to a frame's size. */
enum { OVERFLOW_REACH = 1 << 28, FP_SEARCH_WORDS = 16384, START_UP_STEPS = 2 };

/* A saved fp is only read when a frame needs it. In most code it is an ordinary register,
 * whose value says nothing about the path and would spoil the memo. */
enum fp_state { FP_UNKNOWN, FP_INITIAL, FP_SAVED_AT, FP_KNOWN };

struct cursor {
    struct registers registers;
    enum fp_state fp_state;
    bool interrupted;
};

struct search {
    struct walk *walk;
    uintptr_t sp;
};

static void search_for_stack(void *argument)
{
    const struct search *search = argument;
    struct walk *walk = search->walk;
    struct mapping mapping;
    bool found = mapping_find(search->sp, &mapping) == MAPPING_FOUND &&
                 mapping.start < search->sp + OVERFLOW_REACH;
    walk->stack =
        found ? (struct stack_range){mapping.start, mapping.end} : (struct stack_range){0};
    walk->repeatable &= found;
}

static bool holds(struct stack_range range, uintptr_t address)
{
    return address >= range.start && address < range.end;
}

static void find_stack(struct walk *walk, uintptr_t sp)
{
    if (walk->other_tid || holds(walk->stack, sp))
        return;
    struct stack_range other = walk->other_stack;
    walk->other_stack = walk->stack;
    walk->stack = other;
    if (!holds(other, sp))
        side_stack_call(search_for_stack, &(struct search){walk, sp});
}

static bool is_on_stack(const struct walk *walk, uintptr_t address)
{
    return holds(walk->stack, address) && address % sizeof address == 0;
}

static bool peek(const struct walk *walk, uintptr_t address, uintptr_t *value)
{
    if (walk->other_tid)
        return syscall(SYS_pread64, walk->memory_file, value, sizeof *value, address) > 0;
    if (!is_on_stack(walk, address))
        return false;
    *value = *(const uintptr_t *)address;
    return true;
}

static bool read_word(struct walk *walk, uintptr_t address, uintptr_t *value)
{
    if (!peek(walk, address, value))
        return false;
    if (walk->word_count < COUNT_OF(walk->words))
        walk->words[walk->word_count++] = (struct stack_word){(const uintptr_t *)address, *value};
    else
        walk->repeatable = false;
    return true;
}

/* Whether the call that returns to `address` can have led to `function`. */
static bool may_have_called(uintptr_t address, uintptr_t function)
{
    const struct module *module;
    if (modules_find_known(address - ARCH_LONGEST_CALL, &module) != CODE_IN_MODULE ||
        !module_holds(module, address, PF_X))
        return false;
    uintptr_t target = arch_direct_call_target(address);
    if (target == function)
        return true;
    /* A pointer to a function, among the locals, follows no call. */
    if (!module_holds(module, target, PF_X))
        return arch_follows_indirect_call(address);
    /* A stub in the procedure linkage table shares one table entry with all the others. */
    return rules_derive(module, target).function != target;
}

/* The kernel does not tell a blocked thread's fp. It points at the caller's saved fp, next to
 * the return address: take the first such pair that is not left over from another function. */
static bool guess_fp(const struct walk *walk, struct cursor *cursor, const struct frame_rule *rule)
{
    for (size_t i = 0; i < FP_SEARCH_WORDS; i++) {
        uintptr_t pair = cursor->registers.sp + i * sizeof pair;
        uintptr_t return_address;
        if (!peek(walk, pair + sizeof pair, &return_address))
            break;
        if (may_have_called(arch_code_address(return_address), rule->function)) {
            cursor->registers.fp = pair;
            return true;
        }
    }
    return false;
}

static bool need_fp(struct walk *walk, struct cursor *cursor, const struct frame_rule *rule)
{
    if (cursor->fp_state == FP_UNKNOWN) {
        walk->repeatable = false;
        if (!guess_fp(walk, cursor, rule))
            return false;
    } else if (cursor->fp_state == FP_INITIAL) {
        walk->used_fp = true;
    } else if (cursor->fp_state == FP_SAVED_AT &&
               !read_word(walk, cursor->registers.fp, &cursor->registers.fp)) {
        return false;
    }
    cursor->fp_state = FP_KNOWN;
    return true;
}

static uintptr_t place_of(struct rule_value rule, const struct registers *callee,
                          uintptr_t caller_sp)
{
    const uintptr_t bases[] = {[BASE_SP] = callee->sp,
                               [BASE_FP] = callee->fp,
                               [BASE_LINK] = callee->link,
                               [BASE_CALLER_SP] = caller_sp};
    return bases[rule.base] + rule.offset;
}

static bool evaluate(struct walk *walk, struct rule_value rule, uintptr_t place, uintptr_t *value)
{
    *value = place;
    if (rule.load && !read_word(walk, place, value))
        return false;
    *value += rule.addend;
    return true;
}

static bool step(struct walk *walk, struct cursor *cursor, const struct frame_rule *rule)
{
    bool keeps_fp = rule->fp.base == BASE_FP && !rule->fp.load && rule->fp.offset == 0;
    bool uses_fp = rule->sp.base == BASE_FP || rule->ip.base == BASE_FP ||
                   (rule->fp.base == BASE_FP && !keeps_fp);
    if (uses_fp && !need_fp(walk, cursor, rule))
        return false;
    const struct registers *callee = &cursor->registers;
    struct registers caller = {.fp = callee->fp};
    if (!evaluate(walk, rule->sp, place_of(rule->sp, callee, 0), &caller.sp) ||
        !evaluate(walk, rule->ip, place_of(rule->ip, callee, caller.sp), &caller.ip))
        return false;
    if (rule->kind != RULE_SIGNAL && caller.sp < callee->sp + ARCH_CALL_PUSHES)
        return false;
    caller.ip = arch_code_address(caller.ip);
    if (!keeps_fp) {
        caller.fp = place_of(rule->fp, callee, caller.sp);
        cursor->fp_state = rule->fp.base == BASE_UNKNOWN ? FP_UNKNOWN
                           : rule->fp.load               ? FP_SAVED_AT
                                                         : FP_KNOWN;
    }
    cursor->registers = caller;
    cursor->interrupted = rule->kind == RULE_SIGNAL;
    if (cursor->interrupted) {
        /* The handler may have run on a stack of its own, which holds the saved fp. */
        walk->repeatable = false;
        if (cursor->fp_state == FP_SAVED_AT && !need_fp(walk, cursor, rule))
            return false;
        find_stack(walk, caller.sp);
    }
    return true;
}

/* A call through a bad pointer faults at its target, before anything else has happened. */
static const struct frame_rule just_called = {
    .kind = RULE_CALLED,
    .sp = {.base = BASE_SP, .offset = ARCH_CALL_PUSHES},
    .ip = {.base = ARCH_CALL_PUSHES ? BASE_SP : BASE_LINK, .load = ARCH_CALL_PUSHES != 0},
    .fp = {.base = BASE_FP},
};

enum library_kind walk_library_at(const struct walk *walk, size_t depth)
{
    record_ref module = walk->frames[depth].module;
    if (!module)
        return LIBRARY_OTHER;
    /* Comparing the names would be a sizeable part of a sample. */
    static uint64_t kinds[64];
    uint64_t *slot = &kinds[module / sizeof(struct record_module) % COUNT_OF(kinds)];
    uint64_t known = LOAD(*slot);
    if (known >> 32 != module) {
        const struct record_module *entry = region_entry(module);
        known = (uint64_t)module << 32 | library_kind_of(region_text(entry->path));
        STORE(*slot, known);
    }
    return (enum library_kind)(uint32_t)known;
}

/* The C library starts each thread in one way, so the words that lead out of its first frames are
 * known from those before. `before` has the counts of words before the last steps, latest first. */
static void drop_start_up_words(struct walk *walk, const size_t *before)
{
    for (size_t i = 0; i < START_UP_STEPS && i + 2 <= walk->depth &&
                       walk_library_at(walk, walk->depth - 2 - i) == LIBRARY_C;
         i++)
        walk->word_count = before[i];
}

/* Returns whether it has met the interpreter. */
static bool walk_natively(struct walk *walk, const struct registers *registers,
                          enum walk_start start)
{
    bool is_interpreted = false;
    struct cursor cursor = {*registers, start == WALK_FROM_OUTSIDE ? FP_UNKNOWN : FP_INITIAL,
                            start != WALK_FROM_CALL};
    walk->depth = walk->word_count = 0;
    walk->complete = walk->used_fp = walk->has_met_sought = false;
    walk->repeatable = start == WALK_FROM_CALL;
    find_stack(walk, registers->sp);

    size_t words_before[START_UP_STEPS] = {0};
    for (size_t steps = 0; steps < WALK_DEPTH_LIMIT; steps++) {
        uintptr_t ip = cursor.registers.ip;
        walk->has_met_sought |=
            cursor.interrupted && ip == walk->sought.ip && cursor.registers.sp == walk->sought.sp;
        struct frame_rule rule;
        walk->repeatable &= rule_cache_find(cursor.interrupted ? ip : ip - 1, &rule);
        if (rule.kind == RULE_NOT_CODE && cursor.interrupted)
            rule = just_called;
        else if (rule.kind == RULE_NOT_CODE)
            return is_interpreted;
        else if (rule.kind != RULE_SIGNAL)
            walk->frames[walk->depth++] = (struct walk_frame){
                cursor.interrupted ? RECORD_FRAME_INSTRUCTION : RECORD_FRAME_RETURN, rule.part,
                rule.module, rule.module ? ip - rule.bias : 0, cursor.registers.sp};
        is_interpreted |= rule.part != PART_NONE;
        walk->complete = rule.kind == RULE_OUTERMOST;
        if (walk->complete && walk->repeatable)
            drop_start_up_words(walk, words_before);
        words_before[1] = words_before[0];
        words_before[0] = walk->word_count;
        if ((rule.kind != RULE_CALLED && rule.kind != RULE_SIGNAL) || !step(walk, &cursor, &rule))
            return is_interpreted;
    }
    SET_BITS(record_header->flags, RECORD_DEEP_STACK);
    return is_interpreted;
}

static void walk_thread(struct walk *walk, int other_tid, const struct registers *registers,
                        enum walk_start start)
{
    walk->other_tid = other_tid;
    bool is_interpreted = walk_natively(walk, registers, start);
    /* Python's frames can be found even where generated code hides the interpreter's. */
    is_interpreted = (is_interpreted || (!walk->complete && walk->depth)) && LOAD(python.is_known);
    walk->has_python = is_interpreted && interpreted_read(walk);
    walk->repeatable &= walk->has_python == is_interpreted;
}

void walk_stack(struct walk *walk, const struct registers *registers, enum walk_start start)
{
    walk_thread(walk, 0, registers, start);
}

void walk_other_thread(struct walk *walk, int tid, const struct registers *registers)
{
    walk->memory_file = file_open("/proc/self/mem", O_RDONLY);
    walk->depth = 0;
    walk->complete = walk->has_met_sought = walk->has_python = false;
    if (modules_hold())
        walk_thread(walk, tid, registers, WALK_FROM_OUTSIDE);
    modules_release();
    file_close(walk->memory_file);
}

record_ref walk_extend_path(record_ref path, const struct walk_frame *frame,
                            enum region_priority priority)
{
    struct record_frame next = {
        .kind = frame->kind, .parent = path, .object = frame->module, .address = frame->address};
    return paths_extend(next, priority);
}

static record_ref extend_along(struct trail_step *step, record_ref parent,
                               const struct walk_frame *frame, enum region_priority priority)
{
    if (!step->path || step->parent != parent || step->address != frame->address ||
        step->module != frame->module || step->kind != frame->kind)
        *step = (struct trail_step){frame->address, frame->module, frame->kind, parent,
                                    walk_extend_path(parent, frame, priority)};
    return step->path;
}

record_ref walk_to_path_along(const struct walk *walk, struct trail *trail,
                              enum region_priority priority)
{
    if (walk->has_python)
        return interpreted_path(walk, priority);
    record_ref path = 0;
    if (!walk->complete && !(path = paths_cut()))
        return 0;
    for (size_t i = 0; i < walk->depth; i++) {
        const struct walk_frame *frame = &walk->frames[walk->depth - 1 - i];
        path = trail && i < COUNT_OF(trail->steps)
                   ? extend_along(&trail->steps[i], path, frame, priority)
                   : walk_extend_path(path, frame, priority);
        if (!path)
            break;
    }
    return path;
}

record_ref walk_to_path(const struct walk *walk, enum region_priority priority)
{
    return walk_to_path_along(walk, NULL, priority);
}

static bool is_in_path(const struct walk *walk, const struct walk_frame *frame)
{
    return !walk->has_python || frame->part <= PART_PERHAPS;
}

record_ref walk_callers(const struct walk *walk, const struct walk_frame *frame, record_ref path)
{
    while (path && is_in_path(walk, frame)) {
        const struct record_frame *last = region_entry(path);
        if (last->kind == RECORD_FRAME_CUT)
            break;
        path = last->parent;
        if (last->kind != RECORD_FRAME_PYTHON)
            break;
    }
    return path;
}

uint64_t walk_hash(const struct walk *walk)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < walk->depth; i++)
        if (is_in_path(walk, &walk->frames[i]))
            hash = hash_add(hash_add(hash, walk->frames[i].module), walk->frames[i].address);
    for (size_t i = 0; walk->has_python && i < walk->python.depth; i++) {
        struct record_frame frame = python_place_frame(walk->python.frames[i].place, 0);
        hash = hash_add(hash_add(hash, frame.object), frame.address);
    }
    return hash;
}
