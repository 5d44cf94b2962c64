/* Judges pairs of accesses, and adds the verdicts to the record. Safe in signal handlers, but for
 * verdicts_start. */
#ifndef ODDRANK_WATCH_WASTE_VERDICTS_H
#define ODDRANK_WATCH_WASTE_VERDICTS_H

#include "plugin/record/format.h"
#include "plugin/watch/watch.h"
#include "plugin/watch/x86/access.h"

/* The first two are in the order of their metrics. */
enum verdict { VERDICT_WASTED, VERDICT_APPROXIMATE, VERDICT_USEFUL };

/* The part of an access that is compared as one: a scalar, or a piece of a vector. */
struct element {
    uintptr_t address;
    uint8_t size;
    bool is_float;
    uint8_t value[ACCESS_WORD];
};

/* In samples. A reported access is one for each ACCESS_WORD bytes. */
struct weight {
    double own;
    double sample; /* of the whole sample that it comes from */
};

/* Declares the metrics. They are in bytes unless the event is a clock. */
void verdicts_start(const struct watch_settings *settings, const struct sample_event *event);

/* The one that holds `address`; with its value, if the access has one. */
struct element element_of(const struct access *access, uintptr_t address);

/* `later` is what the second access found or left at the element's address. Only the bytes that it
 * covers are read. */
enum verdict verdict_on_values(const struct element *element, const struct access *second,
                               const uint8_t *later);

/* `second` is needed only for waste. */
void verdict_add(enum verdict verdict, record_ref first, record_ref second, struct weight weight);

/* On a store that was compared with memory. These are kept apart: they judge the same pairs. */
void verdict_add_compared(enum verdict verdict, record_ref store, struct weight weight);

/* On a store that another thread may have read or overwritten unseen. */
void verdict_add_doubt(record_ref store, struct weight weight);

/* For each sample that has accesses to judge, whatever comes of it. */
void verdicts_count_try(void);

#endif
