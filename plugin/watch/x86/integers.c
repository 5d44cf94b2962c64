/* The integer instructions that compilers use. Flags that a manual leaves undefined are unknown. */
#include <Zydis/MetaInfo.h>

#include "plugin/watch/x86/machine.h"

#define IS(name) (instruction->mnemonic == ZYDIS_MNEMONIC_##name)

static uint32_t flags_of(uint64_t result, unsigned size)
{
    return (low_bytes(result, size) ? 0 : ZERO) | (sign_extended(result, size) < 0 ? SIGN : 0) |
           (__builtin_parity(result & 0xff) ? 0 : PARITY);
}

static bool is_with_itself(const struct operand *a, const struct operand *b)
{
    return a->type == OPERAND_GENERAL && b->type == OPERAND_GENERAL && a->base == b->base;
}

static void add(struct machine *machine, const struct instruction *instruction, bool subtracts)
{
    const struct operand *target = instruction->operands;
    const unsigned size = target->size, if_carry = 2;
    uint64_t a = machine_get(machine, target);
    uint64_t b =
        low_bytes(instruction->operand_count > 1 ? machine_get(machine, target + 1) : 1, size);
    if (IS(NEG))
        b = a, a = 0;
    else if (instruction->operand_count > 1 && subtracts && is_with_itself(target, target + 1))
        machine->is_tainted = false;
    bool carry = (IS(ADC) || IS(SBB)) && machine_condition(machine, if_carry);
    uint64_t result = low_bytes(subtracts ? a - b - carry : a + b + carry, size);
    carry = subtracts ? a < b || (carry && a == b) : result < a || (carry && result == a);
    bool overflows = sign_extended((subtracts ? a ^ b : ~(a ^ b)) & (a ^ result), size) < 0;
    machine_set_flags(machine, IS(INC) || IS(DEC) ? ALL_FLAGS & ~CARRY : ALL_FLAGS,
                      flags_of(result, size) | (carry ? CARRY : 0) | (overflows ? OVERFLOW : 0));
    if (target->is_written)
        machine_set(machine, target, result);
}

static void combine_bits(struct machine *machine, const struct instruction *instruction)
{
    const struct operand *target = instruction->operands, *source = target + IS(ANDN);
    uint64_t a = machine_get(machine, source), b = machine_get(machine, source + 1);
    if (IS(XOR) && is_with_itself(source, source + 1))
        machine->is_tainted = false;
    uint64_t result = IS(XOR) ? a ^ b : IS(OR) ? a | b : IS(ANDN) ? ~a & b : a & b;
    machine_set_flags(machine, ALL_FLAGS, flags_of(result, target->size));
    machine->unknown_flags |= IS(ANDN) ? PARITY : 0;
    if (target->is_written)
        machine_set(machine, target, result);
}

static void shift(struct machine *machine, const struct instruction *instruction)
{
    const bool sets_flags = instruction->traits & INSTRUCTION_SETS_FLAGS;
    const struct operand *target = instruction->operands, *source = target + !sets_flags;
    const unsigned size = target->size, bits = 8 * size;
    uint64_t value = machine_get(machine, source);
    unsigned count = machine_get(machine, source + 1) & (size == 8 ? 63 : 31);
    bool rotates = IS(ROL) || IS(ROR) || IS(RORX);
    unsigned left = (IS(ROL) ? count : bits - count % bits) % bits;
    uint64_t result = rotates               ? value << left | (left ? value >> (bits - left) : 0)
                      : IS(SHL) || IS(SHLX) ? value << count
                      : IS(SHR) || IS(SHRX) ? value >> count
                                            : (uint64_t)(sign_extended(value, size) >> count);
    if (sets_flags && (count || machine->is_tainted)) {
        bool has_carry = !rotates && count && count < bits;
        bool carry = has_carry && value >> (IS(SHL) ? bits - count : count - 1) & 1;
        if (!rotates)
            machine_set_flags(machine, ALL_FLAGS, flags_of(result, size) | carry);
        machine->unknown_flags |= OVERFLOW | (has_carry ? 0 : CARRY);
    }
    machine_set(machine, target, result);
}

/* With one visible operand, rax and rdx follow it. */
static void multiply(struct machine *machine, const struct instruction *instruction)
{
    const struct operand *operands = instruction->operands;
    const unsigned size = operands->size;
    const bool is_wide = !operands->is_written;
    const struct operand *factors = operands + (!is_wide && instruction->operand_count == 3);
    uint64_t a = machine_get(machine, factors), b = machine_get(machine, factors + 1);
    __uint128_t product =
        IS(MUL) ? (__uint128_t)a * b
                : (__uint128_t)((__int128_t)sign_extended(a, size) * sign_extended(b, size));
    machine_set(machine, operands + is_wide, (uint64_t)product);
    if (is_wide)
        machine_set(machine, operands + 2, (uint64_t)(product >> 8 * size));
    bool fits = IS(MUL) ? product >> 8 * size == 0
                        : (__int128_t)product == sign_extended((uint64_t)product, size);
    machine->unknown_flags = ALL_FLAGS;
    machine_set_flags(machine, CARRY | OVERFLOW, fits ? 0 : CARRY | OVERFLOW);
}

