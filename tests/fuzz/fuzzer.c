/* libFuzzer's entry points, for the target that $FUZZ_TARGET names. fuzz.sh builds and runs it. */
#include <glib.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "tests/fuzz/targets.h"

enum { CHANGE_LIMIT = 5, SEARCH_LIMIT = 32 };

/* NOLINTBEGIN(readability-identifier-naming): libFuzzer names them. */
int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed);
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size);
/* NOLINTEND(readability-identifier-naming) */

static const struct fuzz_target *target;

int LLVMFuzzerInitialize(int *argc G_GNUC_UNUSED, char ***argv G_GNUC_UNUSED)
{
    target = fuzz_target_find(g_getenv("FUZZ_TARGET"));
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    target->run((const char *)data, size);
    return 0;
}

/* Seeding a GRand takes longer than some inputs. */
static size_t draw(unsigned *seed, size_t count)
{
    return (size_t)rand_r(seed) % count;
}

/* Records are mostly unused entries, so this looks for a byte that is in use. */
static size_t pick_place(unsigned *seed, const uint8_t *data, size_t size)
{
    size_t place = 0;
    for (int tries = 0; tries < SEARCH_LIMIT && (!place || !data[place]); tries++)
        place = draw(seed, size - 2 * sizeof(uint64_t));
    return place;
}

/* An insertion would shift every offset, so binary inputs mostly get one field changed in place. */
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed)
{
    static const uint64_t extremes[] = {
        0, 1, 2, 3, 64, INT32_MAX, 1ULL << 31U, UINT32_MAX, INT64_MAX, 1ULL << 63U, -1ULL, -2ULL};
    if (!target->is_binary || seed % 16 == 0 || size < 64)
        return LLVMFuzzerMutate(data, size, max_size);
    for (size_t left = 1 + draw(&seed, CHANGE_LIMIT); left > 0; left--) {
        size_t width = draw(&seed, 2) ? sizeof(uint32_t) : sizeof(uint64_t);
        /* A profile's fields are not aligned. */
        size_t unit = draw(&seed, 4) ? width : 1;
        uint8_t *place = data + pick_place(&seed, data, size) / unit * unit;
        place += draw(&seed, 2) ? 0 : width;
        size_t how = draw(&seed, 4);
        if (how == 0)
            memmove(place, data + pick_place(&seed, data, size) / unit * unit, width);
        else if (how == 1)
            LLVMFuzzerMutate(place, width, width);
        else
            memcpy(place, &extremes[draw(&seed, G_N_ELEMENTS(extremes))], width);
    }
    return size;
}
