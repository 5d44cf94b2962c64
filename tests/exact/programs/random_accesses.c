/* Makes random loads and stores of all sizes. With an argument, it prints the bytes
 * of waste that the definitions give for them. */
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#ifndef SHIFT
#define SHIFT 0
#endif

enum { SPAN = 96, ROUNDS = 20000, CHUNK = 65536 };

/* The accesses cross a boundary of the engine's shadow. */
static _Alignas(CHUNK) uint8_t area[2 * CHUNK];
static uint8_t *const memory = area + CHUNK - SPAN / 2 + SHIFT;

#define PROBES(bits)                                                                               \
    __attribute__((noinline)) static void probe_store_##bits(void *place, uint64_t value)          \
    {                                                                                              \
        *(volatile uint##bits##_t *)place = (uint##bits##_t)value;                                 \
    }                                                                                              \
    __attribute__((noinline)) static uint64_t probe_load_##bits(void *place)                       \
    {                                                                                              \
        return *(volatile uint##bits##_t *)place;                                                  \
    }
PROBES(8)
PROBES(16)
PROBES(32)
PROBES(64)

static void (*const stores[])(void *, uint64_t) = {probe_store_8, probe_store_16, probe_store_32,
                                                   probe_store_64};
static uint64_t (*const loads[])(void *) = {probe_load_8, probe_load_16, probe_load_32,
                                            probe_load_64};

struct history {
    int access[SPAN]; /* the last one, from 1 */
    int size[SPAN];   /* of that access */
    uint8_t value[SPAN];
    long wasted, judged;
};

static struct history stored, loaded;
static bool is_unread[SPAN];
static long dead, dead_judged;

static void model_dead(int start, int size, bool is_store)
{
    for (int i = start; i < start + size; i++) {
        dead_judged += is_unread[i];
        dead += is_unread[i] && is_store;
        is_unread[i] = is_store;
    }
}

static void model_silent(struct history *history, int start, int size, int access)
{
    for (int i = start; i < start + size; i++) {
        bool is_same = history->access[i];
        const int element = is_same ? history->size[i] : 1;
        /* An aligned store must leave all of the earlier one's element as it is. */
        const bool takes_element = history == &stored && (uintptr_t)(memory + start) % element == 0;
        for (int j = start; j < start + size; j++) {
            bool counts = history->access[j] == history->access[i] ||
                          (takes_element && (j - start) / element == (i - start) / element);
            is_same &= !counts || history->value[j] == memory[j];
        }
        history->judged += history->access[i] != 0;
        history->wasted += is_same;
    }
    for (int i = start; i < start + size; i++) {
        history->access[i] = access;
        history->size[i] = size;
    }
    memcpy(history->value + start, memory + start, size);
}

int main(int argc, char **argv)
{
    (void)argv;
    uint64_t random = 1;
    for (int round = 1; round <= ROUNDS; round++) {
        random = random * 6364136223846793005U + 1442695040888963407U;
        int width = (int)(random >> 62), size = 1 << width, is_store = (int)(random >> 61 & 1);
        /* Accesses are aligned to their size, but not to the shadow's words if SHIFT is set. */
        int start = (int)((random >> 32) % (SPAN - 8)) / size * size;
        if (is_store)
            stores[width](memory + start, (random >> 20 & 1) << (random >> 24 & 56));
        else
            loads[width](memory + start);
        if (argc > 1) {
            model_dead(start, size, is_store);
            model_silent(is_store ? &stored : &loaded, start, size, round);
        }
    }
    if (argc > 1)
        printf("%ld %ld %ld %ld %ld %ld\n", dead, dead_judged, stored.wasted, stored.judged,
               loaded.wasted, loaded.judged);
    return 0;
}
