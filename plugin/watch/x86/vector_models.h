/* What each vector instruction does, of those on which jumps, masks and addresses commonly depend.
 */
#ifndef ODDRANK_WATCH_X86_VECTOR_MODELS_H
#define ODDRANK_WATCH_X86_VECTOR_MODELS_H

#include <Zydis/Mnemonic.h>
#include <stdint.h>

// clang-format off
enum operation {
    NONE,
    /* These have one source. */
    MOVE, MOVE_CLEARING, MOVE_SCALAR, MOVE_LOW, MOVE_HIGH, DUPLICATE, BROADCAST, SIGNS, TO_INTEGER,
    EXTRACT, EXTRACT_LANE, WIDEN, REALS_TO_INTEGERS, INTEGERS_TO_REALS, RESIZE_REALS,
    /* These have one, and need an immediate. */
    SHUFFLE_WORDS, SHUFFLE_PAIRS, SHIFT_LEFT, SHIFT_RIGHT, SHIFT_BYTES,
    /* These have two. */
    COMPARE, TEST, FROM_INTEGER, CONVERT, UNPACK_LOW, UNPACK_HIGH, HIGH_TO_LOW, SHUFFLE, INSERT_LANE,
    PERMUTE_LANES, SHUFFLE_LANES, INSERT, ALIGN, LOOK_UP, BLEND, BLEND_BY_SIGNS,
    AND, AND_NOT, OR, XOR, PLUS, MINUS, TIMES, EQUAL, GREATER, ORDER, MEETS, MISSES, LEAST, MOST,
    ADD, SUBTRACT, MULTIPLY, DIVIDE, SMALLER, LARGER, ADD_PAIRS, PREDICATE,
    /* These compute from one, and may take the rest of a lane from another. */
    ROOT, ROUND, ROUGH_INVERSE, ROUGH_INVERSE_ROOT,
    /* These have three. */
    FUSE_132, FUSE_213, FUSE_231,
};

enum { SCALAR = 1, NEGATES_PRODUCT = 2, NEGATES_ADDEND = 4, UNSIGNED = 8, BY_SIGNS = 16,
       ODD = 32, NEAREST = 64, FINER = 128 };
// clang-format on

struct model {
    uint8_t operation;
    uint8_t width; /* of an element */
    uint8_t form;
    uint8_t source_width; /* where the operation converts elements */
};

extern const struct model vector_models[ZYDIS_MNEMONIC_MAX_VALUE + 1];

#endif
