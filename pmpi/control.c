/* MPI_Pcontrol, with the levels that the MPI standard suggests. */
#include "plugin/record/storage.h"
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
        traffic_discount(storage_snapshot_size());
        runtime_flush();
        *current_thread->errno_place = saved_errno;
    }
    return next(level, region);
}

INTERCEPT(Pcontrol, control)
