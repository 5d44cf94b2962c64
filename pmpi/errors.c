#include "pmpi/errors.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "plugin/runtime/endings.h"
#include "plugin/runtime/runtime.h"
#include "plugin/support/next.h"
#include "pmpi/call.h"
#include "pmpi/library.h"

static void record_error(int class, const char *text, size_t length, const struct registers *caller)
{
    if (!library_is_served() || !runtime_start())
        return;
    struct record_ending ending = {.kind = RECORD_ENDING_MPI_ERROR, .code = class};
    memcpy(ending.text, text, MINIMUM(length, sizeof ending.text - 1));

    /* The program's call says more than the library's own frames. */
    const struct thread *thread = current_thread;
    if (thread && thread->call_sp)
        ending.path = thread->call_path;
    ending_record(&ending, ending.path ? NULL : caller, WALK_FROM_CALL);
}

#ifdef OPEN_MPI

/* Open MPI's predefined handlers are objects that point to its own functions. Ours go in between.
 * Defining the same names would not do: a library linked with -Bsymbolic keeps to its own. */

enum { PREDEFINED_HANDLER_SIZE = 1024 }; /* part of its binary interface */

typedef void handler_function(void *object, int *code, ...);

static void note_fatal_error(const int *code, const struct registers *caller)
{
    int class = MPI_ERR_UNKNOWN, length = 0, is_finalized = true;
    char text[MPI_MAX_ERROR_STRING] = "";
    /* A question about a code that does not exist would be an error of its own. */
    const int *last_code = target_lookup_data("ompi_mpi_errcode_lastused");
    mpi.Finalized(&is_finalized);
    if (!is_finalized) {
        bool exists = code && *code >= 0 && *code <= (last_code ? *last_code : MPI_ERR_LASTCODE);
        mpi.Error_class(exists ? *code : class, &class);
        mpi.Error_string(exists ? *code : class, text, &length);
    }
    record_error(class, text, strlen(text), caller);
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
        note_fatal_error(code, &CALLER_REGISTERS());                                               \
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
                 text, length, caller);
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
