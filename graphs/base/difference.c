#include "graphs/base/difference.h"

#include <string.h>

G_STATIC_ASSERT(G_BYTE_ORDER == G_LITTLE_ENDIAN);

/* A rank that started later has all its moments later, so a difference is often near one of the
 * last two that were large. */
enum way { PLAIN, NEAR_LAST, NEAR_EARLIER, UPPER_HALF };
enum { WAY_SHIFT = 6, ALL_BITS = 63, LEAST_LARGE = 1 << 14, WORD = sizeof(uint64_t), GROUP = 64 };

/* The bits that a way must save to be worth the rarer code. */
enum { LEAST_GAIN = 2 };

struct history {
    uint64_t last, earlier;
};

static inline uint64_t load(const void *words, size_t index)
{
    uint64_t word;
    memcpy(&word, (const char *)words + index * WORD, WORD);
    return word;
}

/* 0, -1, 1, -2 and so on become 0, 1, 2, 3. */
static inline uint64_t fold(uint64_t number)
{
    return number << 1 ^ -(number >> 63);
}

static inline uint64_t unfold(uint64_t number)
{
    return number >> 1 ^ -(number & 1);
}

static inline void remember(struct history *seen, uint64_t difference)
{
    bool is_large = fold(difference) >= LEAST_LARGE;
    seen->earlier = is_large ? seen->last : seen->earlier;
    seen->last = is_large ? difference : seen->last;
}

/* ---- Writing ---- */

struct writer {
    uint8_t *code, *bits;
    uint64_t pending;
    unsigned pending_count;
    struct history seen;
};

/* At most 56. */
static inline void put_bits(struct writer *out, uint64_t bits, unsigned count)
{
    out->pending |= (bits & ((UINT64_C(1) << count) - 1)) << out->pending_count;
    out->pending_count += count;
    memcpy(out->bits, &out->pending, WORD);
    out->bits += out->pending_count / 8;
    out->pending >>= out->pending_count & ~7U;
    out->pending_count %= 8;
}

static inline void put_difference(struct writer *out, uint64_t difference)
{
    uint64_t plain = fold(difference), last = fold(difference - out->seen.last);
    uint64_t earlier = fold(difference - out->seen.earlier), near = MIN(last, earlier);
    bool is_near = near < plain >> LEAST_GAIN;
    uint64_t number = is_near ? near : plain;
    unsigned way = is_near * (NEAR_LAST + (earlier < last));
    if (!(uint32_t)difference) {
        number = fold((uint64_t)((int64_t)difference >> 32));
        way = UPPER_HALF;
    }
    remember(&out->seen, difference);
    unsigned length = number ? MIN(64 - (unsigned)__builtin_clzll(number), ALL_BITS) : 0;
    *out->code++ = (uint8_t)(way << WAY_SHIFT | length);
    unsigned count = length == ALL_BITS ? 64 : length - (length > 0);
    if (count > 56) {
        put_bits(out, number, 32);
        number >>= 32, count -= 32;
    }
    put_bits(out, number, count);
}

/* A bit for each word that differs, of GROUP words from `first`. */
static inline uint64_t compare_group(struct words words, struct words like, size_t first)
{
    size_t end = MIN(words.count, first + GROUP), shared = CLAMP(like.count, first, end);
    uint64_t map = 0;
    for (size_t i = first; i < shared; i++)
        map = map >> 1 | (uint64_t)(load(words.start, i) != load(like.start, i)) << (GROUP - 1);
    for (size_t i = shared; i < end; i++)
        map = map >> 1 | (uint64_t)(load(words.start, i) != 0) << (GROUP - 1);
    return map >> (first + GROUP - end);
}

static uint8_t *make_room(GString *stream, size_t size)
{
    return (uint8_t *)g_string_set_size(stream, stream->len + size)->str + stream->len - size;
}

static void end_at(GString *stream, const uint8_t *end)
{
    g_string_truncate(stream, (size_t)(end - (uint8_t *)stream->str));
}

