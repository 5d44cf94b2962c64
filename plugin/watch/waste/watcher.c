#include "plugin/watch/waste/watcher.h"

#include "plugin/watch/handover.h"

_Static_assert(SAMPLED_LIMIT *WATCHPOINT_LIMIT <= CLAIM_LIMIT, "each watch needs a claim");

struct waste_mode waste_mode;

static struct watcher *watchers[SAMPLED_LIMIT];
/* Another thread may be the next to read or overwrite a store, so stores are watched in all. */
static struct reservoir of_team;

void watchers_start(enum watch_kind kind, const struct sample_event *event)
{
    const unsigned sampled = kind == WATCH_SILENT_LOADS ? ACCESS_LOADS : ACCESS_STORES;
    waste_mode = (struct waste_mode){
        .kind = kind,
        .is_by_clock = event->is_clock,
        .is_for_team = sampled == ACCESS_STORES,
        .period_ns = event->is_clock ? event->attributes.sample_period : 10 * NS_PER_MS,
        .sampled_direction = sampled,
        .deciding_directions = kind == WATCH_DEAD_STORES ? ACCESS_LOADS | ACCESS_STORES : sampled};
    reservoir_start(&of_team, 0);
}

struct watcher *watcher_for(const struct sampled_thread *thread)
{
    struct watcher **watcher = &watchers[thread->index];
    struct member *member = team_self();
    if (!member || (!*watcher && !(*watcher = pages_new(sizeof **watcher))))
        return NULL;
    if ((*watcher)->tid != thread->tid) {
        (*watcher)->tid = thread->tid;
        (*watcher)->sample_count = 0;
        (*watcher)->random = hash_add(0, arch_ticks());
        (*watcher)->member = member;
        (*watcher)->reservoir = waste_mode.is_for_team ? &of_team : &(*watcher)->own;
        if (!waste_mode.is_for_team) {
            team_join(member);
            reservoir_start(&(*watcher)->own, (size_t)thread->index * WATCHPOINT_LIMIT);
        }
    }
    return *watcher;
}

struct watcher *watcher_of(const struct sampled_thread *thread)
{
    struct watcher *watcher = watchers[thread->index];
    return watcher && watcher->tid == thread->tid ? watcher : NULL;
}

bool watcher_enter(struct watcher *watcher)
{
    if (!waste_mode.is_for_team)
        return true;
    if (!team_enter())
        return false;
    for (size_t i = team_refresh() ? 0 : WATCHPOINT_LIMIT; i < WATCHPOINT_LIMIT; i++) {
        struct watch *watch = &watcher->reservoir->watches[i];
        if (watch->state == WATCH_WAITING &&
            !(handover_of(watch->claim) & (HANDOVER_GONE | HANDOVER_FILLED)))
            verdict_add_doubt(watch->path, watch->weight);
        reservoir_release(watch);
    }
    return true;
}

void watcher_leave(void)
{
    if (waste_mode.is_for_team)
        team_leave();
}
