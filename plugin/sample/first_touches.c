#include "plugin/sample/first_touches.h"

#include "plugin/runtime/signals.h"
#include "plugin/runtime/sites.h"
#include "plugin/sample/sampler.h"

/* A job that is only slow to settle touches memory in many places, once each. So after the first
 * few, a place gets frames in the record only when it comes again. */
enum { FREE_PLACES = 5, PLACES_KNOWN = 64 };

/* One function may leak for many callers. So in a draw among more faults than a creep makes, a
 * place has come again if its innermost frames have. */
enum { CREEP_FAULTS = 48, INNER_FRAMES = 4 };

/* A draw among so many times the faults that now come would keep us waiting. */
enum { STALE_FACTOR = 4 };

/* Each takes a descriptor, and the watchdog needs some left for the samples and the timeout. */
enum { TRAP_LIMIT = 128 };

enum stage { IDLE, DRAWN, CAUGHT };

/* By the index of the sampled thread. */
static struct trap {
    int tid;
    uint32_t stage;
    struct sample_source source;
    struct first_touch touch;
} traps[TRAP_LIMIT];
static size_t trap_count;

static bool deserves_frames(uint64_t place)
{
    static uint64_t known[PLACES_KNOWN];
    static uint64_t count;
    for (size_t i = 0; i < PLACES_KNOWN; i++)
        if (LOAD(known[i]) == place)
            return true;
    uint64_t earlier = FETCH_ADD(count, 1);
    STORE(known[earlier % PLACES_KNOWN], place);
    return earlier < FREE_PLACES;
}

static uint64_t inner_hash(const struct walk *walk)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < MINIMUM(walk->depth, INNER_FRAMES); i++)
        hash = hash_add(hash_add(hash, walk->frames[i].module), walk->frames[i].address);
    return hash;
}

static void locate(struct first_touch *touch, struct walk *walk, const struct registers *registers)
{
    const struct thread *caller = current_thread;
    if (caller && registers->sp < caller->call_sp) {
        touch->place = touch->path = caller->call_path;
    } else if (!modules_are_changing()) {
        walk_stack(walk, registers, WALK_FROM_INTERRUPT);
        touch->place = walk_hash(walk);
        uint64_t key = touch->among > CREEP_FAULTS ? inner_hash(walk) : touch->place;
        touch->path = deserves_frames(key) ? walk_to_path(walk, REGION_SAMPLES) : 0;
    }
}

static bool on_signal(const siginfo_t *info, ucontext_t *context)
{
    struct sampled_thread *thread = sampled_self();
    struct trap *trap = thread && thread->index < TRAP_LIMIT ? &traps[thread->index] : NULL;
    if (!trap || !sample_source_periods(&trap->source, info))
        return false;
    struct registers registers = arch_registers(context);
    struct sample_access access = sample_source_access(&trap->source);
    trap->touch = (struct first_touch){.address = access.address, .among = trap->touch.among};
    /* A fault in one of our handlers is signalled only after that, in the program's code. */
    if (access.instruction == registers.ip && !LOAD(sites_paused))
        locate(&trap->touch, &thread->walk, &registers);
    STORE(trap->stage, CAUGHT);
    return true;
}

static void close_trap(struct trap *trap)
{
    sample_source_close(&trap->source);
    STORE(trap->stage, IDLE);
}

static void draw(struct trap *trap, uint64_t among)
{
    static const struct sample_event faults = {
        .attributes = {.type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_PAGE_FAULTS}};
    uint64_t period = 1 + hash_add(hash_add(0, arch_ticks()), (uint64_t)trap->tid) % among;
    trap->touch.among = among;
    if (trap->source.kind != SOURCE_NONE) {
        STORE(trap->stage, DRAWN);
        sample_source_repeat(&trap->source, period);
    } else if (signals_may_reach(trap->tid) &&
               sample_source_open_perf(&trap->source, &faults, period, trap->tid)) {
        STORE(trap->stage, DRAWN);
        sample_source_start(&trap->source);
    }
}

/* Where the sampler has no perf event for a thread, there is a reason not to have this one. */
unsigned first_touches_draw(uint64_t among)
{
    unsigned count = 0;
    struct sampled_thread *thread;
    for (size_t i = 0; i < TRAP_LIMIT && !sampler_has_client() && (thread = sampled_at(i)); i++) {
        struct trap *trap = &traps[i];
        bool is_sampled = thread->source.kind == SOURCE_PERF;
        if (!is_sampled || trap->tid != thread->tid || trap->source.kind == SOURCE_NONE ||
            (LOAD(trap->stage) == DRAWN && trap->touch.among / STALE_FACTOR > among))
            close_trap(trap);
        if (!is_sampled)
            continue;
        signals_listen(on_signal);
        trap_count = i < trap_count ? trap_count : i + 1;
        trap->tid = thread->tid;
        if (LOAD(trap->stage) == IDLE)
            draw(trap, among);
        count++;
    }
    return count;
}

void first_touches_collect(void (*take)(struct first_touch touch))
{
    for (struct trap *trap = traps; trap < traps + trap_count; trap++) {
        if (LOAD(trap->stage) != CAUGHT)
            continue;
        if (trap->touch.place)
            take(trap->touch);
        STORE(trap->stage, IDLE);
    }
}

void first_touches_stop(void)
{
    for (; trap_count; trap_count--)
        close_trap(&traps[trap_count - 1]);
}
