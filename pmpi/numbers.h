/* Reads the few numbers in a buffer as the bits of doubles. No instruction here can raise a
 * floating-point exception, which the program may test for or trap. */
#ifndef ODDRANK_PMPI_NUMBERS_H
#define ODDRANK_PMPI_NUMBERS_H

#include <string.h>

#include "pmpi/datatypes.h"

enum { MOST_NUMBERS = 8 };

enum number_kind { NUMBER_NONE, NUMBER_SIGNED, NUMBER_UNSIGNED, NUMBER_REAL, NUMBER_X87 };

struct number_places {
    uint8_t count; /* 0 if there are too many, or they are no numbers */
    bool has_reals;
    uint16_t span; /* the bytes up to the end of the last */
    struct number_place {
        uint8_t kind, size;
        uint16_t offset;
    } at[MOST_NUMBERS];
};

struct number_places numbers_find(const struct datatype *type, int64_t count);

uint64_t number_convert(const char *bytes, struct number_place place);

/* A double or an int, which every double holds exactly. */
static inline bool number_is_usual(struct number_place place)
{
    return place.kind == NUMBER_REAL ? place.size == sizeof(double)
                                     : place.kind == NUMBER_SIGNED && place.size == sizeof(int32_t);
}

static inline uint64_t number_read_usual(const char *bytes, bool is_int)
{
    uint64_t bits;
    int32_t value;
    if (UNLIKELY(is_int)) {
        memcpy(&value, bytes, sizeof value);
        memcpy(&bits, &(double){value}, sizeof bits);
    } else {
        memcpy(&bits, bytes, sizeof bits);
    }
    return bits;
}

static inline uint64_t number_bits(const char *buffer, struct number_place place)
{
    const char *bytes = buffer + place.offset;
    return number_is_usual(place) ? number_read_usual(bytes, place.kind == NUMBER_SIGNED)
                                  : number_convert(bytes, place);
}

#define NUMBER_INFINITY (UINT64_C(0x7ff) << 52)

/* Without its sign, an infinity is above all finite numbers, and a NaN above that. */
static inline uint64_t number_magnitude(uint64_t bits)
{
    return bits & INT64_MAX;
}

static inline bool number_is_finite(uint64_t bits)
{
    return ~bits & NUMBER_INFINITY;
}

#endif
