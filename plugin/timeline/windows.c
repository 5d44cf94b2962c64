/* Keeps RECORD_WINDOWS: all windows are equally many heartbeats long, and when the room is used up
 * they merge in pairs. */
#include "plugin/runtime/collector.h"
#include "plugin/runtime/memory_use.h"
#include "plugin/runtime/threads.h"
#include "plugin/runtime/traffic.h"
#include "plugin/timeline/notes.h"
#include "plugin/timeline/paces.h"
#include "plugin/timeline/principal.h"

/* So a window is at most a 27th of the run. */
enum { WINDOW_LIMIT = 54, MOST_BEATS_UNWRITTEN = 4 };

static struct record_window *entries[WINDOW_LIMIT];
static size_t closed_count;
static uint32_t beats_per_window = 1;

struct lists {
    struct shares noted[NOTE_KINDS], waiting;
};

static struct record_window current;
static struct lists current_lists;

struct totals {
    uint64_t calls, failed_polls;
    struct traffic_bytes bytes;
};

static struct totals last;

static struct totals read_totals(void)
{
    struct totals totals = {.calls = threads_progress(), .bytes = traffic_count_bytes()};
    for (const struct thread *thread = threads_first(); thread; thread = thread->next)
        totals.failed_polls += LOAD(thread->entry->failed_polls);
    return totals;
}

static void write_entry(struct record_window *entry, struct record_window window,
                        const struct lists *lists)
{
    shares_to_list(&lists->noted[NOTE_SAMPLED], window.sampled, NULL, RECORD_SAMPLED_SHARES);
    shares_to_list(&lists->noted[NOTE_GROWING], window.growing, NULL, RECORD_GROWING_SHARES);
    shares_to_list(&lists->waiting, window.waiting, window.waiting_calls, RECORD_WAITING_SHARES);
    uint32_t heartbeats = EXCHANGE(window.heartbeats, 0);
    STORE(entry->heartbeats, 0);
    *entry = window;
    region_publish(entry, heartbeats);
}

static void add_lists(struct lists *lists, const struct record_window *window)
{
    shares_add_list(&lists->noted[NOTE_SAMPLED], window->sampled, NULL, RECORD_SAMPLED_SHARES);
    shares_add_list(&lists->noted[NOTE_GROWING], window->growing, NULL, RECORD_GROWING_SHARES);
    shares_add_list(&lists->waiting, window->waiting, window->waiting_calls, RECORD_WAITING_SHARES);
}

static void merge_into(struct record_window *entry, const struct record_window *earlier,
                       const struct record_window *later)
{
    struct record_window both = *later;
    both.start = earlier->start;
#define ADD(field) (both.field += earlier->field)
    ADD(heartbeats);
    ADD(fresh_paths);
    ADD(calls);
    ADD(collectives);
    ADD(failed_polls);
    ADD(mpi_ns);
    ADD(computing_ns);
    ADD(blocked_ns);
    ADD(coreless_ns);
    ADD(coreless_mpi_ns);
    ADD(read_bytes);
    ADD(written_bytes);
    struct lists lists = {0};
    add_lists(&lists, earlier);
    add_lists(&lists, later);
    write_entry(entry, both, &lists);
}

/* From the first on, so that a reader can tell what is left over from before. */
static void merge_pairs(void)
{
    for (size_t i = 0; i < WINDOW_LIMIT / 2; i++)
        merge_into(entries[i], entries[2 * i], entries[2 * i + 1]);
    for (size_t i = WINDOW_LIMIT / 2; i < WINDOW_LIMIT; i++)
        STORE(entries[i]->heartbeats, 0);
    closed_count = WINDOW_LIMIT / 2;
    beats_per_window *= 2;
}

/* All at once, since the program's paths may fill the record later. */
static bool reserve_entries(void)
{
    static struct region_table table = {RECORD_WINDOWS, sizeof(struct record_window), REGION_BULK,
                                        0};
    for (size_t i = 0; i < WINDOW_LIMIT && !entries[WINDOW_LIMIT - 1]; i++)
        if (!entries[i] && !(entries[i] = region_add(&table)))
            return false;
    return true;
}

static void take_note(enum note_kind kind, struct record_share note)
{
    shares_add(&current_lists.noted[kind], (struct share){note.path, note.amount, 0});
}

static uint64_t growth(uint64_t now, uint64_t before)
{
    return now > before ? now - before : 0;
}

static void bring_up_to_date(bool is_written)
{
    for (enum note_kind kind = 0; kind < NOTE_KINDS; kind++)
        notes_drain(kind, take_note);
    paces_beat(is_written);
    if (!is_written || !reserve_entries())
        return;
    current.end = arch_ticks();
    paces_collect(&current, &current_lists.waiting);
    principal_collect(&current, &current_lists.noted[NOTE_SAMPLED]);
    struct totals now = read_totals();
    current.calls += growth(now.calls, last.calls);
    current.failed_polls += growth(now.failed_polls, last.failed_polls);
    current.read_bytes += growth(now.bytes.read, last.bytes.read);
    current.written_bytes += growth(now.bytes.written, last.bytes.written);
    current.resident_bytes = record_header->resident_bytes;
    current.address_space_bytes = memory_mapped.address_space;
    current.data_bytes = memory_mapped.data;
    current.sample_weight = record_header->sampling.weight;
    last = now;
    write_entry(entries[closed_count], current, &current_lists);
    if (current.heartbeats < beats_per_window)
        return;
    current = (struct record_window){.start = current.end};
    current_lists = (struct lists){0};
    if (++closed_count == WINDOW_LIMIT)
        merge_pairs();
}

static void enter_watchdog(bool has_own_descriptors)
{
    (void)has_own_descriptors;
    if (!current.start) {
        current.start = arch_ticks();
        principal_choose();
    }
    /* The kernel has just moved what an earlier watchdog read and wrote to the process. */
    last.bytes = traffic_count_bytes();
}

static void beat(void)
{
    bring_up_to_date(++current.heartbeats % MINIMUM(beats_per_window, MOST_BEATS_UNWRITTEN) == 0);
}

/* A run that ends before its first heartbeat has no course. */
static void update(bool is_last)
{
    if (is_last && entries[0]) {
        current.heartbeats++;
        bring_up_to_date(true);
    }
}

const struct collector timeline_collector = {
    .enter_watchdog = enter_watchdog, .beat = beat, .update = update};
