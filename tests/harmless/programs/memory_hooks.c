/* Hooks as an MPI library has them, with a lock. These end the process if a sample reaches them. */
#include <signal.h>
#include <stdint.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "plugin/runtime/signals.h"

static void refuse_in_sample(void)
{
    if (mask_change(SIG_BLOCK, 0) & SIGNAL_BIT(RECORDER_SIGNAL))
        syscall(SYS_exit_group, 77);
}

int munmap(void *start, size_t size)
{
    refuse_in_sample();
    return (int)syscall(SYS_munmap, start, size);
}

int madvise(void *start, size_t size, int advice)
{
    refuse_in_sample();
    return (int)syscall(SYS_madvise, start, size, advice);
}
