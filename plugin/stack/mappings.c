#include "plugin/stack/mappings.h"

#include <string.h>

#include "plugin/support/basics.h"
#include "plugin/support/descriptors.h"
#include "plugin/support/files.h"

static uint64_t take_hex(const char **text)
{
    uint64_t value = 0;
    const char *digit = *text;
    for (; (*digit >= '0' && *digit <= '9') || (*digit >= 'a' && *digit <= 'f'); digit++)
        value = value * 16 + (uint64_t)(*digit <= '9' ? *digit - '0' : *digit - 'a' + 10);
    *text = *digit ? digit + 1 : digit;
    return value;
}

/* A line is "START-END rwxp OFFSET MAJOR:MINOR INODE   PATH". Returns whether it is readable.
 * `file` identifies the previous line's file, since an image is a run of lines of one file. */
static bool parse_line(const char *line, struct mapping *mapping, uint64_t *file)
{
    mapping->start = take_hex(&line);
    mapping->end = take_hex(&line);
    if (strnlen(line, 5) < 5)
        return false;
    bool readable = line[0] == 'r';
    mapping->executable = line[2] == 'x';
    line += 5;
    uint64_t offset = take_hex(&line);
    uint64_t this_file = 0;
    for (int field = 0; field < 3; field++)
        this_file = hash_add(this_file, take_hex(&line));
    mapping->path = line + strspn(line, " ");

    if (this_file != *file || mapping->path[0] != '/') {
        bool starts_image = mapping->path[0] == '/' || strcmp(mapping->path, "[vdso]") == 0;
        mapping->image = starts_image && readable && offset == 0 ? mapping->start : 0;
    }
    *file = this_file;
    return readable;
}

struct question {
    uintptr_t address;
    struct mapping *mapping;
    enum mapping_answer answer;
    mapping_visitor *visit; /* or NULL */
};

static enum mapping_answer search(int descriptor, const struct question *question)
{
    struct mapping *mapping = question->mapping;
    uint64_t file = 0;
    size_t held = 0;
    for (bool empty = true;; empty = false) {
        ssize_t count =
            file_read(descriptor, mapping->buffer + held, sizeof mapping->buffer - held);
        if (count <= 0)
            return count == 0 && held == 0 && !empty ? MAPPING_NONE : MAPPING_UNKNOWN;
        char *line = mapping->buffer;
        char *end = line + held + count;
        for (char *newline; (newline = memchr(line, '\n', end - line)); line = newline + 1) {
            *newline = '\0';
            if (!parse_line(line, mapping, &file))
                continue;
            if (question->visit)
                question->visit(mapping);
            else if (mapping->end > question->address)
                return MAPPING_FOUND;
        }
        held = end - line;
        memmove(mapping->buffer, line, held);
    }
}

static bool search_file(const char *path, struct question *question)
{
    int descriptor = file_open(path, O_RDONLY);
    if (descriptor < 0)
        return false;
    question->mapping->image = 0;
    question->answer = search(descriptor, question);
    file_close(descriptor);
    return true;
}

/* Under QEMU only the first file is the program's. It is empty once the main thread has ended. */
static bool ask_kernel(void *argument)
{
    struct question *question = argument;
    if (search_file("/proc/self/maps", question) && question->answer != MAPPING_UNKNOWN)
        return true;
    return search_file("/proc/thread-self/maps", question);
}

enum mapping_answer mapping_find(uintptr_t address, struct mapping *mapping)
{
    struct question question = {address, mapping, MAPPING_UNKNOWN, NULL};
    with_descriptor(ask_kernel, &question);
    return question.answer;
}

void mappings_visit(mapping_visitor *visit, struct mapping *mapping)
{
    with_descriptor(ask_kernel, &(struct question){0, mapping, MAPPING_UNKNOWN, visit});
}
