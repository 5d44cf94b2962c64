/* What the libraries around a program are called. Needs no C library, so any engine can ask. */
#ifndef ODDRANK_RECORD_LIBRARIES_H
#define ODDRANK_RECORD_LIBRARIES_H

enum library_kind {
    LIBRARY_OTHER, /* the program, or a library of its choice */
    LIBRARY_C,
    LIBRARY_LOADER,
    LIBRARY_LANGUAGE, /* mathematics, and the runtimes of C++ and Fortran */
    LIBRARY_OPENMP,
    LIBRARY_MPI_BINDING, /* passes calls from another language on to the C interface */
    LIBRARY_MPI,         /* with its components, transports and process managers */
    LIBRARY_ODDRANK,
    LIBRARY_KINDS
};

/* Takes a module's path or its name. Safe in a signal handler. */
static inline enum library_kind library_kind_of(const char *path)
{
    /* How the names start, with a space after each. The first kind that matches wins. */
    static const char *const prefixes[LIBRARY_KINDS] = {
        [LIBRARY_OTHER] = "",
        [LIBRARY_C] = "libc.so libc-2. libpthread [vdso] ",
        [LIBRARY_LOADER] = "ld-linux ld-2. ld64.so ",
        [LIBRARY_LANGUAGE] = "libm.so libm-2. libmvec libstdc++ libc++ libgcc_s libgfortran ",
        [LIBRARY_OPENMP] = "libgomp libomp. libomp- libomptarget libiomp libnvomp libcraymp ",
        [LIBRARY_MPI_BINDING] =
            "libmpi_mpifh libmpi_usempi libmpi_cxx libmpi_java libmpi_f77 libmpi_f90 "
            "libmpi_ibm_mpifh libmpi_ibm_usempi libmpichfort libmpichf90 libmpichcxx libmpifort "
            "libmpicxx libfmpich ",
        [LIBRARY_MPI] = "libmpi. libmpi_ libmpi- libmpich libopen- mca_ libmca_ libpmi. libpmi2. "
                        "libpmix libucp. libucs. libucm. libuct. libuct_ libucc. libucc_ "
                        "libfabric. libpsm2. libpsm_ libpsmx libinfinipath. ",
        [LIBRARY_ODDRANK] = "liboddrank.so libstacktracer.so ",
    };
    const char *name = path;
    for (; *path; path++)
        if (*path == '/')
            name = path + 1;
    for (enum library_kind kind = 0; kind < LIBRARY_KINDS; kind++)
        for (const char *prefix = prefixes[kind]; *prefix; prefix++) {
            for (const char *at = name; *prefix != ' ' && *prefix == *at; at++)
                prefix++;
            if (*prefix == ' ')
                return kind;
            while (*prefix != ' ')
                prefix++;
        }
    return LIBRARY_OTHER;
}

#endif
