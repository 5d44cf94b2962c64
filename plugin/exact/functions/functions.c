/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Follows each thread's calls, and counts what runs in them. */
#include "plugin/exact/analysis.h"
#include "plugin/exact/functions/data.h"
#include "plugin/exact/functions/reuse.h"
#include "plugin/exact/functions/runs.h"
#include "plugin/exact/functions/summaries.h"
#include "plugin/exact/record.h"

enum metric { CALLS, INSTRUCTIONS, BRANCHES, VECTORS, LOADS, STORES, HEAP, SYSTEM_CALLS, METRICS };

struct path_counts {
    struct call *latest;
    int64_t values[METRICS];
};

/* A call in progress. */
struct activation {
    struct context *context;
    struct path_counts *counts;
    struct run *latest;
    bool is_skipped; /* --own-code leaves it out, and `context` is its caller's */
    bool opens_subtree;
    Addr sp;
    struct extent stack; /* that `sp` lies in */
    Addr lowest, lowest_of_callees;
};

struct activations {
    struct activation *all, *top; /* the first stands for what is outside the thread */
    size_t capacity;
    struct extent stack;
};

struct owned_block {
    VgHashNode node;
    struct context *context;
};

static VgHashTable *owned_blocks;

/* ---- Calls ---- */

static void thread_start(struct thread *thread)
{
    struct activations *calls = thread->note = new_zeroed(sizeof *calls);
    calls->capacity = 1;
    calls->top = calls->all = new_zeroed(sizeof *calls->all);
    calls->top->context = &outside_context;
    calls->stack.end = VG_(thread_get_stack_max)(thread->id) + 1;
    calls->stack.start = calls->stack.end - VG_(thread_get_stack_size)(thread->id);
}

static void thread_end(struct thread *thread)
{
    struct activations *calls = thread->note;
    VG_(free)(calls->all);
    VG_(free)(calls);
}

static struct activation *push(struct activations *calls)
{
    size_t count = calls->top - calls->all + 1;
    if (UNLIKELY(count == calls->capacity)) {
        calls->capacity *= 2;
        calls->all = VG_(realloc)("oddrank", calls->all, calls->capacity * sizeof *calls->all);
    }
    return calls->top = calls->all + count;
}

/* A stack that the program has made for itself has no known bounds, and counts as data. */
static struct extent stack_around(const struct thread *thread, Addr sp)
{
    const struct activations *calls = thread->note;
    if (thread->top->is_on_signal_stack)
        return (struct extent){thread->signal_stack,
                               thread->signal_stack + thread->signal_stack_size};
    return sp >= calls->stack.start && sp < calls->stack.end ? calls->stack : (struct extent){0};
}

/* The program's calls of MPI and of OpenMP's runtime are counted, though nothing within them is. */
static bool is_skipped(const struct thread *thread)
{
    const struct frame *frame = thread->top;
    if (!options.own_code)
        return false;
    if (frame->is_foreign)
        return frame->mpi_call != frame->path || frame[-1].is_foreign;
    return frame->is_in_openmp && (frame == thread->frames || frame[-1].is_in_openmp);
}

/* On whichever thread it runs, an OpenMP body counts as called by the function that started it. */
static struct context *calling_context(const struct frame *frame, const struct activation *caller)
{
    const struct path_counts *starter = frame->starter ? frame->starter->note : NULL;
    return starter ? starter->latest->to : caller->context;
}

static void enter(struct thread *thread)
{
    const struct frame *frame = thread->top;
    struct activation *callee = push(thread->note), *caller = callee - 1;
    Addr sp = frame == thread->frames ? VG_(get_SP)(thread->id) : frame->sp;
    *callee = (struct activation){.context = caller->context,
                                  .is_skipped = is_skipped(thread),
                                  .sp = sp,
                                  .stack = stack_around(thread, sp),
                                  .lowest = sp,
                                  .lowest_of_callees = sp};
    if (callee->is_skipped)
        return;
    if (UNLIKELY(!frame->path->note))
        frame->path->note = new_permanent(sizeof *callee->counts);
    struct path_counts *counts = callee->counts = frame->path->note;
    struct context *from = calling_context(frame, caller);
    if (UNLIKELY(!counts->latest || counts->latest->from != from))
        counts->latest = context_call(from, frame->path->routine);
    callee->context = counts->latest->to;
    callee->opens_subtree = callee->context->subtree != from->subtree;
    callee->latest = runs_entrance(callee->context->function);
    counts->latest->count++;
    counts->values[CALLS]++;
    callee->context->work.calls++;
}

