/* An interpreter may be met in a signal handler, where nothing can be printed. */
#include "plugin/python/interpreter.h"
#include "plugin/record/region.h"
#include "plugin/runtime/collector.h"
#include "plugin/support/files.h"

static void update(bool is_last)
{
    (void)is_last;
    static bool has_warned;
    unsigned minor = LOAD(python_unknown_minor);
    if (minor && record_header->rank == 0 && !EXCHANGE(has_warned, true))
        warn_user("the frames of this build of Python 3.%u%s cannot be read, so stacks show the "
                  "interpreter's; releases 3.%d to 3.%d can",
                  minor, minor < PYTHON_OLDEST ? " or older" : "", PYTHON_OLDEST, PYTHON_NEWEST);
}

const struct collector unknown_python_collector = {.update = update};
