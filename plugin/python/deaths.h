/* Tells a code object from an earlier one at the same address. Its names and lines may well have
 * their addresses again too, and comparing their bytes would cost more than all the rest of a call.
 * So the recorder stands in front of the function that frees code objects, and counts. */
#ifndef ODDRANK_PYTHON_DEATHS_H
#define ODDRANK_PYTHON_DEATHS_H

#include "plugin/support/basics.h"

enum { PYTHON_DEATH_COUNTERS = 4096 };

extern uint32_t python_deaths[PYTHON_DEATH_COUNTERS];

typedef void python_dealloc(void *object);

/* `slot` is PyCode_Type's tp_dealloc. */
void python_deaths_watch(python_dealloc **slot);

/* Addresses share counters, which only costs a second look at one that has lived on. */
static inline uint32_t *python_deaths_at(uintptr_t code)
{
    return &python_deaths[code / 16 % PYTHON_DEATH_COUNTERS];
}

/* The same as long as the instruction is of the same code object. */
static inline uint64_t python_instruction_key(uintptr_t code, uint64_t instruction)
{
    uint64_t life = code + ((uint64_t)LOAD(*python_deaths_at(code)) << 32);
    return life * UINT64_C(0xd6e8feb86659fd93) + instruction;
}

#endif
