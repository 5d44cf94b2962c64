#include "plugin/python/deaths.h"

uint32_t python_deaths[PYTHON_DEATH_COUNTERS];

static LASTING python_dealloc *next_dealloc;

/* It ends in a tail call, so that it is in no call path. */
static void count_death(void *code)
{
    FETCH_ADD(*python_deaths_at((uintptr_t)code), 1);
    LOAD(next_dealloc)(code);
}

void python_deaths_watch(python_dealloc **slot)
{
    /* Only once: another tool may have put itself in front of us since. */
    python_dealloc *next = LOAD(*slot), *first = NULL;
    if (COMPARE_SWAP(next_dealloc, first, next) || first == next)
        STORE(*slot, count_death);
}
