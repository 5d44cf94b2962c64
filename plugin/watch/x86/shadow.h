/* A private copy of the little memory that a look ahead touches. Safe in signal handlers. */
#ifndef ODDRANK_WATCH_X86_SHADOW_H
#define ODDRANK_WATCH_X86_SHADOW_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A look ahead that runs out of blocks ends early, which favours some accesses over others. */
enum { SHADOW_BLOCK_SIZE = 1024, SHADOW_BLOCKS = 96 };

/* Large: keep it off the stack. */
struct shadow {
    uint64_t generation; /* of the copy */
    size_t count;
    uint8_t recent[256]; /* a guess at each block's place */
    uintptr_t addresses[SHADOW_BLOCKS];
    bool has_unknown[SHADOW_BLOCKS];
    uint8_t bytes[SHADOW_BLOCKS][SHADOW_BLOCK_SIZE];
    uint8_t is_unknown[SHADOW_BLOCKS][SHADOW_BLOCK_SIZE];
};

/* For up to 64 bytes. The C library's memcpy, and the compiler's `rep`, take long to start. */
static inline void copy_briefly(void *to, const void *from, size_t size)
{
    size_t done = 0;
    for (; done + sizeof(uint64_t) <= size; done += sizeof(uint64_t)) {
        __builtin_memcpy((char *)to + done, (const char *)from + done, sizeof(uint64_t));
        __asm__("" : "+r"(done));
    }
    for (; done < size; done++) {
        ((char *)to)[done] = ((const char *)from)[done];
        __asm__("" : "+r"(done));
    }
}

/* SHADOW_FAILED: the memory is not readable, or the copy is full. */
enum shadow_answer { SHADOW_KNOWN, SHADOW_UNKNOWN, SHADOW_FAILED };

static inline void shadow_clear(struct shadow *shadow)
{
    shadow->generation++;
    shadow->count = 0;
}

enum shadow_answer shadow_read(struct shadow *shadow, uintptr_t address, void *bytes, size_t size);

/* Changes the copy alone. False as for SHADOW_FAILED. */
bool shadow_write(struct shadow *shadow, uintptr_t address, const void *bytes, size_t size,
                  bool is_known);

#endif
