#include "plugin/exceptions/tracebacks.h"

#include "plugin/exceptions/forwarded.h"
#include "plugin/record/paths.h"
#include "plugin/record/secrets.h"

/* These only bound the time that garbage or a cycle can take. */
enum { MOST_ENTRIES = 16 * PYTHON_DEPTH_LIMIT, MOST_CAUSES = 16 };

static const struct python_object_layout *const at = &python_objects.at;

struct raised raised_from(struct python_reader *reader, uintptr_t exception)
{
    if (!python_is(reader, exception, PYTHON_EXCEPTION))
        return (struct raised){0};
    return (struct raised){python_type_of(reader, exception), exception,
                           python_read_word(reader, exception + at->exception_traceback)};
}

static bool is_made(struct python_reader *reader, struct raised raised)
{
    return python_type_of(reader, raised.value) == raised.type;
}

struct raised raised_context(struct python_reader *reader, struct raised raised)
{
    return raised_from(reader, is_made(reader, raised)
                                   ? python_read_word(reader, raised.value + at->exception_context)
                                   : 0);
}

/* The one that Python would print before it. */
static struct raised find_cause(struct python_reader *reader, struct raised raised)
{
    if (!is_made(reader, raised) ||
        !python_read_number(reader, raised.value + at->exception_hides_context, 1))
        return raised_context(reader, raised);
    return raised_from(reader, python_read_word(reader, raised.value + at->exception_cause));
}

bool raised_is_harmless(struct python_reader *reader, struct raised raised)
{
    if (!python_type_extends(reader, raised.type, python_objects.system_exit))
        return raised.type == python_objects.keyboard_interrupt ||
               raised.type == python_objects.generator_exit;
    uintptr_t code = is_made(reader, raised)
                         ? python_read_word(reader, raised.value + at->exit_code)
                         : raised.value;
    int64_t status;
    return !code || code == python_objects.none ||
           (python_read_integer(reader, code, &status) && status == 0);
}

/* ---- Tracebacks, whose outermost entry comes first ---- */

struct entry {
    uintptr_t next, frame_object, frame, code; /* `frame` is 0 past the end */
    int64_t offset;
};

static struct entry read_entry(struct python_reader *reader, uintptr_t traceback)
{
    if (python_type_of(reader, traceback) != python_objects.traceback_type)
        return (struct entry){0};
    uintptr_t object = python_read_word(reader, traceback + at->traceback_frame);
    uintptr_t frame =
        at->frame_object_frame ? python_read_word(reader, object + at->frame_object_frame) : object;
    int32_t last = (int32_t)python_read_number(reader, traceback + at->traceback_instruction, 4);
    return (struct entry){python_read_word(reader, traceback + at->traceback_next), object, frame,
                          python_frame_code(reader, frame), last};
}

static uint32_t current_opcode(struct python_reader *reader, struct entry entry)
{
    uintptr_t start = at->code_bytes ? python_read_word(reader, entry.code + at->code_bytes) +
                                           python.layout.at.bytes_data
                                     : entry.code + python.layout.at.code_instructions;
    return python_read_number(reader, start + python_frame_offset(reader, entry.frame, entry.code),
                              1);
}

/* Where a traceback joins the frames that still run. That is at its first entry, unless it was
 * thrown into a generator or raised again. */
struct joint {
    uintptr_t traceback; /* from there on */
    size_t level;        /* of that entry's frame in the stack; its depth if there is none */
    size_t length;
};

static struct joint find_joint(struct python_stack *stack, uintptr_t traceback)
{
    struct joint joint = {traceback, stack->depth, 0};
    struct entry entry;
    for (size_t i = 0; i < MOST_ENTRIES && (entry = read_entry(&stack->reader, traceback)).frame;
         i++, traceback = entry.next, joint.length++)
        for (size_t level = joint.level < stack->depth ? joint.level : 0; level < stack->depth;
             level++)
            if (stack->frames[level].address == entry.frame)
                joint = (struct joint){traceback, level, 0};
    return joint;
}

static bool is_start_of_thread(struct python_place place)
{
    return strstr(region_text(place.function), "_bootstrap_inner") &&
           strstr(region_text(place.file), "threading.py");
}

enum raised_course raised_course(struct python_stack *stack, struct raised raised)
{
    struct python_reader *reader = &stack->reader;
    struct joint joint = find_joint(stack, raised.traceback);
    struct entry entry = read_entry(reader, joint.traceback);
    if (!entry.frame)
        return RAISED_UNKNOWN;
    uint32_t opcode = current_opcode(reader, entry);
    if (joint.level < stack->depth)
        return is_start_of_thread(stack->frames[joint.level].place) ? RAISED_ENDS_THREAD
               : opcode == at->exit_with                            ? RAISED_UNWINDING
                                                                    : RAISED_IN_HANDLER;
    bool has_left = python_frame_offset(reader, entry.frame, entry.code) == entry.offset ||
                    opcode == at->reraise || opcode == at->raise;
    return has_left && !python_read_word(reader, entry.frame_object + at->frame_object_back)
               ? RAISED_ENDS_PROGRAM
               : RAISED_UNKNOWN;
}

