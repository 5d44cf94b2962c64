/* The instructions on AVX-512's mask registers. */
#include "plugin/watch/x86/machine.h"

// clang-format off
enum operation { NONE, MOVE, NOT, AND, AND_NOT, OR, XOR, XNOR, PLUS, LEFT, RIGHT, JOIN, TEST, OR_TEST };

static const struct model {
    uint8_t operation;
    uint8_t size;
} models[ZYDIS_MNEMONIC_MAX_VALUE + 1] = {
#define ONE(name, ...) [ZYDIS_MNEMONIC_K##name] = {__VA_ARGS__},
#define ALL(name, operation) ONE(name##B, operation, 1) ONE(name##W, operation, 2) ONE(name##D, operation, 4) ONE(name##Q, operation, 8)
    ALL(MOV, MOVE) ALL(NOT, NOT) ALL(AND, AND) ALL(ANDN, AND_NOT) ALL(OR, OR) ALL(XOR, XOR)
    ALL(XNOR, XNOR) ALL(ADD, PLUS) ALL(SHIFTL, LEFT) ALL(SHIFTR, RIGHT) ALL(TEST, TEST)
    ALL(ORTEST, OR_TEST) ONE(UNPCKBW, JOIN, 2) ONE(UNPCKWD, JOIN, 4) ONE(UNPCKDQ, JOIN, 8)
};

static uint64_t result_of(struct model model, uint64_t a, uint64_t b)
{
    const unsigned bits = 8U * model.size;
    switch (model.operation) {
    case NOT: return ~b;
    case AND: return a & b;
    case AND_NOT: return ~a & b;
    case OR: return a | b;
    case XOR: return a ^ b;
    case XNOR: return ~(a ^ b);
    case PLUS: return a + b;
    case LEFT: return b < bits ? a << b : 0;
    case RIGHT: return b < bits ? a >> b : 0;
    case JOIN: return a << bits / 2 | low_bits(b, bits / 2);
    default: return b;
    }
}
// clang-format on

bool masks_run(struct machine *machine, const struct instruction *instruction)
{
    const struct model model = models[instruction->mnemonic];
    if (model.operation == NONE)
        return false;
    const struct operand *right = &instruction->operands[instruction->operand_count - 1];
    const struct operand *left = model.operation > NOT ? right - 1 : NULL;
    uint64_t a = left ? low_bytes(machine_get(machine, left), model.size) : 0;
    uint64_t b = low_bytes(machine_get(machine, right), model.size);
    if ((model.operation == XOR || model.operation == XNOR) && left->base == right->base)
        machine->is_tainted = false;
    if (model.operation == TEST)
        machine_set_flags(machine, ALL_FLAGS, (a & b ? 0 : ZERO) | (~a & b ? 0 : CARRY));
    else if (model.operation == OR_TEST)
        machine_set_flags(machine, ALL_FLAGS,
                          (a | b ? 0 : ZERO) | (low_bytes(~(a | b), model.size) ? 0 : CARRY));
    else
        machine_set(machine, instruction->operands, low_bytes(result_of(model, a, b), model.size));
    return true;
}
