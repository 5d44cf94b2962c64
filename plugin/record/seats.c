#include "plugin/record/seats.h"

#include <linux/futex.h>

#include "plugin/record/region.h"

/* A rank that is silent for longer may be stopped, or stuck in a write. */
#define SILENCE_NS (1500 * NS_PER_MS)

/* This takes the place of the C library's list, in a thread that has no robust mutex. */
void seat_attend(void)
{
    static struct robust_list_head head;
    static struct robust_list entry = {&head.list};
    head.list.next = &entry;
    head.futex_offset = (long)((uintptr_t)&roster_own_seat->watchdog - (uintptr_t)&entry);
    seat_beat();
    if (syscall(SYS_set_robust_list, &head, sizeof head) == 0)
        STORE(roster_own_seat->watchdog, (uint32_t)current_tid());
}

void seat_stop_attending(void)
{
    STORE(roster_own_seat->watchdog, 0);
}

void seat_beat(void)
{
    STORE(roster_own_seat->flags, LOAD(record_header->flags));
    STORE(roster_own_seat->idle_ns, LOAD(record_header->idle_ns));
    STORE(roster_own_seat->beat_ns, clock_ns(CLOCK_MONOTONIC));
}

bool seat_note_stage(void)
{
    uint32_t flags = LOAD(record_header->flags);
    enum seat_stage stage = LOAD(record_header->ending.kind) ? STAGE_ENDED
                            : flags & RECORD_FINALIZED       ? STAGE_FINALIZED
                            : flags & RECORD_INITIALIZED     ? STAGE_INITIALIZED
                                                             : STAGE_STARTED;
    uint32_t before = EXCHANGE(roster_own_seat->stage, stage);
    /* Of two ranks that get there together, at least one sees that the other has. */
    __atomic_thread_fence(__ATOMIC_SEQ_CST);
    return before < stage;
}

bool seat_was_killed(const struct seat *seat)
{
    return LOAD(seat->watchdog) & FUTEX_OWNER_DIED && LOAD(seat->stage) != STAGE_ENDED;
}

static bool has_heartbeat(const struct seat *seat, uint64_t now_ns)
{
    return LOAD(seat->stage) != STAGE_ABSENT && LOAD(seat->watchdog) & FUTEX_TID_MASK &&
           now_ns < LOAD(seat->beat_ns) + SILENCE_NS;
}

bool seats_lag_behind(enum seat_stage stage)
{
    uint64_t now_ns = clock_ns(CLOCK_MONOTONIC);
    for (uint32_t i = 0, count = roster_seats_taken(); i < count; i++)
        if (LOAD(roster->seats[i].stage) < stage && has_heartbeat(&roster->seats[i], now_ns))
            return true;
    return false;
}

/* One that has ended may be gone at any moment, and would leave its draft behind. */
bool seat_leads(void)
{
    uint64_t now_ns = clock_ns(CLOCK_MONOTONIC);
    for (const struct seat *seat = roster->seats; seat < roster_own_seat; seat++)
        if (LOAD(seat->stage) != STAGE_ENDED && has_heartbeat(seat, now_ns))
            return false;
    uint32_t ending = LOAD(record_header->ending.kind);
    return ending == RECORD_ENDING_NONE ||
           (ending != RECORD_ENDING_EXIT && !seats_lag_behind(STAGE_ENDED));
}

struct host_survey survey_new(void)
{
    return (struct host_survey){.idle_ns = UINT64_MAX, .unlinked_idle_ns = UINT64_MAX};
}

void survey_add(struct host_survey *survey, const struct seat *seat, uint32_t flags,
                uint64_t idle_ns)
{
    uint32_t stage = LOAD(seat->stage);
    if (stage == STAGE_ABSENT)
        return;
    survey->stages += hash_add(LOAD(seat->holder) * (uint64_t)STAGE_ENDED, stage);
    survey->killed += seat_was_killed(seat) + (LOAD(seat->raw_status) != 0);
    if (stage >= STAGE_FINALIZED || !has_heartbeat(seat, clock_ns(CLOCK_MONOTONIC)))
        return;
    survey->running += (flags & RECORD_USES_MPI) != 0;
    survey->idle_ns = MINIMUM(survey->idle_ns, idle_ns);
    if (!(flags & RECORD_LINKED))
        survey->unlinked_idle_ns = MINIMUM(survey->unlinked_idle_ns, idle_ns);
}

struct host_survey seats_survey(void)
{
    struct host_survey survey = survey_new();
    for (uint32_t i = 0, count = roster_seats_taken(); i < count; i++) {
        const struct seat *seat = &roster->seats[i];
        survey_add(&survey, seat, LOAD(seat->flags), LOAD(seat->idle_ns));
    }
    return survey;
}
