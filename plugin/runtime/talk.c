#include "plugin/runtime/talk.h"

#include <errno.h>
#include <string.h>

#include "plugin/runtime/blockers.h"
#include "plugin/runtime/sockets.h"
#include "plugin/runtime/threads.h"

/* A thread that sends so soon after it has received on the same socket only replies. */
#define REPLY_NS (100 * NS_PER_MS)

enum {
    TALKER_LIMIT = 256,
    DESCRIPTOR_LIMIT = 4096,
    RECENT_MESSAGES = 16, /* one poll may take several */
    HASHED_BYTES = 256,
    AWAKE_LOOKS = 3, /* a loop that mostly sleeps is hardly ever seen awake so often in a row */
};

/* What a thread has done since the last heartbeat. */
enum deed {
    DEED_RECEIVED = 1U << 0,
    DEED_REPLIED = 1U << 1,
    DEED_SENT = 1U << 2, /* of its own accord */
    DEED_NEW = 1U << 3,  /* some message differed from its recent ones */
};

static struct talker {
    int tid; /* 0 if the slot is free */
    uint32_t deeds;
    bool was_running; /* at the last look, which therefore told nothing */
    int received_on;
    uint64_t received_ns;
    unsigned recent_count;
    uint64_t recent[RECENT_MESSAGES];
} talkers[TALKER_LIMIT];

static THREAD_LOCAL struct talker *own;
static bool has_overflowed;

/* Forgotten at each heartbeat, since numbers are reused. */
static enum __attribute__((packed)) { UNKNOWN, ELSEWHERE, TO_RANK } leads[DESCRIPTOR_LIMIT];

static bool leads_to_rank(int descriptor)
{
    bool is_kept = descriptor < DESCRIPTOR_LIMIT;
    if (is_kept && LOAD(leads[descriptor]) != UNKNOWN)
        return LOAD(leads[descriptor]) == TO_RANK;
    int saved_errno = errno;
    bool is_so = socket_may_reach_rank(descriptor);
    errno = saved_errno;
    if (is_kept)
        STORE(leads[descriptor], is_so ? TO_RANK : ELSEWHERE);
    return is_so;
}

static struct talker *find_own(void)
{
    if (own && !LOAD(own->tid)) /* in a forked child */
        own = NULL;
    for (struct talker *slot = talkers; !own && slot < talkers + TALKER_LIMIT; slot++) {
        int nobody = 0;
        if (!LOAD(slot->tid) && COMPARE_SWAP(slot->tid, nobody, current_tid()))
            own = slot;
    }
    if (!own)
        STORE(has_overflowed, true);
    return own;
}

static bool is_new(struct talker *talker, const struct iovec *parts, size_t size)
{
    uint64_t hash = size;
    for (size_t rest = MINIMUM(size, HASHED_BYTES); rest; parts++) {
        size_t taken = MINIMUM(parts->iov_len, rest);
        hash = hash_add_bytes(hash, parts->iov_base, taken);
        rest -= taken;
    }
    for (size_t i = 0; i < RECENT_MESSAGES; i++)
        if (talker->recent[i] == hash)
            return false;
    talker->recent[talker->recent_count++ % RECENT_MESSAGES] = hash;
    return true;
}

void talk_note_parts(enum talk_direction direction, int descriptor, const struct iovec *parts,
                     ssize_t size)
{
    if (size <= 0 || descriptor <= STDERR_FILENO || (current_thread && current_thread->call_sp) ||
        !leads_to_rank(descriptor) || !find_own())
        return;
    uint64_t now_ns = clock_ns(CLOCK_MONOTONIC);
    uint32_t deeds = DEED_RECEIVED;
    if (direction == TALK_RECEIVED) {
        own->received_on = descriptor;
        own->received_ns = now_ns;
    } else {
        bool is_reply = own->received_on == descriptor && now_ns - own->received_ns < REPLY_NS;
        deeds = is_reply ? DEED_REPLIED : DEED_SENT;
    }
    if (!(LOAD(own->deeds) & DEED_NEW) && is_new(own, parts, (size_t)size))
        deeds |= DEED_NEW;
    SET_BITS(own->deeds, deeds);
}

