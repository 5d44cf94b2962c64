/* Runs SSE, AVX and AVX-512 instructions by their models. */
#include <float.h>
#include <immintrin.h>
#include <string.h>

#include "plugin/support/basics.h"
#include "plugin/watch/x86/lanes.h"
#include "plugin/watch/x86/vector_models.h"

struct work {
    struct machine *machine;
    struct model model;
    const struct operand *target;
    const struct operand *left; /* the target again, if the instruction has no other */
    const struct operand *right;
    const struct operand *chooser; /* whose signs pick between the two */
    unsigned immediate;
    unsigned size; /* of the result */
    union vector a, b, signs, result;
};

static uint64_t element(const union vector *vector, size_t index, size_t width)
{
    uint64_t bits;
    memcpy(&bits, vector->u8 + index * width, sizeof bits);
    return low_bytes(bits, (unsigned)width);
}

/* Fill a result from its start: this spills over into what follows. */
static void set_element(union vector *vector, size_t index, size_t width, uint64_t bits)
{
    memcpy(vector->u8 + index * width, &bits, sizeof bits);
}

/* A double holds a float exactly, and rounding twice does no harm in these operations. */
static double real(const union vector *vector, size_t index, size_t width)
{
    return width == sizeof(float) ? vector->f32[index] : vector->f64[index];
}

static void set_real(struct work *work, size_t index, double value)
{
    /* Which NaN comes out depends on the order of the operands. */
    work->machine->is_tainted |= value != value || !work->machine->has_usual_rounding;
    if (work->machine->flushes_to_zero && value != 0)
        work->machine->is_tainted |=
            __builtin_fabs(value) < (work->model.width == sizeof(float) ? FLT_MIN : DBL_MIN);
    if (work->model.width == sizeof(float))
        work->result.f32[index] = (float)value;
    else
        work->result.f64[index] = value;
}

static void read_part(struct work *work, const struct operand *operand, unsigned size,
                      union vector *value)
{
    struct operand part = *operand;
    if (part.type == OPERAND_VECTOR)
        part.size = (uint8_t)size;
    machine_read(work->machine, &part, value);
    if (part.type == OPERAND_MEMORY && work->machine->instruction->lanes.broadcasts)
        for (size_t i = part.size; i < VECTOR_SIZE; i++)
            value->u8[i] = value->u8[i - part.size];
}

static uint64_t signs_of(const union vector *vector, size_t size, size_t width)
{
    uint64_t signs = 0;
    for (size_t i = 0; i < size / width; i++)
        signs |= (uint64_t)(vector->u8[(i + 1) * width - 1] >> 7) << i;
    return signs;
}

/* Gives the lanes that are masked off what they keep. Returns those of their bytes that are
 * unknown. */
static uint64_t apply_mask(struct work *work)
{
    struct machine *machine = work->machine;
    const struct lanes *lanes = &machine->instruction->lanes;
    if (lanes->masking == UNMASKED)
        return 0;
    uint64_t mask = lanes_mask(machine, lanes), kept = 0;
    for (size_t i = 0; i < work->size; i++) {
        if (mask >> i / work->model.width & 1)
            continue;
        work->result.u8[i] = lanes->clears ? 0 : machine->vectors[work->target->base][i];
        kept |= (uint64_t)!lanes->clears << i;
    }
    return kept & machine->unknown_vectors[work->target->base];
}

/* A scalar result leaves the rest of its lane as in `rest`. */
static void write_result(struct work *work, const struct operand *rest)
{
    struct machine *machine = work->machine;
    struct operand target = *work->target;
    if (target.type == OPERAND_MASK) {
        uint64_t signs = signs_of(&work->result, work->size, work->model.width);
        machine_set(machine, &target, signs & lanes_mask(machine, &machine->instruction->lanes));
        return;
    }
    if (target.type != OPERAND_VECTOR) {
        machine_write(machine, &target, &work->result);
        return;
    }
    const uint64_t unknown = apply_mask(work);
    target.size = (uint8_t)work->size;
    if (machine->instruction->traits & (INSTRUCTION_IS_VEX | INSTRUCTION_IS_EVEX)) {
        uint8_t *bytes = machine->vectors[target.base];
        memset(bytes + LANE_SIZE, 0, VECTOR_SIZE - LANE_SIZE);
        if (rest)
            memmove(bytes, machine->vectors[rest->base], LANE_SIZE);
        else
            memset(bytes, 0, LANE_SIZE);
        machine->unknown_vectors[target.base] =
            rest ? (uint16_t)machine->unknown_vectors[rest->base] : 0;
    }
    machine_write(machine, &target, &work->result);
    machine->unknown_vectors[target.base] |= unknown;
}

