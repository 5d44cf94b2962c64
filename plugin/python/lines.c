#include "plugin/python/lines.h"

#include "plugin/python/interpreter.h"

/* Far above any real one: it only bounds the time that garbage can take. */
enum { LARGEST_TABLE = 1 << 24 };

struct table {
    struct python_reader *reader;
    uintptr_t next, end;
    int32_t first_line;
    uint64_t ahead; /* what is left of the bytes that were last read, the next one lowest */
    size_t ahead_count;
};

static bool has_more(const struct table *table)
{
    return table->ahead_count ||
           (table->next < table->end && !python_reader_has_failed(table->reader));
}

static uint64_t take_word(struct table *table)
{
    size_t size = MINIMUM(table->end - table->next, sizeof(uint64_t));
    table->next += size;
    return python_read_number(table->reader, table->next - size, size);
}

static uint8_t take_byte(struct table *table)
{
    if (!table->ahead_count) {
        table->ahead_count = MINIMUM(table->end - table->next, sizeof table->ahead);
        table->ahead = take_word(table);
    }
    uint8_t byte = (uint8_t)table->ahead;
    table->ahead >>= 8;
    table->ahead_count -= table->ahead_count > 0;
    return byte;
}

/* 3.9: pairs of the distance to the next line's first instruction, and the step to that line. */
static int64_t follow_starts(struct table *table, int64_t offset)
{
    int64_t line = 0;
    while (has_more(table) && (offset -= take_byte(table)) >= 0)
        line += (int8_t)take_byte(table);
    return line;
}

/* 3.10: pairs of a range's size, and the step to its line. */
static int64_t follow_ranges(struct table *table, int64_t offset)
{
    enum { NO_LINE = -128 };
    int64_t line = 0;
    while (has_more(table) && offset >= 0) {
        offset -= take_byte(table);
        int step = (int)(int8_t)take_byte(table);
        line += step == NO_LINE ? 0 : step;
    }
    return line;
}

/* Six bits to a byte, the lowest first, of which the very lowest is the sign. */
static int64_t take_signed(struct table *table)
{
    uint64_t value = 0;
    uint8_t byte = 0x40;
    for (unsigned shift = 0; byte & 0x40 && shift < 36; shift += 6) {
        byte = take_byte(table);
        value |= (uint64_t)(byte & 0x3f) << shift;
    }
    return value & 1 ? -(int64_t)(value >> 1) : (int64_t)(value >> 1);
}

/* From 3.11: only an entry's first byte has its top bit set. It holds a form and a size. */
static int64_t follow_locations(struct table *table, int64_t offset)
{
    enum { SAME_LINE = 10, NO_COLUMNS = 13, LONG = 14, CODE_UNIT = 2 };
    int64_t line = 0;
    while (has_more(table) && offset >= 0) {
        uint8_t head = take_byte(table);
        int form = head >> 3 & 0xf;
        if (!(head & 0x80))
            continue;
        offset -= (int64_t)((head & 7) + 1) * CODE_UNIT;
        if (form == NO_COLUMNS || form == LONG)
            line += take_signed(table);
        else if (form >= SAME_LINE && form < NO_COLUMNS)
            line += form - SAME_LINE;
    }
    return line;
}

static struct table table_of(struct python_reader *reader, uintptr_t code)
{
    const struct python_offsets *at = &python.layout.at;
    uintptr_t bytes = python_read_word(reader, code + at->code_lines);
    uint64_t size = python_read_word(reader, bytes + at->bytes_size);
    return (struct table){.reader = reader,
                          .next = bytes + at->bytes_data,
                          .end = bytes + at->bytes_data + MINIMUM(size, LARGEST_TABLE),
                          .first_line = (int32_t)python_read_number(
                              reader, code + at->code_first_line, sizeof(int32_t))};
}

uint32_t python_line_at(struct python_reader *reader, uintptr_t code, int64_t offset)
{
    struct table table = table_of(reader, code);
    int64_t line = table.first_line;
    line += python.layout.minor == 9    ? follow_starts(&table, offset)
            : python.layout.minor == 10 ? follow_ranges(&table, offset)
                                        : follow_locations(&table, offset);
    return line > 0 ? (uint32_t)line : 0;
}

uint64_t python_lines_hash(struct python_reader *reader, uintptr_t code)
{
    struct table table = table_of(reader, code);
    uint64_t hash = hash_add(0, (uint64_t)table.first_line);
    while (has_more(&table))
        hash = hash_add(hash, take_word(&table));
    return hash;
}
