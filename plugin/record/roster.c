#include "plugin/record/roster.h"

#include <sys/shm.h>
#include <sys/stat.h>

#include "plugin/support/basics.h"

/* A segment's size ends in bits of its key, so that no other segment is ever attached. */
enum { SIZE_MARKS = 1 << 20, ENTRY_TRIES = 4, ACCESS = S_IRUSR | S_IWUSR };

/* All of a segment counts against kernel.shmall, and MPI or the program may need the rest. */
enum { QUOTA_SHARE = 8 };

struct roster *roster;
struct seat *roster_own_seat;

/* guard page | roster | guard page | slots
 * The program's arrays may lie right beside the roster, on which all records of the host depend. */
static struct layout {
    uint64_t key;
    uint32_t seat_count;
    size_t page, slots_offset, slot_size, size;
} layout;

static int found_id;

static uint32_t count_taken(const struct roster *some)
{
    return MINIMUM(LOAD(some->seats_taken), layout.seat_count);
}

static char *start_of(struct roster *some)
{
    return some ? (char *)some - layout.page : NULL;
}

/* MPI libraries hook the C library's shmat. */
static struct roster *attach(int id)
{
    char *pages = (char *)syscall(SYS_shmat, id, NULL, 0);
    return pages == MAP_FAILED ? NULL : (void *)(pages + layout.page);
}

static void detach(struct roster *some)
{
    pages_free(start_of(some), layout.size);
}

static bool is_of_our_kind(const struct shmid_ds *status)
{
    return status->shm_segsz == layout.size && status->shm_perm.cuid == geteuid() &&
           status->shm_perm.uid == geteuid() && (status->shm_perm.mode & ACCESSPERMS) == ACCESS;
}

/* One that has the rank is that of an earlier program of the same launch. */
static bool has_seat_for(struct roster *some, int rank)
{
    uint64_t key = 0;
    if (!COMPARE_SWAP(some->key, key, layout.key) && key != layout.key)
        return false;
    uint32_t taken = count_taken(some);
    for (uint32_t i = 0; i < taken; i++)
        if (LOAD(some->seats[i].holder) == (uint32_t)rank + 1)
            return false;
    return taken < layout.seat_count;
}

/* Ranks that start together make one each, and then agree: on one in use, or else on the oldest.
 * Should they not, the host merely writes two files. */
static struct roster *find(int rank)
{
    struct roster *best = NULL;
    int64_t best_order = INT64_MAX;
    struct shminfo limits;
    for (int index = shmctl(0, IPC_INFO, (void *)&limits); index >= 0; index--) {
        struct shmid_ds status;
        int id = shmctl(index, SHM_STAT, &status);
        struct roster *some = id >= 0 && is_of_our_kind(&status) ? attach(id) : NULL;
        if (some && has_seat_for(some, rank)) {
            shmctl(id, IPC_RMID, NULL); /* in case its maker was killed before that */
            int64_t order = (int64_t)!count_taken(some) << 32 | id;
            if (order < best_order) {
                detach(best);
                best = some;
                best_order = order;
                found_id = id;
                continue;
            }
        }
        detach(some);
    }
    return best;
}

static struct roster *find_or_make(int rank)
{
    struct roster *found = find(rank);
    if (found)
        return found;
    int id = shmget(IPC_PRIVATE, layout.size, IPC_CREAT | SHM_NORESERVE | ACCESS);
    /* Ranks that started together may have used up the quota. */
    if (id < 0)
        return find(rank);
    struct roster *made = attach(id);
    shmctl(id, IPC_RMID, NULL);
    if (!made)
        return NULL;
    pages_free(made, layout.size - layout.page);
    found = find(rank);
    pages_free(start_of(made), layout.page);
    return found;
}