static void move_part(struct work *work)
{
    const enum operation operation = work->model.operation;
    const bool is_store = work->target->type == OPERAND_MEMORY;
    read_part(work, work->right, operation == MOVE_HIGH ? LANE_SIZE : work->model.width, &work->b);
    work->result.u64[0] = element(&work->b, operation == MOVE_HIGH && is_store, work->model.width);
    bool merges = operation == MOVE_LOW ||
                  (operation == MOVE_SCALAR && !is_store && work->right->type == OPERAND_VECTOR);
    if (operation == MOVE_HIGH && !is_store) {
        work->result.u64[1] = work->result.u64[0];
        read_part(work, work->left, sizeof(uint64_t), &work->a);
        work->result.u64[0] = work->a.u64[0];
    }
    work->size = merges ? work->model.width : LANE_SIZE;
    write_result(work, merges ? work->left : NULL);
}

static void to_integer(struct work *work)
{
    read_part(work, work->right, work->model.width, &work->b);
    double value = real(&work->b, 0, work->model.width);
    bool fits = __builtin_fabs(value) < (work->target->size == 8 ? 0x1p63 : 0x1p31);
    work->machine->is_tainted |= !fits;
    machine_set(work->machine, work->target, fits ? (uint64_t)(int64_t)value : 0);
}

static unsigned source_size(const struct work *work)
{
    // clang-format off
    switch (work->model.operation) {
    case BROADCAST: return work->model.width;
    case SIGNS: return work->right->size;
    case EXTRACT: return LANE_SIZE;
    /* Zydis gives some of these sources the size of the result. */
    case EXTRACT_LANE: return MAXIMUM(work->right->size, 2 * work->size);
    default: return work->size;
    }
    // clang-format on
}

static uint64_t one_source_result(const struct work *work, size_t index)
{
    const size_t width = work->model.width;
    const unsigned choice = work->immediate;
    const union vector *b = &work->b;
    // clang-format off
    switch (work->model.operation) {
    case DUPLICATE: return element(b, index / 2 * 2 + !!(work->model.form & ODD), width);
    case EXTRACT: return element(b, choice % (LANE_SIZE / width), width);
    case SHUFFLE_PAIRS: return element(b, index / 2 * 2 + (choice >> index) % 2, width);
    case SHIFT_BYTES: return index % LANE_SIZE + choice < LANE_SIZE ? b->u8[index + choice] : 0;
    case SHIFT_RIGHT:
        if (work->model.form & UNSIGNED)
            return choice < 8 * width ? element(b, index, width) >> choice : 0;
        return (uint64_t)(sign_extended(element(b, index, width), work->model.width) >> MINIMUM(choice, 63));
    case BROADCAST: return element(b, 0, width);
    case EXTRACT_LANE: return element(b, index + choice * work->size % source_size(work) / width, width);
    case SHIFT_LEFT: return choice < 8 * width ? element(b, index, width) << choice : 0;
    default: return element(b, index / 4 * 4 + (choice >> index % 4 * 2) % 4, width);
    }
    // clang-format on
}

static void run_with_one_source(struct work *work)
{
    const size_t width = work->model.width;
    const enum operation operation = work->model.operation;
    const unsigned size = source_size(work);
    read_part(work, work->right, size, &work->b);
    if (operation == SIGNS) {
        machine_set(work->machine, work->target, signs_of(&work->b, size, width));
        return;
    }
    if (operation == MOVE)
        work->result = work->b;
    else
        for (size_t i = 0; i < work->size / width; i++)
            set_element(&work->result, i, width, one_source_result(work, i));
    write_result(work, NULL);
}

