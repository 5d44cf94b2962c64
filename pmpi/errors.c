#include "pmpi/errors.h"

#include <errno.h>
#include <link.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "plugin/record/secrets.h"
#include "plugin/runtime/bus_errors.h"
#include "plugin/runtime/endings.h"
#include "plugin/runtime/runtime.h"
#include "plugin/support/next.h"
#include "plugin/support/peek.h"
#include "pmpi/arguments.h"
#include "pmpi/misuses.h"
#include "pmpi/stage.h"

/* The recorded call that this thread is in; NULL if none, or if it has jumped out of that. */
static const struct call *call_in_progress(void)
{
    const struct thread *thread = current_thread;
    const struct call *call;
    struct call copy;
    return thread && thread->call_sp &&
                   peek(&call, (uintptr_t)thread->call_witness, sizeof(void *)) &&
                   peek(&copy, (uintptr_t)call, sizeof copy) && copy.thread == thread &&
                   copy.caller.sp == thread->call_sp && copy.function == thread->forwarded_function
               ? call
               : NULL;
}

static void record_error(int class, const char *text, size_t length, const char *function,
                         const struct registers *caller)
{
    if (!library_is_served() || !runtime_start())
        return;
    OPEN_BUS_ERRORS(bus_errors_open());
    const struct call *call = call_in_progress();
    if (!call && function)
        misuse_note_text(RECORD_MISUSE_LOCAL_CALL_FAILED, 0, 0, function);
    if (!stage_explain_ending(call) && call)
        arguments_explain_error(call, class);
    struct record_ending ending = {.kind = RECORD_ENDING_MPI_ERROR, .code = class};
    memcpy(ending.text, text, MINIMUM(length, sizeof ending.text - 1));

    /* The program's call says more than the library's own frames. */
    const struct thread *thread = current_thread;
    if (thread && thread->call_sp)
        ending.path = thread->call_path;
    ending_record(&ending, ending.path ? NULL : caller, WALK_FROM_CALL);
}

/* A question about a code that does not exist would be an error of its own. */
static bool is_error_code(int code)
{
#ifdef OPEN_MPI
    const int *last_code = target_lookup_data("ompi_mpi_errcode_lastused");
    return code >= 0 && code <= (last_code ? *last_code : MPI_ERR_LASTCODE);
#else
    return code > 0;
#endif
}

void errors_note_returned(const struct call *call, int code)
{
    int class = MPI_ERR_UNKNOWN, length = 0;
    char text[MPI_MAX_ERROR_STRING] = "";
    if (!call->is_inspected || !LOAD(mpi.is_ready) || !is_error_code(code))
        return;
    mpi.Error_class(code, &class);
    mpi.Error_string(class, text, &length);
    const char *file = call_pointer(call, ROLE_FILE_NAME);
    if (file)
        snprintf(text + strlen(text), sizeof text - strlen(text), "\n%s", file);
    secrets_blot(text, strlen(text));
    misuse_note_text(RECORD_MISUSE_ERROR_RETURNED, call->site.path, 0, text);
    arguments_explain_error(call, class);
}

static void explain_fault(uintptr_t address)
{
    const struct call *call = call_in_progress();
    if (call)
        arguments_explain_fault(call, address);
}

/* The code of the MPI library that the program was linked with, if any. */
static LASTING uintptr_t library_code, library_code_size;

static void explain_exit(int status, const struct registers *caller)
{
    if (!status || caller->ip - library_code >= library_code_size || !library_is_served() ||
        !runtime_start())
        return;
    OPEN_BUS_ERRORS(bus_errors_open());
    if (stage_explain_ending(call_in_progress()))
        record_error(MPI_ERR_OTHER, "", 0, NULL, caller);
}

/* One that is not wrapped. */
extern void linked_function(void) __asm__("PMPI_Initialized") __attribute__((weak));

static int find_library_code(struct dl_phdr_info *module, size_t size, void *unused)
{
    (void)size, (void)unused;
    for (const ElfW(Phdr) *segment = module->dlpi_phdr;
         segment < module->dlpi_phdr + module->dlpi_phnum; segment++) {
        uintptr_t start = module->dlpi_addr + segment->p_vaddr;
        if (segment->p_type == PT_LOAD && (uintptr_t)linked_function - start < segment->p_memsz) {
            library_code = start;
            library_code_size = segment->p_memsz;
        }
    }
    return library_code_size != 0;
}

