#include "plugin/values/digest.h"

#include <math.h>

#include "plugin/values/kernel.h"
#include "plugin/values/processor.h"

/* A piece is summed while hashing has left it in the first cache. */
enum { PIECE_SIZE = 16384, STAGE_SIZE = 1024, WIDE_SIZE = 16 };

/* Short pieces are gathered first, and a short whole needs no state. */
struct stream {
    XXH3_state_t state;
    bool has_state;
    size_t staged;
    char stage[STAGE_SIZE];
};

static struct stream of_numbers, of_others;

static struct {
    const struct kernel *kernel;
    struct float_state programs_state;
    uint16_t flags;
    uint64_t count;
    struct sums sums;
    struct checksums checksums;
    double kept[RECORD_KEPT_NUMBERS];
} digest;

static void absorb(struct stream *stream, const char *bytes, size_t size)
{
    for (size_t at = 0; at < size; at += PIECE_SIZE) {
        size_t piece = MINIMUM(size - at, PIECE_SIZE);
        digest.kernel->hash(&stream->state, bytes + at, piece);
        digest.kernel->check(&digest.checksums, bytes + at, piece);
    }
}

static void stream_flush(struct stream *stream)
{
    if (!stream->has_state)
        XXH3_64bits_reset(&stream->state);
    stream->has_state = true;
    absorb(stream, stream->stage, stream->staged);
    stream->staged = 0;
}

static void stream_add(struct stream *stream, const char *bytes, size_t size)
{
    if (size > STAGE_SIZE - stream->staged)
        stream_flush(stream);
    if (size > STAGE_SIZE) {
        absorb(stream, bytes, size);
    } else {
        memcpy(stream->stage + stream->staged, bytes, size);
        stream->staged += size;
    }
}

static uint64_t stream_end(struct stream *stream)
{
    if (!stream->has_state) {
        if (stream->staged)
            digest.kernel->check(&digest.checksums, stream->stage, stream->staged);
        return XXH3_64bits(stream->stage, stream->staged);
    }
    stream_flush(stream);
    stream->has_state = false;
    return XXH3_64bits_digest(&stream->state);
}

/* By its bits, to leave the x87 alone. It is cut to a double's digits and range. */
static double read_wide(const char *bytes, size_t size)
{
    enum { TOP = 0x7fff, BIAS_CHANGE = 16383 - 1023, DOUBLE_TOP = 0x7ff, FRACTION_BITS = 52 };
    uint16_t head;
    uint64_t fraction;
    memcpy(&head, bytes + size - sizeof head, sizeof head);
    memcpy(&fraction, bytes + size - sizeof head - sizeof fraction, sizeof fraction);
    if (size < WIDE_SIZE)
        fraction <<= 1; /* the x87 stores the leading bit */
    int exponent = (head & TOP) - BIAS_CHANGE;
    uint64_t bits = (uint64_t)MINIMUM(exponent, DOUBLE_TOP - 1) << FRACTION_BITS |
                    fraction >> (64 - FRACTION_BITS);
    double magnitude;
    memcpy(&magnitude, &bits, sizeof magnitude);
    if ((head & TOP) == TOP)
        magnitude = fraction ? NAN : INFINITY;
    else if (exponent <= 0)
        magnitude = 0;
    return head > TOP ? -magnitude : magnitude;
}

static double read_number(const char *bytes, size_t size)
{
    float single;
    double number;
    if (size == sizeof number)
        memcpy(&number, bytes, sizeof number);
    else if (size == sizeof single)
        number = *(float *)memcpy(&single, bytes, sizeof single);
    else
        number = read_wide(bytes, size);
    return number;
}

static void inspect_each(const char *bytes, size_t size, size_t width)
{
    for (size_t at = 0; at + width <= size; at += width) {
        double number = read_number(bytes + at, width);
        if (UNLIKELY(!isfinite(number)))
            digest.flags |= isnan(number) ? RECORD_HAS_NAN : RECORD_HAS_INFINITY;
        if (digest.count < RECORD_KEPT_NUMBERS)
            digest.kept[digest.count] = number;
        digest.count++;
        digest.sums.plain += number;
        digest.sums.magnitudes += fabs(number);
    }
}

static void inspect(const char *bytes, size_t size, size_t width)
{
    size_t bulk = size > RECORD_KEPT_NUMBERS * width ? size - size % KERNEL_STEP : 0;
    if (bulk) {
        struct sums sums = width == sizeof(float) ? digest.kernel->sum_floats(bytes, bulk)
                                                  : digest.kernel->sum_doubles(bytes, bulk);
        if (isfinite(sums.magnitudes)) {
            digest.count += bulk / width;
            digest.sums.plain += sums.plain;
            digest.sums.magnitudes += sums.magnitudes;
        } else {
            bulk = 0;
        }
    }
    inspect_each(bytes + bulk, size - bulk, width);
}

void digest_begin(void)
{
    static const struct kernel narrow = {kernel_hash, kernel_check, kernel_sum_floats,
                                         kernel_sum_doubles};
    digest.programs_state = float_state_hold();
    digest.kernel = processor_is_wide() ? &kernel_wide : &narrow;
    digest.flags = RECORD_HAS_CHECKSUMS;
    digest.checksums = (struct checksums){0, 0};
    digest.count = 0;
    digest.sums = (struct sums){0, 0};
    of_numbers.staged = of_others.staged = 0;
}

void digest_add(const char *data, size_t size, enum element element)
{
    if (element == ELEMENT_OTHER) {
        stream_add(&of_others, data, size);
    } else if (element == ELEMENT_FLOAT || element == ELEMENT_DOUBLE) {
        digest.flags |= element == ELEMENT_FLOAT ? RECORD_OF_FLOATS : 0;
        for (size_t at = 0; at < size; at += PIECE_SIZE) {
            size_t piece = MINIMUM(size - at, PIECE_SIZE);
            stream_add(&of_numbers, data + at, piece);
            inspect(data + at, piece, element == ELEMENT_FLOAT ? sizeof(float) : sizeof(double));
        }
    } else {
        size_t width = element == ELEMENT_QUAD ? WIDE_SIZE : LONG_DOUBLE_BYTES;
        for (size_t at = 0; at + WIDE_SIZE <= size; at += WIDE_SIZE) {
            stream_add(&of_numbers, data + at, width);
            inspect_each(data + at, width, width);
        }
    }
}

const double *digest_end(struct record_fingerprint *print)
{
    uint64_t other_hash = stream_end(&of_others);
    print->hash = stream_end(&of_numbers) ^ hash_add(0, other_hash);
    print->other_hash = (uint32_t)other_hash;
    print->parity = digest.checksums.parity;
    print->checksum = digest.checksums.sum;
    print->flags |= digest.flags;
    print->number_count = (uint32_t)MINIMUM(digest.count, UINT32_MAX);
    if (digest.count <= RECORD_OWN_NUMBERS)
        memcpy(print->numbers, digest.kept, digest.count * sizeof(double));
    else
        memcpy(print->numbers, &digest.sums, sizeof print->numbers);
    float_state_restore(digest.programs_state);
    return digest.kept;
}