/* The modes are those of the instruction's immediate. */
__attribute__((target("sse4.1"))) static double round_to_whole(double value, unsigned mode)
{
    const __m128d vector = _mm_set_sd(value);
    // clang-format off
    switch (mode & _MM_FROUND_CUR_DIRECTION ? _MM_FROUND_TO_NEAREST_INT : mode % 4) {
    case _MM_FROUND_TO_NEG_INF: return _mm_cvtsd_f64(_mm_floor_pd(vector));
    case _MM_FROUND_TO_POS_INF: return _mm_cvtsd_f64(_mm_ceil_pd(vector));
    case _MM_FROUND_TO_ZERO: return _mm_cvtsd_f64(_mm_round_pd(vector, _MM_FROUND_TO_ZERO));
    default: return _mm_cvtsd_f64(_mm_round_pd(vector, _MM_FROUND_TO_NEAREST_INT));
    }
    // clang-format on
}

static void convert_element(struct work *work, size_t index)
{
    const unsigned from = work->model.source_width, form = work->model.form;
    const uint64_t bits = element(&work->b, index, from);
    if (work->model.operation == WIDEN) {
        set_element(&work->result, index, work->model.width,
                    form & UNSIGNED ? bits : (uint64_t)sign_extended(bits, from));
    } else if (work->model.operation == REALS_TO_INTEGERS) {
        const __m128d value = _mm_set_sd(real(&work->b, index, from));
        work->machine->is_tainted |= form & NEAREST && !work->machine->has_usual_rounding;
        work->result.i32[index] = form & NEAREST ? _mm_cvtsd_si32(value) : _mm_cvttsd_si32(value);
    } else {
        set_real(work, index,
                 work->model.operation == RESIZE_REALS ? real(&work->b, index, from)
                                                       : work->b.i32[index]);
    }
}

/* The wider elements fill the widest operand. */
static void convert_elements(struct work *work)
{
    const unsigned from = work->model.source_width, to = work->model.width;
    const unsigned count = work->size / MAXIMUM(from, to);
    read_part(work, work->right, count * from, &work->b);
    for (size_t i = 0; i < count; i++)
        convert_element(work, i);
    work->size = MAXIMUM(count * to, LANE_SIZE);
    write_result(work, NULL);
}

/* A gather or a scatter, which uses up its mask. */
static void move_elements(struct work *work)
{
    struct machine *machine = work->machine;
    const struct lanes *lanes = &machine->instruction->lanes;
    work->right = work->target + 1;
    work->size = (unsigned)lanes->count * lanes->size;
    run_with_one_source(work);
    machine->is_tainted = false;
    const uint8_t type = lanes->masking == MASKED_BY_BITS ? OPERAND_MASK : OPERAND_VECTOR;
    machine_set(machine, &(struct operand){type, VECTOR_SIZE, .base = lanes->mask}, 0);
}

static bool holds(unsigned predicate, double a, double b)
{
    enum { BELOW = 1, SAME = 2, ABOVE = 4, UNORDERED = 8 };
    static const uint8_t cases[] = {SAME, BELOW, BELOW | SAME, UNORDERED};
    unsigned found = a < b ? BELOW : a == b ? SAME : a > b ? ABOVE : UNORDERED;
    /* Bit 2 negates, and bit 3 turns the answer for unordered operands. */
    unsigned wanted = cases[predicate % 4] ^ (predicate & 4 ? 15 : 0) ^ (predicate & UNORDERED);
    return found & wanted;
}

/* Reached only for an instruction that the program is about to run. */
__attribute__((target("fma"))) static double fuse(const struct work *work, size_t index,
                                                  const union vector *old)
{
    const size_t width = work->model.width;
    const enum operation order = work->model.operation;
    double x = real(order == FUSE_231 ? &work->a : old, index, width);
    double y = real(order == FUSE_213 ? &work->a : &work->b, index, width);
    double z = real(order == FUSE_132   ? &work->a
                    : order == FUSE_213 ? &work->b
                                        : old,
                    index, width);
    x = work->model.form & NEGATES_PRODUCT ? -x : x;
    z = work->model.form & NEGATES_ADDEND ? -z : z;
    return width == sizeof(float)
               ? _mm_cvtss_f32(__builtin_ia32_vfmaddss3(_mm_set_ss((float)x), _mm_set_ss((float)y),
                                                        _mm_set_ss((float)z)))
               : _mm_cvtsd_f64(
                     __builtin_ia32_vfmaddsd3(_mm_set_sd(x), _mm_set_sd(y), _mm_set_sd(z)));
}

