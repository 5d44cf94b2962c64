/* Finds the functions that the wrappers stand in front of. */
#ifndef ODDRANK_PMPI_TARGET_H
#define ODDRANK_PMPI_TARGET_H

#include "plugin/support/basics.h"

/* Each name leads to the next function of the same name, so that no other tool is bypassed. */
enum entry { ENTRY_PMPI, ENTRY_MPI };

struct target {
    const char *symbol; /* "PMPI_Send" */
    void *next[2];      /* by enum entry; NULL until the first call */
    void *unserved[2];  /* instead, under an MPI that is not recorded */
};

/* A symbol behind ours, in the MPI library or another tool; NULL if there is none. */
void *target_lookup(const char *symbol);

/* The same for a variable, of which the program may hold the copy that counts. */
void *target_lookup_data(const char *symbol);

/* Whether `address` lies in the library that defines `symbol`. */
bool target_shares_library(const void *address, const char *symbol);

/* Never NULL: what the MPI library lacks is replaced by a function that fails. Keeps errno. */
void *target_resolve(struct target *target, enum entry entry);

static inline void *target_next(struct target *target, enum entry entry)
{
    void *next = LOAD(target->next[entry]);
    return LIKELY(next) ? next : target_resolve(target, entry);
}

/* An argument of any type. MPI's are integers and pointers, which take one register or stack slot
 * each, so wrappers that take words pass on every bit even to an MPI with other types of handle. */
typedef uintptr_t word;

/* Defines MPI_NAME and PMPI_NAME, which take two arguments, as `handler(next, first, second)`. */
#define INTERCEPT(name, handler)                                                                   \
    static struct target name##_target = {.symbol = "PMPI_" #name};                                \
    INTERCEPT_ENTRY(MPI, name, handler)                                                            \
    INTERCEPT_ENTRY(PMPI, name, handler)

#define INTERCEPT_ENTRY(entry, name, handler)                                                      \
    EXPORTED int entry##_##name##_wrapper(word first, word second) __asm__(#entry "_" #name);      \
    int entry##_##name##_wrapper(word first, word second)                                          \
    {                                                                                              \
        return handler(target_next(&name##_target, ENTRY_##entry), first, second);                 \
    }

typedef int intercepted_function(word first, word second);

#endif
