/* For the few C library functions that the recorder stands in front of. */
#ifndef ODDRANK_SUPPORT_NEXT_H
#define ODDRANK_SUPPORT_NEXT_H

#include <dlfcn.h>

#include "plugin/support/basics.h"

/* As dlsym(RTLD_NEXT), which would wipe an error that another constructor is about to read. */
void *next_find(const char *name);

/* Defines next_NAME(), which returns the function behind ours. It is looked up at load time, as
 * signal handlers may need it, or on first use by a constructor that runs before ours. */
#define DEFINE_NEXT(name) DEFINE_NEXT_AS(name, __typeof__(&(name)))
#define DEFINE_NEXT_AS(name, type)                                                                 \
    static type next_##name(void)                                                                  \
    {                                                                                              \
        static LASTING void *function;                                                             \
        if (!LOAD(function))                                                                       \
            STORE(function, next_find(#name));                                                     \
        return (type)LOAD(function);                                                               \
    }                                                                                              \
    __attribute__((constructor)) static void find_##name(void)                                     \
    {                                                                                              \
        next_##name();                                                                             \
    }

#endif
