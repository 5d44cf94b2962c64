#include "graphs/model/frame.h"

#include <glib.h>
#include <string.h>

#include "plugin/record/libraries.h"

/* What lies between a throw and abort(), also where the C++ runtime is linked into the program. */
static bool is_of_throwing(const struct profile_frame *frame)
{
    static const char *const prefixes[] = {
        "__cxa_",          "__cxxabiv1::",  "__gnu_cxx::__verbose_terminate",
        "std::terminate(", "std::__throw_", "__clang_call_terminate"};
    for (size_t i = 0; i < G_N_ELEMENTS(prefixes); i++)
        if (g_str_has_prefix(frame->function, prefixes[i]))
            return true;
    return false;
}

uint32_t frame_find_traits(const struct profile_frame *frame)
{
    if (g_strcmp0(frame->module, FRAME_PYTHON_MODULE) == 0)
        return FRAME_PYTHON | (frame->installed   ? FRAME_PACKAGE
                               : frame->file_path ? FRAME_USER
                                                  : FRAME_RUNTIME);
    static const uint32_t of_kind[PROFILE_FRAME_KINDS] = {
        [PROFILE_FRAME_FUNCTION] = FRAME_USER,
        [PROFILE_FRAME_UNNAMED] = FRAME_RUNTIME, /* generated code */
        [PROFILE_FRAME_CALL] = FRAME_MPI,
        [PROFILE_FRAME_MARK] = 0,
        [PROFILE_FRAME_CUT] = 0,
    };
    static const uint32_t of_library[LIBRARY_KINDS] = {
        [LIBRARY_OTHER] = FRAME_USER,
        [LIBRARY_C] = FRAME_RUNTIME | FRAME_MAY_START,
        [LIBRARY_LOADER] = FRAME_RUNTIME | FRAME_MAY_START,
        [LIBRARY_LANGUAGE] = FRAME_RUNTIME,
        [LIBRARY_OPENMP] = FRAME_RUNTIME | FRAME_OPENMP,
        [LIBRARY_MPI_BINDING] = FRAME_MPI,
        [LIBRARY_MPI] = FRAME_MPI,
        [LIBRARY_ODDRANK] = 0,
    };
    uint32_t traits =
        frame->module ? of_library[library_kind_of(frame->module)] : of_kind[frame->kind];
    bool is_from_header =
        frame->file_path && (g_str_has_prefix(frame->file_path, "/usr/include/") ||
                             g_str_has_prefix(frame->file_path, "/usr/lib/") ||
                             strstr(frame->file_path, "/include/c++/"));
    if (traits == FRAME_USER && (is_from_header || is_of_throwing(frame)))
        return FRAME_RUNTIME;
    return traits == FRAME_USER && frame->installed ? FRAME_PACKAGE : traits;
}

bool frame_is_startup(const struct profile_frame *frame, const struct profile_frame *caller)
{
    static const char *const functions[] = {"_start",
                                            "__libc_start_main",
                                            "__libc_start_main_impl",
                                            "__libc_start_call_main",
                                            "generic_start_main",
                                            "__libc_csu_init",
                                            "call_init",
                                            "_dl_start_user",
                                            "_dl_init",
                                            "clone",
                                            "__clone",
                                            "clone3",
                                            "__clone3",
                                            "thread_start",
                                            "start_thread",
                                            NULL};
    if (caller && !caller->startup)
        return false;
    if (frame->kind == PROFILE_FRAME_FUNCTION)
        return g_strv_contains(functions, frame->function);
    /* In a stripped program, the outermost frame of a whole stack is its _start. */
    return frame->kind == PROFILE_FRAME_UNNAMED && frame->module &&
           (!caller || frame_find_traits(frame) & FRAME_MAY_START);
}
