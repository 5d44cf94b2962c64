/* Holds the recorder's row for a Python against that Python's headers. It is loaded into the
 * interpreter, since the newer ones publish their offsets at run time. */
#define Py_BUILD_CORE 1
#include <Python.h>
#include <frameobject.h>
#include <internal/pycore_interp.h>
#include <internal/pycore_runtime.h>
#include <stddef.h>
#if PY_MINOR_VERSION >= 11
#include <internal/pycore_frame.h>
#endif
#if PY_MINOR_VERSION >= 14
#include <internal/pycore_interpframe.h>
#endif

#include "plugin/python/gil.h"
#include "plugin/python/layout.h"

#define IN_GIL(field)                                                                              \
    (offsetof(struct _gil_runtime_state, field) - offsetof(struct _gil_runtime_state, last_holder))
_Static_assert(IN_GIL(locked) == offsetof(struct python_gil, locked) &&
                   IN_GIL(switch_number) == offsetof(struct python_gil, switch_number) &&
                   IN_GIL(cond) == sizeof(struct python_gil),
               "the GIL differs");

#define IS(name, type, field) (wanted->name = offsetof(type, field))

static void find_threads(struct python_offsets *wanted)
{
    IS(runtime_finalizing, _PyRuntimeState, _finalizing);
    IS(runtime_interpreters, _PyRuntimeState, interpreters.head);
    IS(interpreter_next, PyInterpreterState, next);
    IS(interpreter_gc, PyInterpreterState, gc);
    IS(gc_collecting, struct _gc_runtime_state, collecting);
    IS(thread_next, PyThreadState, next);
    IS(thread_interpreter, PyThreadState, interp);
    IS(thread_id, PyThreadState, thread_id);
#if PY_MINOR_VERSION < 11
    IS(interpreter_threads, PyInterpreterState, tstate_head);
    IS(thread_frame, PyThreadState, frame);
#else
    IS(interpreter_threads, PyInterpreterState, threads.head);
#endif
#if PY_MINOR_VERSION == 10
    IS(thread_cframe, PyThreadState, cframe);
    IS(cframe_previous, CFrame, previous);
#elif PY_MINOR_VERSION == 11 || PY_MINOR_VERSION == 12
    IS(thread_cframe, PyThreadState, cframe);
    IS(cframe_frame, _PyCFrame, current_frame);
    IS(cframe_previous, _PyCFrame, previous);
#elif PY_MINOR_VERSION >= 13
    IS(thread_frame, PyThreadState, current_frame);
#endif
}

static void find_frames(struct python_offsets *wanted)
{
#if PY_MINOR_VERSION < 11
    IS(frame_previous, PyFrameObject, f_back);
    IS(frame_code, PyFrameObject, f_code);
    IS(frame_instruction, PyFrameObject, f_lasti);
#else
    _Static_assert((int)FRAME_OWNED_BY_GENERATOR == PYTHON_OWNED_BY_GENERATOR, "owners differ");
    _Static_assert(FRAME_OWNED_BY_FRAME_OBJECT + 1 == PYTHON_OWNED_BY_INTERPRETER, "owners differ");
    IS(frame_previous, _PyInterpreterFrame, previous);
    IS(frame_owner, _PyInterpreterFrame, owner);
#endif
#if PY_MINOR_VERSION == 11 || PY_MINOR_VERSION == 12
    IS(frame_code, _PyInterpreterFrame, f_code);
    IS(frame_instruction, _PyInterpreterFrame, prev_instr);
#elif PY_MINOR_VERSION >= 13
    IS(frame_code, _PyInterpreterFrame, f_executable);
    IS(frame_instruction, _PyInterpreterFrame, instr_ptr);
#endif
#if PY_MINOR_VERSION >= 14 && defined(Py_GIL_DISABLED)
    IS(frame_tlbc_index, _PyInterpreterFrame, tlbc_index);
    IS(code_tlbc, PyCodeObject, co_tlbc);
#endif
}

static void find_objects(struct python_offsets *wanted)
{
    IS(code_file, PyCodeObject, co_filename);
    IS(code_first_line, PyCodeObject, co_firstlineno);
#if PY_MINOR_VERSION == 9
    IS(code_lines, PyCodeObject, co_lnotab);
#else
    IS(code_lines, PyCodeObject, co_linetable);
#endif
#if PY_MINOR_VERSION < 11
    IS(code_name, PyCodeObject, co_name);
#else
    IS(code_name, PyCodeObject, co_qualname);
    IS(code_instructions, PyCodeObject, co_code_adaptive);
    IS(code_first_traceable, PyCodeObject, _co_firsttraceable);
#endif
    IS(object_type, PyObject, ob_type);
    IS(type_name, PyTypeObject, tp_name);
    IS(type_dealloc, PyTypeObject, tp_dealloc);
    IS(bytes_size, PyVarObject, ob_size);
    IS(bytes_data, PyBytesObject, ob_sval);
    IS(string_state, PyASCIIObject, state);
    IS(string_length, PyASCIIObject, length);
    wanted->string_ascii_size = sizeof(PyASCIIObject);
    wanted->string_compact_size = sizeof(PyCompactUnicodeObject);
}

static int compare(const char *what, size_t number, uint32_t found, uint32_t wanted)
{
    if (found != wanted)
        fprintf(stderr, "%s %zu is %u, not %u\n", what, number, found, wanted);
    return found != wanted;
}

int count_differences(void);

int count_differences(void)
{
    struct python_layout layout;
    if (!python_layout_find(&layout, PY_MINOR_VERSION, &_PyRuntime))
        return -1;
    struct python_offsets wanted = {0};
    find_threads(&wanted);
    find_frames(&wanted);
    find_objects(&wanted);
    int count = 0;
    for (size_t i = 0; i < sizeof wanted / sizeof(uint32_t); i++)
        count += compare("offset", i, ((uint32_t *)&layout.at)[i], ((uint32_t *)&wanted)[i]);

    PyASCIIObject string;
    memset(&string, 0, sizeof string);
    string.state.kind = 2;
    string.state.compact = 1;
    uint32_t state;
    memcpy(&state, &string.state, sizeof state);
    return count + compare("state", 0, (2 | 8) << layout.string_kind_shift, state);
}
