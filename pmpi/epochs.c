#include "pmpi/epochs.h"

#include "plugin/support/map.h"
#include "pmpi/joins.h"
#include "pmpi/looks.h"
#include "pmpi/starts.h"
#include "pmpi/windows.h"

enum { EPOCH_LIMIT = 1 << 14 };

static struct epoch pool[EPOCH_LIMIT];
static size_t pool_used;
static struct epoch *unused;
static struct map by_key;
static struct region_table table = {RECORD_EPOCHS, sizeof(struct record_epoch), REGION_ESSENTIAL,
                                    0};

struct epoch *epoch_find(uint64_t key)
{
    return (struct epoch *)map_get(&by_key, key);
}

struct epoch *epoch_add(uint64_t key, const struct record_epoch *contents)
{
    struct epoch *epoch = epoch_find(key);
    if (epoch)
        epoch_remove(epoch);
    bool is_new = !unused;
    if (is_new && pool_used < EPOCH_LIMIT && (pool[pool_used].entry = region_add(&table)))
        unused = &pool[pool_used++];
    epoch = unused;
    if (!epoch || !map_set(&by_key, key, (uintptr_t)epoch))
        return NULL;
    unused = epoch->next;
    epoch->key = key;
    epoch->next = NULL;
    memcpy(&epoch->entry->flags, &contents->flags, sizeof *contents - sizeof contents->kind);
    if (is_new)
        region_publish(epoch->entry, contents->kind);
    else
        STORE(epoch->entry->kind, contents->kind);
    return epoch;
}

void epoch_drop_key(struct epoch *epoch)
{
    if (epoch->key)
        map_remove(&by_key, epoch->key);
    epoch->key = 0;
}

void epoch_remove(struct epoch *epoch)
{
    epoch_drop_key(epoch);
    STORE(epoch->entry->kind, 0);
    epoch->next = unused;
    unused = epoch;
}

size_t epochs_in_use(void)
{
    return by_key.count;
}

void epochs_visit(void (*visit)(struct epoch *epoch, void *context), void *context)
{
    for (size_t i = 0; i < pool_used; i++)
        if (pool[i].key)
            visit(&pool[i], context);
}

bool epochs_begin(const struct call *call, const struct record_arguments *arguments)
{
    if (call->function->step < STEP_JOIN)
        return window_begin(call, arguments);
    if (call->function->step == STEP_LOOK)
        return false;
    if (call->function->step == STEP_JOIN)
        join_begin(call);
    else
        starts_begin(call);
    return true;
}

void epochs_end(const struct call *call, const struct record_arguments *arguments, bool is_done)
{
    if (UNLIKELY(LOAD(spin.is_watched)) && is_done)
        look_note_step(call, arguments);
    if (call->function->step < STEP_JOIN)
        window_end(call, arguments, is_done);
    else if (call->function->step == STEP_JOIN)
        join_end(call);
    else if (call->function->step == STEP_PREPARE && is_done)
        starts_prepare(call, arguments);
}
