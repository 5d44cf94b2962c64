/* libunwind takes one step from made-up registers over made-up stack memory. The values it ends
 * with spell out the rule, which then serves every frame at that address without libunwind.
 * With accessors of our own it never takes the loader's lock, as its local calls would. */
#include "plugin/stack/rules.h"

#include <dlfcn.h>
#include <libunwind.h>
#include <string.h>

#include "config.h"
#include "plugin/support/arch.h"
#include "plugin/support/files.h"
#include "plugin/support/next.h"
#include "plugin/support/private_library.h"

#define QUOTE(name) #name
#define SYMBOL_NAME(name) QUOTE(name)

static struct {
    unw_addr_space_t space;
    __typeof__(unw_init_remote) *init;
    __typeof__(unw_step) *step;
    __typeof__(unw_get_reg) *get_register;
    int (*search_table)(unw_addr_space_t, unw_word_t, unw_dyn_info_t *, unw_proc_info_t *, int,
                        void *);
} unwind;

static const struct module *unwinder;

/* A made-up value is a symbol plus an offset. Symbols are the registers of enum rule_base,
 * followed by each word that was loaded from a made-up address. */
enum { FIRST_LOAD = BASE_CALLER_SP, SYMBOL_LIMIT = 48, SYMBOL_SHIFT = 40 };
#define SYMBOL_ZERO (UINT64_C(0x5a) << 56 | UINT64_C(1) << (SYMBOL_SHIFT - 1))

struct probe {
    const struct module *module;
    uintptr_t address;
    uintptr_t function;
    size_t symbol_count;
    unw_word_t loaded_from[SYMBOL_LIMIT];
};

static unw_word_t value_of(size_t symbol)
{
    return SYMBOL_ZERO + ((unw_word_t)symbol << SYMBOL_SHIFT);
}

static size_t symbol_in(const struct probe *probe, unw_word_t value)
{
    size_t symbol = (value >> SYMBOL_SHIFT) - (SYMBOL_ZERO >> SYMBOL_SHIFT);
    return symbol < probe->symbol_count ? symbol : BASE_UNKNOWN;
}

static unw_word_t load_symbol(struct probe *probe, unw_word_t address)
{
    size_t symbol = FIRST_LOAD;
    while (symbol < probe->symbol_count && probe->loaded_from[symbol] != address)
        symbol++;
    if (symbol == SYMBOL_LIMIT)
        return value_of(BASE_UNKNOWN);
    if (symbol == probe->symbol_count)
        probe->loaded_from[probe->symbol_count++] = address;
    return value_of(symbol);
}

static int access_memory(unw_addr_space_t space, unw_word_t address, unw_word_t *value, int write,
                         void *context)
{
    (void)space, (void)write;
    struct probe *probe = context;
    const uintptr_t last = address + sizeof *value - 1;
    bool first_held = module_holds(probe->module, address, PF_R);
    bool last_held = module_holds(probe->module, last, PF_R);
    /* An aligned word never straddles pages, though it may straddle a segment's edge. */
    if (address % sizeof *value == 0 ? first_held || last_held : first_held && last_held)
        memcpy(value, (const void *)address, sizeof *value);
    else
        *value = load_symbol(probe, address);
    return 0;
}

static int access_register(unw_addr_space_t space, unw_regnum_t number, unw_word_t *value,
                           int write, void *context)
{
    (void)space, (void)write;
    const struct probe *probe = context;
#ifdef __aarch64__
    const bool is_ip = number == UNW_AARCH64_PC;
#else
    const bool is_ip = number == UNW_REG_IP;
#endif
    *value = is_ip                       ? probe->address
             : number == UNW_REG_SP      ? value_of(BASE_SP)
             : number == ARCH_DWARF_FP   ? value_of(BASE_FP)
             : number == ARCH_DWARF_LINK ? value_of(BASE_LINK)
                                         : value_of(BASE_UNKNOWN);
    return 0;
}

static int find_procedure(unw_addr_space_t space, unw_word_t address, unw_proc_info_t *info,
                          int need_unwind_info, void *context)
{
    /* Version 1 with 32-bit fields, which is what every linker writes. */
    static const uint8_t usual_encodings[] = {1, 0x1b, 0x03, 0x3b};
    struct probe *probe = context;
    const uint32_t *index = (const uint32_t *)probe->module->unwind_index;
    if (!index || memcmp(index, usual_encodings, sizeof usual_encodings) != 0)
        return -UNW_ENOINFO;
    unw_dyn_info_t table = {
        .format = UNW_INFO_FORMAT_REMOTE_TABLE,
        .start_ip = probe->module->start,
        .end_ip = probe->module->end,
        .u.rti = {.segbase = (unw_word_t)index,
                  .table_data = (unw_word_t)&index[3],
                  .table_len = index[2] * 2 * sizeof *index / sizeof(unw_word_t)},
    };
    int result = unwind.search_table(space, address, &table, info, need_unwind_info, context);
    if (result == 0 && address == probe->address)
        probe->function = info->start_ip;
    return result;
}

