#include "plugin/watch/waste/picks.h"

#include <emmintrin.h>
#include <errno.h>

#include "plugin/watch/handover.h"
#include "plugin/watch/waste/arrays.h"
#include "plugin/watch/waste/comparison.h"
#include "plugin/watch/waste/traps.h"

/* So many bytes are judged for each sample. */
enum { PICKS = 8, WEIGHT_MEMORY = 32 };

/* A trap takes about as long as a sample. A debt of TOLERATED_DEBT traps halves the keenness. */
#define TRAPS_PER_SAMPLE 1.1
#define TOLERATED_DEBT 4.0
#define GREATEST_KEENNESS 4.0

/* A byte of a sampled access. */
struct pick {
    const struct access *access;
    uintptr_t address;
    struct weight weight;
};

static unsigned traps_before(const struct lookahead *look, const struct pick *pick)
{
    unsigned count = 0;
    const struct access *counted = NULL;
    for (const struct access *access = look->accesses; access->step < pick->access->step;
         access++) {
        if (access->flags & (waste_mode.sampled_direction | ACCESS_STORES) &&
            access_covers(access, pick->address) && (!counted || counted->step != access->step)) {
            counted = access;
            count++;
        }
    }
    return count;
}

/* A watch that is dear for its weight is set less often, and counts for more. For a given cost, the
 * variance is least if the chance goes by the weight over the root of the traps. */
static double chance_to_watch(const struct watcher *watcher, double weight, unsigned traps)
{
    const double keenness = GREATEST_KEENNESS / (1 + watcher->trap_debt / TOLERATED_DEBT);
    const double root = _mm_cvtsd_f64(_mm_sqrt_pd(_mm_set_sd(traps)));
    return MINIMUM(keenness * keenness * weight / (watcher->usual_weight * root), 1);
}

static void start_watching(struct watcher *watcher, struct pick pick)
{
    struct lookahead *look = &watcher->look;
    struct reservoir *reservoir = watcher->reservoir;
    const unsigned earlier = traps_before(look, &pick), traps = earlier + 2;
    double chance = waste_mode.is_by_clock ? chance_to_watch(watcher, pick.weight.own, traps) : 1;
    if (waste_mode.is_for_team)
        chance *= team_chance(waste_mode.period_ns);
    if (random_next(&watcher->random) >= chance)
        return;
    watcher->trap_debt += traps;
    pick.weight.own /= chance;
    uintptr_t return_slot = lookahead_return_slot(look, pick.access, pick.address);
    record_ref path = lookahead_path(look, pick.access);
    struct watch *watch =
        path ? reservoir_take(reservoir, pick.weight, return_slot, watcher->member) : NULL;
    if (!watch)
        return;
    watch->address = pick.address;
    watch->return_slot = return_slot;
    watch->first = *pick.access;
    watch->path = path;
    watch->element = element_of(pick.access, pick.address);
    watch->traps_to_ignore = earlier;
    handover_claim(watch->claim, pick.address);
    bool is_everywhere =
        !waste_mode.is_for_team ||
        team_spread(&watch->point, pick.address, waste_mode.deciding_directions & ACCESS_LOADS);
    if (is_everywhere && traps_await(watch, look->has_happened))
        return;
    bool lacks_register = errno != EAGAIN && (!is_everywhere || !watch_point(watch)->id);
    reservoir_release(watch);
    if (lacks_register && !(reservoir->usable = (size_t)(watch - reservoir->watches)))
        SAY_ONCE("a thread has no watchpoint, so some of its waste is missed; raise `ulimit -n`, "
                 "or end the debugger or profiler that holds the debug registers");
}

static bool has_returned(const struct pick *pick, const struct access *later)
{
    return later->flags & ACCESS_RETURNS && pick->address < later->address &&
           pick->address >= pick->access->sp - RED_ZONE;
}

