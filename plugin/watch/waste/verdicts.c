#include "plugin/watch/waste/verdicts.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "plugin/record/tallies.h"

enum { JUDGED, SHARES, SQUARES, SHARES_PER_SAMPLE = 1000 };

/* A clock sample weighs about this much less than 1, and its square must survive rounding. */
enum { CLOCK_MAGNIFICATION = 256 };

static struct ledger {
    struct tallies on_pairs, on_sites;
} paired, compared;
static struct tallies tries, doubts;
static double tolerance;
static uint64_t period;
static bool is_by_time;

static struct record_metric metric(const char *kind, const char *suffix, enum record_unit unit)
{
    struct record_metric made = {0, (uint8_t)unit, RECORD_COMBINE_SUM, RECORD_COMBINE_SUM, true,
                                 ""};
    snprintf(made.name, sizeof made.name, "%s%s", kind, suffix);
    return made;
}

static enum record_unit unit_of_amounts(void)
{
    return is_by_time ? RECORD_UNIT_DURATION : RECORD_UNIT_BYTES;
}

static void declare(struct ledger *ledger, const char *kind, bool has_approximate)
{
    enum record_unit unit = unit_of_amounts();
    const struct record_metric of_pairs[] = {metric(kind, "", unit),
                                             metric(kind, "_approximate", unit)};
    const struct record_metric of_sites[] = {[JUDGED] = metric(kind, "_judged", unit),
                                             [SHARES] = metric(kind, "_shares", RECORD_UNIT_COUNT),
                                             [SQUARES] =
                                                 metric(kind, "_squares", RECORD_UNIT_COUNT)};
    tallies_declare(&ledger->on_pairs, of_pairs, has_approximate ? 2 : 1);
    tallies_declare(&ledger->on_sites, of_sites, COUNT_OF(of_sites));
}

void verdicts_start(const struct watch_settings *settings, const struct sample_event *event)
{
    const char *kind = settings->kind == WATCH_DEAD_STORES     ? "dead_stores"
                       : settings->kind == WATCH_SILENT_STORES ? "silent_stores"
                                                               : "silent_loads";
    tolerance = settings->tolerance;
    period = event->attributes.sample_period;
    is_by_time = event->is_clock;
    declare(&paired, kind, settings->kind != WATCH_DEAD_STORES);
    if (settings->kind == WATCH_SILENT_STORES)
        declare(&compared, "same_stores", true);
    const struct record_metric of_tries = metric(kind, "_tries", RECORD_UNIT_COUNT);
    tallies_declare(&tries, &of_tries, 1);
    const struct record_metric of_doubts = metric(kind, "_doubtful", unit_of_amounts());
    if (settings->kind != WATCH_SILENT_LOADS)
        tallies_declare(&doubts, &of_doubts, 1);
}

struct element element_of(const struct access *access, uintptr_t address)
{
    size_t size = access->float_size ? access->float_size : ACCESS_WORD;
    size_t offset = (address - access->address) / size * size;
    struct element element = {.address = access->address + offset,
                              .size = (uint8_t)MINIMUM(size, access->size - offset)};
    element.is_float = element.size == access->float_size;
    if (access->flags & ACCESS_HAS_VALUE)
        memcpy(element.value, access->value + offset, element.size);
    return element;
}

/* NaN unless it is a normal number: integers and pointers look like subnormal ones. */
static double real_in(const uint8_t *bytes, size_t size)
{
    union {
        float narrow;
        double wide;
    } value = {0};
    memcpy(&value, bytes, size);
    if (size == sizeof(float))
        return isnormal(value.narrow) ? value.narrow : NAN;
    return isnormal(value.wide) ? value.wide : NAN;
}

enum verdict verdict_on_values(const struct element *element, const struct access *second,
                               const uint8_t *later)
{
    bool is_same = true, is_whole = true;
    for (size_t i = 0; i < element->size; i++) {
        if (access_covers(second, element->address + i))
            is_same &= element->value[i] == later[i];
        else
            is_whole = false;
    }
    if (is_same || !is_whole || !element->is_float)
        return is_same ? VERDICT_WASTED : VERDICT_USEFUL;
    double before = real_in(element->value, element->size), after = real_in(later, element->size);
    return fabs(after - before) <= tolerance * fabs(before) ? VERDICT_APPROXIMATE : VERDICT_USEFUL;
}

static void add(int64_t *value, double amount)
{
    const double largest = 0x1p52;
    FETCH_ADD(*value, (int64_t)MINIMUM(amount, largest));
}

static double amount_of(struct weight weight)
{
    double scale =
        is_by_time ? (double)LOAD(record_header->ticks_per_second) / NS_PER_SECOND : ACCESS_WORD;
    return weight.own * (double)period * scale;
}

static void enter(struct ledger *ledger, enum verdict verdict, record_ref first, record_ref second,
                  struct weight weight)
{
    double amount = amount_of(weight);
    int64_t *site = tallies_on(&ledger->on_sites, first, 0);
    add(&site[JUDGED], amount);
    double magnification = is_by_time ? CLOCK_MAGNIFICATION : 1;
    double own = weight.own * magnification, sample = weight.sample * magnification;
    add(&site[SHARES], own * SHARES_PER_SAMPLE);
    /* The verdicts from one sample may well agree, so together they count as one at most. */
    add(&site[SQUARES], own * (own > sample ? own : sample) * SHARES_PER_SAMPLE);
    if (verdict != VERDICT_USEFUL)
        add(&tallies_on(&ledger->on_pairs, first, second)[verdict], amount);
}

void verdict_add(enum verdict verdict, record_ref first, record_ref second, struct weight weight)
{
    enter(&paired, verdict, first, second, weight);
}

void verdict_add_compared(enum verdict verdict, record_ref store, struct weight weight)
{
    enter(&compared, verdict, store, 0, weight);
}

void verdict_add_doubt(record_ref store, struct weight weight)
{
    add(tallies_on(&doubts, store, 0), amount_of(weight));
}

void verdicts_count_try(void)
{
    add(tallies_on(&tries, 0, 0), 1);
}
