/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Finds dead stores, silent stores and silent loads: each access passes a verdict on the one before
 * it, for each of its bytes, and then awaits its own. */
#include "plugin/exact/waste/arrays.h"
#include "plugin/exact/waste/repeats.h"
#include "plugin/exact/waste/shadow.h"

#define ALWAYS_INLINE static inline __attribute__((always_inline))

/* Up to a word of an access. Masks have a bit for each of its bytes. */
struct piece {
    Addr address;
    unsigned size;
    site_id site; /* takes the blame as the second access; 0 for none */
    uint64_t value;
    uint64_t earlier_value;
};

/* The part of a thread's stack that may hold claims, and the call at its top. */
struct stack {
    Addr limit;
    Addr lowest_claim;
    Addr top;
    struct spans touched[2]; /* by the loads and the stores of a call of the C library */
};

static bool finds[WASTE_KINDS];
static struct stack *stacks, *stack; /* by thread id, and the running thread's */
static uint8_t byte_counts[256];
static uint64_t byte_masks[256];

/* ---- Verdicts ---- */

ALWAYS_INLINE struct pair *blame(enum waste_kind kind, site_id first, const struct piece *piece)
{
    return pair_of(kind, first, piece->site, array_at(piece->address));
}

/* Integers and pointers look like subnormal numbers, so only normal ones count. */
ALWAYS_INLINE bool is_within_tolerance(uint64_t earlier, uint64_t later, unsigned size)
{
    union {
        uint64_t bits;
        float narrow;
        double wide;
    } a = {earlier}, b = {later};
    bool is_narrow = size == sizeof(float);
    bool are_normal = is_narrow ? __builtin_isnormal(a.narrow) && __builtin_isnormal(b.narrow)
                                : __builtin_isnormal(a.wide) && __builtin_isnormal(b.wide);
    double from = is_narrow ? a.narrow : a.wide, to = is_narrow ? b.narrow : b.wide;
    return are_normal &&
           100 * __builtin_fabs(from - to) <= options.tolerance * __builtin_fabs(from);
}

ALWAYS_INLINE void compare_elements(enum waste_kind kind, site_id first, const struct piece *piece,
                                    unsigned mask)
{
    uint64_t difference = piece->value ^ piece->earlier_value;
    unsigned size = sites[first].element_size;
    if (LIKELY(size == piece->size && mask == (1U << size) - 1)) { /* one element, which differs */
        if (sites[first].is_float &&
            is_within_tolerance(piece->earlier_value, piece->value, piece->size))
            blame(kind, first, piece)->approximate += size;
        return;
    }
    for (unsigned start = 0; start < piece->size; start += size) {
        const uint8_t element = ((1U << size) - 1) << start, common = element & mask;
        if (!common)
            continue;
        /* A narrower store may have taken a part of the element. A store that changes that part is
         * not silent in the rest either. */
        const bool is_in_step = kind == SILENT_STORES && piece->address % size == 0;
        if (!(difference & byte_masks[is_in_step ? element : common]))
            blame(kind, first, piece)->wasted += byte_counts[common];
        else if (sites[first].is_float && byte_counts[common] == size &&
                 is_within_tolerance(piece->earlier_value >> 8 * start, piece->value >> 8 * start,
                                     size))
            blame(kind, first, piece)->approximate += byte_counts[common];
    }
}

enum ruling { UNJUDGED, USED, OVERWRITTEN, COMPARED };

ALWAYS_INLINE void judge(enum waste_kind kind, enum ruling ruling, site_id first,
                         const struct piece *piece, unsigned mask)
{
    if (ruling == UNJUDGED)
        return;
    sites[first].judged[judged_column(kind)] += byte_counts[mask];
    if (ruling == OVERWRITTEN || (ruling == COMPARED && piece->value == piece->earlier_value))
        blame(kind, first, piece)->wasted += byte_counts[mask];
    else if (ruling == COMPARED)
        compare_elements(kind, first, piece, mask);
}

/* ---- The shadow ---- */

ALWAYS_INLINE unsigned mask_in_words(const struct piece *piece)
{
    return ((1U << piece->size) - 1) << piece->address % WORD;
}

/* Returns the new number of claims. */
static size_t join(uint32_t *claims, size_t count, site_id site, uint8_t mask)
{
    for (size_t i = 0; i < count; i++) {
        if (claims[i] >> 8 == site) {
            claims[i] |= mask;
            return count;
        }
    }
    claims[count] = claim_of(site, mask);
    return count + 1;
}

