/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What an analysis is to the engine. Any hook may be NULL.
 * The trace is flushed before every other hook, so all of them come in the program's order, and a
 * batch belongs to one thread and one frame: running->top. */
#ifndef ODDRANK_EXACT_ANALYSIS_H
#define ODDRANK_EXACT_ANALYSIS_H

#include "plugin/exact/options.h"
#include "plugin/exact/threads.h"
#include "plugin/exact/trace.h"

enum need {
    NEED_PATHS = 1 << 0, /* `running`, and the hooks that take a thread */
    NEED_HEAP = 1 << 1,  /* with NEED_PATHS */
    NEED_LOADED_VALUES = 1 << 2,
    NEED_STORED_VALUES = 1 << 3,
    NEED_FOREIGN_PATHS =
        1 << 4, /* else the paths of calls within a foreign frame have no callers */
};

struct heap_block {
    Addr address;
    uint64_t size;
    struct path *path; /* ends in the allocator's function */
};

struct analysis {
    /* False if it was not asked for. Otherwise it adds its needs. */
    bool (*start)(unsigned *needs);
    void (*translate)(struct stretch *stretch); /* before it first runs */
    void (*consume)(const uint64_t *first, const uint64_t *end);

    /* The frame is thread->top. Every frame that is entered is left, at the latest at the end. */
    void (*enter)(struct thread *thread);
    void (*leave)(struct thread *thread);

    void (*thread_start)(struct thread *thread); /* before it has a frame */
    void (*thread_switch)(struct thread *thread);
    void (*thread_end)(struct thread *thread);

    void (*allocate)(struct thread *thread, const struct heap_block *block);
    void (*release)(struct thread *thread, const struct heap_block *block);

    void (*system_call)(unsigned number); /* by `running` */
    void (*kernel_read)(Addr address, size_t size);
    void (*kernel_write)(Addr address, size_t size);
    void (*unmap)(Addr address, size_t size); /* or mapped anew */

    void (*finish)(void); /* adds the results to the record */
};

extern const struct analysis footprint_analysis;
extern const struct analysis functions_analysis;
extern const struct analysis waste_analysis;
extern const struct analysis arrays_analysis; /* serves that of waste, and starts after it */

/* Those that run, then NULL; and what they need. */
extern const struct analysis *analyses[];
extern unsigned analyses_needs;

/* An analysis that only asks which blocks of this size are touched may set it, up to 64. If no
 * other runs, a stretch's accesses within that span of each other then appear as one. */
extern unsigned merge_span;

#define TELL_ANALYSES(hook, ...)                                                                   \
    for (const struct analysis **told = analyses; *told; told++)                                   \
        if ((*told)->hook)                                                                         \
    (*told)->hook(__VA_ARGS__)

/* Whether a stretch of the current batch is the program's own work. It needs paths, which
 * --own-code brings with it. */
static inline bool stretch_is_own(const struct stretch *stretch)
{
    enum library_kind library = code_library(stretch->start);
    return !running->top->is_foreign && library != LIBRARY_LOADER && library != LIBRARY_OPENMP;
}

#endif
