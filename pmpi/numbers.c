#include "pmpi/numbers.h"

#include <float.h>

#define SIGN (UINT64_C(1) << 63)
#define QUIET (UINT64_C(1) << 51)

enum family { CHARACTER, SIGNED, UNSIGNED, REAL, COMPLEX, LOGICAL };

#define FAMILY(name, family) family,
#define ELEMENT(name, family) IS_##name,
static const uint8_t families[] = {CHARACTER, RECORD_ELEMENTS(FAMILY)};
enum { IS_UNKNOWN, RECORD_ELEMENTS(ELEMENT) };

/* Of an element, or of each half of a complex one. */
static struct number_place place_of(struct record_run run)
{
    enum family family = families[run.element];
    uint8_t size = family == COMPLEX ? run.size / 2 : run.size;
    if (family == REAL || family == COMPLEX) {
        bool is_long = run.element == IS_LONG_DOUBLE || run.element == IS_C_LONG_DOUBLE_COMPLEX;
        enum number_kind kind = size == 4 || size == 8            ? NUMBER_REAL
                                : size != 16                      ? NUMBER_NONE
                                : is_long && LDBL_MANT_DIG == 64  ? NUMBER_X87
                                : is_long && LDBL_MANT_DIG != 113 ? NUMBER_NONE
                                                                  : NUMBER_REAL;
        return (struct number_place){kind, size, 0};
    }
    bool is_unsigned =
        family == UNSIGNED || run.element == IS_UNSIGNED_CHAR || run.element == IS_UINT8_T;
    if (!run.element || size > sizeof(uint64_t))
        return (struct number_place){NUMBER_NONE, 0, 0};
    return (struct number_place){is_unsigned ? NUMBER_UNSIGNED : NUMBER_SIGNED, size, 0};
}

/* As in MPI_DOUBLE_INT and its like: a value, and an int at the next place that suits one. */
static bool is_pair(const struct datatype *type)
{
    const struct record_run *runs = type->signature.runs;
    MPI_Count index_at = runs[0].size > sizeof(int) ? runs[0].size : (MPI_Count)sizeof(int);
    return runs[0].count == 1 && runs[1].count == 1 && runs[1].element == IS_INT &&
           families[runs[0].element] != COMPLEX && type->size == runs[0].size + sizeof(int) &&
           !type->lowest && type->span == index_at + (MPI_Count)sizeof(int) &&
           type->extent >= type->span && type->extent <= 2 * index_at;
}

struct number_places numbers_find(const struct datatype *type, int64_t count)
{
    const struct record_run *runs = type->signature.runs;
    struct number_place first = place_of(runs[0]);
    struct number_places places = {.has_reals = first.kind >= NUMBER_REAL};
    if (!first.kind || count > MOST_NUMBERS)
        return places;
    if (is_pair(type) && 2 * count <= MOST_NUMBERS) {
        for (; count--; first.offset += (uint16_t)type->extent) {
            places.span = (uint16_t)(first.offset + type->span);
            places.at[places.count++] = first;
            places.at[places.count++] =
                (struct number_place){NUMBER_SIGNED, sizeof(int), places.span - sizeof(int)};
        }
    } else if (type->is_dense && !runs[1].element && runs[0].count == UINT16_MAX &&
               type->size / first.size <= (uint64_t)(MOST_NUMBERS / count)) {
        for (; first.offset < type->size * (uint64_t)count; first.offset += first.size)
            places.at[places.count++] = first;
        places.span = first.offset;
    }
    return places;
}

/* The double for `digits` times 2 to the `power`, cut short. What is finite stays so. */
static uint64_t compose(bool is_negative, uint64_t digits, int power)
{
    uint64_t sign = is_negative ? SIGN : 0;
    if (!digits)
        return sign;
    int spare = __builtin_clzll(digits), exponent = power + 63 - spare + 1023;
    if (exponent <= 0)
        return sign;
    if (exponent >= 0x7ff)
        return sign | (NUMBER_INFINITY - 1);
    return sign | (uint64_t)exponent << 52 | digits << spare << 1 >> 12;
}

/* `head` is the sign and `width` bits of exponent. `fraction` starts at its top bit. */
static uint64_t convert_real(unsigned head, int width, uint64_t fraction)
{
    unsigned most = (1U << width) - 1, exponent = head & most;
    bool is_negative = head >> width;
    if (exponent == most)
        return (is_negative ? SIGN : 0) | NUMBER_INFINITY | (fraction ? QUIET : 0);
    return compose(is_negative, (exponent ? UINT64_C(1) << 63 : 0) | fraction >> 1,
                   (int)(exponent ? exponent : 1) - (int)(most / 2) - 63);
}

uint64_t number_convert(const char *bytes, struct number_place place)
{
    _Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "the lowest byte comes first");
    uint64_t low = 0, high = 0;
    if (place.size >= sizeof low)
        memcpy(&low, bytes, sizeof low);
    else
        for (int i = 0; i < place.size; i++)
            low |= (uint64_t)(uint8_t)bytes[i] << 8 * i;
    if (place.size > sizeof low)
        memcpy(&high, bytes + sizeof low, sizeof high);

    if (place.kind == NUMBER_X87)
        return convert_real((uint16_t)high, 15, low << 1);
    if (place.kind == NUMBER_REAL && place.size == sizeof(float))
        return convert_real((unsigned)(low >> 23), 8, low << 41);
    if (place.kind == NUMBER_REAL)
        return convert_real((unsigned)(high >> 48), 15, high << 16 | low >> 48 | (low != 0));
    uint64_t sign_bit = SIGN >> (64 - 8U * place.size) % 64;
    bool is_negative = place.kind == NUMBER_SIGNED && low & sign_bit;
    return compose(is_negative, is_negative ? 2 * sign_bit - low : low, 0);
}