static void leave(struct thread *thread)
{
    struct activations *calls = thread->note;
    const struct activation *callee = calls->top--;
    if (callee->is_skipped)
        return;
    struct context *context = callee->context;
    Addr lowest = VG_MIN(callee->lowest, callee->lowest_of_callees);
    context->stack_bytes = VG_MAX(context->stack_bytes, callee->sp - callee->lowest);
    if (callee->opens_subtree)
        context->subtree->stack_bytes = VG_MAX(context->subtree->stack_bytes, callee->sp - lowest);
    if (callee->stack.end && callee->stack.end == calls->top->stack.end)
        calls->top->lowest_of_callees = VG_MIN(calls->top->lowest_of_callees, lowest);
}

/* ---- Instructions and accesses ---- */

static bool is_in_frame(const struct activation *call, Addr address)
{
    return address < call->sp + sizeof(Addr);
}

/* For an address on the running function's stack, above its own frame. */
static uint32_t find_holder(const struct activations *calls, Addr address)
{
    const struct activation *outer = calls->all + 1, *inner = calls->top;
    if (inner > outer && is_in_frame(inner - 1, address))
        outer = inner - 1;
    while (inner - outer > 1) {
        const struct activation *middle = outer + (inner - outer) / 2;
        *(is_in_frame(middle, address) ? &outer : &inner) = middle;
    }
    return outer->context->subtree->depth;
}

static inline void count_stride(struct record_work *work, Addr last, Addr address)
{
    uint64_t stride = address > last ? address - last : last - address;
    unsigned bucket = (64 - __builtin_clzll(2 * stride + 1)) / 2;
    work->strides[VG_MIN(bucket, RECORD_STRIDE_BUCKETS - 1)] += last != 0;
}

/* Returns the block's stamp. */
static inline uint32_t *touch(struct context *context, uint32_t holder, uint64_t block)
{
    struct visit *visit = data_visit(context, holder, block);
    uint32_t *stamp = &visit->group->stamps[block % GROUP_BLOCKS];
    visit->blocks |= UINT64_C(1) << block % GROUP_BLOCKS;
    context->work.reuses[reuse_touch(stamp)]++;
    return stamp;
}

static inline void count_access(struct context *context, uint32_t holder, struct accessor *accessor,
                                Addr address, size_t size, unsigned bits)
{
    Addr last = accessor->address, end = address + size - 1;
    uint64_t visitor = visitor_of(context, holder);
    accessor->address = address;
    count_stride(&context->work, last, address);
    /* Most accesses stay within the block of their last one. */
    if (LIKELY(!(((address ^ last) | (end ^ last)) >> bits) && accessor->visitor == visitor)) {
        context->work.reuses[reuse_touch(accessor->stamp)]++;
        return;
    }
    accessor->visitor = visitor;
    accessor->stamp = touch(context, holder, address >> bits);
    for (uint64_t block = address >> bits; UNLIKELY(block < end >> bits);)
        touch(context, holder, ++block);
}

#define COUNT(call, metric, field, amount)                                                         \
    ((call)->counts->values[metric] += (int64_t)(amount), (call)->context->work.field += (amount))

