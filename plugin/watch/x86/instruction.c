#include "config.h"

#include "plugin/watch/x86/instruction.h"

#include <Zydis/Zydis.h>
#include <dlfcn.h>
#include <string.h>

#include "plugin/support/basics.h"
#include "plugin/support/private_library.h"

enum { WAYMARK_GAP = 128 };

static struct {
    ZydisDecoder decoder;
    __typeof__(ZydisDecoderDecodeFull) *decode;
    __typeof__(ZydisDecoderDecodeInstruction) *decode_briefly;
} zydis;

const char *instructions_start(void)
{
    void *library = private_library_open(ZYDIS_LIBRARY, 0);
#define FIND(function) ((__typeof__(&(function)))dlsym(library, #function))
    if (!library || !(zydis.decode = FIND(ZydisDecoderDecodeFull)) ||
        !(zydis.decode_briefly = FIND(ZydisDecoderDecodeInstruction)))
        return dlerror();
    FIND(ZydisDecoderInit)(&zydis.decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    return NULL;
}

static struct operand from_register(ZydisRegister name)
{
    static const struct {
        ZydisRegister first;
        uint8_t count, type, first_number;
    } files[] = {
        {ZYDIS_REGISTER_RAX, 16, OPERAND_GENERAL, 0}, {ZYDIS_REGISTER_EAX, 16, OPERAND_GENERAL, 0},
        {ZYDIS_REGISTER_AX, 16, OPERAND_GENERAL, 0},  {ZYDIS_REGISTER_AL, 4, OPERAND_GENERAL, 0},
        {ZYDIS_REGISTER_AH, 4, OPERAND_HIGH_BYTE, 0}, {ZYDIS_REGISTER_SPL, 12, OPERAND_GENERAL, 4},
        {ZYDIS_REGISTER_XMM0, 32, OPERAND_VECTOR, 0}, {ZYDIS_REGISTER_YMM0, 32, OPERAND_VECTOR, 0},
        {ZYDIS_REGISTER_ZMM0, 32, OPERAND_VECTOR, 0}, {ZYDIS_REGISTER_K0, 8, OPERAND_MASK, 0}};
    for (size_t i = 0; i < COUNT_OF(files); i++)
        if (name >= files[i].first && name < files[i].first + files[i].count)
            return (struct operand){.type = files[i].type,
                                    .base =
                                        (uint8_t)(name - files[i].first + files[i].first_number)};
    return (struct operand){.type = OPERAND_OTHER, .base = NO_REGISTER};
}

static struct operand from_memory(struct instruction *instruction, const ZydisDecodedOperandMem *at)
{
    if (at->segment == ZYDIS_REGISTER_GS)
        instruction->traits |= INSTRUCTION_IS_IRREGULAR;
    uintptr_t origin =
        at->base == ZYDIS_REGISTER_RIP ? instruction->address + instruction->length : 0;
    return (struct operand){
        .type = at->type == ZYDIS_MEMOP_TYPE_AGEN ? OPERAND_ADDRESS : OPERAND_MEMORY,
        .base = from_register(at->base).base,
        .index = at->type == ZYDIS_MEMOP_TYPE_VSIB ? NO_REGISTER : from_register(at->index).base,
        .scale = at->scale,
        .is_thread_local = at->segment == ZYDIS_REGISTER_FS,
        .value = (int64_t)(origin + (uint64_t)at->disp.value)};
}

static void add_operand(struct instruction *instruction, const ZydisDecodedOperand *given)
{
    struct operand operand = {.type = OPERAND_IMMEDIATE, .value = given->imm.value.s};
    if (given->type == ZYDIS_OPERAND_TYPE_REGISTER)
        operand = from_register(given->reg.value);
    else if (given->type == ZYDIS_OPERAND_TYPE_MEMORY)
        operand = from_memory(instruction, &given->mem);
    else if (given->imm.is_relative)
        operand.value += (int64_t)(instruction->address + instruction->length);
    operand.size = (uint8_t)MINIMUM(given->size / 8, OPERAND_SIZE_LIMIT);
    operand.is_read = given->actions & ZYDIS_OPERAND_ACTION_MASK_READ;
    operand.is_written = given->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE;
    if (given->size / 8 > OPERAND_SIZE_LIMIT)
        instruction->traits |= INSTRUCTION_IS_IRREGULAR;
    if (given->element_type == ZYDIS_ELEMENT_TYPE_FLOAT32 ||
        given->element_type == ZYDIS_ELEMENT_TYPE_FLOAT64)
        instruction->float_size = (uint8_t)(given->element_size / 8);
    else if (operand.type == OPERAND_MEMORY)
        instruction->float_size = 0;
    if (instruction->operand_count < OPERAND_LIMIT)
        instruction->operands[instruction->operand_count++] = operand;
    else
        instruction->traits |= INSTRUCTION_IS_OPAQUE;
}

static unsigned traits_of_category(ZydisInstructionCategory category)
{
    switch (category) {
    case ZYDIS_CATEGORY_CALL:
    case ZYDIS_CATEGORY_RET:
    case ZYDIS_CATEGORY_PUSH:
    case ZYDIS_CATEGORY_POP:
        return INSTRUCTION_USES_STACK;
    case ZYDIS_CATEGORY_STRINGOP:
        return INSTRUCTION_IS_STRING;
    case ZYDIS_CATEGORY_XSAVE:
    case ZYDIS_CATEGORY_XSAVEOPT:
    case ZYDIS_CATEGORY_AMX_TILE:
        return INSTRUCTION_IS_IRREGULAR;
    case ZYDIS_CATEGORY_INTERRUPT:
    case ZYDIS_CATEGORY_SYSCALL:
    case ZYDIS_CATEGORY_SYSTEM:
    case ZYDIS_CATEGORY_SEMAPHORE:
    case ZYDIS_CATEGORY_IO:
    case ZYDIS_CATEGORY_IOSTRINGOP:
    case ZYDIS_CATEGORY_RDWRFSGS:
    case ZYDIS_CATEGORY_WAITPKG:
        return INSTRUCTION_IS_OPAQUE;
    default:
        return 0;
    }
}

static unsigned traits_of(const ZydisDecodedInstruction *given)
{
    unsigned traits = traits_of_category(given->meta.category);
    switch (given->mnemonic) {
    case ZYDIS_MNEMONIC_LEAVE:
        return INSTRUCTION_USES_STACK;
    case ZYDIS_MNEMONIC_PAUSE:
    case ZYDIS_MNEMONIC_UD2:
    case ZYDIS_MNEMONIC_ENTER:
    case ZYDIS_MNEMONIC_LDMXCSR:
    case ZYDIS_MNEMONIC_VLDMXCSR:
    case ZYDIS_MNEMONIC_VZEROALL:
        return INSTRUCTION_IS_OPAQUE;
    case ZYDIS_MNEMONIC_XLAT:
    case ZYDIS_MNEMONIC_MASKMOVDQU:
    case ZYDIS_MNEMONIC_VMASKMOVDQU:
        return INSTRUCTION_IS_IRREGULAR;
    default:
        break;
    }
    if (given->attributes & ZYDIS_ATTRIB_HAS_LOCK ||
        given->meta.branch_type == ZYDIS_BRANCH_TYPE_FAR)
        traits |= INSTRUCTION_IS_OPAQUE;
    if (given->address_width != 64)
        traits |= INSTRUCTION_IS_IRREGULAR;
    if (given->attributes & (ZYDIS_ATTRIB_HAS_REP | ZYDIS_ATTRIB_HAS_REPE | ZYDIS_ATTRIB_HAS_REPNE))
        traits |= INSTRUCTION_REPEATS;
    if (given->encoding == ZYDIS_INSTRUCTION_ENCODING_VEX)
        traits |= INSTRUCTION_IS_VEX;
    if (given->encoding == ZYDIS_INSTRUCTION_ENCODING_EVEX)
        traits |= INSTRUCTION_IS_EVEX;
    return traits;
}

/* Hints name memory without touching it. */
static bool is_hint(const ZydisDecodedInstruction *given)
{
    ZydisInstructionCategory category = given->meta.category;
    return category == ZYDIS_CATEGORY_NOP || category == ZYDIS_CATEGORY_WIDENOP ||
           category == ZYDIS_CATEGORY_PREFETCH || category == ZYDIS_CATEGORY_CLFLUSHOPT ||
           category == ZYDIS_CATEGORY_CLWB || given->mnemonic == ZYDIS_MNEMONIC_CLFLUSH ||
           given->mnemonic == ZYDIS_MNEMONIC_ENDBR64;
}

static bool is_masked_move(ZydisMnemonic mnemonic)
{
    return mnemonic == ZYDIS_MNEMONIC_VMASKMOVPD || mnemonic == ZYDIS_MNEMONIC_VMASKMOVPS ||
           mnemonic == ZYDIS_MNEMONIC_VPMASKMOVD || mnemonic == ZYDIS_MNEMONIC_VPMASKMOVQ;
}

/* Shuffles and their like read all of their source, so that no mask keeps them from faulting. */
static bool reads_whole_source(const ZydisDecodedInstruction *given)
{
    // clang-format off
    switch (given->meta.exception_class) {
    case ZYDIS_EXCEPTION_CLASS_E1NF: case ZYDIS_EXCEPTION_CLASS_E2NF: case ZYDIS_EXCEPTION_CLASS_E3NF:
    case ZYDIS_EXCEPTION_CLASS_E4NF: case ZYDIS_EXCEPTION_CLASS_E5NF: case ZYDIS_EXCEPTION_CLASS_E6NF:
    case ZYDIS_EXCEPTION_CLASS_E9NF: case ZYDIS_EXCEPTION_CLASS_E10NF: case ZYDIS_EXCEPTION_CLASS_E11NF:
        return true;
    default:
        return false;
    }
    // clang-format on
}

static struct lanes lanes_of(const ZydisDecodedInstruction *given,
                             const ZydisDecodedOperand *operands)
{
    struct lanes lanes = {.clears = given->avx.mask.mode == ZYDIS_MASK_MODE_ZEROING,
                          .broadcasts =
                              given->avx.broadcast.mode && !given->avx.broadcast.is_static,
                          .rounds = given->avx.rounding.mode != ZYDIS_ROUNDING_MODE_INVALID,
                          .is_packed = given->meta.category == ZYDIS_CATEGORY_COMPRESS ||
                                       given->meta.category == ZYDIS_CATEGORY_EXPAND};
    const bool gathers = given->meta.category == ZYDIS_CATEGORY_AVX2GATHER;
    if (given->avx.mask.reg > ZYDIS_REGISTER_K0) {
        lanes.masking = MASKED_BY_BITS;
        lanes.mask = from_register(given->avx.mask.reg).base;
    } else if (gathers || is_masked_move(given->mnemonic)) {
        lanes.masking = MASKED_BY_SIGNS;
        lanes.mask = from_register(operands[1 + gathers].reg.value).base;
        lanes.clears = !gathers;
    }
    return lanes;
}

static void describe_lanes(struct lanes *lanes, const ZydisDecodedInstruction *given,
                           const ZydisDecodedOperand *target, const ZydisDecodedOperand *memory)
{
    if (lanes->masking == UNMASKED || !memory->element_count || memory->element_size < 8 ||
        (memory != target && reads_whole_source(given)))
        return;
    const unsigned vector_size = given->avx.vector_length / 8U, size = memory->size / 8U;
    const bool is_to_vector = target->type == ZYDIS_OPERAND_TYPE_REGISTER &&
                              from_register(target->reg.value).type == OPERAND_VECTOR;
    lanes->size = (uint8_t)(memory->element_size / 8);
    if (memory->mem.type == ZYDIS_MEMOP_TYPE_VSIB) {
        lanes->index_size = given->opcode & 1 ? 8 : 4;
        lanes->indices = from_register(memory->mem.index).base;
        lanes->count = (uint8_t)(vector_size / MAXIMUM(lanes->size, lanes->index_size));
    } else if (given->avx.broadcast.mode) {
        lanes->count = (uint8_t)(is_to_vector ? target->element_count : vector_size / lanes->size);
    } else {
        /* A dot product takes several elements for each lane. */
        lanes->count =
            (uint8_t)(is_to_vector ? MINIMUM(memory->element_count, target->element_count)
                                   : memory->element_count);
        lanes->size = (uint8_t)(size / lanes->count);
    }
}

static void add_operands(struct instruction *instruction, const ZydisDecodedInstruction *given,
                         const ZydisDecodedOperand *operands)
{
    size_t count = instruction->traits & INSTRUCTION_USES_STACK ? given->operand_count_visible
                                                                : given->operand_count;
    for (const ZydisDecodedOperand *operand = operands; operand < operands + count; operand++) {
        ZydisRegister name =
            operand->type == ZYDIS_OPERAND_TYPE_REGISTER ? operand->reg.value : ZYDIS_REGISTER_NONE;
        if (name >= ZYDIS_REGISTER_FLAGS && name <= ZYDIS_REGISTER_RFLAGS) {
            if (operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE)
                instruction->traits |= INSTRUCTION_SETS_FLAGS;
        } else if (name != ZYDIS_REGISTER_RIP && operand->encoding != ZYDIS_OPERAND_ENCODING_MASK) {
            add_operand(instruction, operand);
        }
        if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY)
            describe_lanes(&instruction->lanes, given, operands, operand);
        /* An exchange with memory is locked without a prefix. */
        if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY && given->mnemonic == ZYDIS_MNEMONIC_XCHG)
            instruction->traits |= INSTRUCTION_IS_OPAQUE;
    }
}

