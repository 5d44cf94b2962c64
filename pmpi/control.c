/* MPI_Pcontrol, with the levels that the MPI standard suggests. */
#include "plugin/runtime/runtime.h"
#include "plugin/runtime/sites.h"
#include "plugin/runtime/traffic.h"
#include "pmpi/target.h"

enum { LEVEL_OFF, LEVEL_ON, LEVEL_FLUSH };

/* The second argument is passed on for tools that take the name of a region there. */
static int control(intercepted_function *next, word level, word region)
{
    if ((int)level == LEVEL_OFF || (int)level == LEVEL_ON) {
        STORE(sites_paused, (int)level == LEVEL_OFF);
    } else if ((int)level == LEVEL_FLUSH && current_thread) {
        int saved_errno = *current_thread->errno_place;
        if (record_header->flags & RECORD_SNAPSHOT)
            traffic_discount(LOAD(record_header->used));
        runtime_flush();
        *current_thread->errno_place = saved_errno;
    }
    return next(level, region);
}

INTERCEPT(Pcontrol, control)