static void consume(const uint64_t *first, const uint64_t *end)
{
    const struct activations *calls = running->note;
    struct activation *call = calls->top;
    const bool own_code = options.own_code, is_stub = running->top->is_stub;
    if (call->is_skipped)
        return;
    struct context *context = call->context;
    const struct extent stack = call->stack;
    const unsigned bits = options.block_bits;
    const uint32_t depth = context->subtree->depth;
    uint64_t instructions = 0;
    instruction_mix mix = {0};
    FOR_EACH_STRETCH(stretch, slots, first, end)
    {
        if (own_code && !stretch_is_own(stretch))
            continue;
        struct run *run = stretch->notes[NOTE_FUNCTIONS];
        instructions += run->instruction_count;
        mix += run->mix;
        if (LIKELY(run->instruction_count && !is_stub)) {
            runs_arc(context->function, call->latest, run)->count++;
            call->latest = run;
        }
        for (size_t i = 0, count = stretch->access_count; i < count; i++) {
            const struct access *access = &stretch->accesses[i];
            Addr address = slots[access->slot];
            if (UNLIKELY(!address)) {
                mix -= (instruction_mix){0, 0, !access->is_store, access->is_store};
                continue;
            }
            uint32_t holder = 0;
            if (address - stack.start < stack.end - stack.start) {
                call->lowest = VG_MIN(call->lowest, address);
                holder = is_in_frame(call, address) ? depth : find_holder(calls, address);
            }
            count_access(context, holder, run->accessors[i], address, access->size, bits);
        }
    }
    COUNT(call, INSTRUCTIONS, instructions, instructions);
    COUNT(call, BRANCHES, branches, mix[MIX_BRANCHES]);
    COUNT(call, VECTORS, vector_instructions, mix[MIX_VECTORS]);
    COUNT(call, LOADS, loads, mix[MIX_LOADS]);
    COUNT(call, STORES, stores, mix[MIX_STORES]);
}

/* ---- The heap and the kernel ---- */

static bool is_counted(const struct thread *thread)
{
    return !options.own_code || !(thread->top->is_foreign || thread->top->is_in_openmp);
}

/* A block belongs to the function that called the allocator. */
static void allocate(struct thread *thread, const struct heap_block *block)
{
    struct activation *caller = ((struct activations *)thread->note)->top - 1;
    if (!is_counted(thread) || !caller->counts)
        return;
    COUNT(caller, HEAP, heap_bytes, block->size);
    context_change_heap(caller->context, (int64_t)block->size);
    struct owned_block *owned = VG_(malloc)("oddrank", sizeof *owned);
    *owned = (struct owned_block){.node.key = block->address, .context = caller->context};
    VG_(HT_add_node)(owned_blocks, owned);
}

static void release(struct thread *thread, const struct heap_block *block)
{
    struct owned_block *owned = VG_(HT_remove)(owned_blocks, block->address);
    if (!owned)
        return;
    context_change_heap(owned->context, -(int64_t)block->size);
    VG_(free)(owned);
}

static void system_call(unsigned number)
{
    struct activation *call = ((struct activations *)running->note)->top;
    if (!is_counted(running))
        return;
    COUNT(call, SYSTEM_CALLS, system_calls, 1);
    context_count_system_call(call->context, number);
}

/* ---- The analysis ---- */

static bool start(unsigned *needs)
{
    if (!options_ask_for("functions"))
        return false;
    *needs |= NEED_PATHS | NEED_HEAP | (options.own_code ? 0 : NEED_FOREIGN_PATHS);
    owned_blocks = VG_(HT_construct)("owned blocks");
    data_start();
    reuse_start();
    return true;
}

static void finish(void)
{
    static const char *const names[METRICS] = {"function_calls",      "instructions", "branches",
                                               "vector_instructions", "loads",        "stores",
                                               "heap_bytes",          "system_calls"};
    uint32_t numbers[METRICS];
    for (size_t i = 0; i < METRICS; i++)
        numbers[i] = record_metric(names[i], i == HEAP ? RECORD_UNIT_BYTES : RECORD_UNIT_COUNT,
                                   RECORD_COMBINE_SUM, RECORD_COMBINE_SUM);
    for (size_t i = 0; i < path_count(); i++) {
        struct path *path = path_at(i);
        const struct path_counts *counts = path->note;
        if (counts)
            record_values(numbers[0], record_entry(path), 0, counts->values, METRICS);
    }
    summaries_write();
}

const struct analysis functions_analysis = {.start = start,
                                            .translate = runs_translate,
                                            .consume = consume,
                                            .enter = enter,
                                            .leave = leave,
                                            .thread_start = thread_start,
                                            .thread_end = thread_end,
                                            .allocate = allocate,
                                            .release = release,
                                            .system_call = system_call,
                                            .finish = finish};