static void *take_seat(struct roster *some, int rank)
{
    uint32_t seat = FETCH_ADD(some->seats_taken, 1);
    if (seat >= layout.seat_count) {
        detach(some);
        return NULL;
    }
    some->seats[seat].pid = getpid();
    STORE(some->seats[seat].holder, (uint32_t)rank + 1);
    char *start = start_of(some), *slots = start + layout.slots_offset;
    char *slot = slots + seat * layout.slot_size, *after = slot + layout.slot_size;
    if (seat)
        pages_free(slots, (size_t)(slot - slots));
    pages_free(after, (size_t)(start + layout.size - after));
    syscall(SYS_madvise, start, layout.slots_offset, MADV_DONTFORK);
    syscall(SYS_madvise, start, layout.slots_offset, MADV_DONTDUMP);
    syscall(SYS_mprotect, start, layout.page, PROT_NONE);
    syscall(SYS_mprotect, slots - layout.page, layout.page, PROT_NONE);
    syscall(SYS_madvise, slot, layout.slot_size, MADV_NOHUGEPAGE);
    roster_own_seat = &some->seats[seat];
    STORE(roster, some);
    return slot;
}

/* After mlockall(MCL_FUTURE), each segment that a rank attaches would be filled at once. */
static bool are_new_pages_locked(void)
{
    unsigned char is_resident = 0;
    void *page = pages_new(layout.page);
    syscall(SYS_mincore, page, layout.page, &is_resident);
    pages_free(page, layout.page);
    return is_resident & 1;
}

static bool is_affordable(void)
{
    struct shminfo limits;
    return shmctl(0, IPC_INFO, (void *)&limits) >= 0 &&
           layout.size / layout.page <= limits.shmall / QUOTA_SHARE && !are_new_pages_locked();
}

void *roster_enter(uint64_t key, int rank, uint32_t seat_count, size_t slot_size)
{
    size_t page = (size_t)getpagesize();
    size_t slots_offset =
        (sizeof *roster + seat_count * sizeof(struct seat) + page - 1) / page * page + 2 * page;
    key = hash_add(hash_add(hash_add(key, sizeof *roster), seat_count), slot_size) | 1;
    layout = (struct layout){key,       seat_count,
                             page,      slots_offset,
                             slot_size, slots_offset + seat_count * slot_size + key % SIZE_MARKS};
    if (!is_affordable())
        return NULL;
    void *slot = NULL;
    struct roster *some;
    for (int tries = 0; !slot && tries < ENTRY_TRIES && (some = find_or_make(rank)); tries++)
        slot = take_seat(some, rank);
    return slot;
}

void roster_leave(void)
{
    pages_free(start_of(EXCHANGE(roster, NULL)), layout.slots_offset);
}

void roster_forget(void)
{
    roster = NULL;
}

int roster_segment_id(void)
{
    return found_id;
}

uint32_t roster_seats_taken(void)
{
    return count_taken(roster);
}

size_t roster_slot_size(void)
{
    return layout.slot_size;
}

/* With an old size of 0, mremap maps the same memory once more, and as much as is asked for. So a
 * window starts at the last page before its slot, which the window before it still has. */
const struct record_header *slot_window_move(struct slot_window *window, uint32_t seat)
{
    for (; window->next_seat <= seat; window->next_seat++) {
        char *last_page = window->pages ? window->pages + layout.slot_size
                                        : start_of(roster) + layout.slots_offset - layout.page;
        char *pages = (char *)syscall(SYS_mremap, last_page, (size_t)0,
                                      layout.page + layout.slot_size, MREMAP_MAYMOVE);
        if (pages == MAP_FAILED)
            return NULL;
        bool is_readable = window->pages || syscall(SYS_mprotect, pages,
                                                    layout.page + layout.slot_size, PROT_READ) == 0;
        slot_window_close(window);
        window->pages = pages;
        if (!is_readable)
            return NULL;
    }
    return (const void *)(window->pages + layout.page);
}

void slot_window_close(struct slot_window *window)
{
    pages_free(window->pages, layout.page + layout.slot_size);
}
