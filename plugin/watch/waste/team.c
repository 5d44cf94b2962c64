#include "plugin/watch/waste/team.h"

#include <errno.h>

#include "plugin/support/side_stack.h"

/* What all threads together may spend on each other's registers in one period of samples. */
enum { BUDGET_NS = 100000, MEMORY = 16, LONGEST_GAP = 8 /* periods */ };

/* By the number of the side stack, which a thread has before it runs any of the program. */
static struct member members[SIDE_STACK_LIMIT];
static size_t member_count;
static uint64_t known_changes;
static bool is_entered;
static double spread_ns, disarm_ns;
static THREAD_LOCAL struct member *own_member;

struct member *team_self(void)
{
    const int tid = current_tid();
    for (int number = 0; number < SIDE_STACK_LIMIT; number++) {
        if (side_stack_user(number) == tid) {
            STORE(members[number].listener, tid);
            return own_member = &members[number];
        }
    }
    return NULL;
}

bool team_enter(void)
{
    return !EXCHANGE(is_entered, true);
}

void team_leave(void)
{
    STORE(is_entered, false);
}

static void hand_to(struct member *member, int tid)
{
    for (size_t i = 0; member->tid && member->tid != tid && i < WATCHPOINT_LIMIT; i++)
        watchpoint_close(&member->points[i]);
    if (member->tid != tid)
        member->tid = tid;
}

void team_join(struct member *self)
{
    hand_to(self, current_tid());
}

bool team_refresh(void)
{
    uint64_t changes = side_stack_changes();
    if (EXCHANGE(known_changes, changes) == changes)
        return false;
    for (int number = 0; number < SIDE_STACK_LIMIT; number++) {
        hand_to(&members[number], side_stack_user(number));
        if (members[number].tid && member_count <= (size_t)number)
            member_count = (size_t)number + 1;
    }
    return true;
}

static bool listens(const struct member *member)
{
    return member->tid && LOAD(member->listener) == member->tid;
}

static void note(double *usual_ns, uint64_t ns)
{
    *usual_ns += ((double)ns - *usual_ns) / MEMORY;
}

bool team_spread(struct team_point *point, uintptr_t address, bool sees_loads)
{
    if (member_count <= 1)
        return true;
    const uint64_t start_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID);
    point->is_spread = true;
    for (struct member *member = members; member < members + member_count; member++)
        if (member->tid && member != point->owner &&
            !watchpoint_arm_other(&member->points[point->number], member->tid, listens(member),
                                  address, sees_loads) &&
            errno != ESRCH)
            return false;
    note(&spread_ns, clock_ns(CLOCK_THREAD_CPUTIME_ID) - start_ns);
    return true;
}

double team_chance(uint64_t period_ns)
{
    static uint64_t asked_ns;
    static double gap_ns;
    const uint64_t now_ns = clock_ns(CLOCK_MONOTONIC), gap = now_ns - EXCHANGE(asked_ns, now_ns);
    note(&gap_ns, MINIMUM(gap, LONGEST_GAP * period_ns));
    return MINIMUM(BUDGET_NS * gap_ns / (double)period_ns / (spread_ns + disarm_ns + 1), 1);
}

static bool has_other_listener(const struct member *self)
{
    for (const struct member *member = members; member < members + member_count; member++)
        if (member != self && listens(member))
            return true;
    return false;
}

static bool disarm(struct team_point *point)
{
    bool is_quiet = !point->owner || watchpoint_disarm(&point->owner->points[point->number]);
    if (!EXCHANGE(point->is_spread, false))
        return is_quiet;
    const uint64_t start_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID);
    /* Signals would pile up in a thread that has blocked them. */
    if (!is_quiet)
        STORE(point->owner->listener, 0);
    for (struct member *member = members; member < members + member_count; member++) {
        if (!watchpoint_disarm(&member->points[point->number])) {
            STORE(member->listener, 0);
            is_quiet = false;
        }
    }
    note(&disarm_ns, clock_ns(CLOCK_THREAD_CPUTIME_ID) - start_ns);
    return is_quiet;
}

bool team_disarm(struct team_point *point)
{
    const bool is_quiet = disarm(point);
    if (own_member && has_other_listener(own_member))
        watchpoint_reload(&own_member->points[point->number]);
    return is_quiet;
}

void team_close(void)
{
    for (size_t i = 0; i < SIDE_STACK_LIMIT; i++)
        hand_to(&members[i], 0);
}