static void release_procedure(unw_addr_space_t space, unw_proc_info_t *info, void *context)
{
    (void)space, (void)info, (void)context;
}

static int find_no_dynamic_code(unw_addr_space_t space, unw_word_t *list, void *context)
{
    (void)space, (void)context;
    *list = 0;
    return -UNW_ENOINFO;
}

DEFINE_NEXT(pipe2)

static THREAD_LOCAL bool is_starting;

/* libunwind 1.6 starts by taking two of the program's descriptors, for a pipe that only its local
 * unwinding uses. Refused, it makes one if that ever needs it. */
EXPORTED int pipe2(int descriptors[2], int flags)
{
    return is_starting ? -1 : next_pipe2()(descriptors, flags);
}

static void start_unwinder(void)
{
    /* Linked, or opened globally, its _Unwind_* and backtrace would displace the program's. */
    void *library = private_library_open(UNWIND_LIBRARY, 0);
    if (!library) {
        warn_user("%s; calls are recorded with their direct caller only", dlerror());
        return;
    }
    __typeof__(unw_create_addr_space) *create = dlsym(library, SYMBOL_NAME(unw_create_addr_space));
    __typeof__(unw_set_caching_policy) *set_caching =
        dlsym(library, SYMBOL_NAME(unw_set_caching_policy));
    unwind.init = dlsym(library, SYMBOL_NAME(unw_init_remote));
    unwind.step = dlsym(library, SYMBOL_NAME(unw_step));
    unwind.get_register = dlsym(library, SYMBOL_NAME(unw_get_reg));
    unwind.search_table = dlsym(library, SYMBOL_NAME(UNW_OBJ(dwarf_search_unwind_table)));
    if (unwind.step)
        modules_find((uintptr_t)unwind.step, &unwinder);
    unw_accessors_t accessors = {.find_proc_info = find_procedure,
                                 .put_unwind_info = release_procedure,
                                 .get_dyn_info_list_addr = find_no_dynamic_code,
                                 .access_mem = access_memory,
                                 .access_reg = access_register};
    if (create && set_caching && unwind.init && unwind.step && unwind.get_register &&
        unwind.search_table && (unwind.space = create(&accessors, 0)))
        set_caching(unwind.space, UNW_CACHE_NONE);
    else
        warn_user("%s is unusable; calls are recorded with their direct caller only",
                  UNWIND_LIBRARY);
}

void rules_start(void)
{
    is_starting = true;
    start_unwinder();
    if (unwinder)
        rules_derive(unwinder, (uintptr_t)unwind.step);
    is_starting = false;
}

bool rules_is_unwinder(uintptr_t address)
{
    return unwinder && address >= unwinder->start && address < unwinder->end;
}

static struct rule_value spell_out(const struct probe *probe, unw_word_t value,
                                   unw_word_t caller_sp)
{
    struct rule_value rule = {0};
    size_t symbol = symbol_in(probe, value);
    if (symbol >= FIRST_LOAD) {
        rule.load = true;
        rule.addend = (int16_t)(value - value_of(symbol));
        value = probe->loaded_from[symbol];
        symbol = symbol_in(probe, value);
    }
    if (symbol < FIRST_LOAD) {
        rule.base = (uint8_t)symbol;
        rule.offset = (int32_t)(value - value_of(symbol));
    } else if (symbol == symbol_in(probe, caller_sp)) {
        rule.base = BASE_CALLER_SP;
        rule.offset = (int32_t)(value - caller_sp);
    }
    return rule;
}

struct frame_rule rules_derive(const struct module *module, uintptr_t address)
{
    struct frame_rule rule = {
        .kind = RULE_UNAVAILABLE, .module = module->entry, .bias = module->bias};
    struct probe probe = {.module = module, .address = address, .symbol_count = FIRST_LOAD};
    unw_cursor_t cursor;
    if (!unwind.space || unwind.init(&cursor, unwind.space, &probe) != 0)
        return rule;
    int stepped = unwind.step(&cursor);
    rule.function = probe.function;
    /* Without a table entry libunwind guesses, and a guess is no rule. */
    if (stepped < 0 || !probe.function)
        return rule;
    unw_word_t sp = 0, ip = 0, fp = 0;
    unwind.get_register(&cursor, UNW_REG_SP, &sp);
    unwind.get_register(&cursor, UNW_REG_IP, &ip);
    unwind.get_register(&cursor, ARCH_DWARF_FP, &fp);
    rule.sp = spell_out(&probe, sp, 0);
    rule.ip = spell_out(&probe, ip, sp);
    rule.fp = spell_out(&probe, fp, sp);
    if (stepped == 0 || ip == 0)
        rule.kind = RULE_OUTERMOST;
    else if (rule.sp.base != BASE_UNKNOWN && rule.ip.base != BASE_UNKNOWN)
        rule.kind = rule.sp.load && rule.ip.base == BASE_SP ? RULE_SIGNAL : RULE_CALLED;
    return rule;
}
