#include "plugin/runtime/progress.h"

#include "plugin/runtime/links.h"
#include "plugin/runtime/segments.h"
#include "plugin/runtime/traffic.h"
#include "plugin/support/basics.h"

static bool has_called_back;

void progress_note_callback(void)
{
    STORE(has_called_back, true);
}

uint64_t progress_idle_ns(uint64_t since_call_ns, uint64_t timeout_ns)
{
    static uint64_t previous_ns, looked_ns, excused_ns;
    bool has_called = since_call_ns <= previous_ns;
    bool has_worked = EXCHANGE(has_called_back, false) || has_called;
    /* A look takes longer than all the rest of a heartbeat, so a long computation gets few. */
    uint64_t gap_ns = timeout_ns ? MINIMUM(timeout_ns / 8, NS_PER_SECOND) : NS_PER_SECOND;
    if (has_called) {
        traffic_stop();
        looked_ns = 0;
    } else if (since_call_ns - looked_ns >= (looked_ns ? gap_ns : gap_ns / 2)) {
        has_worked |= traffic_has_flowed(since_call_ns - looked_ns);
        looked_ns = since_call_ns;
    }
    has_worked |= !has_called && segments_have_changed();
    if (links_exchange(has_worked, timeout_ns) || has_worked)
        excused_ns = since_call_ns;
    previous_ns = since_call_ns;
    return since_call_ns - excused_ns;
}
