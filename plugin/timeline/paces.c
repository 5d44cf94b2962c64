#include "plugin/timeline/paces.h"

#include "plugin/runtime/heartbeat.h"
#include "plugin/runtime/sites.h"

enum { PACE_LIMIT = 384, SITES_PER_BEAT = 2048, RECURRING_BEATS = 3, OPEN_CALL_LIMIT = 64 };

/* One path, over all threads. */
struct track {
    struct record_pace pace;
    struct record_pace *entry; /* NULL while it has no room in the record */
    uint64_t calls;            /* without failed polls, but with those in pauses */
    uint64_t new_calls;        /* these two are since the last collection */
    int64_t new_ticks;
    uint32_t call_class;
    uint32_t depth; /* 0 for a mark, which is the best of pacers wherever it is */
};

/* What a site had counted at the last look. */
struct seen {
    struct track *track;
    int64_t calls, ticks, paused_calls;
};

static struct track *tracks;
static struct seen *seen;
static size_t track_count, collected_tracks;
static struct map tracks_by_path;

static struct track *track_of(record_ref path)
{
    struct track *track = (struct track *)map_get(&tracks_by_path, path);
    if (track || !path || track_count == SITES_LISTED ||
        !map_set(&tracks_by_path, path, (uintptr_t)&tracks[track_count]))
        return track;
    const struct record_frame *frame = region_entry(path);
    track = &tracks[track_count++];
    *track = (struct track){.pace.path = path, .call_class = frame->call_class};
    for (; path && frame->kind != RECORD_FRAME_MARK; track->depth++)
        path = ((const struct record_frame *)region_entry(path))->parent;
    return track;
}

static bool is_collective(const struct track *track)
{
    return (track->call_class & RECORD_CALL_CLASS_MASK) == RECORD_CALL_COLLECTIVE;
}

/* ---- The section ---- */

/* The outer paths of a program's loops tell most, and must outlast a long stay in an inner one. */
static bool outranks(const struct track *track, const struct track *other)
{
    uint32_t beats = MINIMUM(track->pace.heartbeats, RECURRING_BEATS);
    uint32_t other_beats = MINIMUM(other->pace.heartbeats, RECURRING_BEATS);
    return beats != other_beats ? beats > other_beats : track->depth < other->depth;
}

static void find_room(struct track *track)
{
    static struct region_table table = {RECORD_PACES, sizeof(struct record_pace), REGION_BULK, 0};
    static struct track *holders[PACE_LIMIT];
    static size_t holder_count, turn;
    if (holder_count < PACE_LIMIT && (track->entry = region_add(&table))) {
        holders[holder_count++] = track;
        return;
    }
    struct track **holder = holder_count ? &holders[turn++ % holder_count] : NULL;
    if (holder && outranks(track, *holder)) {
        track->entry = EXCHANGE((*holder)->entry, NULL);
        STORE(track->entry->path, 0);
        *holder = track;
    }
}

static void note_taken(struct track *track, uint32_t now)
{
    struct record_pace *pace = &track->pace;
    if (pace->heartbeats && pace->last == now)
        return;
    if (pace->heartbeats++ && now - pace->last > pace->longest_pause)
        pace->longest_pause = now - pace->last;
    pace->last = now;
    if (!track->entry)
        find_room(track);
    if (!track->entry)
        return;
    track->entry->heartbeats = pace->heartbeats;
    track->entry->last = pace->last;
    track->entry->longest_pause = pace->longest_pause;
    if (!track->entry->path)
        region_publish(track->entry, pace->path);
}

static uint32_t pace_time(void)
{
    return (uint32_t)(heartbeat_ns_of(record_header->heartbeat - record_header->start) /
                      RECORD_PACE_UNIT_NS);
}

/* Nothing tells which polls failed in a pause. */
static void note_paused_calls(struct seen *before, const struct record_values *site, uint32_t now)
{
    int64_t calls = LOAD(*site_paused_calls(site->values));
    if (calls <= before->paused_calls || before->track->call_class & RECORD_CALL_POLLS)
        return;
    before->track->calls += (uint64_t)(calls - before->paused_calls);
    before->paused_calls = calls;
    note_taken(before->track, now);
}

void paces_beat(bool is_due)
{
    static size_t allowance;
    size_t count = sites_count();
    allowance += SITES_PER_BEAT;
    if ((allowance < count && !is_due) ||
        (!seen && !(seen = pages_new(SITES_LISTED * sizeof *seen))) ||
        (!tracks && !(tracks = pages_new(SITES_LISTED * sizeof *tracks))))
        return;
    allowance = 0;
    uint32_t now = pace_time();
    for (size_t i = 0; i < count; i++) {
        const struct record_values *site = sites_at(i);
        struct seen *before = &seen[i];
        if (!site || (!before->track && !(before->track = track_of(site->path))))
            continue;
        note_paused_calls(before, site, now);
        /* A poll is counted before it is known to fail. */
        int64_t calls = LOAD(site->values[SITE_CALLS]);
        int64_t failed = LOAD(site->values[SITE_FAILED_POLLS]);
        calls -= failed + (failed > 0);
        int64_t ticks = LOAD(site->values[SITE_TIME]);
        if (ticks > before->ticks) {
            before->track->new_ticks += ticks - before->ticks;
            before->ticks = ticks;
        }
        if (calls > before->calls) {
            before->track->calls += (uint64_t)(calls - before->calls);
            before->track->new_calls += (uint64_t)(calls - before->calls);
            before->calls = calls;
            note_taken(before->track, now);
        }
    }
}

