/* Drives the recorder's windows through the heartbeats of a long run, with made-up paths and
 * counters, and prints what does not add up. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "plugin/record/paths.h"
#include "plugin/runtime/collector.h"
#include "plugin/runtime/memory_use.h"
#include "plugin/runtime/threads.h"
#include "plugin/runtime/traffic.h"
#include "plugin/timeline/notes.h"
#include "plugin/timeline/paces.h"
#include "plugin/timeline/principal.h"

enum { RECORD_SIZE = 1 << 22, BEATS = 10001, SAMPLES = 25, CALLS = 7, LIGHT_FUNCTIONS = 200 };

extern const struct collector timeline_collector;

struct memory_mapped memory_mapped;
static uint64_t beats;

uint64_t threads_progress(void)
{
    return CALLS * beats;
}

struct thread *threads_first(void)
{
    return NULL;
}

struct traffic_bytes traffic_count_bytes(void)
{
    return (struct traffic_bytes){0, beats};
}

/* NOLINTBEGIN(misc-unused-parameters, readability-non-const-parameter) */
void paces_beat(bool is_due)
{
}
void paces_collect(struct record_window *window, struct shares *waiting)
{
}
void principal_choose(void)
{
}
void principal_collect(struct record_window *window, struct shares *sampled)
{
}

static bool back(uint32_t size)
{
    return true;
}
/* NOLINTEND(misc-unused-parameters, readability-non-const-parameter) */

static record_ref below(record_ref parent, uint64_t function, uint64_t offset)
{
    struct record_frame frame = {RECORD_FRAME_RETURN, parent, .address = function << 20 | offset};
    return paths_extend(frame, REGION_BULK);
}

static bool lies_below(record_ref path, record_ref caller)
{
    while (path && path != caller)
        path = ((struct record_frame *)region_entry(path))->parent;
    return path;
}

static void expect(const char *what, double found, double right, double tolerance)
{
    if (fabs(found - right) > tolerance * right)
        printf("%s: %g, not %g\n", what, found, right);
}

int main(void)
{
    if (!region_create(calloc(1, RECORD_SIZE), RECORD_SIZE, back))
        return 1;
    record_ref top = below(0, 1, 0), solver = below(top, 2, 0), late = below(top, 2, 8);
    timeline_collector.enter_watchdog(true);
    uint64_t draw = 1;
    while (beats++ < BEATS) {
        /* A solver of many light functions, and from halfway on one function at many addresses. */
        for (int i = 0; i < SAMPLES; i++) {
            draw = hash_add(draw, 0);
            record_ref light = below(below(solver, 3, draw % LIGHT_FUNCTIONS), 4, 0);
            bool is_late = beats > BEATS / 2 && i < SAMPLES / 5;
            notes_add(NOTE_SAMPLED, is_late ? below(late, 5, draw % 100) : light, 1);
        }
        timeline_collector.beat();
    }
    beats--;
    timeline_collector.update(true);

    double windows = 0, calls = 0, bytes = 0, gaps = 0, in_all = 0, in_solver = 0, in_late = 0;
    record_ticks end = 0;
    const struct record_section *section;
    for (uint32_t at = record_header->header_size; at < record_header->used; at += section->size) {
        section = region_entry(at);
        const struct record_window *window = (const void *)(section + 1);
        for (size_t n = section->size / sizeof *window; section->type == RECORD_WINDOWS && n--;
             window++) {
            if (!window->heartbeats)
                continue;
            windows++;
            gaps += end && window->start != end;
            end = window->end;
            calls += (double)window->calls;
            bytes += (double)window->written_bytes;
            for (size_t i = 0; i < RECORD_SAMPLED_SHARES; i++) {
                struct record_share share = window->sampled[i];
                in_all += share.amount;
                in_solver += lies_below(share.path, solver) ? share.amount : 0;
                in_late += share.path != late && lies_below(share.path, late) ? share.amount : 0;
            }
        }
    }
    expect("windows", windows, ceil(BEATS / 256.0), 0);
    expect("gaps", gaps, 0, 0);
    expect("calls", calls, CALLS * BEATS, 0);
    expect("bytes", bytes, BEATS, 0);
    expect("samples", in_all, SAMPLES * BEATS, 0);
    expect("samples in the solver", in_solver, 0.9 * SAMPLES * BEATS, 0.03);
    expect("samples in the late function", in_late, 0.1 * SAMPLES * BEATS, 0.2);
    return 0;
}
