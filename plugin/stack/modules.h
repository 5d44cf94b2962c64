/* The executables and libraries that stacks pass through, each recorded when first seen. */
#ifndef ODDRANK_STACK_MODULES_H
#define ODDRANK_STACK_MODULES_H

#include <link.h>

#include "plugin/record/region.h"

struct module {
    bool loaded;
    bool holds_python;   /* an interpreter that can be read */
    bool is_only_python; /* that and none of the program's code, or a standard extension module */
    record_ref entry;    /* 0 if the record had no room */
    uintptr_t start;
    uintptr_t end;
    uintptr_t bias;
    uintptr_t unwind_index; /* .eh_frame_hdr, or 0 */
    const ElfW(Phdr) * segments;
    size_t segment_count;
};

/* Grows when a known module is unloaded. What was learnt about addresses is void from then on. */
extern uint32_t modules_epoch;

/* Counts the calls of dlclose that have ended, whatever they unloaded. */
extern uint32_t modules_closings;

/* Whether a dlclose is under way, so that a module that is listed may be gone. */
bool modules_are_changing(void);

/* For the watchdog, which follows stale addresses on other threads' stacks: dlclose waits until
 * the release. False if one is under way; release even then. */
bool modules_hold(void);
void modules_release(void);

enum code_kind { CODE_IN_MODULE, CODE_GENERATED, CODE_NONE, CODE_UNKNOWN };

/* What lies at `address`; sets `module` for CODE_IN_MODULE. Safe in signal handlers. */
enum code_kind modules_find(uintptr_t address, const struct module **module);

/* The same among the modules seen so far, which needs no system call. */
enum code_kind modules_find_known(uintptr_t address, const struct module **module);

/* Enough of one for plugin/support/dynamic.h. */
struct link_map module_object(const struct module *module);

/* Whether a segment with all of `flags` (PF_R, PF_X) holds the address. */
bool module_holds(const struct module *module, uintptr_t address, unsigned flags);

#endif
