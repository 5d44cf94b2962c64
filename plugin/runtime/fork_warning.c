#include "plugin/runtime/fork_warning.h"

#include <stdio.h>
#include <string.h>

#include "plugin/python/interpreter.h"
#include "plugin/record/process.h"

enum { FIRST_TO_WARN = 12 };

THREAD_LOCAL bool fork_warning_is_due;

void fork_warning_expect(void)
{
    fork_warning_is_due = LOAD(python.is_known) && python.layout.minor >= FIRST_TO_WARN;
}

void fork_warning_avert(char *bytes, size_t size)
{
    fork_warning_is_due = false;
    char start[16];
    size_t length = (size_t)snprintf(start, sizeof start, "%d (", (int)getpid());
    if (size < length || memcmp(bytes, start, length) != 0)
        return;
    char *at = memrchr(bytes, ')', size), *end = bytes + size;
    for (int field = PROCESS_NAME; at && field < PROCESS_THREADS; field++)
        at = memchr(at + 1, ' ', (size_t)(end - at - 1));
    if (at && end - at > 2 && at[1] == '2' && at[2] == ' ')
        at[1] = '1';
}
