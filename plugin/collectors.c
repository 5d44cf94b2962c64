#include "config.h"

#include "plugin/runtime/collector.h"

extern const struct collector values_collector, watch_collector, waste_collector, sharing_collector,
    sample_collector, growth_collector;
extern const struct collector output_collector, timeline_collector;
extern const struct collector throws_collector, raises_collector;
extern const struct collector unknown_python_collector, spins_collector, snapshots_collector;

/* Those that work on samples come before the sampler. */
const struct collector *const collectors[] = {
    &output_collector,   &values_collector,    &watch_collector,
#ifdef HAVE_WATCH
    &waste_collector,    &sharing_collector,
#endif
    &throws_collector,   &raises_collector,    &unknown_python_collector,
    &sample_collector,   &growth_collector,    &spins_collector,
    &timeline_collector, &snapshots_collector, NULL,
};