/* How many could be read: code may end just before a page that is not mapped. */
static size_t fetch(struct shadow *memory, uintptr_t address, uint8_t *bytes)
{
    size_t size = INSTRUCTION_LENGTH_LIMIT;
    if (shadow_read(memory, address, bytes, size) == SHADOW_KNOWN)
        return size;
    size = MINIMUM(size, SHADOW_BLOCK_SIZE - address % SHADOW_BLOCK_SIZE);
    return shadow_read(memory, address, bytes, size) == SHADOW_KNOWN ? size : 0;
}

const struct instruction *instruction_at(struct instructions *cache, struct shadow *memory,
                                         uintptr_t address)
{
    struct instruction *instruction = &cache->decoded[address / 2 % COUNT_OF(cache->decoded)];
    if (instruction->address == address && instruction->generation == memory->generation)
        return instruction;
    uint8_t bytes[INSTRUCTION_LENGTH_LIMIT];
    size_t size = fetch(memory, address, bytes);
    /* Code may have been unloaded or generated anew. */
    if (size && instruction->address == address && instruction->length <= size &&
        memcmp(instruction->bytes, bytes, instruction->length) == 0) {
        instruction->generation = memory->generation;
        return instruction;
    }
    ZydisDecodedInstruction given;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
    if (!size || ZYAN_FAILED(zydis.decode(&zydis.decoder, bytes, size, &given, operands)))
        return NULL;
    *instruction = (struct instruction){.address = address,
                                        .generation = memory->generation,
                                        .length = given.length,
                                        .mnemonic = ZYDIS_MNEMONIC_NOP,
                                        .category = given.meta.category,
                                        .condition = given.opcode & 15U};
    memcpy(instruction->bytes, bytes, given.length);
    if (!is_hint(&given)) {
        instruction->mnemonic = given.mnemonic;
        instruction->traits = (uint8_t)traits_of(&given);
        instruction->lanes = lanes_of(&given, operands);
        add_operands(instruction, &given, operands);
    }
    return instruction;
}

