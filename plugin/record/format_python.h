/* Frames of the kind RECORD_FRAME_PYTHON. Part of the record format: see format.h. */
#ifndef ODDRANK_RECORD_FORMAT_PYTHON_H
#define ODDRANK_RECORD_FORMAT_PYTHON_H

#include "plugin/record/format.h"

/* Frames with no file that stand for the interpreter's own work. */
#define RECORD_PYTHON_COLLECTOR "[garbage collector]"
#define RECORD_PYTHON_EXIT "[interpreter exit]"

/* A frame's call_class is the revision of its function: a hash of where its lines are.
 * Its address holds its file, which is a text or 0, and its line. */
static inline uint64_t record_python_address(record_ref file, uint32_t line)
{
    return (uint64_t)file << 32 | line;
}

static inline record_ref record_python_file(uint64_t address)
{
    return (record_ref)(address >> 32);
}

static inline uint32_t record_python_line(uint64_t address)
{
    return (uint32_t)address;
}

#endif