void talk_note(enum talk_direction direction, int descriptor, const void *bytes, ssize_t size)
{
    talk_note_parts(direction, descriptor, &(struct iovec){(void *)bytes, (size_t)size}, size);
}

/* ---- In the watchdog ---- */

struct look {
    bool is_blocked;
    struct record_blocker blocker;
};

static struct look look_at(int tid)
{
    struct task_call call;
    struct look look = {task_read_call(tid, &call), {.tid = tid}};
    if (look.is_blocked)
        blocker_read(&look.blocker, &call);
    return look;
}

static struct main_thread {
    uint64_t run_ns;
    bool has_run;
    bool was_woken; /* from a wait for something else than the clock */
    bool delegates; /* it may be waiting for the thread that does the work */
    unsigned awake_looks;
} main_thread;

static void look_at_main_thread(int tid)
{
    struct look look = look_at(tid);
    uint32_t kind = look.blocker.kind;
    uint64_t run_ns = task_time_ns(tid, TASK_EXACT_TIME);
    bool has_run = run_ns != main_thread.run_ns, is_asleep = kind == RECORD_BLOCKER_SLEEP;
    /* Python joins a thread through a semaphore. */
    main_thread = (struct main_thread){.run_ns = run_ns,
                                       .has_run = has_run,
                                       .was_woken = has_run && look.is_blocked && !is_asleep,
                                       .delegates = kind == RECORD_BLOCKER_JOIN ||
                                                    kind == RECORD_BLOCKER_SEMAPHORE,
                                       .awake_looks = is_asleep ? 0 : main_thread.awake_looks + 1};
}

static bool has_main_thread_advanced(uint32_t deeds)
{
    return deeds & DEED_NEW || (deeds & DEED_RECEIVED && main_thread.awake_looks >= AWAKE_LOOKS);
}

/* Heartbeats come from a thread that the clock wakes, and a store only replies. */
static bool has_other_thread_advanced(struct talker *talker, uint32_t deeds)
{
    if (main_thread.was_woken || main_thread.delegates)
        return true;
    if (!(deeds & DEED_SENT) && !(deeds & DEED_REPLIED && deeds & DEED_NEW && main_thread.has_run))
        return false;
    struct look look = look_at(talker->tid);
    talker->was_running = !look.is_blocked && !talker->was_running;
    if (talker->was_running) {
        SET_BITS(talker->deeds, deeds);
        return false;
    }
    return look.blocker.kind != RECORD_BLOCKER_SLEEP &&
           !(look.blocker.flags & RECORD_BLOCKER_TIMED);
}

bool talk_has_advanced(uint64_t patience_ns)
{
    static uint64_t polled_ns;
    uint64_t now_ns = clock_ns(CLOCK_MONOTONIC);
    int main_tid = record_header->pid;
    bool has_advanced = EXCHANGE(has_overflowed, false);
    memset(leads, UNKNOWN, sizeof leads);
    look_at_main_thread(main_tid);
    for (struct talker *talker = talkers; talker < talkers + TALKER_LIMIT; talker++) {
        int tid = LOAD(talker->tid);
        uint32_t deeds = tid ? EXCHANGE(talker->deeds, 0) : 0;
        if (deeds)
            SET_BITS(record_header->flags, RECORD_TALKS);
        if (tid && !task_exists(tid)) {
            has_advanced |= deeds != 0;
            talker->was_running = false;
            STORE(talker->tid, 0);
        } else if (deeds && tid != main_tid) {
            has_advanced |= has_other_thread_advanced(talker, deeds);
        } else if (deeds && has_main_thread_advanced(deeds)) {
            has_advanced = true;
        } else if (deeds) {
            polled_ns = now_ns;
        }
    }
    region_set_flag(RECORD_POLLS, polled_ns && now_ns - polled_ns < patience_ns);
    return has_advanced;
}