/* For any cell, and a piece that may straddle two. */
static __attribute__((noinline)) void settle_slowly(enum waste_kind kind, enum ruling ruling,
                                                    struct piece piece, site_id heir)
{
    unsigned shift = piece.address % WORD, both = mask_in_words(&piece);
    uint32_t claims[WORD]; /* one for each site, on the piece's bytes */
    size_t count = 0;
    for (unsigned start = 0; both >> start; start += WORD) {
        struct chunk *chunk = shadow_chunk(piece.address + start);
        if (!chunk && !(heir && (chunk = shadow_add_chunk(piece.address + start))))
            continue;
        uint32_t taken[WORD], *cell = &chunk->cells[kind][shadow_index(piece.address + start)];
        for (size_t i = shadow_exchange(cell, heir, both >> start, taken); i--;)
            count = join(claims, count, taken[i] >> 8, (taken[i] & 0xff) << start >> shift);
    }
    for (size_t i = 0; i < count; i++)
        judge(kind, ruling, claims[i] >> 8, &piece, claims[i] & 0xff);
}

/* Passes the verdict on what awaits one, and leaves the bytes to `heir`, which may be 0. */
ALWAYS_INLINE void settle(enum waste_kind kind, enum ruling ruling, const struct piece *piece,
                          site_id heir)
{
    struct chunk *chunk = shadow_chunk(piece->address);
    unsigned mask = mask_in_words(piece);
    if (LIKELY(mask <= 0xff && chunk)) {
        uint32_t *cell = &chunk->cells[kind][shadow_index(piece->address)], claim = *cell;
        if (!claim && !heir)
            return;
        unsigned rest = claim & 0xff & ~mask;
        if (LIKELY(!(claim & CELL_IS_LIST) && (!rest || !heir || claim >> 8 == heir))) {
            *cell = heir ? claim_of(heir, mask | rest) : rest ? claim & ~mask : 0;
            if (claim & mask)
                judge(kind, ruling, claim >> 8, piece, (claim & mask) >> piece->address % WORD);
            return;
        }
    } else if (mask <= 0xff && !heir) {
        return;
    }
    settle_slowly(kind, ruling, *piece, heir);
}

ALWAYS_INLINE uint64_t exchange_bits(Addr address, uint64_t bits, uint64_t mask)
{
    struct chunk *chunk = shadow_chunk(address);
    if (UNLIKELY(!chunk) && !(chunk = shadow_add_chunk(address)))
        return 0;
    uint64_t *word = &chunk->loaded_values[shadow_index(address)], earlier = *word;
    *word = (earlier & ~mask) | bits;
    return earlier & mask;
}

/* Returns what the loads before this one found. */
ALWAYS_INLINE uint64_t exchange_loaded_value(const struct piece *piece)
{
    unsigned shift = 8 * (piece->address % WORD), mask = mask_in_words(piece);
    uint64_t earlier =
        exchange_bits(piece->address, piece->value << shift, byte_masks[mask & 0xff]) >> shift;
    if (UNLIKELY(mask > 0xff))
        earlier |= exchange_bits(piece->address + WORD, piece->value >> (64 - shift),
                                 byte_masks[mask >> 8])
                   << (64 - shift);
    return earlier;
}

/* For a range of any size, from which nothing is to await a verdict. */
static void settle_range(enum waste_kind kind, enum ruling ruling, Addr address, size_t size,
                         site_id second)
{
    Addr end = VG_MIN(address + size, (Addr)1 << ADDRESS_BITS);
    while (finds[kind] && address < end) {
        const struct chunk *chunk = shadow_chunk(address);
        Addr stop = VG_MIN(end, (address | ((1 << CHUNK_BITS) - 1)) + 1);
        for (Addr next; chunk && address < stop; address = next) {
            next = VG_MIN(stop, (address | (WORD - 1)) + 1);
            if (chunk->cells[kind][shadow_index(address)])
                settle(kind, ruling, &(struct piece){address, next - address, second, 0, 0}, 0);
        }
        address = stop;
    }
}

static void forget(Addr address, size_t size)
{
    for (enum waste_kind kind = 0; kind < WASTE_KINDS; kind++)
        settle_range(kind, UNJUDGED, address, size, 0);
}

/* ---- Accesses ---- */

static void use(Addr address, size_t size)
{
    settle_range(DEAD_STORES, USED, address, size, 0);
}

/* By MPI or the kernel, which `second` stands for. */
static void fill(Addr address, size_t size, site_id second)
{
    settle_range(DEAD_STORES, second ? OVERWRITTEN : UNJUDGED, address, size, second);
    settle_range(SILENT_STORES, UNJUDGED, address, size, 0);
    settle_range(SILENT_LOADS, UNJUDGED, address, size, 0);
}

ALWAYS_INLINE void on_store(struct piece *piece, bool has_values)
{
    if (finds[DEAD_STORES])
        settle(DEAD_STORES, OVERWRITTEN, piece, piece->site);
    if (finds[SILENT_STORES] && has_values)
        settle(SILENT_STORES, COMPARED, piece, piece->site);
    else if (finds[SILENT_STORES])
        settle_slowly(SILENT_STORES, UNJUDGED, *piece, 0);
}

