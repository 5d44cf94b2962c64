#include "plugin/support/side_stack.h"

#include <errno.h>
#include <pthread.h>

#include "plugin/support/masks.h"
#include "plugin/support/switch.h"
#include "plugin/support/valgrind.h"

enum state { STATE_FREE, STATE_RESERVED, STATE_OWNED, STATE_LEAVING };

static LASTING struct slot {
    enum state state;
    int tid;
    pthread_t owner;
    char *memory; /* never freed */
} slots[SIDE_STACK_LIMIT];

THREAD_LOCAL char *side_stack;

static LASTING pthread_once_t key_once = PTHREAD_ONCE_INIT;
static LASTING pthread_key_t exit_key;
static LASTING bool has_key;
static LASTING uint64_t changes;

/* The thread runs on for a while, and may still get a signal. */
static void leave(void *owned)
{
    struct slot *slot = owned;
    slot->tid = current_tid();
    STORE(slot->state, STATE_LEAVING);
    FETCH_ADD(changes, 1);
}

static void make_key(void)
{
    has_key = pthread_key_create(&exit_key, leave) == 0;
}

static bool is_gone(int tid)
{
    return syscall(SYS_tgkill, getpid(), tid, 0) != 0 && errno == ESRCH;
}

static bool claim(struct slot *slot)
{
    enum state state = LOAD(slot->state);
    if ((state != STATE_FREE && state != STATE_LEAVING) ||
        !COMPARE_SWAP(slot->state, state, STATE_RESERVED))
        return false;
    if (state == STATE_FREE || is_gone(slot->tid))
        return true;
    STORE(slot->state, STATE_LEAVING);
    return false;
}

static char *new_stack(void)
{
    size_t guard = (size_t)getpagesize();
    char *pages = pages_new(guard + SIDE_STACK_SIZE);
    if (!pages)
        return NULL;
    mprotect(pages, guard, PROT_NONE);
    return pages + guard;
}

int side_stack_reserve(void)
{
    if (is_under_valgrind())
        return -1;
    pthread_once(&key_once, make_key);
    for (int number = 0; has_key && number < SIDE_STACK_LIMIT; number++) {
        if (!claim(&slots[number]))
            continue;
        if (slots[number].memory || (slots[number].memory = new_stack()))
            return number;
        side_stack_give_back(number);
        break;
    }
    return -1;
}

void side_stack_give_back(int number)
{
    STORE(slots[number].state, STATE_FREE);
}

char *side_stack_memory(int number)
{
    return slots[number].memory;
}

void side_stack_own(int number)
{
    struct slot *slot = &slots[number];
    side_stack = slot->memory;
    slot->tid = current_tid();
    slot->owner = pthread_self();
    STORE(slot->state, STATE_OWNED);
    FETCH_ADD(changes, 1);
    pthread_setspecific(exit_key, slot);
}

uintptr_t side_stack_owner(int tid)
{
    for (size_t i = 0; i < SIDE_STACK_LIMIT; i++)
        if (LOAD(slots[i].state) == STATE_OWNED && slots[i].tid == tid)
            return slots[i].owner;
    return 0;
}

int side_stack_tid(uintptr_t owner)
{
    for (size_t i = 0; i < SIDE_STACK_LIMIT; i++)
        if (LOAD(slots[i].state) == STATE_OWNED && slots[i].owner == owner)
            return slots[i].tid;
    return 0;
}

int side_stack_user(int number)
{
    return LOAD(slots[number].state) == STATE_OWNED ? slots[number].tid : 0;
}

uint64_t side_stack_changes(void)
{
    return LOAD(changes);
}

bool side_stack_has_other_users(void)
{
    for (size_t i = 0; i < SIDE_STACK_LIMIT; i++) {
        enum state state = LOAD(slots[i].state);
        if (state == STATE_RESERVED || (state == STATE_OWNED && slots[i].memory != side_stack))
            return true;
    }
    return false;
}

void side_stack_call(void (*function)(void *argument), void *argument)
{
    uintptr_t height = (uintptr_t)__builtin_frame_address(0) - (uintptr_t)side_stack;
    if (!side_stack || height < SIDE_STACK_SIZE) {
        function(argument);
        return;
    }
    uint64_t mask = mask_change(SIG_BLOCK, PROGRAM_SIGNALS);
    switch_call(function, argument, side_stack + SIDE_STACK_SIZE);
    mask_change(SIG_SETMASK, mask);
}