/* Each processor has estimates of its own, so it is asked. */
__attribute__((target("avx512f"))) static double estimate_finely(const struct work *work,
                                                                 double value)
{
    const bool is_root = work->model.operation == ROUGH_INVERSE_ROOT;
    const __m128 narrow = _mm_set_ss((float)value);
    const __m128d wide = _mm_set_sd(value);
    if (work->model.width == sizeof(float))
        return _mm_cvtss_f32(is_root ? _mm_rsqrt14_ss(narrow, narrow)
                                     : _mm_rcp14_ss(narrow, narrow));
    return _mm_cvtsd_f64(is_root ? _mm_rsqrt14_sd(wide, wide) : _mm_rcp14_sd(wide, wide));
}

static double estimate(const struct work *work, double value)
{
    if (work->model.form & FINER)
        return estimate_finely(work, value);
    const __m128 narrow = _mm_set_ss((float)value);
    return _mm_cvtss_f32(work->model.operation == ROUGH_INVERSE ? _mm_rcp_ss(narrow)
                                                                : _mm_rsqrt_ss(narrow));
}

static double add_pair(const struct work *work, size_t index)
{
    const size_t width = work->model.width, per_lane = LANE_SIZE / width, place = index % per_lane;
    const union vector *source = 2 * place < per_lane ? &work->a : &work->b;
    const size_t first = index - place + 2 * place % per_lane;
    return real(source, first, width) + real(source, first + 1, width);
}

static double real_result(const struct work *work, size_t index)
{
    const size_t width = work->model.width;
    double a = real(&work->a, index, width), b = real(&work->b, index, width);
    int64_t integer;
    // clang-format off
    switch (work->model.operation) {
    case ADD: return a + b;
    case SUBTRACT: return a - b;
    case MULTIPLY: return a * b;
    case DIVIDE: return a / b;
    case SMALLER: return a < b ? a : b;
    case LARGER: return a > b ? a : b;
    case ROOT: return _mm_cvtsd_f64(_mm_sqrt_pd(_mm_set_sd(b)));
    case ADD_PAIRS: return add_pair(work, index);
    case ROUND: return round_to_whole(b, work->immediate);
    case ROUGH_INVERSE: case ROUGH_INVERSE_ROOT: return estimate(work, b);
    case CONVERT: return real(&work->b, 0, sizeof(float) + sizeof(double) - width);
    default:
        integer = sign_extended(work->b.u64[0], work->right->size);
        return width == sizeof(float) ? (double)(float)integer : (double)integer;
    }
    // clang-format on
}

static bool is_below(const struct work *work, uint64_t a, uint64_t b)
{
    const uint64_t sign =
        work->model.form & UNSIGNED ? 0 : UINT64_C(1) << (8 * work->model.width - 1);
    return (a ^ sign) < (b ^ sign);
}

static bool are_in_order(const struct work *work, uint64_t a, uint64_t b)
{
    /* The first eight predicates are those of floats, none of which is unordered here. */
    return holds(work->immediate % 8, is_below(work, b, a), is_below(work, a, b));
}

/* An element of a result that is put together from whole lanes of the sources. */
static uint64_t lanes_result(const struct work *work, size_t index)
{
    const size_t width = work->model.width, per_lane = LANE_SIZE / width;
    const size_t lanes = work->size / LANE_SIZE, lane = index / per_lane, place = index % per_lane;
    const unsigned choice = work->immediate;
    if (work->model.operation == INSERT_LANE) {
        size_t inner = index - choice * work->right->size % work->size / width;
        return inner < work->right->size / width ? element(&work->b, inner, width)
                                                 : element(&work->a, index, width);
    }
    if (work->model.operation == SHUFFLE_LANES)
        return element(2 * lane < lanes ? &work->a : &work->b,
                       (choice >> lane * lanes / 2 & (lanes - 1)) * per_lane + place, width);
    const unsigned own = choice >> 4 * lane;
    return own & 8 ? 0 : element(own & 2 ? &work->b : &work->a, own % 2 * per_lane + place, width);
}

