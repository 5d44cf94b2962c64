#include "plugin/stack/interpreted.h"

#include "plugin/python/interpreter.h"
#include "plugin/record/paths.h"
#include "plugin/support/peek.h"

/* Far enough into the interpreter's loop to be past its prologue. */
enum { INTO_EVALUATION = 256 };

/* A compiler moves the rare paths of a function into a piece with a table entry of its own, which
 * starts in the midst of the function's frame. */
static bool is_piece_of_evaluation(const struct module *module, const struct frame_rule *rule)
{
    struct rule_value whole = rules_derive(module, python.evaluate + INTO_EVALUATION).sp;
    return whole.base == BASE_SP && rule->sp.base == BASE_SP && rule->sp.offset == whole.offset &&
           rules_derive(module, rule->function).sp.offset == whole.offset;
}

enum interpreter_part interpreted_part(const struct module *module, const struct frame_rule *rule)
{
    if (!module->holds_python)
        return module->is_only_python ? PART_OTHER : PART_NONE;
    if (rule->function == python.finalize)
        return PART_EXIT;
    if (rule->function == python.evaluate ||
        (python.layout.minor == 9 && is_piece_of_evaluation(module, rule)))
        return PART_EVALUATION;
    return module->is_only_python ? PART_OTHER : PART_PERHAPS;
}

/* 3.9 leaves nothing of its own on the C stack, but has a native frame for each of Python's. */
static void anchor_by_counting(struct walk *walk)
{
    size_t next = 0;
    for (size_t i = 0; i < walk->depth && next < walk->python.depth; i++)
        if (walk->frames[i].part == PART_EVALUATION)
            walk->python.frames[next++].anchor = walk->frames[i].sp;
}

/* Some frames have no native one: those of generators that an exception is thrown through, and
 * those beyond a gap in the native stack. They stay with the frame that they called. */
static void order_anchors(struct walk *walk)
{
    const uintptr_t highest = walk->complete ? walk->frames[walk->depth - 1].sp : UINTPTR_MAX;
    uintptr_t inner = walk->complete ? walk->frames[0].sp : UINTPTR_MAX;
    for (size_t i = 0; i < walk->python.depth; i++) {
        uintptr_t *anchor = &walk->python.frames[i].anchor;
        if (!*anchor || *anchor > highest || (i && *anchor < inner))
            *anchor = inner;
        inner = *anchor;
    }
}

/* And not in one of the standard library's modules. */
static bool is_in_core(const struct walk_frame *frame)
{
    const struct record_module *module = frame->module ? region_entry(frame->module) : NULL;
    return module && python.evaluate - module->start < module->end - module->start;
}

/* Each object has two links in front of it, and the second has flags in its low bits. */
static bool is_list_of_objects(uintptr_t head, uintptr_t first, uintptr_t last)
{
    enum { LINKS_SIZE = 2 * sizeof(uintptr_t), FLAGS = 3, TYPES_OF_TYPES = 2 };
    const size_t type_at = python.layout.at.object_type;
    uintptr_t links[2], type;
    if (MINIMUM(first, last) < SMALLEST_PAGE || (first | last) % LINKS_SIZE ||
        !peek(links, first, sizeof links) || (links[1] & ~(uintptr_t)FLAGS) != head)
        return false;
    /* Threads that wait for a lock are in such a list too, but have no types. */
    type = first + LINKS_SIZE;
    for (int i = 0; i <= TYPES_OF_TYPES; i++)
        if (!peek(&type, type + type_at, sizeof type))
            return false;
    return type == python_read_word(NULL, python.code_type + type_at);
}

/* The collector's functions have no symbols, and its flag does not say which thread runs it. But
 * it keeps lists of objects on its stack, and one has members whenever it calls Python code. An
 * empty one points at itself twice, but may be left over from an earlier collection. So one alone
 * only counts for a thread that runs in the interpreter. 0 if there is none. */
