/* Each hook ends in a tail call, so that it is in no call path. */
#include "plugin/exceptions/exit_hooks.h"

#include "plugin/exceptions/raises.h"
#include "plugin/python/objects.h"
#include "plugin/python/threads.h"

static LASTING int (*next_init)(uintptr_t exception, void *arguments, void *keywords);
static LASTING void (*next_dealloc)(uintptr_t exception);
static LASTING void *(*next_exit)(void *module, const uintptr_t *arguments, ssize_t count);
static LASTING int (*next_traverse)(void *traceback, void *visit, void *argument);

static int init_exit(uintptr_t exception, void *arguments, void *keywords)
{
    raises_note_exit_made(exception);
    return LOAD(next_init)(exception, arguments, keywords);
}

static void free_exit(uintptr_t exception)
{
    raises_note_exit_freed(exception);
    LOAD(next_dealloc)(exception);
}

static void *call_exit(void *module, const uintptr_t *arguments, ssize_t count)
{
    if (count <= 1)
        raises_note_exit_call(count ? arguments[0] : 0);
    return LOAD(next_exit)(module, arguments, count);
}

/* The interpreter collects garbage just before it clears sys. If nothing was written to stderr,
 * that is the last chance to see an exception. */
static int traverse_traceback(void *traceback, void *visit, void *argument)
{
    static bool has_looked;
    if (UNLIKELY(python_finalizer()) && !EXCHANGE(has_looked, true))
        raises_look();
    return LOAD(next_traverse)(traceback, visit, argument);
}

/* Only once: another tool may have put itself in front of us since. */
static void step_in(uintptr_t place, void *hook, void *next_variable)
{
    void **slot = (void **)place, **next = next_variable, *none = NULL;
    if (!LOAD(*next) && LOAD(*slot) && COMPARE_SWAP(*next, none, LOAD(*slot)))
        STORE(*slot, hook);
}

/* Before 3.12, sys.exit() makes no exception unless a handler needs one. */
static void hook_sys_exit(struct python_reader *reader)
{
    enum { FUNCTION = 8, FLAGS = 16, FAST_CALL = 0x80 }; /* of a PyMethodDef */
    struct python_sys_search search = {0};
    uintptr_t function = python_sys_get(python_reader_start(reader), &search, "exit");
    if (python_type_of(reader, function) != python_objects.function_type)
        return;
    uintptr_t method = python_read_word(reader, function + python_objects.at.function_method);
    char name[sizeof "exit" + 1];
    python_read_name(reader, python_read_word(reader, method), name, sizeof name);
    if (strcmp(name, "exit") == 0 && python_read_number(reader, method + FLAGS, 4) == FAST_CALL)
        step_in(method + FUNCTION, (void *)call_exit, (void *)&next_exit);
}

void exit_hooks_install(struct python_reader *reader)
{
    /* The module sys may be yet to come, or the program may have replaced its function. */
    enum { MOST_TRIES = 64 };
    static unsigned tries;
    const struct python_objects *objects = &python_objects;
    step_in(objects->system_exit + objects->at.type_init, (void *)init_exit, (void *)&next_init);
    step_in(objects->system_exit + python.layout.at.type_dealloc, (void *)free_exit,
            (void *)&next_dealloc);
    step_in(objects->traceback_type + objects->at.type_traverse, (void *)traverse_traceback,
            (void *)&next_traverse);
    if (reader && python.layout.minor < 12 && !LOAD(next_exit) && LOAD(tries) < MOST_TRIES) {
        FETCH_ADD(tries, 1);
        hook_sys_exit(reader);
    }
}