/* Of the stack's frames from the outermost to the one at `level`. */
static record_ref path_down_to(const struct python_stack *stack, size_t level)
{
    record_ref path = 0;
    for (size_t i = stack->depth; i-- > level;)
        if (!(path = paths_extend(python_place_frame(stack->frames[i].place, path), REGION_BULK)))
            break;
    return path;
}

record_ref raised_here(const struct python_stack *stack)
{
    return path_down_to(stack, 0);
}

static record_ref find_path(struct python_stack *stack, uintptr_t traceback)
{
    struct joint joint = find_joint(stack, traceback);
    size_t skipped = joint.length - MINIMUM(joint.length, PYTHON_DEPTH_LIMIT);
    record_ref path = skipped ? paths_cut() : path_down_to(stack, joint.level + 1);
    struct entry entry = {.next = joint.traceback};
    for (size_t i = 0; i < joint.length; i++) {
        struct python_place place;
        entry = read_entry(&stack->reader, entry.next);
        if (i < skipped ||
            !python_place_in(&stack->reader, entry.code, entry.offset, stack->text, &place))
            continue;
        /* Cython makes up frames for its sources, whose names tell nothing of whose they are. */
        const char *suffix = strrchr(region_text(place.file), '.');
        if (suffix && (strcmp(suffix, ".pyx") == 0 || strcmp(suffix, ".pxi") == 0 ||
                       strcmp(suffix, ".pxd") == 0))
            continue;
        if (!(path = paths_extend(python_place_frame(place, path), REGION_BULK)))
            break;
    }
    return path;
}

/* ---- An exception that was put by ---- */

/* The stack also holds leftovers of exceptions that were caught. The frame of such a one has moved
 * on, or has come round to the same call again. */
static bool is_being_unwound(struct python_stack *stack, uintptr_t traceback)
{
    struct python_reader *reader = &stack->reader;
    struct entry entry = read_entry(reader, traceback);
    if (!entry.frame || !python_read_number(reader, traceback + at->object_references, 4))
        return false;
    struct joint joint = find_joint(stack, traceback);
    return joint.level < stack->depth && joint.traceback == traceback &&
           python_frame_offset(reader, entry.frame, entry.code) == entry.offset &&
           (joint.level == 0 || python_frame_code(reader, stack->frames[joint.level - 1].address) !=
                                    read_entry(reader, entry.next).code);
}

/* 0 if it cannot be read. Most words are no objects, and must not fail the reader for good. */
static uintptr_t try_word(struct python_reader *reader, uintptr_t address)
{
    uintptr_t word = python_read_word(python_reader_start(reader), address);
    return word % sizeof word == 0 && word >= SMALLEST_PAGE ? word : 0;
}

static bool is_of_kind(struct python_reader *reader, uintptr_t object, enum python_kind kind)
{
    uintptr_t type = python_type_of(python_reader_start(reader), object);
    return python_is(reader, type, PYTHON_TYPE) && python_type_is(reader, type, kind) &&
           python_read_number(reader, object + at->object_references, 4);
}

/* Before 3.12, the type and the value are two more variables, beside that of the traceback. */
static struct raised gather_around(struct python_reader *reader, uintptr_t place)
{
    static const int distances[] = {-1, 1, -2, 2, -3, 3};
    struct raised found = {.traceback = try_word(reader, place)};
    for (size_t i = 0; i < COUNT_OF(distances); i++) {
        uintptr_t word = try_word(reader, place + distances[i] * sizeof place);
        if (is_of_kind(reader, word, PYTHON_EXCEPTION))
            return (struct raised){python_type_of(reader, word), word, found.traceback};
        if (!found.type && is_of_kind(reader, word, PYTHON_TYPE) &&
            python_type_is(reader, word, PYTHON_EXCEPTION))
            found.type = word;
        else if (!found.value && is_of_kind(reader, word, PYTHON_STRING | PYTHON_TUPLE))
            found.value = word;
    }
    return found;
}

