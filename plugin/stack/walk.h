/* Unwinds a stack of this process. Lock-free and safe in signal handlers; may change errno.
 * What needs much stack is done on the side stack. */
#ifndef ODDRANK_STACK_WALK_H
#define ODDRANK_STACK_WALK_H

#include "plugin/python/frames.h"
#include "plugin/record/libraries.h"
#include "plugin/record/region.h"
#include "plugin/support/arch.h"

/* Of a deeper stack, the innermost frames are kept. */
enum { WALK_DEPTH_LIMIT = 1024 };

enum walk_start {
    WALK_FROM_CALL,      /* ip is a return address */
    WALK_FROM_INTERRUPT, /* ip is the next instruction */
    WALK_FROM_OUTSIDE,   /* the same in another thread, whose fp is unknown */
};

/* What native code has to do with Python's interpreter. */
enum interpreter_part {
    PART_NONE,
    PART_PERHAPS, /* it is in a program that has the interpreter linked into it */
    PART_OTHER,
    PART_EVALUATION, /* the loop that runs bytecode */
    PART_EXIT,
};

struct stack_word {
    const uintptr_t *address;
    uintptr_t value;
};

/* Large: keep it off the stack. Zero it once, and reuse it. */
struct walk {
    size_t depth;
    bool complete; /* it reached the outermost frame */

    /* If `repeatable`, the same ip and sp (and fp, if `used_fp`) give the same frames
     * whenever `words` hold the same values. They are listed in the order they were read. */
    bool repeatable;
    bool used_fp;
    size_t word_count;

    /* If the owner sets it: whether a signal has interrupted the thread with that ip and sp. */
    struct registers sought;
    bool has_met_sought;

    /* The mapping last walked, and the one before: a handler's stack and the thread's alternate. */
    struct stack_range {
        uintptr_t start, end;
    } stack, other_stack;
    int memory_file; /* through which another thread's stack is read */
    int other_tid;   /* that thread, or 0 */

    struct walk_frame {
        uint16_t kind;
        uint16_t part; /* enum interpreter_part */
        record_ref module;
        uint64_t address; /* in the module */
        uintptr_t sp;
    } frames[WALK_DEPTH_LIMIT]; /* innermost first */
    struct stack_word words[3 * WALK_DEPTH_LIMIT];

    /* If so, the words do not decide the path alone: Python's frames do too. */
    bool has_python;
    struct python_stack python;
};

void walk_stack(struct walk *walk, const struct registers *registers, enum walk_start start);

enum library_kind walk_library_at(const struct walk *walk, size_t depth);

/* Before it serves another thread. */
static inline void walk_forget_stacks(struct walk *walk)
{
    walk->stack = walk->other_stack = (struct stack_range){0};
}

/* The thread may wake or end meanwhile: that gives wrong frames, but no fault. */
void walk_other_thread(struct walk *walk, int tid, const struct registers *registers);

/* Adds the frames to the record's tree and returns their path; 0 if there is no room. */
record_ref walk_to_path(const struct walk *walk, enum region_priority priority);

/* The outer frames of a thread's last path, which its next is likely to share. Zero it once. */
struct trail {
    struct trail_step {
        uint64_t address;
        record_ref module;
        uint32_t kind;
        record_ref parent, path;
    } steps[64];
};

/* As walk_to_path(), but it searches the tree only for frames that are not on the trail. */
record_ref walk_to_path_along(const struct walk *walk, struct trail *trail,
                              enum region_priority priority);

/* The same for one native frame below `path`. */
record_ref walk_extend_path(record_ref path, const struct walk_frame *frame,
                            enum region_priority priority);

/* Takes the walk's path apart again, from the innermost frame on. `path` is what the frame before
 * gave. A frame that paths leave out keeps it, and so has Python's frames as its callers. */
record_ref walk_callers(const struct walk *walk, const struct walk_frame *frame, record_ref path);

/* Tells paths apart without adding them to the record. */
uint64_t walk_hash(const struct walk *walk);

#endif
