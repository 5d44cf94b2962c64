#include "plugin/values/host_memory.h"

#include <fcntl.h>
#include <pthread.h>
#include <string.h>
#include <sys/auxv.h>

#include "plugin/stack/mappings.h"
#include "plugin/support/peek.h"
#include "plugin/support/side_stack.h"
#include "plugin/support/valgrind.h"

/* The kernel is asked at a page's first uses, and then ten times a second. */
enum { WARY_USES = 16, QUESTIONS_PER_SECOND = 10 };

enum page_kind { PAGE_FOREIGN, PAGE_OF_PROGRAM, PAGE_OF_LIBRARY, PAGE_OF_HEAP, PAGE_ANONYMOUS };

static struct page {
    uintptr_t address;
    record_ticks until;
    uint32_t uses;
    uint32_t modules_epoch;
    enum page_kind kind;
} pages[256];

THREAD_LOCAL struct stack_range host_stack;
static struct stack_range first_stack; /* the main thread's, which is never unmapped */

/* ---- Keeping the system calls under a thousandth of the time ---- */

struct allowance {
    uint64_t burst, per_second;
    record_ticks spent_until;
};

static bool spend(struct allowance *allowance, record_ticks now)
{
    uint64_t cost = LOAD(record_header->ticks_per_second) / allowance->per_second;
    if (allowance->spent_until > now + allowance->burst * cost)
        return false;
    allowance->spent_until = (allowance->spent_until > now ? allowance->spent_until : now) + cost;
    return true;
}

/* ---- What is mapped ---- */

static uintptr_t heap_start = UINTPTR_MAX;
static bool may_have_gpu;

/* The latest mappings that were asked about. */
static struct area {
    uintptr_t start, end;
    bool is_anonymous;
} areas[16], found;
static uintptr_t sought;

static void visit(const struct mapping *mapping)
{
    const char *path = mapping->path;
    if (strcmp(path, "[heap]") == 0)
        heap_start = MINIMUM(heap_start, mapping->start);
    may_have_gpu |= strstr(path, "/libcuda.") || strstr(path, "/libhsa-runtime") ||
                    strstr(path, "/libze_loader.");
    if (sought >= mapping->start && sought < mapping->end)
        found = (struct area){mapping->start, mapping->end,
                              !path[0] || strcmp(path, "[stack]") == 0 ||
                                  strncmp(path, "[anon:", strlen("[anon:")) == 0};
}

static void survey(void *unused)
{
    (void)unused;
    static const char *const devices[] = {"/dev/nvidiactl",           "/dev/kfd",   "/dev/dxg",
                                          "/dev/dri/renderD128",      "/dev/accel", "/dev/nvmap",
                                          "/sys/class/drm/renderD128"};
    for (size_t i = 0; i < COUNT_OF(devices) && !may_have_gpu; i++)
        may_have_gpu = syscall(SYS_faccessat, AT_FDCWD, devices[i], F_OK) == 0;
    struct mapping mapping;
    mappings_visit(visit, &mapping);
}

/* The C library has it at hand, but MPI libraries hook sbrk. */
extern void *__curbrk; // NOLINT(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

static bool is_in_heap(uintptr_t start, size_t size)
{
    return start >= heap_start && start + size <= (uintptr_t)LOAD(__curbrk);
}

static const struct area *area_at(uintptr_t address, record_ticks now)
{
    static struct allowance surveys = {.burst = 2 * COUNT_OF(areas), .per_second = 1};
    static size_t count;
    for (size_t back = 1; back <= MINIMUM(count, COUNT_OF(areas)); back++) {
        const struct area *area = &areas[(count - back) % COUNT_OF(areas)];
        if (address >= area->start && address < area->end)
            return area;
    }
    if (!spend(&surveys, now))
        return NULL;
    sought = address;
    found = (struct area){0};
    side_stack_call(survey, NULL);
    areas[count++ % COUNT_OF(areas)] = found;
    return &found;
}

