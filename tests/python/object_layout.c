/* Holds the offsets of exceptions and other objects against a Python's headers, as layout.c does.
 */
#define Py_BUILD_CORE 1
#include <Python.h>
#include <frameobject.h>
#include <internal/pycore_interp.h>
#include <internal/pycore_runtime.h>
#include <opcode.h>
#include <stddef.h>
#if PY_MINOR_VERSION >= 11
#include <internal/pycore_frame.h>
#endif

#include "plugin/python/object_layout.h"

#define IS(name, type, field) (wanted.name = offsetof(type, field))

static struct python_object_layout find_wanted(void)
{
    struct python_object_layout wanted = {
        .reraise = RERAISE, .raise = RAISE_VARARGS, .exit_with = WITH_EXCEPT_START};
    IS(interpreter_sys, PyInterpreterState, sysdict);
    IS(thread_handled, PyThreadState, exc_info);
    IS(handled_value, _PyErr_StackItem, exc_value);
    IS(handled_previous, _PyErr_StackItem, previous_item);
    IS(type_text, PyTypeObject, tp_str);
    IS(type_flags, PyTypeObject, tp_flags);
    IS(type_traverse, PyTypeObject, tp_traverse);
    IS(type_base, PyTypeObject, tp_base);
    IS(type_init, PyTypeObject, tp_init);
    IS(exception_arguments, PyBaseExceptionObject, args);
    IS(exception_traceback, PyBaseExceptionObject, traceback);
    IS(exception_context, PyBaseExceptionObject, context);
    IS(exception_cause, PyBaseExceptionObject, cause);
    IS(exception_hides_context, PyBaseExceptionObject, suppress_context);
    IS(exit_code, PySystemExitObject, code);
    IS(os_error_file, PyOSErrorObject, filename);
    IS(traceback_next, PyTracebackObject, tb_next);
    IS(traceback_frame, PyTracebackObject, tb_frame);
    IS(traceback_instruction, PyTracebackObject, tb_lasti);
    IS(frame_object_back, PyFrameObject, f_back);
    IS(tuple_size, PyVarObject, ob_size);
    IS(tuple_items, PyTupleObject, ob_item);
    IS(dict_keys, PyDictObject, ma_keys);
    IS(function_method, PyCFunctionObject, m_ml);
#ifdef Py_GIL_DISABLED
    IS(object_references, PyObject, ob_ref_local);
#else
    IS(object_references, PyObject, ob_refcnt);
#endif
#if PY_MINOR_VERSION < 11
    IS(code_bytes, PyCodeObject, co_code);
#else
    IS(frame_object_frame, PyFrameObject, f_frame);
#endif
#if PY_MINOR_VERSION < 12
    IS(integer_size, PyVarObject, ob_size);
    IS(integer_digits, PyLongObject, ob_digit);
#else
    IS(integer_size, PyLongObject, long_value.lv_tag);
    IS(integer_digits, PyLongObject, long_value.ob_digit);
#endif
    return wanted;
}

int count_differences(void);

int count_differences(void)
{
    struct python_layout layout;
    if (!python_layout_find(&layout, PY_MINOR_VERSION, &_PyRuntime))
        return -1;
    struct python_object_layout found = python_object_layout_find(&layout, &_PyRuntime);
    struct python_object_layout wanted = find_wanted();
    int count = 0;
    for (size_t i = 0; i < sizeof wanted / sizeof(uint32_t); i++) {
        uint32_t ours = ((uint32_t *)&found)[i], theirs = ((uint32_t *)&wanted)[i];
        if (ours != theirs)
            fprintf(stderr, "field %zu is %u, not %u\n", i, ours, theirs);
        count += ours != theirs;
    }
    return count;
}
