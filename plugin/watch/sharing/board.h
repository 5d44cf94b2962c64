/* Where threads tell each other which cache lines their samples touched. Safe in signal handlers:
 * a line that another thread is updating is passed over. */
#ifndef ODDRANK_WATCH_SHARING_BOARD_H
#define ODDRANK_WATCH_SHARING_BOARD_H

#include "plugin/watch/sharing/touch.h"

enum { BOARD_VISITS = 16 };

/* One sample's accesses to one line. Weights are in samples. */
struct visit {
    struct touch store; /* one of its stores; without any, only `by` and `address` are set */
    uint32_t sample;    /* counts its thread's samples */
    float weight;
    float store_weight;
};

/* A line's latest visits, the newest first. */
struct history {
    size_t count;
    struct visit visits[BOARD_VISITS];
};

/* Adds the visit, and copies what came before it. */
void board_visit(const struct visit *visit, struct history *earlier);

/* Notes that a line on the board is shared, for the next few samples that touch it. */
void board_mark(uintptr_t line, record_ref conflict);

/* For a sample that touches the line: its conflict, or 0 if it has no mark. */
record_ref board_use_mark(uintptr_t line);

/* Asks other threads to watch the line of a store. */
void board_offer(const struct touch *store, double weight);

/* Counts the offers. */
uint64_t board_offer_count(void);

/* Picks one of the offers from number `first` on that living threads other than `taker` made.
 * Returns the weight of them all; 0 if there is none. */
double board_take_offer(uint64_t first, struct sharer taker, uint64_t *random, struct touch *store);

/* What a thread that has ended left behind, such as its stack, is soon another's own. */
bool sharer_is_alive(struct sharer sharer);

#endif
