#include "plugin/python/frames.h"

#include "plugin/python/deaths.h"
#include "plugin/python/threads.h"

/* How far past the limit the native frame of the outermost one that is kept is sought. */
enum { MOST_STEPS = 16 * PYTHON_DEPTH_LIMIT };

/* From 3.14 on, the low bits of a frame's references are tags. */
static const uintptr_t tag_bits = 3;

static bool has_frame_objects(void)
{
    return python.layout.minor < 11;
}

uint64_t python_stack_key(void)
{
    const struct python_offsets *at = &python.layout.at;
    const size_t code_at = at->frame_code, instruction_at = at->frame_instruction,
                 previous_at = at->frame_previous;
    const uint64_t instruction_mask = has_frame_objects() ? UINT32_MAX : UINT64_MAX;
    struct python_thread thread = python_thread_read(NULL, python.this_thread_state());
    uint64_t key = thread.is_collecting;
    uintptr_t frame = thread.frame;
    for (size_t steps = 0; frame && steps <= PYTHON_DEPTH_LIMIT; steps++) {
        key += python_instruction_key(python_read_word(NULL, frame + code_at),
                                      python_read_word(NULL, frame + instruction_at) &
                                          instruction_mask);
        key = (key << 31 | key >> 33) * UINT64_C(0x9e3779b97f4a7c15);
        frame = python_read_word(NULL, frame + previous_at);
    }
    return key;
}

uintptr_t python_frame_code(struct python_reader *reader, uintptr_t frame)
{
    return python_read_word(reader, frame + python.layout.at.frame_code) & ~tag_bits;
}

int64_t python_frame_offset(struct python_reader *reader, uintptr_t frame, uintptr_t code)
{
    const struct python_offsets *at = &python.layout.at;
    uint64_t instruction = python_read_word(reader, frame + at->frame_instruction);
    if (has_frame_objects())
        return (int64_t)(int32_t)instruction * (python.layout.minor == 9 ? 1 : 2);
    if (!at->code_tlbc)
        return (int64_t)(instruction - code - at->code_instructions);
    /* The thread has its own copy of the bytecode, in an array that starts with its size. */
    uint64_t index = python_read_number(reader, frame + at->frame_tlbc_index, sizeof(int32_t));
    uintptr_t copies = python_read_word(reader, code + at->code_tlbc);
    return (int64_t)(instruction - python_read_word(reader, copies + (index + 1) * sizeof copies));
}

static bool add_frame(struct python_stack *stack, struct python_reader *reader, uintptr_t frame,
                      unsigned owner)
{
    uintptr_t code = python_frame_code(reader, frame);
    struct python_place place;
    if (!python_place_in(reader, code, python_frame_offset(reader, frame, code), stack->text,
                         &place))
        return false;
    if (!place.is_prologue || owner == PYTHON_OWNED_BY_GENERATOR)
        stack->frames[stack->depth++] = (struct python_frame){place, 0, frame};
    return true;
}

/* One native frame may run many of Python's. If `frame` is the outermost of those, this gives an
 * address in the native one. */
static uintptr_t find_anchor(struct python_reader *reader, uintptr_t frame, unsigned owner,
                             uintptr_t *cframe)
{
    const struct python_offsets *at = &python.layout.at;
    if (python.layout.minor >= 12)
        return owner >= PYTHON_OWNED_BY_INTERPRETER ? frame : 0;
    uintptr_t anchor = *cframe;
    if (!anchor)
        return 0;
    /* A frame's own flag would not do: a generator that is thrown through still has it set. */
    uintptr_t outer = python_read_word(reader, anchor + at->cframe_previous);
    if (at->cframe_frame && outer &&
        python_read_word(reader, outer + at->cframe_frame) !=
            python_read_word(reader, frame + at->frame_previous))
        return 0;
    *cframe = outer;
    return anchor;
}

bool python_stack_read(struct python_stack *stack, struct python_reader *reader, int tid)
{
    const struct python_offsets *at = &python.layout.at;
    uintptr_t state = python_thread_state(reader, tid), finalizer = python_finalizer();
    struct python_thread thread = python_thread_read(reader, state);
    /* Towards the end it has no state any more. */
    stack->is_finalizing =
        finalizer && (state ? state == finalizer : (tid ? tid : current_tid()) == getpid());
    stack->depth = 0;
    stack->is_cut = false;
    stack->is_collecting = thread.is_collecting;
    size_t anchored = 0;
    uintptr_t frame = thread.frame, earlier = 0;
    for (size_t steps = 0; frame && steps < MOST_STEPS; steps++) {
        /* A signal may find the chain half linked: it then runs in a circle, or ends too soon. */
        if (frame == earlier)
            return false;
        earlier = steps & (steps - 1) ? earlier : frame;
        stack->is_cut = steps >= PYTHON_DEPTH_LIMIT;
        if (stack->is_cut && (anchored == stack->depth || python.layout.minor == 9))
            break;
        unsigned owner =
            at->frame_owner ? python_read_number(reader, frame + at->frame_owner, 1) : 0;
        if (!stack->is_cut && owner < PYTHON_OWNED_BY_INTERPRETER &&
            !add_frame(stack, reader, frame, owner))
            return false;
        uintptr_t anchor = find_anchor(reader, frame, owner, &thread.cframe);
        while (anchor && anchored < stack->depth)
            stack->frames[anchored++].anchor = anchor;
        frame = python_read_word(reader, frame + at->frame_previous);
    }
    bool ends_too_soon = reader && !frame && python.layout.minor >= 12 && anchored < stack->depth;
    return !ends_too_soon && !python_reader_has_failed(reader);
}
