/* A block is filled in memory and written out, and then the file is mapped in its place. */
#include "graphs/base/spill.h"

#include <fcntl.h>
#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/statvfs.h>
#include <unistd.h>

enum { BLOCK_SIZE = 512 << 10, RESIDENT_BLOCKS = 6, ALIGNMENT = 8 };

/* A process may have only some 65,000 mappings, so blocks grow after each so many. */
enum { BLOCKS_OF_ONE_SIZE = 512 };

/* Others need that disk too. */
#define LEAST_FREE_BYTES (UINT64_C(1) << 30)

struct block {
    char *start;
    size_t size;
    bool is_written;
};

struct spill {
    GArray *blocks;
    size_t filled; /* of the last block */
    int file;      /* negative if it cannot be written */
    size_t file_size;
    guint recent[RESIDENT_BLOCKS]; /* the blocks that were used last, the latest first */
};

static struct block *block_at(const spill *store, guint index)
{
    return &g_array_index(store->blocks, struct block, index);
}

spill *spill_new(void)
{
    spill *store = g_new(spill, 1);
    *store = (spill){.blocks = g_array_new(false, false, sizeof(struct block)), .file = -1};
    return store;
}

/* /tmp is often memory itself. */
static int open_file(void)
{
    const char *folder = g_getenv("TMPDIR");
    return open(folder && *folder ? folder : "/var/tmp", O_TMPFILE | O_EXCL | O_RDWR | O_CLOEXEC,
                0600);
}

void spill_free(spill *store)
{
    if (!store)
        return;
    for (guint i = 0; i < store->blocks->len; i++)
        munmap(block_at(store, i)->start, block_at(store, i)->size);
    if (store->file >= 0)
        close(store->file);
    g_array_unref(store->blocks);
    g_free(store);
}

static char *map(void *start, size_t size, int access, int flags, int file, size_t offset)
{
    void *mapped = mmap(start, size, access, flags, file, (off_t)offset);
    if (mapped == MAP_FAILED)
        g_error("out of memory"); /* as g_malloc() does */
    return mapped;
}

/* A write beyond `ulimit -f` would end the process. */
static bool has_room(const spill *store, size_t size)
{
    struct rlimit limit;
    struct statvfs disk;
    return getrlimit(RLIMIT_FSIZE, &limit) == 0 && store->file_size + size <= limit.rlim_cur &&
           fstatvfs(store->file, &disk) == 0 &&
           (uint64_t)disk.f_bavail * disk.f_frsize >= LEAST_FREE_BYTES + size;
}

static void write_block(spill *store, struct block *block)
{
    block->is_written = store->file >= 0 && has_room(store, block->size) &&
                        pwrite(store->file, block->start, block->size, (off_t)store->file_size) ==
                            (ssize_t)block->size;
    if (!block->is_written)
        return;
    map(block->start, block->size, PROT_READ, MAP_SHARED | MAP_FIXED, store->file,
        store->file_size);
    store->file_size += block->size;
}

/* A small job never gets as far as to need the file. */
static void write_full_blocks(spill *store)
{
    guint count = store->blocks->len;
    if (count == RESIDENT_BLOCKS)
        store->file = open_file();
    for (guint i = count > RESIDENT_BLOCKS ? count - 1 : 0; i < count; i++)
        write_block(store, block_at(store, i));
}

static size_t round_up(size_t size, size_t unit)
{
    return (size + unit - 1) / unit * unit;
}

void *spill_add(spill *store, const void *data, size_t size)
{
    struct block *last = store->blocks->len ? block_at(store, store->blocks->len - 1) : NULL;
    if (!last || size > last->size - store->filled) {
        write_full_blocks(store);
        size_t least = (size_t)BLOCK_SIZE * (1 + store->blocks->len / BLOCKS_OF_ONE_SIZE);
        struct block block = {.size = round_up(size, least)};
        block.start = map(NULL, block.size, PROT_READ | PROT_WRITE,
                          MAP_PRIVATE | MAP_ANONYMOUS | (last ? MAP_POPULATE : 0), -1, 0);
        last = block_at(store, g_array_append_val(store->blocks, block)->len - 1);
        store->filled = 0;
    }
    void *copy = memcpy(last->start + store->filled, data, size);
    store->filled += round_up(size, ALIGNMENT);
    return copy;
}

static bool holds(const struct block *block, const void *copy)
{
    return (uintptr_t)copy - (uintptr_t)block->start < block->size;
}

void spill_use(spill *store, const void *copy)
{
    for (size_t i = 0; i < RESIDENT_BLOCKS; i++)
        if (holds(block_at(store, store->recent[i]), copy))
            return;
    guint index = store->recent[0];
    while (!holds(block_at(store, index), copy))
        index = (index + 1) % store->blocks->len;
    const struct block *oldest = block_at(store, store->recent[RESIDENT_BLOCKS - 1]);
    if (oldest->is_written)
        madvise(oldest->start, oldest->size, MADV_DONTNEED);
    memmove(store->recent + 1, store->recent, sizeof store->recent - sizeof *store->recent);
    store->recent[0] = index;
}