static uintptr_t find_collector(const struct walk *walk, struct python_reader *reader)
{
    enum { LARGEST_FRAME = 1024, WORD = sizeof(uintptr_t), EMPTY_AT_LAST_OBJECT = 3 };
    const size_t enough = is_in_core(walk->frames) ? 1 : EMPTY_AT_LAST_OBJECT;
    uintptr_t empty = 0;
    bool has_met_code = false;
    for (size_t i = 0; i + 1 < walk->depth; i++) {
        const struct walk_frame *frame = &walk->frames[i];
        has_met_code |= frame->part == PART_EVALUATION;
        if (frame->part == PART_EVALUATION || !is_in_core(frame) ||
            frame[1].sp - frame->sp > LARGEST_FRAME)
            continue;
        size_t empty_count = 0;
        for (uintptr_t head = frame->sp; head + WORD < frame[1].sp; head += WORD) {
            uintptr_t first = python_read_word(reader, head);
            uintptr_t last = python_read_word(reader, head + WORD);
            if (first != head && is_list_of_objects(head, first, last))
                return head;
            if (first == head && last == head && !has_met_code && ++empty_count == enough)
                empty = head;
        }
    }
    return empty;
}

static void add_collector(struct python_stack *stack, uintptr_t anchor)
{
    struct python_place place = python_place_named(RECORD_PYTHON_COLLECTOR);
    if (!place.function)
        return;
    size_t at = stack->depth++;
    for (; at > 0 && stack->frames[at - 1].anchor > anchor; at--)
        stack->frames[at] = stack->frames[at - 1];
    stack->frames[at] = (struct python_frame){place, anchor, 0};
}

/* The rare paths of Py_FinalizeEx, which mpi4py's clean-up is on, lie apart from the rest. */
static void mark_exit(struct walk *walk)
{
    struct walk_frame *outermost = NULL;
    for (struct walk_frame *frame = walk->frames; frame + 1 < walk->frames + walk->depth; frame++) {
        if (frame->part == PART_EXIT)
            return;
        if (frame->part == PART_OTHER)
            outermost = frame;
    }
    if (outermost)
        outermost->part = PART_EXIT;
}

bool interpreted_read(struct walk *walk)
{
    struct python_stack *stack = &walk->python;
    /* A walk that can be repeated starts at a call, and has met no signal. */
    struct python_reader *reader = walk->repeatable ? NULL : python_reader_start(&stack->reader);
    if (!python_stack_read(stack, reader, walk->other_tid)) {
        /* If only this moment is bad, the interpreter's frames would be strays among Python's. */
        uintptr_t word;
        stack->depth = 0;
        stack->is_cut = true;
        return reader && !region_is_full() && peek(&word, python.runtime, sizeof word);
    }
    if (python.layout.minor == 9)
        anchor_by_counting(walk);
    order_anchors(walk);
    uintptr_t collector = stack->is_collecting ? find_collector(walk, reader) : 0;
    if (collector)
        add_collector(stack, collector);
    if (stack->is_finalizing)
        mark_exit(walk);
    if (stack->is_cut)
        SET_BITS(record_header->flags, RECORD_DEEP_STACK);
    return true;
}

static bool add_place(record_ref *path, struct python_place place, enum region_priority priority)
{
    return place.function && (*path = paths_extend(python_place_frame(place, *path), priority));
}

/* How many native frames lie within the outermost Python frame that is known. */
static size_t count_within_cut(const struct walk *walk)
{
    const struct python_stack *stack = &walk->python;
    size_t count = 1;
    while (count < walk->depth &&
           (stack->depth ? walk->frames[count].sp <= stack->frames[stack->depth - 1].anchor
                         : walk->frames[count - 1].part != PART_EVALUATION))
        count++;
    return MINIMUM(count, walk->depth);
}

record_ref interpreted_path(const struct walk *walk, enum region_priority priority)
{
    const struct python_stack *stack = &walk->python;
    size_t native = walk->depth, left = stack->depth;
    if (stack->is_cut)
        native = count_within_cut(walk);
    record_ref path = 0;
    if ((stack->is_cut || !walk->complete) && !(path = paths_cut()))
        return 0;
    while (native-- > 0) {
        const struct walk_frame *frame = &walk->frames[native];
        for (; left && (stack->frames[left - 1].anchor >= frame->sp || !native); left--)
            if (!add_place(&path, stack->frames[left - 1].place, priority))
                return 0;
        if (frame->part == PART_EXIT &&
            !add_place(&path, python_place_named(RECORD_PYTHON_EXIT), priority))
            return 0;
        if (frame->part <= PART_PERHAPS && !(path = walk_extend_path(path, frame, priority)))
            return 0;
    }
    return path;
}
