/* Turns a sample into accesses: those that the thread is about to make, or the one that the
 * processor reported. For the thread's signal handler, on its side stack. */
#ifndef ODDRANK_WATCH_X86_LOOKAHEAD_H
#define ODDRANK_WATCH_X86_LOOKAHEAD_H

#include "plugin/sample/sampler.h"
#include "plugin/watch/x86/effort.h"

/* A clock sample lands behind a slow instruction. The accesses of the next so many steps have
 * the same chance, whatever their speed; the steps after them only show what becomes of those. */
enum { LOOKAHEAD_SAMPLED_STEPS = 256, LOOKAHEAD_STEPS = 384 };

/* One for each thread. Large: keep it off the stack. Zero it once, and reuse it. */
struct lookahead {
    size_t count;
    size_t sampled_count; /* the first so many accesses are the sample */
    size_t sampled_steps; /* the instructions that made those */
    double step_effort;   /* the mean over all its instructions */
    bool has_happened;    /* the one access lies in the past */
    bool has_masks;       /* so a watchpoint may trap on more than the accesses */
    struct access accesses[LOOKAHEAD_STEPS * 2 + ACCESSES_PER_STEP];

    size_t activation_count;
    struct activation {
        uintptr_t return_slot;    /* where its return address lies; 0 in the outermost */
        uintptr_t return_address; /* for one that the look ahead entered */
        record_ref callers;       /* their path, once it is known */
        uint16_t caller;
    } activations[WALK_DEPTH_LIMIT + LOOKAHEAD_STEPS];
    uintptr_t stack_start;
    uintptr_t stack_end;
    bool has_python; /* so paths leave out the interpreter */

    bool (*step)(struct machine *, const struct instruction *); /* replaces machine_step if set */
    struct machine machine;
    struct effort effort;
    struct shadow memory;
    struct instructions instructions;
};

/* These need a sample outside MPI, with a path. The first stops at a system call, an atomic
 * operation, the recorder's own code and whatever the model cannot foresee. */
void lookahead_run(struct lookahead *look, const struct sample *sample);
void lookahead_take_reported(struct lookahead *look, const struct sample *sample);

/* Whether it is the user's, and no signal handler of ours touches it. */
bool lookahead_may_watch(const struct lookahead *look, const struct access *access);

/* The library_call of an access at `instruction`, in the call that the machine is in. */
uint64_t lookahead_open_call(struct lookahead *look, uintptr_t instruction);

/* Whether it may repeat an access from before the sample: it lies near the end of a call of the C
 * library that was under way by then. */
bool lookahead_may_repeat_past(const struct access *access);

/* The path that ends in the access's instruction; 0 if there is no room. */
record_ref lookahead_path(struct lookahead *look, const struct access *access);

/* Where the return address lies of the frame that holds `address`; 0 if no frame does. */
uintptr_t lookahead_return_slot(const struct lookahead *look, const struct access *access,
                                uintptr_t address);

#endif
