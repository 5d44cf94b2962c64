#include "plugin/watch/sharing/findings.h"

#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>

#include "plugin/record/tallies.h"
#include "plugin/support/files.h"
#include "plugin/watch/sharing/data.h"
#include "plugin/watch/sharing/parts.h"

enum { SLOT_BITS = 17, FIRST_LEVEL_BITS = 8, PROBES_PER_LEVEL = 4 };

/* Finds entries by their first `key_size` bytes, a multiple of 8. */
struct index {
    struct region_table table;
    size_t key_size;
    record_ref slots[1 << SLOT_BITS];
};

static struct index exchanges, conflicts;
static struct tallies on_pairs, on_samples;
static struct record_sharing_effort *effort;
static double period_ns;

static void add_sharer(uint32_t number, int tid, const char name[16])
{
    static struct region_table table = {RECORD_SHARERS, sizeof(struct record_sharer),
                                        REGION_ESSENTIAL, 0};
    struct record_sharer *entry = region_add(&table);
    if (!entry)
        return;
    entry->tid = tid;
    memcpy(entry->name, name, sizeof entry->name);
    region_publish(entry, number);
}

static struct record_metric metric(const char *name)
{
    struct record_metric made = {
        0, RECORD_UNIT_DURATION, RECORD_COMBINE_SUM, RECORD_COMBINE_SUM, true, ""};
    snprintf(made.name, sizeof made.name, "%s", name);
    return made;
}

void findings_start(uint64_t sample_ns)
{
    period_ns = (double)sample_ns;
    exchanges.table =
        (struct region_table){RECORD_EXCHANGES, sizeof(struct record_exchange), REGION_SAMPLES, 0};
    exchanges.key_size = offsetof(struct record_exchange, volumes_ns);
    conflicts.table =
        (struct region_table){RECORD_CONFLICTS, sizeof(struct record_conflict), REGION_SAMPLES, 0};
    conflicts.key_size = offsetof(struct record_conflict, volume_ns);
    tallies_declare(&on_pairs,
                    (struct record_metric[]){metric("true_sharing"), metric("false_sharing")}, 2);
    tallies_declare(&on_samples, (struct record_metric[]){metric("sharing_judged")}, 1);
    static struct region_table efforts = {RECORD_SHARING_EFFORT, sizeof *effort, REGION_ESSENTIAL,
                                          0};
    if ((effort = region_add(&efforts))) {
        effort->period_ns = sample_ns;
        region_publish(effort, true);
    }
    char name[16] = "";
    file_read_start("/proc/self/comm", name, sizeof name);
    name[strcspn(name, "\n")] = '\0';
    add_sharer(1, getpid(), name);
}

uint16_t findings_number_thread(int tid)
{
    static uint64_t numbered = 1;
    if (tid == record_header->pid)
        return 1;
    uint64_t number = FETCH_ADD(numbered, 1) + 1;
    char name[16] = "";
    if (number < RECORD_SHARER_LIMIT)
        prctl(PR_GET_NAME, name);
    if (number <= RECORD_SHARER_LIMIT)
        add_sharer((uint32_t)number, number < RECORD_SHARER_LIMIT ? tid : 0, name);
    return (uint16_t)MINIMUM(number, RECORD_SHARER_LIMIT);
}

/* `wanted` is a whole entry, whose first word is not 0. Each level of slots is twice the last, so
 * that few entries touch few pages. NULL if there is no room. */
