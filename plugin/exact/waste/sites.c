/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "plugin/exact/waste/sites.h"

#include "plugin/exact/record.h"
#include "plugin/exact/waste/arrays.h"

enum { SITE_LIMIT = 1 << SITE_BITS, FIRST_PAIR_BITS = 12 };

/* Consecutive sites. */
struct group {
    VgHashNode node;
    struct path *path;
    Addr owner; /* a stretch, the address of a system call, or 0 */
    site_id first;
};

struct site *sites;
static site_id site_count = 1;
static VgHashTable *groups;

struct pair *pairs; /* open addressing */
unsigned pair_shift = 64 - FIRST_PAIR_BITS;
static size_t pair_count;

static size_t pair_room(void)
{
    return (size_t)1 << (64 - pair_shift);
}

void sites_start(void)
{
    sites = new_pages(SITE_LIMIT * sizeof *sites);
    groups = VG_(HT_construct)("sites");
    pairs = new_zeroed(pair_room() * sizeof *pairs);
}

/* ---- Sites ---- */

static Word compare_groups(const void *a, const void *b)
{
    const struct group *left = a, *right = b;
    return left->path != right->path || left->owner != right->owner;
}

/* NULL if there is no room. New sites have no path yet. */
static const struct group *find_group(struct path *path, Addr owner, size_t count)
{
    struct group wanted = {{.key = mix(mix(0, (Addr)path), owner)}, path, owner, site_count};
    struct group *group = VG_(HT_gen_lookup)(groups, &wanted, compare_groups);
    if (group)
        return group;
    if (site_count + count > SITE_LIMIT) {
        record_header.lost.calls++;
        return NULL;
    }
    site_count += count;
    group = new_permanent(sizeof *group);
    *group = wanted;
    VG_(HT_add_node)(groups, group);
    return group;
}

site_id sites_find(struct stretch *stretch, struct path *path)
{
    struct stretch_note *note = stretch->notes[NOTE_WASTE];
    if (!note) {
        note = stretch->notes[NOTE_WASTE] =
            new_permanent(sizeof *note + stretch->access_count * sizeof *note->operands);
        operands_describe(stretch, note->operands);
    }
    const struct group *group = find_group(path, (Addr)stretch, stretch->access_count);
    if (!group)
        return 0;
    note->path = path;
    note->first = group->first;
    struct site *first = &sites[group->first];
    if (!first->path)
        for (size_t i = 0; i < stretch->access_count; i++)
            first[i] = (struct site){.path = path,
                                     .instruction = &note->operands[i].instruction,
                                     .element_size = note->operands[i].element_size,
                                     .is_float = note->operands[i].is_float,
                                     .is_store = stretch->accesses[i].is_store};
    return group->first;
}

site_id site_of_system_call(struct path *path, Addr instruction)
{
    const struct group *group = find_group(path, instruction, 1);
    if (!group)
        return 0;
    struct site *site = &sites[group->first];
    if (!site->path && instruction) {
        struct code *code = new_permanent(sizeof *code);
        *code = code_at(instruction);
        site->instruction = code;
    }
    site->path = path;
    return group->first;
}

site_id site_of_mpi_call(struct path *path)
{
    static site_id latest;
    if (sites[latest].path != path)
        latest = site_of_system_call(path, 0);
    return latest;
}

/* ---- Pairs ---- */

static struct pair *probe(uint64_t key)
{
    size_t place = pair_place(key);
    while (pairs[place].key && pairs[place].key != key)
        place = (place + 1) & (pair_room() - 1);
    return &pairs[place];
}

static void grow_pairs(void)
{
    struct pair *old = pairs, *end = pairs + pair_room();
    pair_shift--;
    pairs = new_zeroed(pair_room() * sizeof *pairs);
    for (const struct pair *pair = old; pair < end; pair++)
        if (pair->key)
            *probe(pair->key) = *pair;
    VG_(free)(old);
}

struct pair *pair_find(uint64_t key)
{
    struct pair *pair = probe(key);
    if (pair->key)
        return pair;
    if (++pair_count > pair_room() / 2) {
        grow_pairs();
        pair = probe(key);
    }
    pair->key = key;
    return pair;
}

/* ---- Results ---- */

static record_ref record_site(site_id id)
{
    struct site *site = &sites[id];
    if (!site->written)
        site->written = site->instruction ? record_instruction(site->path, *site->instruction)
                                          : record_mpi_call(site->path);
    return site->written;
}

static uint32_t declare(enum waste_kind kind, const char *suffix)
{
    static const char *const names[] = {"dead_stores", "silent_stores", "silent_loads"};
    char name[32];
    VG_(snprintf)(name, sizeof name, "%s%s", names[kind], suffix);
    return record_metric(name, RECORD_UNIT_BYTES, RECORD_COMBINE_SUM, RECORD_COMBINE_SUM);
}

void sites_record(enum waste_kind kind)
{
    uint32_t judged = declare(kind, "_judged"), wasted = declare(kind, "");
    if (kind != DEAD_STORES)
        declare(kind, "_approximate");
    for (site_id id = 1; id < site_count; id++) {
        int64_t bytes = (int64_t)sites[id].judged[judged_column(kind)];
        if (bytes && sites[id].is_store == (kind != SILENT_LOADS))
            record_values(judged, record_site(id), 0, &bytes, 1);
    }
    for (const struct pair *pair = pairs; pair < pairs + pair_room(); pair++) {
        const int64_t bytes[] = {(int64_t)pair->wasted, (int64_t)pair->approximate};
        if (!pair->key || (pair->key & 3) != kind)
            continue;
        struct record_waste_part part = {.kind = RECORD_DEAD_STORES + kind,
                                         .amount = pair->wasted + pair->approximate};
        part.first = record_site((pair->key >> KEY_FIRST) % SITE_LIMIT);
        part.second = record_site((pair->key >> KEY_SECOND) % SITE_LIMIT);
        arrays_describe(pair->key >> KEY_ARRAY, &part);
        record_values(wasted, part.first, part.second, bytes, kind == DEAD_STORES ? 1 : 2);
        record_add(RECORD_WASTE_PARTS, &part, sizeof part);
    }
}