static struct waymark *waymark_near(struct instructions *cache, uintptr_t address)
{
    return &cache->waymarks[address / WAYMARK_GAP % COUNT_OF(cache->waymarks)];
}

/* The last instruction before `end` that decoding from `boundary` is known to pass. */
static uintptr_t last_waymark(struct instructions *cache, uintptr_t end, uintptr_t boundary)
{
    for (uintptr_t near = end; near > boundary; near -= MINIMUM(near, WAYMARK_GAP)) {
        const struct waymark *mark = waymark_near(cache, near);
        if (mark->boundary == boundary && mark->start < end)
            return mark->start;
    }
    return boundary;
}

/* 0 if no instruction ends at `end`. */
static uintptr_t decode_up_to(struct instructions *cache, struct shadow *memory, uintptr_t end,
                              uintptr_t boundary)
{
    for (uintptr_t start = last_waymark(cache, end, boundary);;) {
        uint8_t bytes[INSTRUCTION_LENGTH_LIMIT];
        ZydisDecodedInstruction given;
        size_t size = fetch(memory, start, bytes);
        if (!size || ZYAN_FAILED(zydis.decode_briefly(&zydis.decoder, NULL, bytes, size, &given)))
            return 0;
        if (start + given.length >= end)
            return start + given.length == end ? start : 0;
        start += given.length;
        if (start % WAYMARK_GAP < given.length)
            *waymark_near(cache, start) = (struct waymark){boundary, start};
    }
}

