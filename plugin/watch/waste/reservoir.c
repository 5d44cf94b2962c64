#include "plugin/watch/waste/reservoir.h"

#include "plugin/support/arch.h"
#include "plugin/watch/handover.h"

/* Weight that stays on its call path adds no error to that path's total. */
enum { OTHER_PATH_PENALTY = 4 };

void reservoir_start(struct reservoir *reservoir, size_t first_claim)
{
    *reservoir = (struct reservoir){.random = hash_add(1, arch_ticks())};
    for (size_t i = 0; i < WATCHPOINT_LIMIT; i++)
        reservoir->watches[i] = (struct watch){.point.number = i, .claim = first_claim + i};
}

static void release_one(struct watch *watch)
{
    team_disarm(&watch->point);
    watch->point.owner = NULL;
    handover_claim(watch->claim, 0);
    watch->state = WATCH_FREE;
    watch->partner = NULL;
}

void reservoir_release(struct watch *watch)
{
    if (watch->partner)
        release_one(watch->partner);
    release_one(watch);
}

/* Merging adds a variance that is in proportion to the product of the weights. */
static bool merge_cheapest_pair(struct reservoir *reservoir)
{
    struct watch *end = reservoir->watches + reservoir->usable, *one = NULL, *other = NULL;
    double least = 0;
    for (struct watch *a = reservoir->watches; a < end; a++) {
        for (struct watch *b = a + 1; a->state == WATCH_WAITING && b < end; b++) {
            double cost =
                a->weight.own * b->weight.own * (a->path == b->path ? 1 : OTHER_PATH_PENALTY);
            if (b->state == WATCH_WAITING && (!one || cost < least))
                one = a, other = b, least = cost;
        }
    }
    if (!one)
        return false;
    double weight = one->weight.own + other->weight.own;
    bool keeps_one = random_next(&reservoir->random) * weight < one->weight.own;
    (keeps_one ? one : other)->weight.own = weight;
    reservoir_release(keeps_one ? other : one);
    return true;
}

/* With a single watch to merge with, the newcomer has to take its chance too. */
static bool displace(struct reservoir *reservoir, double *weight)
{
    for (struct watch *watch = reservoir->watches; watch < reservoir->watches + reservoir->usable;
         watch++) {
        if (watch->state != WATCH_WAITING)
            continue;
        watch->weight.own += *weight;
        if (random_next(&reservoir->random) * watch->weight.own >= *weight)
            return false;
        *weight = watch->weight.own;
        reservoir_release(watch);
        return true;
    }
    return false;
}

static struct watch *find_free(struct reservoir *reservoir, struct watch *from)
{
    for (; from < reservoir->watches + reservoir->usable; from++)
        if (from->state == WATCH_FREE)
            return from;
    return NULL;
}

struct watch *reservoir_take(struct reservoir *reservoir, struct weight weight, bool needs_guard,
                             struct member *owner)
{
    struct watch *watch, *guard = NULL;
    while (!(watch = find_free(reservoir, reservoir->watches)) ||
           (needs_guard && !(guard = find_free(reservoir, watch + 1))))
        if (!merge_cheapest_pair(reservoir) && !displace(reservoir, &weight.own))
            return NULL;
    watch->state = WATCH_EXPECTING;
    watch->weight = weight;
    watch->taken_ns = clock_ns(CLOCK_MONOTONIC);
    watch->point.owner = owner;
    watch->partner = guard;
    if (guard) {
        guard->state = WATCH_GUARDING;
        guard->point.owner = owner;
        guard->partner = watch;
    }
    return watch;
}
