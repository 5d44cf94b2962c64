#include "tools/doctor/perf.h"

#include <errno.h>

#include "plugin/sample/event.h"
#include "plugin/support/basics.h"

/* False sets errno. */
static bool can_open(struct perf_event_attr attributes)
{
    attributes.size = PERF_ATTR_SIZE_VER5;
    attributes.disabled = attributes.exclude_kernel = attributes.exclude_hv = 1;
    int descriptor =
        (int)syscall(SYS_perf_event_open, &attributes, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
    return descriptor >= 0 && close(descriptor) == 0;
}

const char *perf_clock_obstacle(void)
{
    struct sample_event event;
    sample_event_parse(&event, NULL);
    if (can_open(event.attributes))
        return NULL;
    return errno == ENOSYS ? "perf_event_open is missing from this kernel or sandbox"
                           : "perf is forbidden; set kernel.perf_event_paranoid to 2 or less, and "
                             "in a container allow perf_event_open";
}

const char *perf_counter_obstacle(void)
{
    struct sample_event event;
    if (perf_clock_obstacle())
        return "they need perf";
    if (!sample_event_parse(&event, "perf::CYCLES@5M"))
        return "libpfm4 cannot be used; install it on every host";
    if (!can_open(event.attributes))
        return "no counter can be sampled; a virtual machine needs its virtual PMU turned on";
    return NULL;
}

const char *perf_precise_obstacle(const char **event)
{
    struct sample_event store;
    *event = "MEM_INST_RETIRED:ALL_STORES@5M";
    if (perf_counter_obstacle())
        return "they need hardware events; --watch does without, and weighs waste by time";
    if (sample_event_parse(&store, *event)) {
        store.attributes.precise_ip = 2;
        store.attributes.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_ADDR;
        if (can_open(store.attributes))
            return NULL;
    }
    return "they need Intel's PEBS and a libpfm4 that knows this processor; --watch does without, "
           "and weighs waste by time";
}
