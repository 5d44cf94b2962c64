#include "plugin/python/layout.h"

#include <string.h>

enum { FIRST_TO_PUBLISH = 13, WORD = sizeof(uint64_t) };

#define FIXED_OFFSETS                                                                              \
    .thread_next = 8, .thread_interpreter = 16, .object_type = 8, .type_name = 24,                 \
    .bytes_size = 16, .bytes_data = 32, .string_state = 32, .string_length = 16

/* From 3.13 on, _PyRuntime starts with the offsets (_Py_DebugOffsets), which depend on the build.
 * A row then says in which word of it each stands. */
/* clang-format off */
static const struct python_offsets rows[PYTHON_NEWEST + 1] = {
    [9] = {FIXED_OFFSETS, .runtime_finalizing = 16, .runtime_interpreters = 32,
        .interpreter_threads = 8, .interpreter_gc = 616, .gc_collecting = 200,
        .thread_id = 176, .thread_frame = 24,
        .frame_previous = 24, .frame_code = 32, .frame_instruction = 104,
        .code_file = 104, .code_name = 112, .code_first_line = 40, .code_lines = 120,
        .string_ascii_size = 48},
    [10] = {FIXED_OFFSETS, .runtime_finalizing = 16, .runtime_interpreters = 32,
        .interpreter_threads = 8, .interpreter_gc = 616, .gc_collecting = 200,
        .thread_id = 176, .thread_frame = 24, .thread_cframe = 48, .cframe_previous = 8,
        .frame_previous = 24, .frame_code = 32, .frame_instruction = 96,
        .code_file = 104, .code_name = 112, .code_first_line = 40, .code_lines = 120,
        .string_ascii_size = 48},
    [11] = {FIXED_OFFSETS, .runtime_finalizing = 24, .runtime_interpreters = 40,
        .interpreter_threads = 16, .interpreter_gc = 648, .gc_collecting = 200,
        .thread_id = 152, .thread_cframe = 56, .cframe_frame = 8, .cframe_previous = 16,
        .frame_previous = 48, .frame_code = 32, .frame_instruction = 56, .frame_owner = 69,
        .code_file = 112, .code_name = 128, .code_first_line = 72, .code_lines = 136,
        .code_instructions = 184, .string_ascii_size = 48},
    [12] = {FIXED_OFFSETS, .runtime_finalizing = 24, .runtime_interpreters = 40,
        .interpreter_threads = 72, .interpreter_gc = 112, .gc_collecting = 200,
        .thread_id = 136, .thread_cframe = 56, .cframe_previous = 8,
        .frame_previous = 8, .frame_instruction = 56, .frame_owner = 70,
        .code_file = 112, .code_name = 128, .code_first_line = 68, .code_lines = 136,
        .code_instructions = 192, .string_ascii_size = 40},
    [13] = {.runtime_finalizing = 4, .runtime_interpreters = 5,
        .interpreter_next = 8, .interpreter_threads = 9, .interpreter_gc = 10, .gc_collecting = 72,
        .thread_next = 21, .thread_interpreter = 22, .thread_frame = 23, .thread_id = 24,
        .frame_previous = 29, .frame_code = 30, .frame_instruction = 31, .frame_owner = 33,
        .code_file = 35, .code_name = 37, .code_lines = 38, .code_first_line = 39,
        .code_instructions = 43,
        .object_type = 45, .type_name = 47, .bytes_size = 65, .bytes_data = 66,
        .string_state = 68, .string_length = 69, .string_ascii_size = 70},
    [14] = {.runtime_finalizing = 4, .runtime_interpreters = 5,
        .interpreter_next = 8, .interpreter_threads = 9, .interpreter_gc = 11, .gc_collecting = 82,
        .thread_next = 24, .thread_interpreter = 25, .thread_frame = 26, .thread_id = 27,
        .frame_previous = 32, .frame_code = 33, .frame_instruction = 34, .frame_owner = 36,
        .frame_tlbc_index = 38,
        .code_file = 40, .code_name = 42, .code_lines = 43, .code_first_line = 44,
        .code_instructions = 48, .code_tlbc = 49,
        .object_type = 51, .type_name = 53, .bytes_size = 75, .bytes_data = 76,
        .string_state = 78, .string_length = 79, .string_ascii_size = 80},
    [15] = {.runtime_finalizing = 4, .runtime_interpreters = 5,
        .interpreter_next = 8, .interpreter_threads = 9, .interpreter_gc = 11, .gc_collecting = 95,
        .thread_next = 24, .thread_interpreter = 25, .thread_frame = 26, .thread_id = 30,
        .frame_previous = 40, .frame_code = 41, .frame_instruction = 42, .frame_owner = 44,
        .frame_tlbc_index = 46,
        .code_file = 48, .code_name = 50, .code_lines = 51, .code_first_line = 52,
        .code_instructions = 56, .code_tlbc = 57,
        .object_type = 59, .type_name = 61, .bytes_size = 87, .bytes_data = 88,
        .string_state = 90, .string_length = 91, .string_ascii_size = 92},
};
/* clang-format on */

static bool take_published(struct python_offsets *at, const uint64_t *published)
{
    /* The layout of the offsets themselves is only settled from the first release candidate on. */
    enum { VERSION = 1, LEVEL_MASK = 0xf0, CANDIDATE = 0xc0 };
    if (memcmp(published, "xdebugpy", WORD) != 0 || (published[VERSION] & LEVEL_MASK) < CANDIDATE)
        return false;
    uint32_t fields[sizeof *at / sizeof(uint32_t)];
    memcpy(fields, at, sizeof fields);
    for (size_t i = 0; i < sizeof fields / sizeof *fields; i++)
        fields[i] = fields[i] ? (uint32_t)published[fields[i]] : 0;
    memcpy(at, fields, sizeof fields);
    return true;
}

bool python_layout_find(struct python_layout *layout, unsigned minor, const void *runtime)
{
    if (minor < PYTHON_OLDEST || minor > PYTHON_NEWEST)
        return false;
    struct python_offsets at = rows[minor];
    if (minor >= FIRST_TO_PUBLISH && !take_published(&at, runtime))
        return false;
    /* Only a free-threaded build has bytecode for each thread. */
    bool has_tlbc = at.code_tlbc != 0;
    if (at.code_instructions)
        at.code_first_traceable = at.code_instructions - (has_tlbc ? 3 : 2) * WORD;
    at.type_dealloc = at.type_name + 3 * WORD;
    at.string_compact_size = at.string_ascii_size + (minor < 12 ? 3 : 2) * WORD;
    *layout = (struct python_layout){minor, has_tlbc ? 8 : 2, at};
    return true;
}
