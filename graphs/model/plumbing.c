#include "graphs/model/plumbing.h"

#include <string.h>

#include "graphs/symbols/namer.h"

static bool has_any_prefix(const char *text, const char *const *prefixes)
{
    for (; *prefixes; prefixes++)
        if (g_str_has_prefix(text, *prefixes))
            return true;
    return false;
}

bool plumbing_module_is_ours(const char *name)
{
    static const char *const ours[] = {"liboddrank.so", "libstacktracer.so", NULL};
    return has_any_prefix(name, ours);
}

bool plumbing_is_openmp(const struct profile_frame *frame)
{
    static const char *const runtimes[] = {"libgomp",  "libomp.",   "libiomp",
                                           "libnvomp", "libcraymp", NULL};
    return frame->module && has_any_prefix(frame->module, runtimes);
}

bool plumbing_is_system(const struct profile_frame *frame)
{
    static const char *const modules[] = {
        "libc.so", "libc-2.",  "libm.so",     "libm-2.", "libmvec", "libpthread", "libstdc++",
        "libc++",  "libgcc_s", "libgfortran", "ld-",     "[vdso]",  NULL};
    static const char *const headers[] = {"/usr/include/", "/usr/lib/", NULL};
    return !frame->module || has_any_prefix(frame->module, modules) || plumbing_is_openmp(frame) ||
           (frame->file_path && has_any_prefix(frame->file_path, headers));
}

bool plumbing_module_forwards(const struct namer_module *module, const struct profile_frame *target)
{
    static const char *const bindings[] = {
        "libmpi_mpifh", "libmpi_usempi", "libmpi_cxx",       "libmpi_java",       "libmpichfort",
        "libmpichf90",  "libmpichcxx",   "libmpifort",       "libmpicxx",         "libfmpich",
        "libmpi_f77",   "libmpi_f90",    "libmpi_ibm_mpifh", "libmpi_ibm_usempi", NULL};
    if (plumbing_module_is_ours(module->name))
        return true;
    return target->kind == PROFILE_FRAME_CALL &&
           (has_any_prefix(module->name, bindings) || strstr(module->path, "/mpi4py/MPI."));
}

/* For MPI_Send: mpi_send_, PMPI_SEND, ompi_send_f, mpi_send_f08ts_ and so on. */
static bool is_spelling_of(const char *function, const char *call)
{
    static const char *const suffixes[] = {"",      "_",      "__",      "_f",     "_f08",
                                           "_f08_", "_f08ts", "_f08ts_", "_cdesc", NULL};
    if (*function && strchr("pPo", *function))
        function++;
    size_t length = strlen(call);
    return g_ascii_strncasecmp(function, call, length) == 0 &&
           g_strv_contains(suffixes, function + length);
}

bool plumbing_function_forwards(const char *function, const struct profile_frame *target)
{
    static const char *const cxx_bindings[] = {"MPI::", "PMPI::", NULL};
    if (target->kind == PROFILE_FRAME_MARK)
        return strstr(function, "oddrank_mark") || strstr(function, "oddrank_value");
    return has_any_prefix(function, cxx_bindings) || is_spelling_of(function, target->function);
}

bool plumbing_is_startup(const struct profile_frame *frame, const struct profile_frame *caller)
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
    static const char *const c_library[] = {"libc.so",  "libc-2.", "libpthread",
                                            "ld-linux", "ld-2.",   NULL};
    if (caller && !caller->startup)
        return false;
    if (frame->kind == PROFILE_FRAME_FUNCTION)
        return g_strv_contains(functions, frame->function);
    /* In a stripped program, the outermost frame of a whole stack is its _start. */
    return frame->kind == PROFILE_FRAME_UNNAMED && frame->module &&
           (!caller || has_any_prefix(frame->module, c_library));
}