ALWAYS_INLINE void on_load(struct piece *piece, bool has_values)
{
    if (finds[DEAD_STORES])
        settle(DEAD_STORES, USED, piece, 0);
    if (finds[SILENT_LOADS] && has_values) {
        piece->earlier_value = exchange_loaded_value(piece);
        settle(SILENT_LOADS, COMPARED, piece, piece->site);
    } else if (finds[SILENT_LOADS]) {
        settle_slowly(SILENT_LOADS, UNJUDGED, *piece, 0);
    }
}

ALWAYS_INLINE void on_piece(const struct access *access, const uint64_t *slots, site_id site,
                            unsigned index, unsigned size)
{
    struct piece piece = {.address = slots[0] + (Addr)index * WORD, .size = size, .site = site};
    uint64_t bits = UINT64_MAX >> 8 * (WORD - size);
    if (access->has_values)
        piece.value = slots[1 + index] & bits;
    if (access->has_values && access->is_store)
        piece.earlier_value = slots[1 + value_slots(access->size) + index] & bits;
    if (access->is_store)
        on_store(&piece, access->has_values);
    else
        on_load(&piece, access->has_values);
}

/* The commonest access is an aligned load whose bytes one site has claimed. False for any other. */
ALWAYS_INLINE bool on_plain_load(const uint64_t *slots, site_id site, unsigned size)
{
    Addr address = slots[0];
    struct chunk *chunk = shadow_chunk(address);
    if (UNLIKELY(address % size || !chunk))
        return false;
    size_t index = shadow_index(address);
    unsigned offset = address % WORD & -size, mask = ((1U << size) - 1) << offset;
    if (finds[SILENT_LOADS]) {
        uint32_t claim = chunk->cells[SILENT_LOADS][index];
        if (UNLIKELY((claim & (CELL_IS_LIST | mask)) != mask ||
                     (size < WORD && claim >> 8 != site && (claim & 0xff) != mask)))
            return false;
        chunk->cells[SILENT_LOADS][index] = claim_of(site, claim);
        struct piece piece = {address, size, site, 0, 0};
        char *kept = (char *)&chunk->loaded_values[index] + offset;
        __builtin_memcpy(&piece.value, &slots[1], size);
        __builtin_memcpy(&piece.earlier_value, kept, size);
        __builtin_memcpy(kept, &piece.value, size);
        judge(SILENT_LOADS, COMPARED, claim >> 8, &piece, mask >> offset);
    }
    if (finds[DEAD_STORES] && chunk->cells[DEAD_STORES][index])
        settle(DEAD_STORES, USED, &(struct piece){address, size, site, 0, 0}, 0);
    return true;
}

/* One that is never a first access. */
static void on_unavoidable(const struct access *access, Addr address)
{
    if (access->is_store) {
        settle_range(DEAD_STORES, UNJUDGED, address, access->size, 0);
        settle_range(SILENT_STORES, UNJUDGED, address, access->size, 0);
    } else {
        use(address, access->size);
        settle_range(SILENT_LOADS, UNJUDGED, address, access->size, 0);
    }
}

/* Where a call comes back to a byte, its later access takes the place of the earlier one. */
static __attribute__((noinline)) void drop_repeats(const struct access *access, Addr address)
{
    struct span repeats[SPAN_LIMIT];
    const struct span span = {address, address + access->size};
    for (size_t i = spans_add(&stack->touched[access->is_store], span, repeats); i--;) {
        const size_t size = repeats[i].end - repeats[i].start;
        if (access->is_store)
            settle_range(DEAD_STORES, UNJUDGED, repeats[i].start, size, 0);
        settle_range(access->is_store ? SILENT_STORES : SILENT_LOADS, UNJUDGED, repeats[i].start,
                     size, 0);
    }
}

static void consume_own(struct stretch *stretch, const uint64_t *all_slots, site_id site)
{
    const bool follows_stores = finds[DEAD_STORES] || finds[SILENT_STORES];
    const bool follows_loads = finds[DEAD_STORES] || finds[SILENT_LOADS];
    const bool may_repeat = running->top->path->routine->is_of_c_library;
    const struct access *access = stretch->accesses, *end = access + stretch->access_count;
    for (; access < end; access++, site++) {
        const uint64_t *slots = all_slots + access->slot;
        if (!(access->is_store ? follows_stores : follows_loads) || UNLIKELY(!slots[0]))
            continue;
        if (!sites[site].element_size) {
            on_unavoidable(access, slots[0]);
            continue;
        }
        if (UNLIKELY(may_repeat))
            drop_repeats(access, slots[0]);
        if (UNLIKELY(slots[0] - stack->limit < stack->lowest_claim - stack->limit))
            stack->lowest_claim = slots[0];
        if (!access->is_store && (access->has_values || !finds[SILENT_LOADS]) &&
            (access->size == 8 ? on_plain_load(slots, site, 8)
                               : access->size == 4 && on_plain_load(slots, site, 4)))
            continue;
        unsigned index = 0;
        for (; index < access->size / WORD; index++)
            on_piece(access, slots, site, index, WORD);
        if (access->size % WORD)
            on_piece(access, slots, site, index, access->size % WORD);
    }
}

