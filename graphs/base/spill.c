/* A block is filled in memory and written out, and then the file is mapped in its place. */
#include "graphs/base/spill.h"

#include <fcntl.h>
#include <glib.h>
#include <stdint.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "graphs/base/pipeline.h"

enum { BLOCK_SIZE = 256 << 10, BLOCKS_WITHOUT_FILE = 12, ALIGNMENT = 8 };

/* A process may have only some 65,000 mappings, so blocks grow after each so many. */
enum { BLOCKS_OF_ONE_SIZE = 1024 };

/* Others need that disk too. */
#define LEAST_FREE_BYTES (UINT64_C(1) << 30)

enum { MOST_UNDER_WAY = 3 };

struct writing {
    struct spill_block block;
    guint index;
    char *bytes; /* a draft, or the block's start */
    size_t size, offset;
    int file;
};

struct spill {
    GArray *blocks;
    size_t filled; /* of the last block */
    int file;      /* negative if it cannot be written */
    size_t file_size;
    bool is_settled;
    /* Until then, this stands in for the last block, and other threads write the earlier ones. */
    char *draft;
    pipeline *writing;
};

static struct spill_block *block_at(const spill *store, guint index)
{
    return &g_array_index(store->blocks, struct spill_block, index);
}

spill *spill_new(void)
{
    spill *store = g_new(spill, 1);
    *store = (spill){.blocks = g_array_new(false, false, sizeof(struct spill_block)), .file = -1};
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
    spill_settle(store);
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
static bool has_room(int file, size_t offset, size_t size)
{
    struct rlimit limit;
    struct statvfs disk;
    return getrlimit(RLIMIT_FSIZE, &limit) == 0 && offset + size <= limit.rlim_cur &&
           fstatvfs(file, &disk) == 0 &&
           (uint64_t)disk.f_bavail * disk.f_frsize >= LEAST_FREE_BYTES + size;
}

static void write_block(void *data)
{
    struct writing *task = data;
    struct spill_block *block = &task->block;
    block->is_written =
        has_room(task->file, task->offset, block->size) &&
        pwrite(task->file, task->bytes, task->size, (off_t)task->offset) == (ssize_t)task->size;
    if (block->is_written)
        map(block->start, block->size, PROT_READ, MAP_SHARED | MAP_FIXED, task->file, task->offset);
    else if (task->bytes != block->start)
        memcpy(block->start, task->bytes, task->size);
}

static struct writing plan_writing(spill *store, guint index, char *bytes, size_t size)
{
    struct writing task = {*block_at(store, index), index,      bytes, size,
                           store->file_size,        store->file};
    store->file_size += task.block.size;
    return task;
}

static void write_in_place(spill *store, guint index)
{
    struct spill_block *block = block_at(store, index);
    struct writing task = plan_writing(store, index, block->start, block->size);
    write_block(&task);
    *block = task.block;
}

/* Waits for the oldest block that is under way, and returns its draft. */
static char *finish_writing(spill *store)
{
    g_autofree struct writing *task = pipeline_take(store->writing);
    *block_at(store, task->index) = task->block;
    return task->bytes;
}

static void write_draft(spill *store)
{
    if (!store->writing)
        store->writing = pipeline_new(write_block, NULL);
    struct writing *task = g_new(struct writing, 1);
    *task = plan_writing(store, store->blocks->len - 1, store->draft, store->filled);
    pipeline_push(store->writing, task);
    store->draft = pipeline_length(store->writing) > MOST_UNDER_WAY ? finish_writing(store) : NULL;
}

/* A small job never gets as far as to need the file. */
static void write_full_blocks(spill *store)
{
    guint count = store->blocks->len;
    if (count == BLOCKS_WITHOUT_FILE)
        store->file = open_file();
    if (store->draft)
        write_draft(store);
    else if (store->file >= 0)
        for (guint i = count > BLOCKS_WITHOUT_FILE ? count - 1 : 0; i < count; i++)
            write_in_place(store, i);
}

static size_t round_up(size_t size, size_t unit)
{
    return (size + unit - 1) / unit * unit;
}

static void add_block(spill *store, size_t size)
{
    size_t least = (size_t)BLOCK_SIZE * (1 + store->blocks->len / BLOCKS_OF_ONE_SIZE);
    struct spill_block block = {.size = round_up(size, least)};
    block.start = map(NULL, block.size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (!store->is_settled && store->file >= 0)
        store->draft = g_realloc(store->draft, block.size);
    g_array_append_val(store->blocks, block);
    store->filled = 0;
}

void *spill_add(spill *store, const void *data, size_t size)
{
    guint count = store->blocks->len;
    if (!count || size > block_at(store, count - 1)->size - store->filled) {
        write_full_blocks(store);
        add_block(store, size);
    }
    char *copy = block_at(store, store->blocks->len - 1)->start + store->filled;
    char *place = store->draft ? store->draft + store->filled : copy;
    size_t room = round_up(size, ALIGNMENT);
    memset((char *)memcpy(place, data, size) + size, 0, room - size);
    store->filled += room;
    return copy;
}

void spill_settle(spill *store)
{
    if (store->draft)
        memcpy(block_at(store, store->blocks->len - 1)->start, store->draft, store->filled);
    g_clear_pointer(&store->draft, g_free);
    while (store->writing && pipeline_length(store->writing))
        g_free(finish_writing(store));
    g_clear_pointer(&store->writing, pipeline_free);
    store->is_settled = true;
}

static bool holds(const struct spill_block *block, const void *copy)
{
    return (uintptr_t)copy - (uintptr_t)block->start < block->size;
}

/* In place of the one at `index`. */
static void put_first(struct spill_reader *reader, size_t index, struct spill_block block)
{
    for (; index; index--)
        reader->recent[index] = reader->recent[index - 1];
    reader->recent[0] = block;
}

bool spill_use_again(struct spill_reader *reader, const void *copy)
{
    for (size_t i = 0; i < G_N_ELEMENTS(reader->recent); i++)
        if (holds(&reader->recent[i], copy)) {
            /* The first few take turns, and are in no danger. */
            if (i >= G_N_ELEMENTS(reader->recent) / 2)
                put_first(reader, i, reader->recent[i]);
            return true;
        }
    return false;
}

void spill_use(struct spill_reader *reader, const spill *store, const void *copy)
{
    guint index = 0;
    while (!holds(block_at(store, index), copy))
        index++;
    const size_t last = G_N_ELEMENTS(reader->recent) - 1;
    if (reader->recent[last].is_written)
        madvise(reader->recent[last].start, reader->recent[last].size, MADV_DONTNEED);
    put_first(reader, last, *block_at(store, index));
}
