#include "plugin/python/object_layout.h"

enum { WORD = sizeof(uint64_t) };

/* From 3.13 on, `sys` is the word of _Py_DebugOffsets for sys.modules, which lies two words on. */
static const struct row {
    uint32_t sys, handled, reraise, raise, exit_with;
} rows[PYTHON_NEWEST + 1] = {
    [9] = {872, 144, 48, 130, 49},   [10] = {872, 144, 119, 130, 49},
    [11] = {904, 120, 119, 130, 49}, [12] = {352, 104, 119, 130, 49},
    [13] = {11, 120, 102, 101, 44},  [14] = {12, 120, 105, 104, 43},
    [15] = {12, 144, 104, 103, 41},
};

struct python_object_layout python_object_layout_find(const struct python_layout *layout,
                                                      const void *runtime)
{
    const unsigned minor = layout->minor;
    const struct row *row = &rows[minor];
    const uint32_t head = layout->at.object_type + WORD, name = layout->at.type_name;
    const uint32_t traceback = head + (minor < 11 ? 2 : 3) * WORD;
    const bool is_free_threaded = head > 2 * WORD;
    return (struct python_object_layout){
        .interpreter_sys =
            minor < 13 ? row->sys : (uint32_t)((const uint64_t *)runtime)[row->sys] - 2 * WORD,
        .thread_handled = row->handled,
        .handled_value = minor < 11 ? WORD : 0,
        .handled_previous = minor < 11 ? 3 * WORD : WORD,
        .object_references = is_free_threaded ? 12 : 0,
        .type_text = name + 14 * WORD,
        .type_flags = name + 18 * WORD,
        .type_traverse = name + 20 * WORD,
        .type_base = name + 29 * WORD,
        .type_init = name + 34 * WORD,
        .exception_arguments = head + WORD,
        .exception_traceback = traceback,
        .exception_context = traceback + WORD,
        .exception_cause = traceback + 2 * WORD,
        .exception_hides_context = traceback + 3 * WORD,
        .exit_code = traceback + 4 * WORD,
        .os_error_file = traceback + 6 * WORD,
        .traceback_next = head,
        .traceback_frame = head + WORD,
        .traceback_instruction = head + 2 * WORD,
        .frame_object_back = minor < 11 ? layout->at.frame_previous : head,
        .frame_object_frame = minor < 11 ? 0 : head + WORD,
        .code_bytes = minor < 11 ? 6 * WORD : 0,
        .tuple_size = head,
        .tuple_items = head + (minor < 14 ? 1 : 2) * WORD,
        .integer_size = head,
        .integer_digits = head + WORD,
        .dict_keys = head + 2 * WORD,
        .function_method = head,
        .reraise = row->reraise,
        .raise = row->raise,
        .exit_with = row->exit_with,
    };
}