/* Now, since exits happen in signal handlers too. */
__attribute__((constructor)) static void listen_to_endings(void)
{
    if (linked_function)
        dl_iterate_phdr(find_library_code, NULL);
    endings_witness = (struct ending_witness){explain_fault, explain_exit};
}

#ifdef OPEN_MPI

/* Open MPI's predefined handlers are objects that point to its own functions. Ours go in between.
 * Defining the same names would not do: a library linked with -Bsymbolic keeps to its own. */

enum { PREDEFINED_HANDLER_SIZE = 1024 }; /* part of its binary interface */

typedef void handler_function(void *object, int *code, ...);

static void note_fatal_error(const int *code, const char *function, const struct registers *caller)
{
    int class = MPI_ERR_UNKNOWN, length = 0, is_finalized = true;
    char text[MPI_MAX_ERROR_STRING] = "";
    mpi.Finalized(&is_finalized);
    if (!is_finalized) {
        bool exists = code && is_error_code(*code);
        mpi.Error_class(exists ? *code : class, &class);
        mpi.Error_string(exists ? *code : class, text, &length);
    }
    record_error(class, text, strlen(text), function, caller);
}

// clang-format off
#define FATAL_HANDLERS(X)                                                                          \
    X(are_fatal_comm) X(are_fatal_win) X(are_fatal_file) X(are_fatal_instance)                     \
    X(abort_comm) X(abort_win) X(abort_file) X(abort_instance)
// clang-format on

/* The one further argument is the name of the call that failed. */
#define DEFINE_LISTENER(name)                                                                      \
    static handler_function *original_##name;                                                      \
    static void on_##name(void *object, int *code, ...)                                            \
    {                                                                                              \
        va_list more;                                                                              \
        va_start(more, code);                                                                      \
        const char *call = va_arg(more, const char *);                                             \
        va_end(more);                                                                              \
        note_fatal_error(code, call, &CALLER_REGISTERS());                                         \
        original_##name(object, code, call, NULL);                                                 \
    }
FATAL_HANDLERS(DEFINE_LISTENER)

static bool step_in(const char *handler, const char *symbol, handler_function **original,
                    handler_function *ours)
{
    handler_function **words = target_lookup_data(handler);
    *original = (handler_function *)target_lookup(symbol);
    bool is_in = false;
    for (size_t i = 0; words && *original && i < PREDEFINED_HANDLER_SIZE / sizeof *words; i++) {
        if (words[i] == *original) {
            STORE(words[i], ours);
            is_in = true;
        }
    }
    return is_in;
}

