/* Where CPython keeps exceptions, and the objects that lead to them. Few of these offsets are
 * published. tests/python/object_layout.c holds them against each version's headers. */
#ifndef ODDRANK_PYTHON_OBJECT_LAYOUT_H
#define ODDRANK_PYTHON_OBJECT_LAYOUT_H

#include "plugin/python/layout.h"

/* In bytes, and 0 where a version has no such field. */
struct python_object_layout {
    uint32_t interpreter_sys, thread_handled, handled_value, handled_previous;
    uint32_t object_references, type_text, type_flags, type_traverse, type_base, type_init;
    uint32_t exception_arguments, exception_traceback, exception_context, exception_cause;
    uint32_t exception_hides_context, exit_code, os_error_file;
    uint32_t traceback_next, traceback_frame, traceback_instruction;
    uint32_t frame_object_back, frame_object_frame, code_bytes;
    uint32_t tuple_size, tuple_items, integer_size, integer_digits, dict_keys, function_method;

    /* Opcodes. */
    uint32_t reraise, raise, exit_with;
};

/* `runtime` is _PyRuntime. */
struct python_object_layout python_object_layout_find(const struct python_layout *layout,
                                                      const void *runtime);

#endif