/* Some drivers hand out managed memory as anonymous mappings, so those count only without a GPU. */
static enum page_kind kind_at(uintptr_t address, record_ticks now)
{
    const struct module *module;
    if (modules_find_known(address, &module) != CODE_UNKNOWN)
        return !module_holds(module, address, PF_R)              ? PAGE_FOREIGN
               : module_holds(module, getauxval(AT_ENTRY), PF_X) ? PAGE_OF_PROGRAM
                                                                 : PAGE_OF_LIBRARY;
    const struct area *area = is_in_heap(address, 1) || may_have_gpu ? NULL : area_at(address, now);
    return is_in_heap(address, 1)                        ? PAGE_OF_HEAP
           : area && area->is_anonymous && !may_have_gpu ? PAGE_ANONYMOUS
                                                         : PAGE_FOREIGN;
}

/* ---- Pages ---- */

__attribute__((noinline)) static void examine(struct page *page, uintptr_t address,
                                              record_ticks now)
{
    static struct allowance questions = {.burst = 4096, .per_second = 1000};
    uintptr_t start = address & -(uintptr_t)SMALLEST_PAGE;
    uint32_t uses = page->address == start ? MINIMUM(page->uses + 1, WARY_USES) : 1;
    *page = (struct page){.address = start, .uses = uses, .modules_epoch = LOAD(modules_epoch)};
    if (!spend(&questions, now))
        return;
    page->kind = kind_at(address, now);
    /* A missing page may have to come from a thread of the program's, which needs our lock. */
    if (page->kind != PAGE_FOREIGN && !(peek_is_resident(address) && peek(&(char){0}, address, 1)))
        page->kind = PAGE_FOREIGN;
    if (uses == WARY_USES)
        page->until = now + LOAD(record_header->ticks_per_second) / QUESTIONS_PER_SECOND;
}

static inline struct page *slot_of(uintptr_t start)
{
    return &pages[map_home(start) % COUNT_OF(pages)];
}

static inline bool page_serves(uintptr_t address, bool must_touch, record_ticks now)
{
    uintptr_t start = address & -(uintptr_t)SMALLEST_PAGE;
    struct page *page = slot_of(start);
    if (UNLIKELY(page->address != start || now >= page->until ||
                 page->modules_epoch != LOAD(modules_epoch)))
        examine(page, address, now);
    return page->kind == PAGE_OF_HEAP
               ? is_in_heap(address, 1)
               : page->kind != PAGE_FOREIGN && (page->kind != PAGE_ANONYMOUS || must_touch);
}

/* The mapping that was walked may be a fibre's, or have merged with its neighbours. It is the
 * thread's own stack if it holds what the kernel or the C library put at the top of that. */
__attribute__((noinline)) static bool find_stack(const struct thread *thread)
{
    static THREAD_LOCAL uintptr_t top;
    if (!top)
        top = thread->entry->tid == record_header->pid ? getauxval(AT_RANDOM) : pthread_self();
    struct stack_range walked = thread->walk.stack;
    if (top < walked.start || top >= walked.end || walked.start == host_stack.start)
        return false;
    host_stack = (struct stack_range){walked.start, top};
    if (top != pthread_self())
        first_stack = host_stack;
    return true;
}

bool host_memory_is_elsewhere(uintptr_t start, size_t size, bool must_touch, record_ticks now)
{
    const struct thread *thread = current_thread;
    uintptr_t last = start + size - 1, sp = thread->call_sp;
    if (last < start || is_under_valgrind())
        return false;
    if (UNLIKELY(sp - host_stack.start >= host_stack.end - host_stack.start) &&
        find_stack(thread) && host_stack_holds(thread, start, size))
        return true;
    return page_serves(start, must_touch, now) &&
           ((start ^ last) < SMALLEST_PAGE || page_serves(last, must_touch, now));
}

record_ticks host_memory_lasts_until(uintptr_t start, size_t size, bool must_touch)
{
    if (start >= first_stack.start && start + size <= first_stack.end)
        return UINT64_MAX;
    uintptr_t first = start & -(uintptr_t)SMALLEST_PAGE;
    const struct page *page = slot_of(first);
    bool lasts = page->kind == PAGE_OF_PROGRAM ||
                 (must_touch && (page->kind == PAGE_OF_HEAP || page->kind == PAGE_ANONYMOUS));
    return lasts && page->address == first && start + size - first <= SMALLEST_PAGE ? page->until
                                                                                    : 0;
}
