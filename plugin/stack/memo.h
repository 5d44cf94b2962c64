/* Recognises a call path without unwinding it again. A walk is a function of its registers and of
 * the stack words it read; the memo keeps those, and compares them. Each thread has its own. */
#ifndef ODDRANK_STACK_MEMO_H
#define ODDRANK_STACK_MEMO_H

#include "plugin/stack/modules.h"
#include "plugin/stack/walk.h"

enum { MEMO_BUCKET_BITS = 10, MEMO_SIZE = 1024 * 1024 };

/* What the owner wants back for a path. */
struct memo_result {
    record_ref path;
    bool lost;       /* the record had no room for the real path */
    bool is_routine; /* it has been counted before, and is not lost */
    int64_t *values;
    void *precedent; /* for the memo's user, to keep what happened on this path last time */
};

struct memo_entry {
    struct memo_entry *next;
    uintptr_t key;
    uintptr_t ip;
    uintptr_t sp;
    uintptr_t fp;
    uintptr_t fp_mask;
    struct memo_result result;
    struct stack_word words[]; /* the last points at `key` and never matches, to spare a count */
};

/* Large: keep it off the stack. A zeroed memo is empty; a full one starts afresh. */
struct memo {
    uint32_t epoch;
    size_t used;
    struct memo_entry *buckets[1 << MEMO_BUCKET_BITS];
    _Alignas(struct memo_entry) char entries[MEMO_SIZE];
};

static inline size_t memo_bucket(const struct registers *registers)
{
    return (uint32_t)(registers->ip + registers->sp * 8) * UINT32_C(0x9e3779b1) >>
           (32 - MEMO_BUCKET_BITS);
}

/* Stopping at the first difference, it reads nothing that a walk would not read. */
static inline bool memo_words_match(const struct memo_entry *entry)
{
    for (const struct stack_word *words = entry->words;; words += 8) {
#pragma GCC unroll 8
        for (int i = 0; i < 8; i++)
            if (UNLIKELY(*words[i].address != words[i].value))
                return words[i].address == &entry->key;
    }
}

static inline bool memo_entry_matches(const struct memo_entry *entry, uintptr_t key,
                                      const struct registers *registers)
{
    return LIKELY(entry->ip == registers->ip) && LIKELY(entry->sp == registers->sp) &&
           LIKELY(entry->key == key) && LIKELY(entry->fp == (registers->fp & entry->fp_mask)) &&
           LIKELY(memo_words_match(entry));
}

static inline struct memo_result *memo_search(const struct memo *memo, uintptr_t key,
                                              const struct registers *registers)
{
    struct memo_entry *entry = memo->buckets[memo_bucket(registers)];
    for (; LIKELY(entry); entry = entry->next)
        if (LIKELY(memo_entry_matches(entry, key, registers)))
            return &entry->result;
    return NULL;
}

struct memo_result *memo_search_python(const struct memo *memo, uintptr_t key,
                                       const struct registers *registers);

static inline bool memo_is_current(const struct memo *memo)
{
    return LIKELY(memo->epoch == GLANCE(modules_epoch));
}

/* `key` tells apart callees that share a call site. NULL if the path is not known. */
static inline struct memo_result *memo_find(const struct memo *memo, uintptr_t key,
                                            const struct registers *registers)
{
    if (!memo_is_current(memo))
        return NULL;
    struct memo_result *found = memo_search(memo, key, registers);
    return LIKELY(found) ? found : memo_search_python(memo, key, registers);
}

/* Remembers the walk that was just made from `registers`, if it is repeatable. */
void memo_add(struct memo *memo, uintptr_t key, const struct registers *registers,
              const struct walk *walk, struct memo_result result);

void memo_clear(struct memo *memo);

#endif
