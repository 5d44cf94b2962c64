#include "pmpi/contents.h"

#include <errno.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include "plugin/values/log.h"

enum { PAGE_BITS = 12, LONG_RANGE = 1 << 20, PLACES_AT_ONCE = 64 };

struct reading {
    uint64_t left; /* bytes */
    bool checks_each_piece;
    bool checks_each_page;
    bool has_failed;
    uintptr_t readable_page;
};

/* A count that is far too large may end in another mapping. This msync() only looks. */
static bool has_hole(uintptr_t first, uintptr_t last)
{
    if (last - first < LONG_RANGE)
        return false;
    uintptr_t start = first - first % (uintptr_t)getpagesize();
    return syscall(SYS_msync, start, last - start + 1, MS_ASYNC) != 0 && errno == ENOMEM;
}

/* The kernel answers for a device's memory without a fault, and without touching it. */
static bool can_read_every(uintptr_t first, uintptr_t last, uintptr_t step)
{
    static struct iovec places[PLACES_AT_ONCE];
    static char copy[PLACES_AT_ONCE];
    for (bool is_done = false; !is_done;) {
        size_t count = 0;
        for (; !is_done && count < PLACES_AT_ONCE; first += MINIMUM(step, last - first)) {
            places[count++] = (struct iovec){(void *)first, 1};
            is_done = first >> PAGE_BITS == last >> PAGE_BITS;
        }
        if (process_vm_readv(current_thread->entry->tid, &(struct iovec){copy, count}, 1, places,
                             count, 0) != (ssize_t)count)
            return false;
    }
    return true;
}

/* An allocation is of one kind throughout, so its ends tell. */
static bool can_read_ends(uintptr_t first, uintptr_t last)
{
    return can_read_every(first, last, UINTPTR_MAX) && !has_hole(first, last);
}

/* Since 5.14, Linux can try a whole range much faster than page by page. */
static bool can_read_all(uintptr_t first, uintptr_t last)
{
    enum { POPULATE_READ = 22, PAGE = 1 << PAGE_BITS };
    uintptr_t start = first - first % (uintptr_t)getpagesize();
    return can_read_ends(first, last) &&
           ((last >> PAGE_BITS) - (first >> PAGE_BITS) < 2 ||
            syscall(SYS_madvise, start, last - start + 1, POPULATE_READ) == 0 ||
            can_read_every(first, last, PAGE));
}

static bool check(struct reading *reading, uintptr_t first, uintptr_t last)
{
    if (first >> PAGE_BITS != reading->readable_page || last >> PAGE_BITS != reading->readable_page)
        reading->has_failed |=
            last < first ||
            !(reading->checks_each_page ? can_read_all(first, last) : can_read_ends(first, last));
    reading->readable_page = last >> PAGE_BITS;
    if (reading->has_failed)
        reading->left = 0;
    return !reading->has_failed;
}

static void read_items(struct reading *reading, const struct layout *layout, uintptr_t address,
                       int64_t count)
{
    if (!layout->piece_count) {
        uint64_t size = MINIMUM((uint64_t)count * (uint64_t)layout->size, reading->left);
        if (size && (!reading->checks_each_piece || check(reading, address, address + size - 1))) {
            digest_add((const char *)address, size, layout->element);
            reading->left -= size;
        }
        return;
    }
    for (; count > 0 && reading->left; count--, address += (uintptr_t)layout->extent) {
        for (size_t i = 0; i < layout->piece_count; i++) {
            const struct piece *piece = &layout->pieces[i];
            for (int64_t block = 0; block < piece->blocks && reading->left; block++)
                read_items(reading, piece->item,
                           address + (uintptr_t)(piece->offset + block * piece->stride),
                           piece->length);
        }
    }
}

static void read_block(struct reading *reading, const struct block *block)
{
    const struct layout *layout = block->layout;
    if (!layout->size || !reading->left)
        return;
    /* A receive may name more room than its buffer has. */
    uint64_t count =
        MINIMUM((uint64_t)block->count, (reading->left - 1) / (uint64_t)layout->size + 1);
    uintptr_t first = block->address + (uintptr_t)layout->lowest;
    uintptr_t last = first + (count - 1) * (uintptr_t)layout->extent;
    reading->checks_each_piece =
        reading->checks_each_page || layout->is_scattered || !layout->piece_count;
    if (reading->checks_each_piece ||
        check(reading, MINIMUM(first, last),
              (first > last ? first : last) + (uintptr_t)layout->span - 1))
        read_items(reading, layout, block->address, (int64_t)count);
}

static const double *digest(const struct payload *payload, uint64_t limit,
                            struct record_fingerprint *print, bool *has_failed)
{
    struct reading reading = {.left = payload->is_lost ? 0 : limit,
                              .checks_each_page = payload->is_shown,
                              .readable_page = UINTPTR_MAX};
    digest_begin();
    for (size_t i = 0; i < payload->block_count; i++)
        read_block(&reading, &payload->blocks[i]);
    *has_failed = reading.has_failed;
    return digest_end(print);
}

static uint64_t size_of(const struct payload *payload)
{
    uint64_t bytes = 0;
    for (size_t i = 0; i < payload->block_count; i++)
        bytes += (uint64_t)payload->blocks[i].count * (uint64_t)payload->blocks[i].layout->size;
    return bytes;
}

uint64_t contents_hash(const struct payload *payload)
{
    struct record_fingerprint print = {.bytes = size_of(payload)};
    bool has_failed;
    digest(payload, print.bytes, &print, &has_failed);
    return has_failed || payload->is_lost ? 0 : print.hash;
}

uint64_t contents_log(const struct payload *payload, uint64_t limit,
                      struct record_fingerprint print, struct record_stretch *stretch)
{
    print.bytes = MINIMUM(size_of(payload), limit);
    struct record_fingerprint unread = print;
    unread.flags |= RECORD_UNREAD;
    bool has_failed;
    const double *numbers = digest(payload, print.bytes, &print, &has_failed);
    fingerprinting->unreadable += has_failed;
    fingerprinting->unfollowed += payload->is_lost;
    log_add(has_failed || payload->is_lost ? &unread : &print, numbers, stretch);
    return has_failed || payload->is_lost ? 0 : print.hash;
}
