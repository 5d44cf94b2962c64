#include "plugin/runtime/progress.h"

#include "plugin/runtime/doubt.h"
#include "plugin/runtime/links.h"
#include "plugin/runtime/options.h"
#include "plugin/runtime/segments.h"
#include "plugin/runtime/sightings.h"
#include "plugin/runtime/talk.h"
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
    bool is_without_mpi = record_is_without_mpi(record_header);
    uint64_t patience_ns = option_patience_ns(timeout_ns);
    /* A program that uses MPI has other ways to its ranks only if it has opened a port itself. */
    if ((is_without_mpi || record_header->flags & RECORD_LISTENS) &&
        talk_has_advanced(patience_ns)) {
        has_worked = true;
        sightings_forget();
    }
    if (is_without_mpi)
        has_worked |= doubt_excuses(has_worked ? 0 : since_call_ns - excused_ns, patience_ns);
    if (links_exchange(has_worked, timeout_ns) || has_worked)
        excused_ns = since_call_ns;
    previous_ns = since_call_ns;
    return since_call_ns - excused_ns;
}