static uint64_t bits_result(const struct work *work, size_t index)
{
    const size_t width = work->model.width, per_lane = LANE_SIZE / width;
    const size_t place = index % per_lane, lane = index - place;
    const union vector *in_turn = place % 2 ? &work->b : &work->a;
    const unsigned choice = work->immediate;
    uint64_t a = element(&work->a, index, width), b = element(&work->b, index, width);
    // clang-format off
    switch (work->model.operation) {
    case AND: return a & b;
    case AND_NOT: return ~a & b;
    case OR: return a | b;
    case XOR: return a ^ b;
    case PLUS: return a + b;
    case MINUS: return a - b;
    case TIMES: return a * b;
    case ORDER: return -(uint64_t)are_in_order(work, a, b);
    case MEETS: return -(uint64_t)((a & b) != 0);
    case MISSES: return -(uint64_t)((a & b) == 0);
    case EQUAL: return -(uint64_t)(a == b);
    case GREATER: return -(uint64_t)(sign_extended(a, work->model.width) > sign_extended(b, work->model.width));
    case LEAST: return is_below(work, a, b) ? a : b;
    case MOST: return is_below(work, a, b) ? b : a;
    case INSERT: return index == choice % per_lane ? work->b.u64[0] : a;
    case BLEND: return choice >> index % 8 & 1 ? b : a;
    case BLEND_BY_SIGNS: return work->signs.u8[(index + 1) * width - 1] >> 7 ? b : a;
    case LOOK_UP: return b >> 7 ? 0 : work->a.u8[lane + b % LANE_SIZE];
    case ALIGN:
        return place + choice < LANE_SIZE ? work->b.u8[index + choice]
               : place + choice - LANE_SIZE < LANE_SIZE ? work->a.u8[index + choice - LANE_SIZE] : 0;
    case PREDICATE: return -(uint64_t)holds(choice, real(&work->a, index, width), real(&work->b, index, width));
    case UNPACK_LOW: return element(in_turn, lane + place / 2, width);
    case UNPACK_HIGH: return element(in_turn, lane + (per_lane + place) / 2, width);
    case HIGH_TO_LOW: return place ? a : work->b.u64[1];
    case INSERT_LANE: case PERMUTE_LANES: case SHUFFLE_LANES: return lanes_result(work, index);
    default:
        return element(2 * place < per_lane ? &work->a : &work->b,
                       lane + (width == 8 ? (choice >> index) % 2 : (choice >> 2 * place) % 4), width);
    }
    // clang-format on
}

static void test_bits(struct work *work)
{
    const size_t width = work->model.width;
    uint64_t both = 0, only_right = 0;
    for (size_t i = 0; i < work->size / width; i++) {
        uint64_t a = element(&work->a, i, width), b = element(&work->b, i, width);
        both |= a & b;
        only_right |= ~a & b;
    }
    const size_t ignored = work->model.form & BY_SIGNS ? 8 * width - 1 : 0;
    machine_set_flags(work->machine, ALL_FLAGS,
                      (both >> ignored ? 0 : ZERO) | (only_right >> ignored ? 0 : CARRY));
}

