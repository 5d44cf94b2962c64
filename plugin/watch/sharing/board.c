#include "plugin/watch/sharing/board.h"

#include "plugin/sample/sampled.h"

enum { LINE_BITS = 9, MOST_HEAT = 16, OFFER_LIMIT = 512 };

/* A line that is one of 256 accesses is picked, and so marked anew, in one sample of 16. */
enum { MARK_SAMPLES = 32 };

static struct line {
    bool is_busy;
    uint8_t heat; /* visits raise it and rivals lower it, so a stream does not evict a hot line */
    uint8_t count;
    uint8_t newest;
    uint8_t mark_samples; /* how many more the mark holds for */
    record_ref conflict;
    uintptr_t address;
    uint64_t visited_at; /* the count of offers at its latest visit */
    struct visit visits[BOARD_VISITS];
} lines[1 << LINE_BITS];

static struct offer {
    bool is_busy;
    float weight;
    uint64_t number;
    struct touch store;
} offers[OFFER_LIMIT];

static uint64_t offer_count;

bool sharer_is_alive(struct sharer sharer)
{
    const struct sampled_thread *thread = sampled_at(sharer.index);
    return thread && LOAD(thread->tid) == sharer.tid;
}

static void add_visit(struct line *line, const struct visit *visit, struct history *earlier)
{
    earlier->count = line->count;
    for (size_t i = 0; i < line->count; i++)
        earlier->visits[i] = line->visits[(line->newest + BOARD_VISITS - i) % BOARD_VISITS];
    line->newest = (line->newest + 1) % BOARD_VISITS;
    line->visits[line->newest] = *visit;
    STORE(line->visited_at, LOAD(offer_count));
    line->count += line->count < BOARD_VISITS;
    line->heat += line->count > 1 && line->heat < MOST_HEAT;
}

/* A line has two places, so that two hot ones seldom keep each other off the board. */
static struct line *place_of(uintptr_t address)
{
    uint64_t hash = hash_add(hash_add(0, address), 0);
    struct line *a = &lines[hash >> (64 - LINE_BITS)], *b = &lines[hash % COUNT_OF(lines)];
    if (LOAD(a->address) == address || LOAD(b->address) == address)
        return LOAD(a->address) == address ? a : b;
    return LOAD(a->heat) <= LOAD(b->heat) ? a : b;
}

void board_visit(const struct visit *visit, struct history *earlier)
{
    uintptr_t address = line_of(visit->store.address);
    struct line *line = place_of(address);
    earlier->count = 0;
    if (EXCHANGE(line->is_busy, true))
        return;
    if (line->address != address && !line->heat) {
        line->address = address;
        line->count = 0;
        STORE(line->mark_samples, 0);
    }
    if (line->address == address)
        add_visit(line, visit, earlier);
    else
        line->heat--;
    STORE(line->is_busy, false);
}

void board_mark(uintptr_t address, record_ref conflict)
{
    struct line *line = place_of(address);
    if (LOAD(line->address) != address)
        return;
    STORE(line->conflict, conflict);
    STORE(line->mark_samples, MARK_SAMPLES);
}

record_ref board_use_mark(uintptr_t address)
{
    struct line *line = place_of(address);
    uint8_t left = LOAD(line->address) == address ? LOAD(line->mark_samples) : 0;
    if (!left)
        return 0;
    STORE(line->mark_samples, (uint8_t)(left - 1));
    return LOAD(line->conflict);
}

void board_offer(const struct touch *store, double weight)
{
    uint64_t number = FETCH_ADD(offer_count, 1);
    struct offer *offer = &offers[number % OFFER_LIMIT];
    if (EXCHANGE(offer->is_busy, true))
        return;
    offer->number = number;
    offer->weight = (float)weight;
    offer->store = *store;
    STORE(offer->is_busy, false);
}

uint64_t board_offer_count(void)
{
    return LOAD(offer_count);
}

/* A line that has been visited again is hot after all, and needs no watch. */
static bool is_open(const struct offer *offer)
{
    uintptr_t address = line_of(offer->store.address);
    const struct line *line = place_of(address);
    return sharer_is_alive(offer->store.by) &&
           (LOAD(line->address) != address || LOAD(line->visited_at) <= offer->number);
}

/* Past so many, a random few stand for the rest. */
enum { OFFERS_READ = 64 };

double board_take_offer(uint64_t first, struct sharer taker, uint64_t *random, struct touch *store)
{
    uint64_t end = LOAD(offer_count);
    if (end == first)
        return 0;
    uint64_t kept = MINIMUM(end - first, OFFER_LIMIT), count = MINIMUM(kept, OFFERS_READ);
    double total = 0;
    for (uint64_t i = 0; i < count; i++) {
        uint64_t age = count < kept ? (uint64_t)(random_next(random) * (double)kept) : i;
        struct offer *offer = &offers[(end - 1 - age) % OFFER_LIMIT];
        if (EXCHANGE(offer->is_busy, true))
            continue;
        if (offer->number >= first && offer->store.by.tid != taker.tid && is_open(offer) &&
            random_prefers(random, offer->weight, &total))
            *store = offer->store;
        STORE(offer->is_busy, false);
    }
    return total * (double)(end - first) / (double)count;
}
