#include "pmpi/precedents.h"

/* Further paths take a longer way. */
enum { PRECEDENT_LIMIT = 4096, BUSY_CALLS = 16 };

HOT uint64_t precedents_version;

static struct precedent precedents[PRECEDENT_LIMIT];
static struct map by_site;

/* It outlasts the memo's entry, which a callback may displace during the call. */
static struct precedent *find(const struct call *call)
{
    uint64_t key = hash_add(hash_add(0, call->site.path), call->caller.sp) | 1;
    struct precedent *precedent = (struct precedent *)map_get(&by_site, key);
    if (precedent || by_site.count == PRECEDENT_LIMIT)
        return precedent;
    precedent = &precedents[by_site.count];
    precedent->call = (struct call){.caller.sp = call->caller.sp,
                                    .function = call->function,
                                    .thread = call->thread,
                                    .site = call->site,
                                    .is_inspected = true};
    return map_set(&by_site, key, (uintptr_t)precedent) ? precedent : NULL;
}

void precedent_provide(struct memo_result *found, const struct call *call)
{
    /* In a pause, and on a path that is lost, the call is counted elsewhere. */
    if (!found->is_routine || found->values != call->site.values ||
        found->values[SITE_CALLS] < BUSY_CALLS)
        return;
    int saved_errno = *call->thread->errno_place;
    struct precedent *precedent = find(call);
    if (precedent && precedent->call.site.values == found->values &&
        precedent->call.caller.sp == call->caller.sp)
        found->precedent = precedent;
    *call->thread->errno_place = saved_errno;
}
