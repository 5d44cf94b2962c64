/* Stands in front of the allocator's functions that give memory back. */
#include <errno.h>
#include <gnu/libc-version.h>
#include <malloc.h>
#include <stdlib.h>

#include "plugin/support/next.h"
#include "plugin/watch/handover.h"

/* Allocators may unmap blocks from about this size on. */
enum { LARGE_BLOCK = 128 * 1024 };

static LASTING void (*next_free)(void *);
static LASTING void *(*next_realloc)(void *, size_t);
static size_t (*block_size)(void *);

static bool are_in_one_library(const void *a, const void *b)
{
    Dl_info of_a, of_b;
    return dladdr(a, &of_a) && dladdr(b, &of_b) && of_a.dli_fbase == of_b.dli_fbase;
}

/* dlsym passes over libc_malloc_debug, whose symbols have no default version, and dlvsym over
 * allocators whose symbols have none at all. */
static void *find_in_allocator(const char *name)
{
    void *plain = dlsym(RTLD_NEXT, name);
    void *versioned = dlvsym(RTLD_NEXT, name, "GLIBC_2.2.5");
    bool is_passed_over =
        versioned && versioned != plain && are_in_one_library(plain, (void *)gnu_get_libc_version);
    return is_passed_over ? versioned : plain;
}

/* At load time, or on first use before that. dlsym may free: those few blocks are left alone, as
 * the way to free them is yet unknown. */
__attribute__((constructor)) static void find_allocator(void)
{
    static _Thread_local volatile bool is_finding __attribute__((tls_model("initial-exec")));
    if (is_finding)
        return;
    is_finding = true;
    STORE(next_realloc, (void *(*)(void *, size_t))find_in_allocator("realloc"));
    STORE(next_free, (void (*)(void *))find_in_allocator("free"));
    is_finding = false;
}

/* Only the allocator that made a block can be asked for its size. */
void handover_start(unsigned interest)
{
    void *function = find_in_allocator("malloc_usable_size");
    if (are_in_one_library(function, find_in_allocator("free")))
        block_size = (size_t(*)(void *))function;
    STORE(handover_interest, interest);
}

/* A block that has been unmapped leaves no values behind. */
static __attribute__((noinline)) void free_large(void *block, size_t size)
{
    const uintptr_t start = (uintptr_t)block, last = start + size - 1;
    handover_mark_claims(start, size, HANDOVER_GONE);
    next_free(block);
    int saved_errno = errno;
    unsigned char state;
    bool is_mapped = mincore((void *)(last - last % (uintptr_t)getpagesize()), 1, &state) == 0;
    handover_remember(start, is_mapped ? size : LARGE_BLOCK);
    errno = saved_errno;
}

EXPORTED void free(void *block)
{
    if (UNLIKELY(handover_interest) && block && block_size) {
        size_t size = block_size(block);
        if (handover_remembers && size >= LARGE_BLOCK && LOAD(next_free)) {
            free_large(block, size);
            return;
        }
        handover_tell(block, size, HANDOVER_GONE);
    }
    if (UNLIKELY(!LOAD(next_free)))
        find_allocator();
    if (LIKELY(next_free))
        next_free(block);
}

EXPORTED void *realloc(void *block, size_t size)
{
    if (UNLIKELY(handover_interest) && block && block_size)
        handover_tell(block, block_size(block), HANDOVER_GONE);
    if (UNLIKELY(!LOAD(next_realloc)))
        find_allocator();
    return next_realloc(block, size);
}