static void divide(struct machine *machine, const struct instruction *instruction)
{
    const struct operand *operands = instruction->operands;
    const unsigned size = operands->size;
    uint64_t divisor = machine_get(machine, operands), low = machine_get(machine, operands + 1);
    uint64_t high = machine_get(machine, operands + 2), quotient = 0, remainder = 0;
    int64_t a = sign_extended(low, size), b = sign_extended(divisor, size);
    if (IS(DIV) && divisor && !high)
        quotient = low / divisor, remainder = low % divisor;
    else if (IS(IDIV) && b && b != -1 && sign_extended(high, size) == a >> 63)
        quotient = (uint64_t)(a / b), remainder = (uint64_t)(a % b);
    else
        machine->is_tainted = true;
    machine_set(machine, operands + 1, quotient);
    machine_set(machine, operands + 2, remainder);
    machine->unknown_flags = ALL_FLAGS;
}

static void count_bits(struct machine *machine, const struct instruction *instruction)
{
    const struct operand *target = instruction->operands;
    const unsigned bits = 8U * target->size;
    uint64_t value = machine_get(machine, target + 1);
    unsigned highest = value ? 63 - (unsigned)__builtin_clzll(value) : 0;
    unsigned result = IS(POPCNT)  ? (unsigned)__builtin_popcountll(value)
                      : !value    ? bits
                      : IS(BSR)   ? highest
                      : IS(LZCNT) ? bits - 1 - highest
                                  : (unsigned)__builtin_ctzll(value);
    bool searches = IS(BSF) || IS(BSR);
    machine->unknown_flags = ALL_FLAGS;
    machine_set_flags(machine, ZERO, (searches ? value : result) ? 0 : ZERO);
    machine->is_tainted |= searches && !value;
    machine_set(machine, target, result);
}

static bool test_bit(struct machine *machine, const struct operand *operands)
{
    /* A register's bit number reaches beyond the operand. */
    if (operands[0].type == OPERAND_MEMORY && operands[1].type != OPERAND_IMMEDIATE)
        machine->is_stuck = true;
    uint64_t value = machine_get(machine, operands);
    machine_set_flags(machine, CARRY,
                      value >> machine_get(machine, operands + 1) % (8U * operands->size) & 1);
    machine->unknown_flags |= OVERFLOW | SIGN | PARITY;
    return true;
}

static bool run_conditional(struct machine *machine, const struct instruction *instruction)
{
    const struct operand *target = instruction->operands;
    if (instruction->category == ZYDIS_CATEGORY_SETCC) {
        machine_set(machine, target, machine_condition(machine, instruction->condition));
    } else if (instruction->category == ZYDIS_CATEGORY_CMOV) {
        uint64_t value = machine_get(machine, target + 1);
        bool moves = machine_condition(machine, instruction->condition);
        machine_set(machine, target, moves ? value : machine_get(machine, target));
    } else {
        return false;
    }
    return true;
}

bool integers_run(struct machine *machine, const struct instruction *instruction)
{
    const struct operand *target = instruction->operands, *source = target + 1;
    uint64_t value;
#define CASE(name) case ZYDIS_MNEMONIC_##name:
    // clang-format off
    switch (instruction->mnemonic) {
    CASE(NOP)
        return true;
    CASE(MOV) CASE(MOVZX) CASE(LEA) CASE(MOVNTI)
        value = machine_get(machine, source);
        break;
    CASE(MOVSX) CASE(MOVSXD) CASE(CBW) CASE(CWDE) CASE(CDQE)
        value = (uint64_t)sign_extended(machine_get(machine, source), source->size);
        break;
    CASE(CWD) CASE(CDQ) CASE(CQO)
        value = (uint64_t)(sign_extended(machine_get(machine, source), source->size) >> 63);
        break;
    CASE(NOT)
        value = ~machine_get(machine, target);
        break;
    CASE(BSWAP)
        value = __builtin_bswap64(machine_get(machine, target)) >> (64 - 8 * target->size);
        break;
    CASE(XCHG)
        value = machine_get(machine, source);
        machine_set(machine, source, machine_get(machine, target));
        break;
    CASE(ADD) CASE(ADC) CASE(INC)
        return add(machine, instruction, false), true;
    CASE(SUB) CASE(SBB) CASE(DEC) CASE(CMP) CASE(NEG)
        return add(machine, instruction, true), true;
    CASE(AND) CASE(OR) CASE(XOR) CASE(TEST) CASE(ANDN)
        return combine_bits(machine, instruction), true;
    CASE(SHL) CASE(SHR) CASE(SAR) CASE(ROL) CASE(ROR) CASE(SHLX) CASE(SHRX) CASE(SARX) CASE(RORX)
        return shift(machine, instruction), true;
    CASE(MUL) CASE(IMUL)
        return target->size > 1 && (multiply(machine, instruction), true);
    CASE(DIV) CASE(IDIV)
        return target->size > 1 && (divide(machine, instruction), true);
    CASE(BSF) CASE(BSR) CASE(TZCNT) CASE(LZCNT) CASE(POPCNT)
        return count_bits(machine, instruction), true;
    CASE(BT)
        return test_bit(machine, target);
    default:
        return run_conditional(machine, instruction);
    }
    // clang-format on
    machine_set(machine, target, value);
    return true;
}
