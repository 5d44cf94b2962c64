/* Samples its own page faults with the recorder's source, and checks the address of each. */
#include <sys/mman.h>

#include "plugin/runtime/signals.h"
#include "plugin/sample/source.h"
#undef COUNT_OF
#include "work.h"

static struct sample_source source;
static volatile uintptr_t last_address;

static void on_sample(int number, siginfo_t *info, void *context)
{
    (void)number, (void)context;
    if (sample_source_periods(&source, info))
        last_address = sample_source_access(&source).address;
}

int main(void)
{
    const size_t page = (size_t)getpagesize(), count = 1000;
    struct sample_event event;
    REQUIRE(sample_event_parse(&event, "perf::PAGE-FAULTS@1"));
    /* The C library lets no program handle the recorder's signal, so SIGURG's action is copied. */
    uint64_t action[4];
    sigaction(SIGURG, &(struct sigaction){.sa_sigaction = on_sample, .sa_flags = SA_SIGINFO}, NULL);
    syscall(SYS_rt_sigaction, SIGURG, NULL, action, sizeof(uint64_t));
    syscall(SYS_rt_sigaction, RECORDER_SIGNAL, action, NULL, sizeof(uint64_t));
    volatile char *pages =
        mmap(NULL, count * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    madvise((void *)pages, count * page, MADV_NOHUGEPAGE);
    size_t right = 0;
    for (size_t i = 0; i < count; i++) {
        if (i % (count / 2) == 0) {
            sample_source_close(&source);
            REQUIRE(sample_source_open_perf(&source, &event, 0, current_tid()));
            sample_source_start(&source);
        }
        pages[i * page + i] = 1;
        right += last_address == (uintptr_t)&pages[i * page + i];
    }
    printf("%zu\n", right);
    return 0;
}
