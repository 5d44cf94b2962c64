#include "plugin/values/log.h"

#include <string.h>

#include "plugin/runtime/collector.h"
#include "plugin/support/files.h"
#include "plugin/support/map.h"
#include "plugin/values/setting.h"

/* Stretches grow with the distance from the range's start, so their count grows as its logarithm.
 */
enum { SHORTEST_STRETCH = 32, LONGEST_STRETCH = 1 << 30, STRETCHES_PER_DOUBLING = 128 };
enum { POSITION_LIMIT = 1 << 18, LOG_SHARE = 4 };

struct record_fingerprinting *fingerprinting;

static size_t room;
static struct map positions;

#define TABLE(type, entry, priority)                                                               \
    {                                                                                              \
        type, sizeof(struct entry), priority, 0                                                    \
    }
static struct region_table states =
    TABLE(RECORD_FINGERPRINTING, record_fingerprinting, REGION_ESSENTIAL);
static struct region_table non_finite =
    TABLE(RECORD_NON_FINITE, record_fingerprint, REGION_ESSENTIAL);
static struct region_table prints = TABLE(RECORD_FINGERPRINTS, record_fingerprint, REGION_BULK);
static struct region_table kept_numbers = TABLE(RECORD_NUMBERS, record_numbers, REGION_BULK);
static struct region_table stretches = TABLE(RECORD_STRETCHES, record_stretch, REGION_BULK);

static void start(const struct options *options)
{
    struct values_setting setting;
    const char *text = option_text("ODDRANK_VALUES");
    if (!values_setting_parse(text, &setting))
        warn_user("ODDRANK_VALUES=%s is ignored: it takes " VALUES_CHOICES, text);
    if (fingerprinting)
        region_publish(fingerprinting, 0);
    fingerprinting = !setting.is_on ? NULL : fingerprinting ? fingerprinting : region_add(&states);
    if (!fingerprinting)
        return;
    room = options->size_limit / LOG_SHARE;
    fingerprinting->first_call = setting.first_call;
    fingerprinting->last_call = setting.last_call;
    region_publish(fingerprinting, room / sizeof(struct record_fingerprint));
}

const struct collector values_collector = {.start = start};

/* Unlike region_publish(), it does not make those who copy the record start again. */
static void append(void *entry, const void *contents, size_t size)
{
    uint32_t first_word;
    memcpy(&first_word, contents, sizeof first_word);
    memcpy((uint32_t *)entry + 1, (const uint32_t *)contents + 1, size - sizeof first_word);
    STORE(*(uint32_t *)entry, first_word);
}

static uint32_t stretch_length(uint64_t call)
{
    uint64_t first = fingerprinting->first_call;
    uint64_t distance = call - (call < first ? 1 : first);
    uint32_t length = SHORTEST_STRETCH;
    while (length < LONGEST_STRETCH && length <= distance / STRETCHES_PER_DOUBLING / 2)
        length *= 2;
    return call < first ? (uint32_t)MINIMUM(length, first - call) : length;
}

struct record_stretch *log_begin_call(void)
{
    static struct record_stretch *current;
    static uint64_t next_start = 1;
    uint64_t call = ++fingerprinting->calls;
    if (call == next_start) {
        struct record_stretch new = {.length = stretch_length(call), .first_call = call};
        next_start += new.length;
        current = region_add(&stretches);
        if (current)
            append(current, &new, sizeof new);
    }
    return current;
}

static uint64_t channel_of(const struct record_fingerprint *print)
{
    uint64_t ends = (uint64_t)(uint32_t)print->peer << 32 | (uint32_t)print->tag;
    return hash_add(hash_add(hash_add(0, print->role), print->communicator), ends) | 1;
}

/* The map holds each channel's next position. */
void log_take_position(struct record_fingerprint *print)
{
    uint64_t channel = channel_of(print);
    print->position = map_get(&positions, channel);
    if (!print->position && positions.count < POSITION_LIMIT)
        print->position = 1;
    if (print->position)
        map_set(&positions, channel, print->position + 1);
}

void log_return_position(const struct record_fingerprint *print)
{
    if (print->position && map_get(&positions, channel_of(print)) == print->position + 1)
        map_set(&positions, channel_of(print), print->position);
}

static void note_non_finite(const struct record_fingerprint *print)
{
    static uint16_t seen[2];
    uint16_t *known = &seen[print->role == RECORD_RECEIVED];
    uint16_t kinds = print->flags & (RECORD_HAS_NAN | RECORD_HAS_INFINITY);
    void *entry = kinds & ~*known ? region_add(&non_finite) : NULL;
    if (entry)
        append(entry, print, sizeof *print);
    *known |= kinds;
}

static void *take_room(struct region_table *table)
{
    void *entry = !fingerprinting->is_full && room >= table->entry_size ? region_add(table) : NULL;
    if (entry)
        room -= table->entry_size;
    else
        fingerprinting->is_full = true;
    return entry;
}

static void keep(struct record_fingerprint print, const double *numbers)
{
    if (print.number_count > RECORD_OWN_NUMBERS && print.number_count <= RECORD_KEPT_NUMBERS) {
        struct record_numbers *more = take_room(&kept_numbers);
        if (!more)
            return;
        memcpy(more->numbers, numbers, print.number_count * sizeof *numbers);
        STORE(more->count, print.number_count);
        print.more_numbers = region_reference(more);
    }
    void *entry = take_room(&prints);
    if (entry)
        append(entry, &print, sizeof print);
}

void log_add(const struct record_fingerprint *print, const double *numbers,
             struct record_stretch *stretch)
{
    note_non_finite(print);
    if (stretch) {
        uint64_t *sum = print->role == RECORD_RECEIVED ? &stretch->received : &stretch->given;
        *sum += hash_add(hash_add(channel_of(print), print->position), print->hash);
        STORE(stretch->fingerprints, stretch->fingerprints + 1);
    }
    if (print->call >= fingerprinting->first_call && print->call <= fingerprinting->last_call)
        keep(*print, numbers);
}
