/* From code objects to names and lines in the record. Lock-free and safe in signal handlers. */
#ifndef ODDRANK_PYTHON_PLACES_H
#define ODDRANK_PYTHON_PLACES_H

#include "plugin/python/reader.h"
#include "plugin/record/format_python.h"

enum { PYTHON_TEXT_SIZE = 8192 };

struct python_place {
    record_ref function; /* texts; equal ones are mostly stored once */
    record_ref file;
    uint32_t line;
    uint32_t revision : 31;   /* see format_python.h */
    uint32_t is_prologue : 1; /* the frame is still being set up, and Python does not show it */
};

/* `offset` is the instruction's byte in the code, and `text` has PYTHON_TEXT_SIZE bytes to work in.
 * False if it is no code object, or the record has no room. */
bool python_place_in(struct python_reader *reader, uintptr_t code, int64_t offset, char *text,
                     struct python_place *place);

/* What stands for no code, such as RECORD_PYTHON_COLLECTOR. */
struct python_place python_place_named(const char *name);

static inline struct record_frame python_place_frame(struct python_place place, record_ref parent)
{
    return (struct record_frame){.kind = RECORD_FRAME_PYTHON,
                                 .parent = parent,
                                 .object = place.function,
                                 .call_class = place.revision,
                                 .address = record_python_address(place.file, place.line)};
}

#endif
