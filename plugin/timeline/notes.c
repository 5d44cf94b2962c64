#include "plugin/timeline/notes.h"

#include "plugin/support/basics.h"

/* A heartbeat's samples of 160 busy threads. */
enum { RING_SIZE = 4096 };

union note {
    struct record_share share;
    uint64_t word;
};

static struct ring {
    uint32_t added, drained;
    uint64_t words[RING_SIZE];
} rings[NOTE_KINDS];

void notes_add(enum note_kind kind, record_ref path, float amount)
{
    struct ring *ring = &rings[kind];
    union note note = {{path, amount}};
    STORE(ring->words[FETCH_ADD(ring->added, 1) % RING_SIZE], note.word);
}

/* A note that is being added just now is lost. */
void notes_drain(enum note_kind kind, void (*take)(enum note_kind kind, struct record_share note))
{
    struct ring *ring = &rings[kind];
    uint32_t end = LOAD(ring->added);
    for (uint32_t at = end - MINIMUM(end - ring->drained, RING_SIZE); at != end; at++) {
        union note note = {.word = EXCHANGE(ring->words[at % RING_SIZE], 0)};
        if (note.word)
            take(kind, note.share);
    }
    ring->drained = end;
}
