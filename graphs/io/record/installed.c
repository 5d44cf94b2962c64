#include "graphs/io/record/installed.h"

#include <string.h>

#include "plugin/record/format_python.h"

/* The scripts that pip and setuptools write for a package's commands are shorter. */
enum { LONGEST_STUB = 40 };

/* Where the package's name starts in the path, or NULL. */
static const char *find_package(const char *path)
{
    const char *folder = strstr(path, "/site-packages/");
    folder = folder ? folder : strstr(path, "/dist-packages/");
    return folder ? folder + strlen("/site-packages/") : NULL;
}

static const char *file_of(const record *stored, const struct record_frame *frame)
{
    uint32_t file = frame->kind == RECORD_FRAME_PYTHON ? record_python_file(frame->address) : 0;
    return file ? stored->texts[file] : NULL;
}

static const struct record_frame *python_caller(const record *stored,
                                                const struct record_frame *frame)
{
    do
        frame = frame->parent ? &stored->frames[frame->parent - 1] : NULL;
    while (frame && frame->kind != RECORD_FRAME_PYTHON && frame->kind != RECORD_FRAME_CUT);
    return frame;
}

/* Whether `caller` is PREFIX/bin/COMMAND, which only calls a package in PREFIX/lib. */
static bool is_stub_of(const record *stored, const struct record_frame *caller, const char *file)
{
    const char *script = file_of(stored, caller);
    const char *bin = script ? g_strrstr(script, "/bin/") : NULL;
    return bin && find_package(file) && record_python_line(caller->address) <= LONGEST_STUB &&
           strncmp(script, file, (size_t)(bin - script)) == 0 &&
           g_str_has_prefix(file + (bin - script), "/lib") && !python_caller(stored, caller);
}

static bool is_launched(const record *stored, const struct record_frame *frame)
{
    const struct record_frame *caller = python_caller(stored, frame);
    /* The interpreter runs some frozen modules that way as it starts. */
    if (!caller)
        return g_str_equal(stored->texts[frame->object], "<module>") &&
               !g_str_has_prefix(file_of(stored, frame), "<frozen ");
    const char *launcher = file_of(stored, caller);
    if (launcher && strstr(launcher, "runpy"))
        return g_str_equal(stored->texts[caller->object], "_run_code");
    return is_stub_of(stored, caller, file_of(stored, frame));
}

static size_t depth_of(const record *stored, const struct record_frame *frame)
{
    size_t depth = 0;
    for (; frame; frame = python_caller(stored, frame))
        depth++;
    return depth;
}

/* The innermost counts, since one program may launch another: python -m mpi4py -m app. */
struct python_program installed_find_program(const record *stored)
{
    struct python_program program = {0};
    size_t deepest = 0;
    for (size_t i = 0; i < stored->frame_count; i++) {
        const struct record_frame *frame = &stored->frames[i];
        if (file_of(stored, frame) && is_launched(stored, frame) &&
            depth_of(stored, frame) > deepest) {
            deepest = depth_of(stored, frame);
            program.file = file_of(stored, frame);
        }
    }
    const char *package = program.file ? find_package(program.file) : NULL;
    if (package)
        program.package_length =
            (size_t)(package - program.file) + MIN(strcspn(package, "/") + 1, strlen(package));
    return program;
}

static bool is_of_program(const struct python_program *program, const char *path)
{
    return program->package_length ? strncmp(path, program->file, program->package_length) == 0
                                   : g_strcmp0(path, program->file) == 0;
}

static bool is_in_library(const char *path)
{
    return find_package(path) || strstr(path, "/lib/python3") || strstr(path, "/lib64/python3");
}

bool installed_is_source(const struct python_program *program, const char *path)
{
    bool is_typed = g_str_has_prefix(path, "<stdin") || strstr(path, "python-input-");
    return !is_of_program(program, path) && (*path == '<' ? !is_typed : is_in_library(path));
}

bool installed_is_binary(const struct python_program *program, const char *path, const char *user)
{
    if (is_in_library(path))
        return !is_of_program(program, path);
    if (!user || strstr(path, ".cpython-3") || strstr(path, ".abi3."))
        return false;
    /* A package calls the libraries that it is linked with, but these call the user's. */
    bool is_foreign_call =
        strstr(user, "/libffi") || strstr(user, "/_ctypes.") || strstr(user, "/_cffi_backend.");
    return !is_foreign_call || strstr(path, "/libffi");
}
