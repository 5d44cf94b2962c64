/* Stands in for a processor with precise samples: its events tick with the CPU clock, and their
 * ring tells of this program's latest store. Link it with -rdynamic. */
#include <dlfcn.h>
#include <linux/perf_event.h>
#include <stdarg.h>
#include <sys/mman.h>
#include <sys/syscall.h>

#include "common.h"

enum { N = 4096, PAGE = 4096, ARGUMENTS = 6, TICK_NS = 500000 };

static _Alignas(PAGE) volatile struct {
    union {
        struct perf_event_mmap_page head;
        char page[PAGE];
    };
    struct {
        struct perf_event_header header;
        uint64_t instruction, address;
    } samples[2];
    char rest[PAGE];
} ring;

static _Thread_local long event = -1;

long syscall(long number, ...)
{
    static long (*next)(long, ...);
    if (!next)
        next = (long (*)(long, ...))dlsym(RTLD_NEXT, "syscall");
    long a[ARGUMENTS];
    va_list list;
    va_start(list, number);
    for (int i = 0; i < ARGUMENTS; i++)
        a[i] = va_arg(list, long);
    va_end(list);
    if (number == SYS_mmap && event >= 0 && a[4] == event && a[2] == PROT_READ)
        return (long)&ring;
    if (number != SYS_perf_event_open || ((struct perf_event_attr *)a[0])->type != PERF_TYPE_RAW)
        return next(number, a[0], a[1], a[2], a[3], a[4], a[5]);
    struct perf_event_attr clock = *(struct perf_event_attr *)a[0];
    CHECK(clock.config == 0x82d0 && clock.precise_ip == 2 && clock.sample_type & PERF_SAMPLE_ADDR);
    clock.type = PERF_TYPE_SOFTWARE;
    clock.config = PERF_COUNT_SW_TASK_CLOCK;
    clock.precise_ip = 0;
    clock.sample_period = TICK_NS;
    return event = next(number, &clock, a[1], a[2], a[3], a[4]);
}

#define REPORTED_STORE(slot, store, place)                                                         \
    do {                                                                                           \
        uint64_t at;                                                                               \
        __asm__ volatile("lea 1f(%%rip), %0; 1: " store ", %1" : "=&r"(at), "=m"(place));          \
        ring.samples[slot].instruction = at;                                                       \
        ring.samples[slot].address = (uintptr_t) & (place);                                        \
        ring.head.data_head = ((slot) + 1) * sizeof *ring.samples;                                 \
    } while (0)

static __uint128_t vectors[N];
static volatile uint32_t numbers[N];

APART void wide(void)
{
    for (int i = 0; i < N; i += 2) {
        REPORTED_STORE(0, "movups %%xmm0", vectors[i]);
        REPORTED_STORE(1, "movups %%xmm0", vectors[i + 1]);
    }
}

APART void narrow(void)
{
    for (int i = 0; i < N; i += 2) {
        REPORTED_STORE(0, "movl $1", numbers[i]);
        REPORTED_STORE(1, "movl $1", numbers[i + 1]);
    }
}

APART void load(void)
{
    for (int i = 0; i < N; i++)
        (void)numbers[i];
}

int main(void)
{
    for (int i = 0; i < 2; i++)
        ring.samples[i].header = (struct perf_event_header){
            PERF_RECORD_SAMPLE, PERF_RECORD_MISC_EXACT_IP, sizeof *ring.samples};
    FOR_SECONDS(0.4)
    {
        wide();
        narrow();
        load();
    }
    return 0;
}
