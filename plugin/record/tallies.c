#include "plugin/record/tallies.h"

#include <string.h>

#include "plugin/record/paths.h"

enum { SLOT_BITS = 17, PROBE_LIMIT = 64, METRIC_LIMIT = 16 };

static record_ref slots[1 << SLOT_BITS];

uint32_t metrics_declare(const struct record_metric *metrics, size_t count)
{
    static struct region_table table = {RECORD_METRICS, sizeof *metrics, REGION_ESSENTIAL, 0};
    static uint32_t declared;
    uint32_t first = FETCH_ADD(declared, (uint32_t)count) + 1;
    for (uint32_t i = 0; i < count; i++) {
        struct record_metric *entry = region_add(&table);
        if (entry) {
            *entry = metrics[i];
            region_publish(entry, first + i);
        }
    }
    return first;
}

static int64_t *find_or_add(struct tallies *tallies, record_ref path, record_ref second_path)
{
    uint64_t hash = hash_add(tallies->first_metric, (uint64_t)path << 32 | second_path);
    struct record_values *added = NULL;
    for (size_t probe = 0; probe < PROBE_LIMIT; probe++) {
        record_ref *slot = &slots[(hash + probe) % COUNT_OF(slots)];
        record_ref reference = LOAD(*slot);
        if (!reference) {
            if (!added && (added = region_add(&tallies->table))) {
                added->path = path;
                added->second_path = second_path;
                region_publish(added, tallies->first_metric);
            }
            if (!added || COMPARE_SWAP(*slot, reference, region_reference(added)))
                return added ? added->values : NULL;
        }
        struct record_values *entry = region_entry(reference);
        if (entry->path == path && entry->second_path == second_path &&
            entry->first_metric == tallies->first_metric)
            return entry->values;
    }
    return NULL;
}

void tallies_declare(struct tallies *tallies, const struct record_metric *metrics, size_t count)
{
    size_t size = sizeof(struct record_values) + MINIMUM(count, METRIC_LIMIT) * sizeof(int64_t);
    *tallies = (struct tallies){metrics_declare(metrics, count),
                                {RECORD_VALUES, (uint16_t)size, REGION_SAMPLES, 0}};
    /* While there is room. */
    find_or_add(tallies, paths_cut(), 0);
}

void tallies_clear(const struct tallies *tallies)
{
    for (size_t i = 0; i < COUNT_OF(slots); i++) {
        struct record_values *entry = region_entry(slots[i]);
        if (slots[i] && entry->first_metric == tallies->first_metric)
            memset(entry->values, 0, tallies->table.entry_size - sizeof *entry);
    }
}

int64_t *tallies_on(struct tallies *tallies, record_ref path, record_ref second_path)
{
    static int64_t uncounted[METRIC_LIMIT];
    int64_t *values = path ? find_or_add(tallies, path, second_path) : NULL;
    if (!values)
        values = find_or_add(tallies, paths_cut(), 0);
    return values ? values : uncounted;
}