static void run_with_more_sources(struct work *work)
{
    struct machine *machine = work->machine;
    const enum operation operation = work->model.operation;
    const size_t width = work->model.width;
    const bool converts = operation == FROM_INTEGER || operation == CONVERT;
    union vector old;
    if (work->model.form & SCALAR)
        work->size = work->model.width;
    if (operation >= FUSE_132)
        read_part(work, work->target, work->size, &old);
    if (work->chooser)
        read_part(work, work->chooser, work->size, &work->signs);
    if (!converts && (operation < ROOT || operation >= FUSE_132))
        read_part(work, work->left, work->size, &work->a);
    read_part(work, work->right,
              converts || operation == INSERT_LANE ? work->right->size : work->size, &work->b);
    if ((operation == XOR || operation == EQUAL) && work->right->type == OPERAND_VECTOR &&
        work->left->base == work->right->base)
        machine->is_tainted = false;
    if (operation == TEST) {
        test_bits(work);
        return;
    }
    if (operation == COMPARE) {
        double a = real(&work->a, 0, width), b = real(&work->b, 0, width);
        machine->is_tainted |= !machine->has_usual_rounding;
        machine_set_flags(machine, ALL_FLAGS,
                          a < b    ? CARRY
                          : a == b ? ZERO
                          : a > b  ? 0
                                   : CARRY | ZERO | PARITY);
        return;
    }
    for (size_t i = 0; i < work->size / width; i++) {
        if (operation >= FUSE_132)
            set_real(work, i, fuse(work, i, &old));
        else if (converts || (operation >= ADD && operation != PREDICATE))
            set_real(work, i, real_result(work, i));
        else
            set_element(&work->result, i, width, bits_result(work, i));
    }
    write_result(work, !(work->model.form & SCALAR) ? NULL
                       : operation < FUSE_132       ? work->left
                                                    : work->target);
}

static unsigned widest_operand(const struct instruction *instruction)
{
    unsigned size = LANE_SIZE;
    for (size_t i = 0; i < instruction->operand_count; i++)
        size = MAXIMUM(size, instruction->operands[i].size);
    return size;
}

static bool moves_part(struct model model)
{
    return model.operation >= MOVE_CLEARING && model.operation <= MOVE_HIGH;
}

static bool is_modelled(const struct instruction *instruction, struct model model)
{
    const struct operand *operands = instruction->operands;
    const size_t count = instruction->operand_count;
    if (model.operation == NONE || instruction->lanes.rounds ||
        (model.operation >= FUSE_132 && !__builtin_cpu_supports("fma")) ||
        (model.form & FINER && !__builtin_cpu_supports("avx512f")) ||
        (model.operation == ROUND &&
         (!__builtin_cpu_supports("sse4.1") || (uint8_t)operands[count - 1].value >= 16)) ||
        (model.operation >= SHUFFLE_WORDS && model.operation < COMPARE &&
         operands[count - 1].type != OPERAND_IMMEDIATE) ||
        (model.source_width > model.width &&
         (instruction->lanes.masking || instruction->lanes.broadcasts)) ||
        (moves_part(model) && instruction->lanes.masking && operands->type != OPERAND_MEMORY))
        return false;
    for (size_t i = 0; i < count; i++)
        if (operands[i].type == OPERAND_OTHER) /* MMX shares the names */
            return false;
    return true;
}

bool vectors_run(struct machine *machine, const struct instruction *instruction)
{
    const struct lanes *lanes = &instruction->lanes;
    const struct model model = lanes->index_size ? (struct model){MOVE, lanes->size, 0, 0}
                                                 : vector_models[instruction->mnemonic];
    const struct operand *operands = instruction->operands;
    size_t count = instruction->operand_count;
    if (!is_modelled(instruction, model))
        return false;
    /* An initializer would clear the vectors with `rep`, which is slow under a watchpoint. */
    struct work work;
    work.machine = machine;
    work.model = model;
    work.target = operands;
    work.immediate = 0;
    memset(&work.a, 0, VECTOR_SIZE);
    memset(&work.b, 0, VECTOR_SIZE);
    memset(&work.result, 0, VECTOR_SIZE);
    if (operands[count - 1].type == OPERAND_IMMEDIATE)
        work.immediate = (uint8_t)operands[--count].value;
    work.chooser = model.operation == BLEND_BY_SIGNS ? &operands[--count] : NULL;
    work.left = &operands[count > 1 ? count - 2 : 0];
    work.right = &operands[count - 1];
    work.size = model.operation == EXTRACT        ? model.width
                : model.operation == EXTRACT_LANE ? operands->size
                                                  : widest_operand(instruction);
    if (lanes->index_size)
        move_elements(&work);
    else if (moves_part(model))
        move_part(&work);
    else if (model.operation == TO_INTEGER)
        to_integer(&work);
    else if (model.source_width)
        convert_elements(&work);
    else if (model.operation < COMPARE)
        run_with_one_source(&work);
    else
        run_with_more_sources(&work);
    return true;
}
