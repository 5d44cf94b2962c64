/* For a benchmark that runs under the recorder, and compares it with the MPI library behind it. */
#ifndef ODDRANK_BENCH_BARE_MPI_H
#define ODDRANK_BENCH_BARE_MPI_H

#include <dlfcn.h>
#include <errno.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

static inline void require(bool condition, const char *complaint)
{
    if (!condition) {
        fprintf(stderr, "%s: %s\n", program_invocation_short_name, complaint);
        exit(1);
    }
}

static inline void *recorded_function(const char *name)
{
    return dlsym(RTLD_NEXT, name);
}

static inline void *bare_function(const char *name)
{
    /* The recorder does not wrap MPI_Wtime, so that leads to the MPI library itself. */
    Dl_info library;
    require(dladdr(dlsym(RTLD_NEXT, "PMPI_Wtime"), &library), "cannot find the MPI library");
    void *function = dlsym(dlopen(library.dli_fname, RTLD_NOW | RTLD_NOLOAD), name);
    require(function != recorded_function(name), "the recorder is not preloaded");
    return function;
}

static inline int compare_doubles(const void *first, const void *second)
{
    double a = *(const double *)first, b = *(const double *)second;
    return (a > b) - (a < b);
}

/* It sorts them. */
static inline double median(double *values, long count)
{
    qsort(values, (size_t)count, sizeof *values, compare_doubles);
    return values[count / 2];
}

#endif