/* ---- For a window ---- */

/* The last place is for the path that is taken most. */
enum { BUSIEST = RECORD_PACERS - 1, OPEN_PLACES = 2 };

static bool still_recurs(const struct track *track, uint32_t now)
{
    return track->calls > 1 && !(track->call_class & RECORD_CALL_POLLS) &&
           (track->new_calls || now - track->pace.last <= 2 * (uint64_t)track->pace.longest_pause);
}

static bool is_better_pacer(const struct track *track, const struct track *other)
{
    if (track->depth != other->depth)
        return track->depth < other->depth;
    return is_collective(track) && !is_collective(other);
}

/* In the middle of a step, some of its calls have been made once more than others. */
static bool keeps_pace(const struct track *track, const struct track *other)
{
    return track->calls + 1 >= other->calls && other->calls + 1 >= track->calls;
}

/* `best` is in order, and holds no two that keep pace. */
static void offer_pacer(const struct track **best, size_t room, const struct track *track)
{
    size_t at = 0;
    while (at < room - 1 && best[at] && !keeps_pace(track, best[at]))
        at++;
    if (best[at] && !is_better_pacer(track, best[at]))
        return;
    for (; at > 0 && is_better_pacer(track, best[at - 1]); at--)
        best[at] = best[at - 1];
    best[at] = track;
}

/* Rare calls further out, as for output, show up later and must not push out the step. So all but
 * the best two places go first to the earlier pacers that have recurred most. */
static void choose_pacers(const struct track **chosen, const struct track *const *best,
                          uint32_t now)
{
    const struct track *wishes[3 * BUSIEST] = {best[0], best[1]};
    size_t count = OPEN_PLACES;
    for (size_t i = 0; i < BUSIEST; i++) {
        if (!chosen[i] || !still_recurs(chosen[i], now))
            continue;
        size_t at = count++;
        for (; at > OPEN_PLACES && wishes[at - 1]->pace.heartbeats < chosen[i]->pace.heartbeats;
             at--)
            wishes[at] = wishes[at - 1];
        wishes[at] = chosen[i];
    }
    for (size_t i = OPEN_PLACES; i < BUSIEST; i++)
        wishes[count++] = best[i];
    size_t taken = 0;
    for (size_t i = 0; i < count && taken < BUSIEST; i++) {
        size_t other = 0;
        while (wishes[i] && other < taken && !keeps_pace(wishes[i], chosen[other]))
            other++;
        if (wishes[i] && other == taken)
            chosen[taken++] = wishes[i];
    }
    while (taken < BUSIEST)
        chosen[taken++] = NULL;
    chosen[BUSIEST] = best[BUSIEST];
}

/* A call's time is counted only when it returns, which may be many windows later. */
static void advance_open_calls(void)
{
    static struct advance {
        struct track *track;
        int64_t ticks;
    } advances[OPEN_CALL_LIMIT];
    static size_t count;
    for (; count; count--)
        advances[count - 1].track->new_ticks -= advances[count - 1].ticks;
    for (const struct thread *thread = threads_first();
         thread && count < OPEN_CALL_LIMIT && !LOAD(sites_paused); thread = thread->next) {
        struct advance advance = {.ticks = (int64_t)thread_open_call_ticks(thread)};
        if (advance.ticks && (advance.track = track_of(LOAD(thread->call_path)))) {
            advance.track->new_ticks += advance.ticks;
            advances[count++] = advance;
        }
    }
}

void paces_collect(struct record_window *window, struct shares *waiting)
{
    if (!tracks)
        return;
    advance_open_calls();
    window->fresh_paths += (uint32_t)(track_count - collected_tracks);
    collected_tracks = track_count;

    static const struct track *pacers[RECORD_PACERS];
    const struct track *best[RECORD_PACERS] = {NULL};
    uint32_t now = pace_time();
    double ns_per_tick = heartbeat_ns_of(1);
    for (struct track *track = tracks; track < tracks + track_count; track++) {
        if (still_recurs(track, now)) {
            offer_pacer(best, BUSIEST, track);
            if (!best[BUSIEST] || track->calls > best[BUSIEST]->calls + 1)
                best[BUSIEST] = track;
        }
    }
    choose_pacers(pacers, best, now);
    for (struct track *track = tracks; track < tracks + track_count; track++) {
        int64_t ticks = track->new_ticks > 0 ? track->new_ticks : 0;
        if (track->depth && (ticks || track->new_calls))
            shares_add(waiting, (struct share){track->pace.path, (double)ticks * ns_per_tick,
                                               (double)track->new_calls});
        window->collectives += is_collective(track) ? track->new_calls : 0;
        track->new_ticks -= ticks;
        track->new_calls = 0;
    }
    for (size_t i = 0; i < RECORD_PACERS; i++)
        window->pacers[i] =
            pacers[i] ? (struct record_share){pacers[i]->pace.path, (float)pacers[i]->calls}
                      : (struct record_share){0};
}
