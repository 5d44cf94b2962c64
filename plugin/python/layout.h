/* Where CPython keeps what the recorder reads. tests/python/layout.c holds each version's row
 * against its headers. */
#ifndef ODDRANK_PYTHON_LAYOUT_H
#define ODDRANK_PYTHON_LAYOUT_H

#include <stdbool.h>
#include <stdint.h>

/* In bytes, and 0 where a version has no such field. */
struct python_offsets {
    uint32_t runtime_finalizing, runtime_interpreters;
    uint32_t interpreter_next, interpreter_threads, interpreter_gc, gc_collecting;
    uint32_t thread_next, thread_interpreter, thread_id, thread_frame, thread_cframe;
    uint32_t cframe_frame, cframe_previous;
    uint32_t frame_previous, frame_code, frame_instruction, frame_owner;
    uint32_t frame_tlbc_index;
    uint32_t code_file, code_name, code_first_line, code_lines, code_instructions, code_tlbc;
    uint32_t object_type, type_name, bytes_size, bytes_data;
    uint32_t string_state, string_length, string_ascii_size;

    /* These follow from the others. */
    uint32_t code_first_traceable, type_dealloc, string_compact_size;
};

struct python_layout {
    unsigned minor;             /* 11 for 3.11 */
    unsigned string_kind_shift; /* in its state; the bits "compact" and "ascii" follow */
    struct python_offsets at;
};

enum { PYTHON_OLDEST = 9, PYTHON_NEWEST = 15 };

/* A frame's owner. From the second on, it is the interpreter's own and lies on the C stack. */
enum { PYTHON_OWNED_BY_GENERATOR = 1, PYTHON_OWNED_BY_INTERPRETER = 3 };

/* `runtime` is _PyRuntime. False for an unknown version. */
bool python_layout_find(struct python_layout *layout, unsigned minor, const void *runtime);

#endif
