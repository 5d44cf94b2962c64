#include "plugin/runtime/faults.h"

#include <errno.h>
#include <string.h>

#include "plugin/runtime/tasks.h"
#include "plugin/stack/modules.h"

/* A handler that prints a backtrace may compute for a while. */
#define LONGEST_HANDLER_NS (2 * NS_PER_SECOND)
#define SHORTEST_HANG_NS (400 * NS_PER_MS)

/* A program that lives on its faults must not pay for a walk at each. */
enum { MOST_LOOKS = 2 };

static THREAD_LOCAL struct fault latest;

static struct fault final;
static uint64_t final_at_ns; /* 0 once it has been survived */

struct fault fault_describe(const siginfo_t *info, const ucontext_t *context)
{
    bool is_sent = info->si_code <= 0, has_address = !is_sent && info->si_code != SI_KERNEL;
    return (struct fault){.number = info->si_signo,
                          .code = info->si_code,
                          .sender_pid = is_sent ? info->si_pid : 0,
                          .error = errno,
                          .address = has_address ? (uintptr_t)info->si_addr : 0,
                          .registers = arch_registers(context)};
}

void fault_note(const struct fault *fault, bool is_final)
{
    latest = *fault;
    if (!is_final)
        return;
    final = *fault;
    final.tid = current_tid();
    STORE(final_at_ns, clock_ns(CLOCK_MONOTONIC));
}

static bool has_broken_stack(const struct fault *fault)
{
    struct walk *walk = pages_new(sizeof *walk);
    if (!walk)
        return false;
    walk_stack(walk, &fault->registers, WALK_FROM_INTERRUPT);
    bool is_broken = !walk->complete && walk->depth < WALK_DEPTH_LIMIT;
    pages_free(walk, sizeof *walk);
    return is_broken;
}

/* Its backtrace takes so long that the launcher may kill the rank first. */
static bool is_handled_by_gfortran(int number)
{
    struct sigaction action;
    const struct module *module = NULL;
    if (sigaction(number, NULL, &action) != 0 ||
        modules_find((uintptr_t)action.sa_handler, &module) != CODE_IN_MODULE || !module->entry)
        return false;
    record_ref path = ((const struct record_module *)region_entry(module->entry))->path;
    return path && strstr(region_text(path), "/libgfortran");
}

bool fault_is_among_first(const struct fault *fault)
{
    static unsigned looks;
    return fault->code > 0 && LOAD(looks) < MOST_LOOKS && FETCH_ADD(looks, 1) < MOST_LOOKS;
}

bool fault_may_end_unseen(const struct fault *fault)
{
    return is_handled_by_gfortran(fault->number) ||
           (fault->number == SIGSEGV && has_broken_stack(fault));
}

/* Only the stack tells, since a handler may be left by a jump. */
const struct fault *fault_being_handled(const struct registers *registers, enum walk_start start)
{
    struct walk *walk = latest.number ? pages_new(sizeof *walk) : NULL;
    if (!walk)
        return NULL;
    walk->sought = latest.registers;
    walk_stack(walk, registers, start);
    bool is_within = walk->has_met_sought;
    pages_free(walk, sizeof *walk);
    return is_within ? &latest : NULL;
}

enum fault_outcome fault_follow(struct fault *fault, record_ref *path)
{
    static struct walk walk;
    uint64_t at_ns = LOAD(final_at_ns), age_ns = clock_ns(CLOCK_MONOTONIC) - at_ns;
    if (!at_ns)
        return FAULT_UNDECIDED;
    *fault = final;
    struct registers registers;
    bool is_blocked = task_is_blocked(fault->tid, &registers);
    walk.sought = fault->registers;
    if (is_blocked)
        walk_other_thread(&walk, fault->tid, &registers);
    if (is_blocked && walk.has_met_sought) {
        walk_other_thread(&walk, fault->tid, &fault->registers);
        *path = walk_to_path(&walk, REGION_ESSENTIAL);
        return age_ns < SHORTEST_HANG_NS ? FAULT_UNDECIDED : FAULT_HANDLER_HANGS;
    }
    bool is_outside = (is_blocked && walk.complete) || !task_exists(fault->tid);
    return (is_outside || age_ns > LONGEST_HANDLER_NS) && COMPARE_SWAP(final_at_ns, at_ns, 0)
               ? FAULT_SURVIVED
               : FAULT_UNDECIDED;
}
