/* Only readers know where a global ends, so each verdict needs an entry of its own. They are
 * thinned out as the waste grows, and those that are kept count for more. So ten times the waste
 * takes only some 2.3 * PARTS further entries. */
#include "plugin/watch/waste/arrays.h"

#include "plugin/record/region.h"
#include "plugin/watch/sharing/data.h"

enum { PARTS = 1000, UNITS_PER_SAMPLE = 1 << 24 };

static enum record_waste_kind recorded_kind;

void arrays_start(enum watch_kind kind)
{
    recorded_kind = kind == WATCH_DEAD_STORES     ? RECORD_DEAD_STORES
                    : kind == WATCH_SILENT_STORES ? RECORD_SILENT_STORES
                                                  : RECORD_SILENT_LOADS;
    data_start();
}

static void add(enum record_waste_kind kind, enum verdict verdict, record_ref first,
                record_ref second, struct weight weight, uintptr_t address)
{
    static struct region_table table = {RECORD_WASTE_PARTS, sizeof(struct record_waste_part),
                                        REGION_SAMPLES, 0};
    static uint64_t totals[RECORD_SAME_STORES + 1];
    if (verdict == VERDICT_USEFUL)
        return;
    uint64_t amount = (uint64_t)MINIMUM(weight.own * UNITS_PER_SAMPLE, 0x1p52);
    uint64_t before = FETCH_ADD(totals[kind], amount), least = before / PARTS + 1;
    if (hash_add(hash_add(0, before), address) % least >= amount)
        return;
    struct record_datum datum;
    data_describe(address, &datum);
    struct record_waste_part *part = region_add(&table);
    if (!part)
        return;
    *part = (struct record_waste_part){.memory = datum.memory,
                                       .first = first,
                                       .second = second,
                                       .place = datum.path,
                                       .amount = amount > least ? amount : least};
    region_publish(part, kind);
}

void arrays_add(enum verdict verdict, record_ref first, record_ref second, struct weight weight,
                uintptr_t address)
{
    add(recorded_kind, verdict, first, second, weight, address);
}

void arrays_add_compared(enum verdict verdict, record_ref store, struct weight weight,
                         uintptr_t address)
{
    add(RECORD_SAME_STORES, verdict, store, 0, weight, address);
}