struct raised raised_put_by(struct python_stack *stack, uintptr_t sp)
{
    enum { REACH = 8192 };
    struct python_reader *reader = &stack->reader;
    struct raised found = {0};
    for (uintptr_t place = sp; !found.type && place < sp + REACH; place += sizeof place) {
        uintptr_t word = try_word(reader, place);
        if (python.layout.minor < 12) {
            if (is_being_unwound(stack, word))
                found = gather_around(reader, place);
        } else if (is_of_kind(reader, word, PYTHON_EXCEPTION) &&
                   is_being_unwound(stack, raised_from(reader, word).traceback)) {
            found = raised_from(reader, word);
        }
    }
    python_reader_start(reader);
    return found;
}

/* ---- Messages ---- */

struct message {
    struct python_reader *reader;
    char *text;
    size_t length, size;
    bool is_rough; /* str() may well say more */
};

static void add_text(struct message *message, const char *text)
{
    while (*text && message->length + 1 < message->size)
        message->text[message->length++] = *text++;
    message->text[message->length] = '\0';
}

static void add_number(struct message *message, int64_t number)
{
    char digits[24] = "", *first = digits + sizeof digits - 1;
    uint64_t rest = number < 0 ? -(uint64_t)number : (uint64_t)number;
    do
        *--first = (char)('0' + rest % 10);
    while (rest /= 10);
    add_text(message, number < 0 ? "-" : "");
    add_text(message, first);
}

static void add_object(struct message *message, const char *before, uintptr_t object)
{
    int64_t number;
    add_text(message, before);
    if (python_is(message->reader, object, PYTHON_STRING)) {
        message->length +=
            python_read_string(message->reader, object, message->text + message->length,
                               message->size - message->length);
    } else if (python_read_integer(message->reader, object, &number)) {
        add_number(message, number);
    } else {
        add_text(message, "...");
        message->is_rough = true;
    }
}

static uintptr_t arguments_of(struct python_reader *reader, struct raised raised)
{
    return is_made(reader, raised)
               ? python_read_word(reader, raised.value + at->exception_arguments)
               : raised.value;
}

static void add_arguments(struct message *message, struct raised raised)
{
    struct python_reader *reader = message->reader;
    bool made = is_made(reader, raised);
    uintptr_t arguments = arguments_of(reader, raised);
    uintptr_t text = python_read_word(reader, raised.type + at->type_text), item;
    if (made && text == python_read_word(reader, python_objects.os_error + at->type_text) &&
        (item = python_tuple_item(reader, arguments, 1))) {
        uintptr_t file = python_read_word(reader, raised.value + at->os_error_file);
        add_object(message, "[Errno ", python_tuple_item(reader, arguments, 0));
        add_object(message, "] ", item);
        if (file) {
            add_object(message, ": '", file);
            add_text(message, "'");
        }
        return;
    }
    if (arguments && !python_is(reader, arguments, PYTHON_TUPLE))
        add_object(message, "", arguments);
    for (size_t i = 0; i < message->size && (item = python_tuple_item(reader, arguments, i)); i++)
        add_object(message, i ? ", " : "", item);
    message->is_rough |=
        text != python_read_word(reader, python_objects.base_exception + at->type_text) &&
        text != python_read_word(reader, python_objects.key_error + at->type_text);
}

/* Returns whether the message is rough. */
static bool describe(struct python_stack *stack, struct raised raised, struct record_throw *noted)
{
    struct python_reader *reader = &stack->reader;
    struct message message = {reader, noted->message, 0, sizeof noted->message, false};
    *noted = (struct record_throw){.path = find_path(stack, raised.traceback)};
    python_read_name(reader, python_read_word(reader, raised.type + python.layout.at.type_name),
                     noted->type, sizeof noted->type);
    add_arguments(&message, raised);
    /* A pool's exception has the text in its cause. */
    const struct raised holders[] = {raised, find_cause(reader, raised)};
    for (size_t i = 0; i < COUNT_OF(holders); i++) {
        uintptr_t text = holders[i].type && (i == 0 || !holders[i].traceback)
                             ? python_tuple_item(reader, arguments_of(reader, holders[i]), 0)
                             : 0;
        if (python_is(reader, text, PYTHON_STRING))
            noted->path = forwarded_extend(stack, noted->path, text);
    }
    secrets_blot(noted->message, sizeof noted->message);
    return message.is_rough;
}

bool raised_describe(struct python_stack *stack, struct raised raised,
                     struct record_exception *entry)
{
    struct python_reader *reader = &stack->reader;
    bool is_rough = describe(stack, raised, &entry->latest);
    entry->flags = RECORD_EXCEPTION_PYTHON | (is_rough ? RECORD_EXCEPTION_ROUGH : 0);
    entry->cause = (struct record_throw){0};
    struct raised first = raised, earlier;
    for (size_t i = 0; i < MOST_CAUSES && (earlier = find_cause(reader, first)).type; i++)
        first = earlier;
    if (first.value != raised.value)
        describe(stack, first, &entry->cause);
    return !python_reader_has_failed(reader);
}
