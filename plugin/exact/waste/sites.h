/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Sites, which are accesses on a call path, and the verdicts on them and on pairs of them. */
#ifndef ODDRANK_EXACT_WASTE_SITES_H
#define ODDRANK_EXACT_WASTE_SITES_H

#include "plugin/exact/analysis.h"
#include "plugin/exact/waste/operands.h"

enum waste_kind { DEAD_STORES, SILENT_STORES, SILENT_LOADS, WASTE_KINDS };

/* An index of `sites`, from 1. */
typedef uint32_t site_id;

/* See arrays.h. From 1. */
typedef uint16_t array_id;

/* Where the parts of a pair's key start, after its kind. */
enum {
    SITE_BITS = 23,
    KEY_SECOND = 2,
    KEY_FIRST = KEY_SECOND + SITE_BITS,
    KEY_ARRAY = KEY_FIRST + SITE_BITS
};

struct site {
    uint64_t judged[2]; /* bytes, by judged_column() */
    struct path *path;
    const struct code *instruction; /* NULL for a path that ends in an MPI call */
    record_ref written;
    uint8_t element_size; /* what is compared as one; 0 if it is never a first access */
    bool is_float;
    bool is_store;
};

/* A site is a store or a load, so the two silent kinds share a column. */
static inline size_t judged_column(enum waste_kind kind)
{
    return kind != DEAD_STORES;
}

struct pair {
    uint64_t key;
    uint64_t wasted; /* bytes */
    uint64_t approximate;
};

extern struct site *sites;
extern struct pair *pairs;
extern unsigned pair_shift;

void sites_start(void);

/* The first of consecutive sites, one for each access. Each of these is 0 once there are too many
 * sites. */
site_id sites_find(struct stretch *stretch, struct path *path);
site_id site_of_mpi_call(struct path *path);
site_id site_of_system_call(struct path *path, Addr instruction);

struct stretch_note {
    const struct path *path;   /* on which it last ran, */
    site_id first;             /* and its sites there */
    struct operand operands[]; /* for each access */
};

static inline site_id sites_of_stretch(struct stretch *stretch, struct path *path)
{
    const struct stretch_note *note = stretch->notes[NOTE_WASTE];
    return LIKELY(note && note->path == path) ? note->first : sites_find(stretch, path);
}

struct pair *pair_find(uint64_t key);

static inline size_t pair_place(uint64_t key)
{
    return key * UINT64_C(0x9e3779b97f4a7c15) >> pair_shift;
}

/* Valid until the next call. */
static inline struct pair *pair_of(enum waste_kind kind, site_id first, site_id second,
                                   array_id array)
{
    uint64_t key =
        (uint64_t)array << KEY_ARRAY | (uint64_t)first << KEY_FIRST | second << KEY_SECOND | kind;
    struct pair *pair = &pairs[pair_place(key)];
    return LIKELY(pair->key == key) ? pair : pair_find(key);
}

void sites_record(enum waste_kind kind);

#endif
