/* For programs that print what they can see, which must not depend on the recorder. */
#ifndef ODDRANK_TESTS_HARMLESS_OBSERVE_H
#define ODDRANK_TESTS_HARMLESS_OBSERVE_H

#include <errno.h>
#include <setjmp.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <ucontext.h>

#include "tests/sample/programs/work.h"

#define SHOW(value) printf("%s: %lld\n", #value, (long long)(value))

enum { PAGE = 4096, PAINT = 0x5a };

static inline void handle(int number, void (*handler)(int), int flags)
{
    struct sigaction action = {.sa_handler = handler, .sa_flags = flags};
    REQUIRE(sigaction(number, &action, NULL) == 0);
}

static inline sigset_t only(int number)
{
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, number);
    return set;
}

static inline uint64_t bits_of(const sigset_t *set)
{
    uint64_t bits;
    memcpy(&bits, set, sizeof bits);
    return bits;
}

static inline uint64_t own_mask(void)
{
    sigset_t mask;
    pthread_sigmask(SIG_BLOCK, NULL, &mask);
    return bits_of(&mask);
}

static inline char *new_pages(size_t size, int access)
{
    char *pages = mmap(NULL, size, access, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    REQUIRE(pages != MAP_FAILED);
    return pages;
}

static inline char *painted(size_t size)
{
    return memset(new_pages(size, PROT_READ | PROT_WRITE), PAINT, size);
}

static inline bool is_untouched(const char *bytes, size_t size)
{
    return bytes[0] == PAINT && memcmp(bytes, bytes + 1, size - 1) == 0;
}

/* On a stack whose top `size` bytes are the fibre's. Returns whether what lies below is untouched.
 */
static inline bool run_fibre(void (*body)(void), size_t size)
{
    enum { BELOW = 16 * PAGE };
    char *memory = painted(BELOW + size);
    ucontext_t caller, fibre;
    getcontext(&fibre);
    fibre.uc_stack = (stack_t){.ss_sp = memory + BELOW, .ss_size = size};
    fibre.uc_link = &caller;
    makecontext(&fibre, body, 0);
    swapcontext(&caller, &fibre);
    bool has_kept_within = is_untouched(memory, BELOW);
    munmap(memory, BELOW + size);
    return has_kept_within;
}

static inline int status_of_child(void (*body)(void))
{
    int status;
    fflush(stdout);
    pid_t child = fork();
    if (child == 0) {
        body();
        fflush(stdout);
        _exit(0);
    }
    REQUIRE(waitpid(child, &status, 0) == child);
    return status;
}

/* Plays the scenario that the first argument names, once samples have begun to come. */
static inline int play_sampled(const struct scenario *scenarios, size_t count, const char *name)
{
    setvbuf(stdout, NULL, _IOLBF, 0);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    usleep(30000);
    compute(20);
    play_scenario(scenarios, count, name);
    return 0;
}

#endif