static void *find_or_add(struct index *index, const void *wanted)
{
    uint64_t hash = 0;
    for (size_t done = 0; done < index->key_size; done += sizeof hash) {
        uint64_t part;
        memcpy(&part, (const char *)wanted + done, sizeof part);
        hash = hash_add(hash, part);
    }
    char *added = NULL;
    for (size_t size = 1 << FIRST_LEVEL_BITS; size < COUNT_OF(index->slots); size *= 2) {
        for (size_t probe = 0; probe < PROBES_PER_LEVEL; probe++) {
            record_ref *slot = &index->slots[size + (hash + probe) % size];
            record_ref reference = LOAD(*slot);
            if (!reference && !added) {
                const size_t word = sizeof(uint32_t);
                if (!(added = region_add(&index->table)))
                    return NULL;
                memcpy(added + word, (const char *)wanted + word, index->key_size - word);
                region_publish(added, *(const uint32_t *)wanted);
            }
            if (!reference && COMPARE_SWAP(*slot, reference, region_reference(added)))
                return added;
            if (memcmp(region_entry(reference), wanted, index->key_size) == 0)
                return region_entry(reference);
        }
    }
    return added;
}

static int64_t ticks_of(double weight)
{
    return (int64_t)(weight * period_ns * (double)LOAD(record_header->ticks_per_second) /
                     NS_PER_SECOND);
}

static uint32_t grains_of(double weight)
{
    return (uint32_t)(weight * RECORD_SHARING_GRAINS + 0.5);
}

void findings_add_judged(struct sharer by, record_ref path, unsigned weight)
{
    FETCH_ADD(*tallies_on(&on_samples, path, 0), ticks_of(weight));
    if (effort)
        FETCH_ADD(effort->samples[by.batch], weight);
}

void findings_add_watched(double weight)
{
    uint64_t grains = grains_of(weight);
    if (!effort)
        return;
    FETCH_ADD(effort->watched, grains);
    FETCH_ADD(effort->watched_squares, grains * grains);
}

void findings_add_loop(record_ref conflict, double weight)
{
    if (conflict)
        FETCH_ADD(((struct record_conflict *)region_entry(conflict))->loop_ns,
                  (uint64_t)(weight * period_ns));
}

/* One store of a word, so that two threads do not mix their layouts. */
static void set_layout(struct record_conflict *entry, struct record_layout layout)
{
    struct record_layout former;
    __atomic_load(&entry->layout, &former, __ATOMIC_RELAXED);
    if (layout.stride || (!former.stride && layout.width >= former.width))
        __atomic_store(&entry->layout, &layout, __ATOMIC_RELAXED);
}

static record_ref add_conflict(const struct touch *store, const struct touch *access, unsigned kind,
                               double weight)
{
    struct record_conflict wanted = {.store = store->path, .access = access->path, .kind = kind};
    uintptr_t stored_block = data_describe(store->address, &wanted.stored);
    uintptr_t accessed_block = data_describe(access->address, &wanted.accessed);
    wanted.in_two_blocks = stored_block && accessed_block && stored_block != accessed_block;
    struct record_conflict *entry = wanted.store ? find_or_add(&conflicts, &wanted) : NULL;
    if (!entry)
        return 0;
    FETCH_ADD(entry->volume_ns, (uint64_t)(weight * period_ns));
    FETCH_ADD(entry->grains[access->by.batch], grains_of(weight));
    set_layout(entry, parts_compare(store, access));
    FETCH_ADD(entry->sightings, 1);
    const unsigned bits[] = {store->by.number - 1U, access->by.number - 1U};
    for (size_t i = 0; i < COUNT_OF(bits); i++)
        SET_BITS(entry->sharers[bits[i] / 64], UINT64_C(1) << bits[i] % 64);
    return region_reference(entry);
}

record_ref findings_add(const struct touch *store, const struct touch *access, double weight)
{
    bool is_false = !(store->bytes & access->bytes);
    unsigned kind =
        (is_false ? RECORD_SHARING_FALSE : 0) | (access->is_store ? RECORD_SHARING_WRITES : 0);
    uint64_t volume_ns = (uint64_t)(weight * period_ns);
    struct record_exchange *cell =
        find_or_add(&exchanges, &(struct record_exchange){.writer = store->by.number,
                                                          .accessor = access->by.number});
    if (cell)
        FETCH_ADD(cell->volumes_ns[kind], volume_ns);
    FETCH_ADD(tallies_on(&on_pairs, store->path, access->path)[is_false], ticks_of(weight));
    return add_conflict(store, access, kind, weight);
}