/* False if it takes a watchpoint to tell. */
static bool judge_ahead(struct lookahead *look, const struct pick *pick)
{
    const struct access *first = pick->access, *second = first + 1;
    const struct access *end = look->accesses + look->count;
    for (; second < end; second++) {
        if (second->flags & waste_mode.deciding_directions && access_covers(second, pick->address))
            break;
        if (has_returned(pick, second))
            return true;
    }
    if (second == end)
        return false;
    if (access_repeats(first, second))
        return true;
    enum verdict verdict = second->flags & ACCESS_LOADS ? VERDICT_USEFUL : VERDICT_WASTED;
    if (waste_mode.kind != WATCH_DEAD_STORES) {
        if (!(first->flags & second->flags & ACCESS_HAS_VALUE))
            return false;
        struct element element = element_of(first, pick->address);
        uint8_t later[ACCESS_WORD] = {0};
        for (size_t i = 0; i < element.size; i++)
            if (access_covers(second, element.address + i))
                later[i] = second->value[element.address + i - second->address];
        verdict = verdict_on_values(&element, second, later);
    }
    record_ref first_path = lookahead_path(look, first);
    record_ref second_path = verdict == VERDICT_USEFUL ? 0 : lookahead_path(look, second);
    verdict_add(verdict, first_path, second_path, pick->weight);
    arrays_add(verdict, first_path, second_path, pick->weight, pick->address);
    return true;
}

static size_t sampled_size(const struct lookahead *look, const struct access *access)
{
    return access->flags & waste_mode.sampled_direction && lookahead_may_watch(look, access)
               ? access->size
               : 0;
}

/* Picks one byte from each of PICKS equal parts of the sampled bytes. One of those that the look
 * ahead cannot judge is watched for them all. */
static void judge_sample(struct watcher *watcher, double periods)
{
    struct lookahead *look = &watcher->look;
    size_t total = 0, passed = 0;
    for (size_t i = 0; i < look->sampled_count; i++)
        total += sampled_size(look, &look->accesses[i]);
    /* A clock sample's time is that of all its instructions, however few of them access memory. */
    double effort =
        waste_mode.is_by_clock && total ? (double)look->sampled_steps * look->step_effort : 1;
    double weight = periods * (double)total / (ACCESS_WORD * effort);
    watcher->usual_weight += (weight - watcher->usual_weight) / WEIGHT_MEMORY;
    const struct access *access = look->accesses;
    struct pick watched = {.weight.sample = weight};
    for (int part = 0; total && part < PICKS; part++) {
        double place = (part + random_next(&watcher->random)) / PICKS;
        size_t byte = MINIMUM((size_t)(place * (double)total), total - 1);
        while (byte >= passed + sampled_size(look, access))
            passed += sampled_size(look, access++);
        struct pick pick = {access, access->address + byte - passed, {weight / PICKS, weight}};
        if (handover_remembers)
            compare_with_memory(look, access, pick.address, pick.weight);
        if (judge_ahead(look, &pick))
            continue;
        watched.weight.own += pick.weight.own;
        if (random_next(&watcher->random) * watched.weight.own < pick.weight.own)
            watched = (struct pick){pick.access, pick.address, watched.weight};
    }
    if (total)
        verdicts_count_try();
    if (watched.access)
        start_watching(watcher, watched);
}

static bool is_timing(const struct reservoir *reservoir)
{
    for (size_t i = 0; i < WATCHPOINT_LIMIT; i++)
        if (reservoir->watches[i].state == WATCH_TIMING)
            return true;
    return false;
}

static void start_timing(struct watcher *watcher, const struct stride *stride)
{
    struct watch *watch =
        reservoir_take(watcher->reservoir, (struct weight){0}, false, watcher->member);
    if (!watch)
        return;
    watch->state = WATCH_TIMING;
    watcher->trap_debt++;
    uintptr_t address =
        timing_plan(&watcher->timing, &watcher->look, stride, waste_mode.sampled_direction);
    if (watchpoint_arm(watch_point(watch), address, 1, true))
        timing_begin(&watcher->timing);
    else
        reservoir_release(watch);
}

void picks_use_sample(struct watcher *watcher, double periods)
{
    struct stride stride;
    watcher->trap_debt = MAXIMUM(watcher->trap_debt - TRAPS_PER_SAMPLE, 0);
    const bool can_time = waste_mode.is_by_clock && !is_timing(watcher->reservoir) &&
                          timing_find_stride(&watcher->look, waste_mode.sampled_direction, &stride);
    const double share = can_time ? timing_share(&watcher->timing, &stride) : 0;
    if (random_next(&watcher->random) >= share)
        judge_sample(watcher, periods / (1 - share));
    else
        start_timing(watcher, &stride);
}
