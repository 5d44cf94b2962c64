#include "plugin/python/interpreter.h"

#include "plugin/python/deaths.h"
#include "plugin/support/arch.h"
#include "plugin/support/basics.h"
#include "plugin/support/dynamic.h"

LASTING struct python_interpreter python;
unsigned python_unknown_minor;

/* A program that names a library's variable has the copy that counts. */
static uintptr_t find_variable(const struct link_map *object, const char *name)
{
    void *copy = dynamic_variable(_r_debug.r_map, name);
    return (uintptr_t)(copy ? copy : dynamic_variable(object, name));
}

uintptr_t python_variable(const char *name)
{
    return find_variable(&python.object, name);
}

/* Before 3.11 only a function tells the version, and it is not safe in a signal handler. */
static unsigned find_minor(const struct link_map *object)
{
    const unsigned long *version = dynamic_variable(object, "Py_Version");
    if (version)
        return *version >> 16 & 0xff;
    if (dynamic_function(object, "Py_NewRef"))
        return 10;
    return dynamic_function(object, "PyCMethod_New") ? 9 : 8;
}

bool python_adopt(const struct link_map *object)
{
    uintptr_t evaluate = (uintptr_t)dynamic_function(object, "_PyEval_EvalFrameDefault");
    if (!evaluate)
        return false;
    uintptr_t runtime = find_variable(object, "_PyRuntime");
    uintptr_t code_type = find_variable(object, "PyCode_Type");
    uintptr_t finalize = (uintptr_t)dynamic_function(object, "Py_FinalizeEx");
    void *this_thread_state = dynamic_function(object, "PyGILState_GetThisThreadState");
    unsigned minor = find_minor(object);
    struct python_layout layout;
    /* A build that traces references has longer objects. */
    if (!runtime || !code_type || !finalize || !this_thread_state ||
        (minor < 13 && dynamic_function(object, "_Py_ForgetReference")) ||
        !python_layout_find(&layout, minor, (const void *)runtime)) {
        STORE(python_unknown_minor, minor);
        return false;
    }
    /* Threads that get past this write the same values. */
    uintptr_t adopted = 0;
    if (!COMPARE_SWAP(python.evaluate, adopted, evaluate) && adopted != evaluate)
        return false;
    python.layout = layout;
    python.runtime = runtime;
    python.code_type = code_type;
    python.finalize = arch_follow_jump(finalize);
    python.this_thread_state = (uintptr_t(*)(void))this_thread_state;
    python.object = (struct link_map){.l_addr = object->l_addr, .l_ld = object->l_ld};
    python_deaths_watch((python_dealloc **)(code_type + layout.at.type_dealloc));
    STORE(python.is_known, true);
    return true;
}