void difference_write(GString *streams[DIFFERENCE_STREAMS], struct words words, struct words like)
{
    size_t map_size = (words.count + 7) / 8;
    uint8_t *maps = make_room(streams[DIFFERENCE_MAP], map_size + WORD);
    struct writer out = {.code = make_room(streams[DIFFERENCE_CODES], words.count),
                         .bits = make_room(streams[DIFFERENCE_BITS], (words.count + 1) * WORD)};
    for (size_t first = 0; first < words.count; first += GROUP) {
        uint64_t map = compare_group(words, like, first);
        memcpy(maps + first / 8, &map, WORD);
        for (; map; map &= map - 1) {
            size_t i = first + (size_t)__builtin_ctzll(map);
            put_difference(&out, load(words.start, i) - (i < like.count ? load(like.start, i) : 0));
        }
    }
    end_at(streams[DIFFERENCE_MAP], maps + map_size);
    end_at(streams[DIFFERENCE_CODES], out.code);
    end_at(streams[DIFFERENCE_BITS], out.bits + (out.pending_count > 0));
}

/* ---- Reading ---- */

struct reader {
    const uint8_t *bits;
    size_t position;
    struct history seen;
};

/* At most 56. */
static inline uint64_t take_bits(struct reader *in, unsigned count)
{
    uint64_t bits = load(in->bits + in->position / 8, 0) >> in->position % 8;
    in->position += count;
    return bits & ((UINT64_C(1) << count) - 1);
}

static inline uint64_t take_difference(struct reader *in, unsigned code)
{
    unsigned length = code & ALL_BITS, way = code >> WAY_SHIFT;
    uint64_t number = UINT64_C(1) << length >> 1;
    if (G_LIKELY(length <= 57)) {
        number |= take_bits(in, length - (length > 0));
    } else {
        number = (length == ALL_BITS ? 0 : number) | take_bits(in, 32);
        number |= take_bits(in, length == ALL_BITS ? 32 : length - 33) << 32;
    }
    /* The way is as good as random, so a branch would mostly be mispredicted. */
    uint64_t difference = (unfold(number) << (way == UPPER_HALF) * 32) +
                          (in->seen.last & -(uint64_t)(way == NEAR_LAST)) +
                          (in->seen.earlier & -(uint64_t)(way == NEAR_EARLIER));
    remember(&in->seen, difference);
    return difference;
}

bool difference_read(struct byte_cursor streams[DIFFERENCE_STREAMS], void *words, size_t count,
                     struct words like)
{
    size_t shared = MIN(count, like.count), map_size = (count + 7) / 8;
    if (shared && words != like.start)
        memcpy(words, like.start, shared * WORD);
    memset((char *)words + shared * WORD, 0, (count - shared) * WORD);
    const uint8_t *maps = byte_cursor_take(&streams[DIFFERENCE_MAP], map_size);
    struct byte_cursor codes = streams[DIFFERENCE_CODES];
    struct reader in = {.bits = streams[DIFFERENCE_BITS].at};
    size_t bit_count = 8 * streams[DIFFERENCE_BITS].left;
    for (size_t first = 0; maps && first < count; first += GROUP) {
        uint64_t map = 0;
        if (first + GROUP <= count)
            map = load(maps, first / GROUP);
        else
            memcpy(&map, maps + first / 8, map_size - first / 8);
        for (; map; map &= map - 1, codes.left--) {
            size_t i = first + (size_t)__builtin_ctzll(map);
            if (i >= count || !codes.left || in.position > bit_count)
                return false;
            uint64_t word = load(words, i) + take_difference(&in, *codes.at++);
            memcpy((char *)words + i * WORD, &word, WORD);
        }
    }
    streams[DIFFERENCE_CODES] = codes;
    return maps && byte_cursor_take(&streams[DIFFERENCE_BITS], (in.position + 7) / 8);
}