const struct instruction *instruction_before(struct instructions *cache, struct shadow *memory,
                                             uintptr_t end, uintptr_t boundary)
{
    struct boundary *known = &cache->boundaries[hash_add(0, end) % COUNT_OF(cache->boundaries)];
    if (known->end != end)
        *known = (struct boundary){end, decode_up_to(cache, memory, end, boundary)};
    const struct instruction *found =
        known->start ? instruction_at(cache, memory, known->start) : NULL;
    if (found && found->address + found->length == end)
        return found;
    known->end = 0;
    return NULL;
}

bool instruction_moves_anything(const struct instruction *instruction)
{
#define BOTH(name)                                                                                 \
    case ZYDIS_MNEMONIC_##name:                                                                    \
    case ZYDIS_MNEMONIC_V##name:
    switch (instruction->mnemonic) {
        // clang-format off
    BOTH(MOVUPS) BOTH(MOVAPS) BOTH(MOVLPS) BOTH(MOVHPS) BOTH(MOVNTPS) BOTH(MOVLHPS) BOTH(MOVHLPS)
    BOTH(XORPS) BOTH(ANDPS) BOTH(ORPS) BOTH(SHUFPS)
            // clang-format on
            case ZYDIS_MNEMONIC_VEXTRACTF128 : case ZYDIS_MNEMONIC_VINSERTF128 : return true;
    default:
        return false;
    }
}
