/* Small things that all of the in-process code uses. All are safe in a signal handler. */
#ifndef ODDRANK_SUPPORT_BASICS_H
#define ODDRANK_SUPPORT_BASICS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define EXPORTED __attribute__((visibility("default")))
/* Reached without a call that could allocate. Each byte comes off every thread's stack. */
#define THREAD_LOCAL _Thread_local __attribute__((tls_model("initial-exec")))
/* For what a constructor finds, and what a hook or a handler needs: see statics.h. */
#define LASTING __attribute__((section("lasting")))
/* For what frequent calls read. It lies together, and so takes few lines of the caches. */
#define HOT __attribute__((section("hot")))
#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define MINIMUM(a, b) ((a) < (b) ? (a) : (b))
#define MAXIMUM(a, b) ((a) > (b) ? (a) : (b))
/* Takes the parentheses off a macro's argument. */
#define LIST(...) __VA_ARGS__

enum { SMALLEST_PAGE = 4096, CACHE_LINE = 64 };

/* The record's fields are plain integers, so C11's _Atomic cannot serve. */
#define LOAD(place) __atomic_load_n(&(place), __ATOMIC_ACQUIRE)
/* For a flag that orders nothing. Unlike LOAD, it lets the compiler keep what it has in registers.
 */
#define GLANCE(place) (*(const volatile __typeof__(place) *)&(place))
#define STORE(place, value) __atomic_store_n(&(place), (value), __ATOMIC_RELEASE)
#define FETCH_ADD(place, value) __atomic_fetch_add(&(place), (value), __ATOMIC_ACQ_REL)
#define SET_BITS(place, bits) ((void)__atomic_fetch_or(&(place), (bits), __ATOMIC_ACQ_REL))
#define EXCHANGE(place, value) __atomic_exchange_n(&(place), (value), __ATOMIC_ACQ_REL)
#define COMPARE_SWAP(place, expected, value)                                                       \
    __atomic_compare_exchange_n(&(place), &(expected), (value), false, __ATOMIC_ACQ_REL,           \
                                __ATOMIC_ACQUIRE)

#define NS_PER_MS UINT64_C(1000000)
#define NS_PER_SECOND UINT64_C(1000000000)

static inline uint64_t clock_ns(clockid_t clock)
{
    struct timespec now = {0};
    clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * NS_PER_SECOND + (uint64_t)now.tv_nsec;
}

static inline int current_tid(void)
{
    return (int)syscall(SYS_gettid);
}

static inline uint64_t hash_add(uint64_t hash, uint64_t value)
{
    hash = (hash + value + 1) * UINT64_C(0x9e3779b97f4a7c15);
    return hash ^ (hash >> 29);
}

static inline uint64_t hash_add_bytes(uint64_t hash, const char *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        hash = hash_add(hash, (unsigned char)bytes[i]);
    return hash_add(hash, size);
}

/* As mmap at offset 0. MPI libraries hook the C library's mmap, munmap and madvise, and take locks
 * there that an interrupted thread may hold. */
static inline void *pages_map(void *place, size_t size, int access, int flags, int descriptor)
{
    return (void *)syscall(SYS_mmap, place, size, (long)access, (long)flags, (long)descriptor, 0L);
}

/* Zeroed memory, or NULL. It is apart from the heap, which the program may have corrupted,
 * and costs nothing until touched. It is at `place` only if that is free. */
static inline void *pages_new_at(void *place, size_t size)
{
    void *pages = pages_map(place, size, PROT_READ | PROT_WRITE,
                            MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1);
    if (pages == MAP_FAILED)
        return NULL;
    syscall(SYS_madvise, pages, size, MADV_NOHUGEPAGE);
    return pages;
}

static inline void *pages_new(size_t size)
{
    return pages_new_at(NULL, size);
}

static inline void pages_free(void *pages, size_t size)
{
    if (pages)
        syscall(SYS_munmap, pages, size);
}

#endif