void errors_listen(void)
{
    static bool is_listening;
    if (LOAD(is_listening))
        return;
    bool is_in = false;
#define STEP_IN_AT(handler, name)                                                                  \
    step_in(handler, "ompi_mpi_errors_" #name "_handler", &original_##name, on_##name)
#define STEP_IN(name)                                                                              \
    is_in |= STEP_IN_AT("ompi_mpi_errors_are_fatal", name);                                        \
    is_in |= STEP_IN_AT("ompi_mpi_errors_abort", name);
    FATAL_HANDLERS(STEP_IN)
    STORE(is_listening, is_in);
}

#else

/* MPICH's way to abort has no name that we could reach, but it starts by printing one string:
 *     Abort(CODE) on node 0 (rank 0 in comm 0): Fatal error in MPI_Send: Invalid rank, error stack:
 * The older device, ch3, starts at "Fatal". */

enum { CLASS_BITS = 0x7f };

/* Before MPI_Init and after MPI_Finalize, old versions fail at any other question. */
static bool can_ask(void)
{
    int is_initialized = false, is_finalized = true;
    return library_is_served() && mpi.Initialized(&is_initialized) == MPI_SUCCESS &&
           mpi.Finalized(&is_finalized) == MPI_SUCCESS && is_initialized && !is_finalized;
}

static int class_of_code(int code)
{
    int class = code & CLASS_BITS;
    if (can_ask())
        mpi.Error_class(code, &class);
    return class;
}

static int class_with_text(const char *text, size_t length)
{
    for (int class = 1; can_ask() && class <= MPICH_ERR_LAST_CLASS; class ++) {
        char known[MPI_MAX_ERROR_STRING] = "";
        mpi.Error_string(class, known, &(int){0});
        if (strlen(known) == length && memcmp(known, text, length) == 0)
            return class;
    }
    return MPI_ERR_UNKNOWN;
}

static void note_message(const char *message, const struct registers *caller)
{
    const char *text = strstr(message, "Fatal error in ");
    if (!text)
        text = strstr(message, "I/O error: ");
    if (!text || !(text = strstr(text, ": ")) ||
        !target_shares_library((const void *)caller->ip, LIBRARY_MARK))
        return;
    text += strlen(": ");
    const char *stack = strstr(text, ", error stack:");
    size_t length = MINIMUM(strcspn(text, "\n"), stack ? (size_t)(stack - text) : SIZE_MAX);
    bool has_code = strncmp(message, "Abort(", strlen("Abort(")) == 0;
    record_error(has_code ? class_of_code((int)strtol(message + strlen("Abort("), NULL, 10))
                          : class_with_text(text, length),
                 text, length, NULL, caller);
}

static void overhear(FILE *stream, const char *message, const struct registers *caller)
{
    if (stream != stderr || !message)
        return;
    int saved_errno = errno;
    note_message(message, caller);
    errno = saved_errno;
}

static void overhear_formatted(FILE *stream, const char *format, va_list arguments,
                               const struct registers *caller)
{
    if (stream != stderr || !format || (strcmp(format, "%s") != 0 && strcmp(format, "%s\n") != 0))
        return;
    va_list copy;
    va_copy(copy, arguments);
    overhear(stream, va_arg(copy, const char *), caller);
    va_end(copy);
}

/* The compiler makes any of these three of an fprintf. They go by other names here, as the C
 * library's header may define them inline. */
EXPORTED int put(const char *text, FILE *stream) __asm__("fputs");
EXPORTED int print(FILE *stream, const char *format, ...) __asm__("fprintf");
EXPORTED int print_checked(FILE *stream, int flag, const char *format,
                           ...) __asm__("__fprintf_chk");
int print_list(FILE *stream, const char *format, va_list arguments) __asm__("vfprintf");
int print_list_checked(FILE *stream, int flag, const char *format,
                       va_list arguments) __asm__("__vfprintf_chk");

DEFINE_NEXT(fputs)

int put(const char *text, FILE *stream)
{
    overhear(stream, text, &CALLER_REGISTERS());
    return next_fputs()(text, stream);
}

int print(FILE *stream, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    overhear_formatted(stream, format, arguments, &CALLER_REGISTERS());
    int result = print_list(stream, format, arguments);
    va_end(arguments);
    return result;
}

int print_checked(FILE *stream, int flag, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    overhear_formatted(stream, format, arguments, &CALLER_REGISTERS());
    int result = print_list_checked(stream, flag, format, arguments);
    va_end(arguments);
    return result;
}

DEFINE_NEXT(exit)

/* How it refuses a call before MPI_Init. */
EXPORTED void exit(int status)
{
    explain_exit(status, &CALLER_REGISTERS());
    next_exit()(status);
    __builtin_unreachable();
}

typedef int raise_function(void *object, const char *function, int code);

/* Where MPICH runs a handler. */
static int pass_to_handler(raise_function *next, void *object, const char *function, int code)
{
    struct thread *thread = current_thread;
    /* A made-up datatype can look like a real one, so that our query fails. Then the program's
     * call is about to, and reports it in its own name. */
    if (!next || (thread && thread->is_querying))
        return code;
    int result = next(object, function, code);
    const struct function *recorded = thread && thread->call_sp ? thread->forwarded_function : NULL;
    if (result == MPI_SUCCESS && recorded && function &&
        strstr(function, recorded->callee.name + strlen("MPI")))
        thread->hidden_error = code;
    return result;
}

#define INTERCEPT_RAISE(name)                                                                      \
    EXPORTED raise_function name;                                                                  \
    int name(void *object, const char *function, int code)                                         \
    {                                                                                              \
        static raise_function *next;                                                               \
        if (!LOAD(next))                                                                           \
            STORE(next, (raise_function *)target_lookup(#name));                                   \
        return pass_to_handler(LOAD(next), object, function, code);                                \
    }
INTERCEPT_RAISE(MPIR_Err_return_comm)
INTERCEPT_RAISE(MPIR_Err_return_win)

void errors_listen(void)
{
}

#endif
