#include "plugin/stack/memo.h"

#include <string.h>

/* Beyond this many paths at one place, searching costs more than walking. */
enum { CHAIN_LIMIT = 24 };

void memo_clear(struct memo *memo)
{
    memset(memo->buckets, 0, sizeof memo->buckets);
    memo->used = 0;
    memo->epoch = LOAD(modules_epoch);
}

static void drop_oldest(struct memo_entry *entry)
{
    for (int length = 1; entry && length < CHAIN_LIMIT; length++)
        entry = entry->next;
    if (entry)
        entry->next = NULL;
}

static size_t size_for(size_t word_count)
{
    return sizeof(struct memo_entry) + (word_count + 1) * sizeof(struct stack_word);
}

/* Without a walk, the registers alone decide. */
static struct memo_result *add(struct memo *memo, uintptr_t key, const struct registers *registers,
                               const struct walk *walk, struct memo_result result)
{
    struct memo_entry *entry = (struct memo_entry *)&memo->entries[memo->used];
    struct memo_entry **bucket = &memo->buckets[memo_bucket(registers)];
    uintptr_t fp_mask = walk && walk->used_fp ? UINTPTR_MAX : 0;
    size_t word_count = walk ? walk->word_count : 0;
    *entry = (struct memo_entry){.next = *bucket,
                                 .key = key,
                                 .ip = registers->ip,
                                 .sp = registers->sp,
                                 .fp = registers->fp & fp_mask,
                                 .fp_mask = fp_mask,
                                 .result = result};
    if (walk)
        memcpy(entry->words, walk->words, word_count * sizeof walk->words[0]);
    entry->words[word_count] = (struct stack_word){&entry->key, ~key};
    memo->used += size_for(word_count);
    *bucket = entry;
    drop_oldest(entry);
    return &entry->result;
}

/* Many of Python's paths share one native stack. That has an entry under the inverted key, which a
 * first search passes over; and each path has one under the registers that this makes up. A native
 * stack that is known has no signal in it, so Python's frames are whole. */
static struct registers python_registers(const struct memo_result *native)
{
    return (struct registers){.ip = python_stack_key(), .sp = (uintptr_t)native};
}

struct memo_result *memo_search_python(const struct memo *memo, uintptr_t key,
                                       const struct registers *registers)
{
    struct memo_result *native = memo_search(memo, ~key, registers);
    if (!native)
        return NULL;
    struct registers made_up = python_registers(native);
    return memo_search(memo, key, &made_up);
}

void memo_add(struct memo *memo, uintptr_t key, const struct registers *registers,
              const struct walk *walk, struct memo_result result)
{
    if (!walk->repeatable)
        return;
    if (!memo_is_current(memo) ||
        memo->used + size_for(walk->word_count) + size_for(0) > sizeof memo->entries)
        memo_clear(memo);
    if (!walk->has_python) {
        add(memo, key, registers, walk, result);
        return;
    }
    struct memo_result *native = memo_search(memo, ~key, registers);
    struct registers made_up = python_registers(
        native ? native : add(memo, ~key, registers, walk, (struct memo_result){0}));
    add(memo, key, &made_up, NULL, result);
}