static void consume_foreign(const struct stretch *stretch, const uint64_t *slots)
{
    struct path *mpi_call = running->top->mpi_call;
    const struct access *access = stretch->accesses, *end = access + stretch->access_count;
    for (; access < end; access++) {
        Addr address = slots[access->slot];
        if (!shadow_chunk(address) && !shadow_chunk(address + access->size - 1))
            continue;
        if (access->is_store)
            fill(address, access->size, mpi_call ? site_of_mpi_call(mpi_call) : 0);
        else
            use(address, access->size);
    }
}

static void consume(const uint64_t *first, const uint64_t *end)
{
    FOR_EACH_STRETCH(stretch, slots, first, end)
    {
        if (!stretch->access_count)
            continue;
        site_id site = stretch_is_own(stretch) ? sites_of_stretch(stretch, running->top->path) : 0;
        if (site)
            consume_own(stretch, slots, site);
        else
            consume_foreign(stretch, slots);
    }
}

static void on_kernel_write(Addr address, size_t size)
{
    const struct frame *frame = running->top;
    site_id second = frame->mpi_call ? site_of_mpi_call(frame->mpi_call) : 0;
    if (!frame->is_foreign) /* the thread stands just after the instruction */
        second = site_of_system_call(frame->path, VG_(get_IP)(running->id) - 1);
    fill(address, size, second);
}

/* ---- Memory that ends ---- */

/* Also on entry, since a tail call ends its caller's variables. */
static void forget_below_frame(struct thread *thread)
{
    Addr sp = VG_MIN(thread->top->sp, stack->top);
    if (thread->top->is_on_signal_stack) {
        forget(thread->signal_stack, thread->top->sp - thread->signal_stack);
    } else if (stack->lowest_claim < sp) {
        forget(stack->lowest_claim, sp - stack->lowest_claim);
        stack->lowest_claim = sp;
    }
}

static void on_call_or_return(struct thread *thread)
{
    stack->touched[0].count = stack->touched[1].count = 0;
    forget_below_frame(thread);
}

static void on_thread_start(struct thread *thread)
{
    Addr top = VG_(thread_get_stack_max)(thread->id) + 1;
    stacks[thread->id] = (struct stack){
        .limit = top - VG_(thread_get_stack_size)(thread->id), .lowest_claim = top, .top = top};
}

static void on_thread_switch(struct thread *thread)
{
    stack = &stacks[thread->id];
}

static void on_block(struct thread *thread, const struct heap_block *block)
{
    forget(block->address, block->size);
}

/* ---- The analysis ---- */

static bool start(unsigned *needs)
{
    finds[DEAD_STORES] = options_ask_for("dead-stores");
    finds[SILENT_STORES] = options_ask_for("silent-stores");
    finds[SILENT_LOADS] = options_ask_for("silent-loads");
    if (!finds[DEAD_STORES] && !finds[SILENT_STORES] && !finds[SILENT_LOADS])
        return false;
    *needs |= NEED_PATHS | NEED_HEAP | (finds[SILENT_STORES] ? NEED_STORED_VALUES : 0) |
              (finds[SILENT_LOADS] ? NEED_LOADED_VALUES : 0);
    for (unsigned mask = 1; mask < COUNT_OF(byte_masks); mask++) {
        byte_counts[mask] = byte_counts[mask >> 1] + (mask & 1);
        byte_masks[mask] = byte_masks[mask >> 1] << 8 | (mask & 1 ? 0xff : 0);
    }
    stacks = new_zeroed(VG_N_THREADS * sizeof *stacks);
    shadow_start();
    sites_start();
    return true;
}

static void finish(void)
{
    for (enum waste_kind kind = 0; kind < WASTE_KINDS; kind++)
        if (finds[kind])
            sites_record(kind);
}

const struct analysis waste_analysis = {.start = start,
                                        .consume = consume,
                                        .enter = on_call_or_return,
                                        .leave = on_call_or_return,
                                        .thread_start = on_thread_start,
                                        .thread_switch = on_thread_switch,
                                        .allocate = on_block,
                                        .release = on_block,
                                        .kernel_read = use,
                                        .kernel_write = on_kernel_write,
                                        .unmap = forget,
                                        .finish = finish};
