/* What oddrank.h and oddrank.f90 look up at run time. */
#include "plugin/runtime/bus_errors.h"
#include "plugin/runtime/sites.h"

EXPORTED void oddrank_record_mark(const char *tag, size_t length);
EXPORTED void oddrank_set_paused(int paused);

void oddrank_record_mark(const char *tag, size_t length)
{
    struct thread *thread = thread_get();
    OPEN_BUS_ERRORS(bus_errors_open());
    if (thread)
        site_mark(thread, tag, length, &CALLER_REGISTERS());
}

void oddrank_set_paused(int paused)
{
    STORE(sites_paused, paused != 0);
}
